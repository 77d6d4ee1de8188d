import asyncio
import re
import time
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes, policy

import pytest
from bodies import _adapter, _walked, asking, file
from histories import PDF
from make_media import drawn_pdf, image, place, wav
from servers import Reply, provider_reply

from filecontent import AsyncClient, Profile, Store
from filecontent.errors import DoesNotFitError

LARGE = drawn_pdf(lambda canvas: place(canvas, image(500, 500, noise=True), 0, 0, 500, 500))
HISTORY = asking(file(LARGE, 'a "big" 보고서.pdf'), file(PDF, "small.pdf"))


class FilesApi:
    """The Files APIs of all four vendors, and chat endpoints that check the ids."""

    def __init__(self, server):
        self.uploaded, self.fields, self.live = [], {}, set()
        self.url, server.answer = server.url, self.answer

    def keep(self, data):
        time.sleep(0.02)  # long enough for concurrent requests to meet
        self.uploaded.append(data)
        self.live.add(file_id := f"stored-{len(self.uploaded)}")
        return file_id

    def described(self, file_id, state):
        return {"name": f"files/{file_id}", "uri": f"{self.url}/files/{file_id}", "state": state}

    def answer(self, request):
        last = request.path.rpartition("/")[2]
        if request.method == "DELETE":
            self.live.remove(last)
            return Reply({})
        if request.path == "/upload/v1beta/files":
            return Reply(headers={"x-goog-upload-url": f"{self.url}/session?upload_id=1"})
        if last.startswith("session"):
            return Reply({"file": self.described(self.keep(request.body), "PROCESSING")})
        if request.method == "GET":
            return Reply(self.described(last, "ACTIVE"))
        if last == "files":
            head = f"content-type: {request.headers['content-type']}\r\n\r\n".encode()
            parts = message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts()
            self.fields = {
                part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
                for part in parts
            }
            return Reply({"id": self.keep(self.fields.pop("file"))})
        for file_id in set(re.findall(r"stored-\d+", request.body.decode())) - self.live:
            return Reply({"error": {"message": f"File not found: {file_id}"}}, 404)
        return provider_reply(request, "Hello there")


@pytest.fixture
def vendor(server):
    return FilesApi(server)


@pytest.fixture(params=["openai", "openai-chat", "anthropic", "gemini", "mistral"])
def provider(request):
    return request.param


def test_nothing_is_uploaded_unasked(vendor, connect, provider):
    connect(provider).chat(HISTORY)
    assert not vendor.uploaded


def test_three_turns_share_one_upload_until_it_is_deleted(server, vendor, connect, provider):
    client = connect(provider, upload=True)
    replies = [client.chat(HISTORY * turns) for turns in (1, 2, 3)]
    assert vendor.uploaded == [LARGE]
    assert provider == "gemini" or any(field.startswith("expir") for field in vendor.fields)
    assert all(b"stored-1" in chat.body and len(chat.body) < 20_000 for chat in server.chats)
    assert [delivery["sent_as"] for delivery in replies[0].meta["report"]] == ["upload", "native"]
    assert "보고서.pdf" in server.chats[0].body.decode()
    if provider not in ("gemini", "mistral"):
        body = server.chats[0].json
        assert _walked(_adapter(provider).validate_python(body, extra="forbid")) == body
    assert client.delete_uploads() == 1 and not vendor.live
    assert client.delete_uploads() == 0


def test_ids_survive_a_restart_but_not_another_key_or_49_hours(
    vendor, connect, tmp_path, monkeypatch
):
    def uploads_after_a_turn(key):
        with Store(tmp_path / "chats.db") as store:
            connect("anthropic", upload=True, store=store, api_key=key).chat(HISTORY)
        return len(vendor.uploaded)

    assert [*map(uploads_after_a_turn, ["key-ONE", "key-ONE", "key-TWO"])] == [1, 1, 2]
    later = time.time() + 49 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert uploads_after_a_turn("key-ONE") == 3
    assert b"key-ONE" not in (tmp_path / "chats.db").read_bytes()


def test_an_upload_that_is_gone_is_renewed(vendor, connect, provider):
    client = connect(provider, upload=True)
    client.chat(HISTORY)
    vendor.live.clear()
    assert client.chat(HISTORY).text == "Hello there" and len(vendor.uploaded) == 2


def test_concurrent_requests_share_one_upload(vendor, connect):
    async def many():
        async with connect("openai", AsyncClient, upload=True) as client:
            await asyncio.gather(*(client.chat(asking(file(LARGE))) for _ in range(8)))

    client = connect("openai", upload=True)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: client.chat(asking(file(LARGE))), range(8)))
    assert len(vendor.uploaded) == 1
    asyncio.run(many())
    assert len(vendor.uploaded) == 2


def test_a_file_too_large_to_go_inline_can_be_uploaded(vendor, connect):
    profile = Profile.of("gemini").replace(max_request_bytes=600_000)
    history = asking(file(wav(60), "talk.wav"))
    with pytest.raises(DoesNotFitError, match=r"talk\.wav.*upload=True"):
        connect("gemini", profile=profile).chat(history)
    connect("gemini", profile=profile, upload=True).chat(history)
    assert vendor.uploaded == [history[0].file.data]
