"""How time, memory and stalls are measured."""

import asyncio
import os
import re
import resource
import statistics
import time
from pathlib import Path

import psutil


def timed(work, clock=time.perf_counter, seconds=1.0):
    """The median of the runs that fit in `seconds`, after one to warm up. Slow work runs once."""
    times, end = [], time.monotonic() + seconds
    while len(times) < (1 if times and times[0] > 5 else 4) or time.monotonic() < end:
        start = clock()
        work()
        times.append(clock() - start)
    return statistics.median(times[1:] or times) * 1000


def workers():
    return psutil.Process().children(recursive=True)


def cpu_seconds():
    """Of this process and its workers. The system adds up only those that were waited for."""
    waited_for = os.times().children_user + os.times().children_system
    running = sum(sum(worker.cpu_times()[:4]) for worker in workers())
    return time.process_time() + waited_for + running


def peak_megabytes():
    """The peak of this process plus those of its workers; outside Linux, their present sizes."""
    if not psutil.LINUX:
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return (own + sum(worker.memory_info().rss for worker in workers())) / 1e6
    # Here `ru_maxrss` would start at the parent's peak.
    statuses = (Path(f"/proc/{p.pid}/status").read_text() for p in [psutil.Process(), *workers()])
    peaks = [peak for status in statuses for peak in re.findall(r"VmHWM:\s*(\d+)", status)]
    return sum(map(int, peaks)) * 1024 / 1e6


def longest_stall(work):
    """The median, over five runs, of the longest wait of a task that asks to run every 1 ms."""

    async def watched():
        task, longest = asyncio.ensure_future(work()), 0
        while not task.done():
            start = time.perf_counter()
            await asyncio.sleep(0.001)
            longest = max(longest, time.perf_counter() - start)
        task.result()
        return longest

    with asyncio.Runner() as runner:
        return statistics.median(runner.run(watched()) for _ in range(5)) * 1000
