"""`filecontent mcp`, with the SDK's own client."""

import asyncio
import json
import subprocess
import sys
from threading import Event

import psutil
from make_media import pdf
from mcp import Client, StdioServerParameters

from filecontent import FileContent
from filecontent.integrations import mcp
from filecontent.tools.file_tools import definitions

COMMAND = ["-m", "filecontent", "mcp", "--no-ocr"]


async def text(client, name, **arguments):
    return (await client.call_tool(name, arguments)).content[0].text


def test_the_tools_follow_a_folder(tmp_path):
    (tmp_path / "report.pdf").write_bytes(pdf("Revenue rose"))
    (tmp_path / "sales.csv").write_text("region,amount\nNorth,1200\nSouth,34\n")

    async def use():
        command = StdioServerParameters(command=sys.executable, args=[*COMMAND, str(tmp_path)])
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            assert [tool.input_schema for tool in tools] == [d["parameters"] for d in definitions()]
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert "Revenue rose" in await text(client, "search", query="revenue")
            assert "1234" in await text(client, "sql", query="SELECT sum(amount) FROM sales")
            seen = await client.call_tool("look", {"file": "report.pdf", "page": 1})
            assert seen.content[1].mime_type.startswith("image/") and not seen.structured_content
            for words in ("Walruses sleep", "Walruses swim far"):
                (tmp_path / "new.txt").write_text(words)
                assert words in await text(client, "search", query="walruses")
            (tmp_path / "new.txt").unlink()
            assert (await client.call_tool("read", {"file": "new.txt"})).is_error

    asyncio.run(use())


def test_a_slow_file_holds_up_no_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(mcp, "WAIT_SECONDS", 0.4)
    for name in ("quick", "slow"):
        (tmp_path / f"{name}.txt").write_text(f"A {name} walrus")
    released = Event()

    def load(source):
        assert "quick" in source.name or released.wait(60)
        return FileContent.from_file_path(source.location)

    async def whole(client, name, **arguments):
        while "Still reading" in (said := await text(client, name, **arguments)):
            pass
        return said

    async def use():
        async with Client(mcp.server(tmp_path, load=load)) as client:
            assert "A quick walrus" in await whole(client, "read", file="quick.txt")
            while "walrus" not in (so_far := await text(client, "search", query="walrus")):
                pass
            assert so_far.startswith("Still reading: 1 of 2") and "A quick walrus" in so_far
            assert 'slow.txt" (still being read)' in so_far
            assert "Still reading: 1 of 2" in await text(client, "read", file="slow.txt")
            released.set()
            assert "A slow walrus" in await whole(client, "search", query="walrus")

    try:
        asyncio.run(use())
    finally:
        released.set()


def test_it_ends_with_its_input_and_leaves_no_worker(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.pdf").write_bytes(pdf(*[f"Page of {number}"] * 20))
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    read = {"name": "read", "arguments": {"file": "9.pdf"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *COMMAND, str(tmp_path)], text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return "id" in message and json.loads(server.stdout.readline())["result"]

        assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "filecontent"
        send(method="notifications/initialized")
        assert "Page of 9" in send(id=2, method="tools/call", params=read)["content"][0]["text"]
        workers = psutil.Process(server.pid).children(recursive=True)
        assert workers
        assert server.communicate(timeout=30) == ("", "") and server.returncode == 0
    alive = psutil.wait_procs(workers, timeout=3)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_a_missing_folder_is_an_error(tmp_path):
    command = [sys.executable, *COMMAND, str(tmp_path / "none")]
    ended = subprocess.run(command, input="", capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (1, "") and "Cannot read" in ended.stderr
