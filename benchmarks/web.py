"""How long other requests take while examples/web_app.py works through 50 uploads.

python benchmarks/web.py    needs the `test` extra; prints figures for docs/performance.md
"""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median

import httpx2

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from make_documents import docx, xlsx  # noqa: E402

APP = """
import asyncio, sys, uvicorn
from web_app import app

@app.get("/thread")
async def thread():
    return await asyncio.to_thread(int)

uvicorn.run(app, fd=int(sys.argv[1]), log_level="warning")
"""
names = count()


def chat(http, *files):
    attached = [("files", file) for file in files]
    return http.post(f"/chats/{next(names)}", data={"text": "Well?"}, files=attached)


async def latencies(request, until):
    seconds = []
    while not until.done():
        start = time.perf_counter()
        (await request()).raise_for_status()
        seconds.append(time.perf_counter() - start)
        await asyncio.sleep(0.1)
    return seconds


def summary(seconds):
    return f"{median(seconds) * 1000:,.0f} | {max(seconds) * 1000:,.0f} | {len(seconds)}"


async def measure(url):
    small = ("small.docx", docx("Signed in Oslo."))
    rows = [[row * 7919 % 100_003 + n for n in range(8)] for row in range(50_000)]
    files = ([("slow.xlsx", xlsx(rows))] * 9 + [("big.txt", b"a" * 20_000_001)]) * 5
    async with httpx2.AsyncClient(base_url=url, timeout=300, trust_env=False) as http:
        others = {
            "the application's own `to_thread`": lambda: http.get("/thread"),
            "a chat without files, saved": lambda: chat(http),
            "a chat with a small DOCX, saved": lambda: chat(http, small),
        }

        async def during(load):
            return await asyncio.gather(*(latencies(other, load) for other in others.values()))

        await chat(http, small)
        idle = await during(asyncio.ensure_future(asyncio.sleep(2)))
        start, uploads = time.perf_counter(), asyncio.gather(*(chat(http, f) for f in files))
        loaded = await during(uploads)
        took = time.perf_counter() - start
    print("| Request | Idle: median, ms | Under load: median, ms | Slowest, ms | Requests |")
    print("|---|--:|--:|--:|--:|")
    for name, before, under_load in zip(others, idle, loaded, strict=True):
        print(f"| {name} | {median(before) * 1000:,.0f} | {summary(under_load)} |")
    statuses = dict(Counter(response.status_code for response in uploads.result()))
    print(
        f"\nThe uploads took {took:.0f} s: {statuses}. A workbook has {len(files[0][1]):,} bytes."
    )


def main():
    with ExitStack() as stack:

        def start(*arguments, **options):
            process = stack.enter_context(subprocess.Popen([sys.executable, *arguments], **options))
            stack.callback(process.terminate)
            return process

        folder = stack.enter_context(tempfile.TemporaryDirectory())
        model = start(ROOT / "benchmarks" / "server.py", folder, stdout=subprocess.PIPE)
        settings = {
            "MODEL": "openai-chat/any",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{int(model.stdout.readline())}/stream",
            "OPENAI_API_KEY": "key",
            "CHATS": f"{folder}/chats.db",
        }
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        fd, examples = listener.fileno(), ROOT / "examples"
        start("-c", APP, str(fd), pass_fds=[fd], cwd=examples, env=os.environ | settings)
        asyncio.run(measure(f"http://127.0.0.1:{listener.getsockname()[1]}"))


if __name__ == "__main__":
    main()
