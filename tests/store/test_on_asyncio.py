import asyncio
import sqlite3
from contextlib import closing

import pytest
from servers import Reply

from filecontent import AsyncClient, AsyncStore, ChatMessage, FileContent, Store
from filecontent.errors import StoreError, UnknownConversationError
from filecontent.store.uploads import UploadLedger


@pytest.fixture
def path(tmp_path):
    Store(tmp_path / "a.db").close()
    return tmp_path / "a.db"


def turn(text):
    file = FileContent.from_bytes(text.encode(), filename="a.txt")
    return [ChatMessage.from_user(content_parts=[file, text]), ChatMessage.from_assistant(text)]


def test_it_has_what_a_store_has(path):
    async def main():
        async with AsyncStore(path) as store:
            await store.save("a", turn("one"))
            await store.append("a", turn("two"))
            await store.save("b", turn("three"))
            assert await store.names() == ["a", "b"] and await store.contains("b")
            await store.delete("b")
            assert not await store.contains("b")
            with pytest.raises(UnknownConversationError):
                await store.load("b")
            return await store.load("a")

    assert asyncio.run(main()) == turn("one") + turn("two")
    missing = {name for name in dir(Store) if name[0] != "_"} - set(dir(AsyncStore))
    assert missing == {"close"}


def test_entering_refuses_a_file_that_is_no_store(path):
    path.write_text("Dear diary")
    with pytest.raises(StoreError, match="not a filecontent store"):
        asyncio.run(AsyncStore(path).__aenter__())


def test_concurrent_appends_are_all_kept_whole(path):
    async def main():
        async with AsyncStore(path) as one, AsyncStore(path) as other:
            await asyncio.gather(
                *((one, other)[n % 2].append("a", turn(f"{n}")) for n in range(20))
            )
            return [int(message.text) for message in await one.load("a")]

    saved = asyncio.run(main())
    assert saved[::2] == saved[1::2] and sorted(saved[::2]) == list(range(20))


def test_a_cancelled_call_is_finished_if_begun_and_else_dropped(path):
    async def main(other):
        loop, begun = asyncio.get_running_loop(), asyncio.Event()

        def announced():
            loop.call_soon_threadsafe(begun.set)
            yield from turn("begun")

        async with AsyncStore(path) as store:
            other.execute("BEGIN EXCLUSIVE")
            calls = [store.append("a", announced()), store.append("a", turn("waiting"))]
            tasks = [asyncio.create_task(call) for call in calls]
            await begun.wait()
            assert all(task.cancel() for task in tasks)
            await asyncio.wait(tasks)
            other.rollback()
            await store.append("a", turn("later"))
            return await store.load("a")

    with closing(sqlite3.connect(path)) as other:
        assert asyncio.run(main(other)) == turn("begun") + turn("later")


@pytest.mark.parametrize("kind", [Store, AsyncStore])
def test_a_client_waits_for_a_locked_store_off_the_loop(kind, path, connect, server, monkeypatch):
    monkeypatch.setattr("filecontent.store.database._WAIT_SECONDS", 3)
    server.routes["/files/f1"] = server.routes["/v1/files/f1"] = Reply({"deleted": True})
    monkeypatch.setattr(UploadLedger, "_owner", property(lambda _: "me", lambda *_: None), False)
    with Store(path) as store:
        UploadLedger(store, "me").add("hash", "f1", 0)

    async def main(store, other):
        other.execute("BEGIN EXCLUSIVE")
        async with connect("openai", AsyncClient, upload=True, store=store) as client:
            deleting = asyncio.create_task(client.delete_uploads())
            assert not (await asyncio.wait([deleting], timeout=0.1))[0]
            other.rollback()
            return await deleting

    with closing(sqlite3.connect(path)) as other:
        assert asyncio.run(main(kind(path), other)) == 1
