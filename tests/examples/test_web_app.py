"""The example back end, under a real uvicorn."""

import asyncio
import runpy
import socket
import threading
from pathlib import Path

import httpx2
import pytest
import uvicorn
from make_documents import docx, xlsx
from make_media import pdf
from servers import failure, stream_events, stream_reply

from filecontent import Store, limits
from filecontent.workers import pool

EXAMPLE = Path(__file__).parents[2] / "examples" / "web_app.py"


@pytest.fixture
def url(server, tmp_path, monkeypatch, no_backoff):
    monkeypatch.setenv("MODEL", "openai-chat/any")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("CHATS", str(tmp_path / "chats.db"))
    app = runpy.run_path(str(EXAMPLE))["app"]

    @app.get("/own-work")
    async def own_work():
        await asyncio.get_running_loop().getaddrinfo("127.0.0.1", 0)
        return await asyncio.to_thread(str, "done")

    running = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        running.should_exit = True
        thread.join()


@pytest.fixture
def saved(tmp_path):
    def texts():
        with Store(tmp_path / "chats.db") as store:
            return {name: [m.text for m in store.load(name)] for name in store.names()}

    return texts


def form(*files, text="Well?"):
    return {"data": {"text": text}, "files": [("files", file) for file in files]}


def test_a_conversation_goes_on_with_its_files(url, server, saved):
    files = ("a.docx", docx("Signed in Oslo.")), ("b.pdf", pdf("Paid in Bergen."))
    assert httpx2.post(f"{url}/chats/a", **form(*files), timeout=30).text == "Hello there"
    assert httpx2.post(f"{url}/chats/a", **form(text="And?"), timeout=30).text == "Hello there"
    assert b"Oslo" in server.chats[-1].body and b"Bergen" in server.chats[-1].body
    assert saved() == {"a": ["Well?", "Hello there", "And?", "Hello there"]}


def test_a_refused_file_is_a_4xx_with_the_reason(url, server, saved):
    for name, data, status, reason in [
        ("big.txt", b"a" * 20_000_001, 413, "larger than 20 MB"),
        ("empty.txt", b"", 422, "empty"),
        ("locked.pdf", pdf("Private", password="secret"), 422, "password"),
        ("a.bin", bytes(range(256)), 415, ""),
    ]:
        response = httpx2.post(f"{url}/chats/a", **form((name, data)), timeout=30)
        assert response.status_code == status, name
        assert name in response.json()["detail"] and reason in response.json()["detail"]
    assert not server.chats and not saved()


def test_a_providers_failure_is_no_4xx_and_is_not_saved(url, server, saved):
    for status in (400, 401, 429, 500):
        server.routes["/chat/completions"] = failure(status)
        assert httpx2.post(f"{url}/chats/a", **form()).status_code == 502
    begun = stream_events("openai-chat", "Hello there")[:1]
    server.routes["/chat/completions"] = stream_reply("openai-chat", begun, breaks=True)
    with pytest.raises(httpx2.RemoteProtocolError):
        httpx2.post(f"{url}/chats/a", **form())
    assert not saved()


def test_other_requests_are_answered_among_fifty_uploads(url, saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 500_000)
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    monkeypatch.setattr(pool, "_MOST", 2)
    slow = ("slow.xlsx", xlsx([[row * 7 + n for n in range(8)] for row in range(1500)]))
    files = [slow] * 40 + [("long.pdf", pdf(*"abc"))] * 4 + [("big.txt", b"a" * 500_001)] * 6
    small = ("small.docx", docx("Short."))
    answered = []

    async def ask(http, name, *files):
        response = await http.post(f"/chats/{name}", **form(*files))
        answered.append(name)
        return response.status_code

    async def until_waiting(count):
        async with asyncio.timeout(30):
            while len(pool.POOL._queue) < count:
                await asyncio.sleep(0.01)

    async def main():
        async with httpx2.AsyncClient(base_url=url, timeout=60) as http:
            # With every worker taken, the conversions wait for as long as the test needs.
            busy = [pool.POOL.borrow() for _ in range(2)] + [pool.POOL.borrow(size=1)]
            try:
                uploads = [asyncio.create_task(ask(http, n, f)) for n, f in enumerate(files)]
                await until_waiting(40)
                assert await asyncio.gather(*uploads[44:]) == [413] * 6
                assert await ask(http, "text") == await ask(http, "text") == 200
                assert (await http.get("/own-work")).json() == "done"
                assert not any(upload.done() for upload in uploads[:40])
                waiting = len(pool.POOL._queue)
                uploads.append(asyncio.create_task(ask(http, "small", small)))
                await until_waiting(waiting + 1)
            finally:
                for worker in busy:
                    pool.POOL.take_back(worker)
            return await asyncio.gather(*uploads)

    assert asyncio.run(main()) == [200] * 40 + [413] * 10 + [200]
    assert len(answered[answered.index("small") :]) > 20
    assert set(saved()) == {*map(str, range(40)), "text", "small"}
