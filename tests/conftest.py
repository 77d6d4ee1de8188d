import asyncio
import ctypes
import os
import re
import sys

import pytest
from hypothesis import settings
from servers import MODELS, Server

from filecontent import AsyncClient, Client

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

_SETTINGS = (
    r"(?i)(OPENAI|ANTHROPIC|GOOGLE|GEMINI|AWS|MISTRAL|OLLAMA|AZURE|OTEL|FILECONTENT)_.*|.*_proxy"
)

_IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def pytest_configure(config):
    config.addinivalue_line("markers", "not_under_wine(reason): fails through a fault of Wine's")


def pytest_runtest_setup(item):
    if _IS_WINE and (mark := item.get_closest_marker("not_under_wine")):
        pytest.skip(f"Wine: {mark.args[0]}")


@pytest.fixture(autouse=True)
def own_environment(request, monkeypatch, tmp_path):
    """No test sees the keys, proxies or conversations of whoever runs it."""
    if request.node.get_closest_marker("real_model"):
        return
    for name in filter(re.compile(_SETTINGS).fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    if sys.platform in ("win32", "darwin"):  # any such variable hides the system's proxy
        monkeypatch.setenv("NO_PROXY", "nowhere.invalid")
    monkeypatch.setenv("FILECONTENT_STORE", str(tmp_path / "data" / "chats.db"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))


@pytest.fixture
def extras():
    """A test that asks for this has OCR and speech, as far as they are installed."""


@pytest.fixture(autouse=True)
def without_extras(request, monkeypatch):
    """Other tests run as on the base install, and stay quick."""
    if not ("extras" in request.fixturenames or request.node.get_closest_marker("real_model")):
        monkeypatch.setattr("filecontent.convert.picture_text.can_recognise", lambda: False)
        monkeypatch.setattr("filecontent.convert.reading.can_hear", lambda: False)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def no_backoff(monkeypatch):
    for module in (
        "filecontent.client.server",
        "filecontent.client.recovery",
        "filecontent.sources.download.download",
    ):
        monkeypatch.setattr(f"{module}.backoff", lambda failures: 0.001)


@pytest.fixture(params=MODELS)
def provider(request):
    return request.param


@pytest.fixture
def connect(server):
    """A client of the test's server, with the provider's own profile."""
    clients = []

    def make(provider, kind=Client, **options):
        options = {"base_url": server.url, "api_key": "sk-SECRET", "profile": provider} | options
        clients.append(kind(MODELS[provider], **options))
        return clients[-1]

    yield make
    for client in clients:
        if isinstance(client, Client):
            client.close()


@pytest.fixture(params=["chat", "stream", "async chat", "async stream"])
def send(request, connect):
    """Each of the four ways to get a reply. `send.pieces` is what was streamed."""

    async def send_async(client, messages, params):
        async with client:
            if not run.streams:
                return await client.chat(messages, **params)
            async with client.stream(messages, **params) as stream:
                async for piece in stream:
                    run.pieces.append(piece)
            return stream.reply

    def run(provider, messages, options=None, **params):
        if "async" in request.param:
            client = connect(provider, AsyncClient, **options or {})
            return asyncio.run(send_async(client, messages, params))
        client = connect(provider, **options or {})
        if not run.streams:
            return client.chat(messages, **params)
        with client.stream(messages, **params) as stream:
            for piece in stream:
                run.pieces.append(piece)
        return stream.reply

    run.streams, run.pieces = "stream" in request.param, []
    return run
