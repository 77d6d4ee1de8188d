"""How time, memory and stalls are measured."""

import asyncio
import resource
import statistics
import time
from pathlib import Path


def timed(work, clock=time.perf_counter, seconds=1.0):
    """The median of the runs that fit in `seconds`, after one to warm up. Slow work runs once."""
    times, end = [], time.monotonic() + seconds
    while len(times) < (1 if times and times[0] > 5 else 4) or time.monotonic() < end:
        start = clock()
        work()
        times.append(clock() - start)
    return statistics.median(times[1:] or times) * 1000


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, `ru_maxrss` starts at the parent's peak
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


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
