"""Clouds, routers and gateways. All credentials are fake, and every server is on this machine."""

import asyncio
import json
import os
import threading
from itertools import count

import pytest
from servers import Reply, provider_reply, stream_events, stream_reply, whole_reply

import filecontent as fc
from filecontent.errors import (
    AuthenticationError,
    DoesNotFitError,
    InvalidInputError,
    ProviderError,
)
from filecontent.providers import Endpoint, provider_of

CLAUDE = "claude-haiku-4-5@20251001"
HI = [fc.ChatMessage.from_user("Hi")]
SDKS_OWN = ("x-stainless", "user-agent", "accept", "x-goog-api-client", "connection", "content-le")


@pytest.fixture(autouse=True)
def no_account(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("AZURE_", "GOOGLE_", "ANTHROPIC_", "CLOUD_ML", "OPENAI_")):
            monkeypatch.delenv(name)


@pytest.fixture
def project(monkeypatch, server):
    def answer(request):
        if "streamRawPredict" in request.path:
            return stream_reply("anthropic", stream_events("anthropic", "Hello there"))
        if "rawPredict" in request.path:
            return Reply(whole_reply("anthropic", "Hello there"))
        return provider_reply(request, "Hello there")

    server.answer = answer
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "acme")
    monkeypatch.setenv("GOOGLE_CLOUD_LOCATION", "us-east5")


@pytest.fixture
def with_pdf():
    from io import BytesIO

    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(data := BytesIO())
    canvas.drawString(72, 720, "The total is 42 euros.")
    canvas.save()
    file = fc.FileContent.from_bytes(data.getvalue(), filename="a.pdf")
    return [fc.ChatMessage.from_user(content_parts=[file, "Total?"])]


def ask(model, messages=HI, params=None, **options):
    with fc.Client(model, **options) as client:
        return client.chat(messages, **params or {})


def assert_last_two_alike(server):
    ours, theirs = (
        (r.path, {k: v for k, v in r.headers.items() if not k.startswith(SDKS_OWN)}, r.json)
        for r in server.requests[-2:]
    )
    assert ours == theirs


@pytest.mark.parametrize("host", ["azure", "openrouter", "xai", "groq", "deepseek", "together"])
def test_sends_what_openais_client_sends(server, with_pdf, host):
    import openai

    ask(f"{host}/gpt-5", with_pdf, base_url=server.url, api_key="k", headers={"X-Team": "a"})
    url = server.url + ("/openai/v1/" if host == "azure" else "")
    sdk = openai.OpenAI(base_url=url, api_key="k", default_headers={"X-Team": "a"})
    api = sdk.responses if host == "azure" else sdk.chat.completions
    api.create(**fc.prepare(with_pdf, f"{host}/gpt-5").sdk_kwargs())
    assert_last_two_alike(server)


@pytest.mark.parametrize("params", [{}, {"temperature": 0.5}])
@pytest.mark.parametrize("stream", [False, True])
def test_sends_what_anthropics_vertex_client_sends(server, project, with_pdf, stream, params):
    import anthropic

    model, params = f"vertex/{CLAUDE}", {"max_tokens": 99, **params}
    with fc.Client(model, base_url=server.url, api_key="token") as client:
        if stream:
            with client.stream(with_pdf, **params) as pieces:
                assert "".join(pieces) == "Hello there"
        else:
            assert client.chat(with_pdf, **params).text == "Hello there"
    sdk = anthropic.AnthropicVertex(
        region="us-east5", project_id="acme", access_token="token", base_url=f"{server.url}/v1"
    )
    kwargs = fc.prepare(with_pdf, model, **params).sdk_kwargs()
    sdk.messages.create(**kwargs, **{"stream": True} if stream else {})
    assert_last_two_alike(server)


def test_sends_what_googles_vertex_client_sends(server, project):
    from google import genai
    from google.oauth2.credentials import Credentials

    model = "vertex/gemini-3.8-flash"
    ask(model, params={"max_tokens": 9}, base_url=server.url, api_key=lambda: "token")
    with genai.Client(
        vertexai=True,
        project="acme",
        location="us-east5",
        credentials=Credentials("token"),
        http_options={"base_url": server.url},
    ) as sdk:
        sdk.models.generate_content(**fc.prepare(HI, model, max_tokens=9).sdk_kwargs())
    assert_last_two_alike(server)


@pytest.mark.parametrize("location", ["global", "eu", "us-east5"])
def test_vertex_hosts_are_the_sdks(monkeypatch, project, location):
    import anthropic

    monkeypatch.setenv("CLOUD_ML_REGION", location)
    endpoint = Endpoint(*provider_of(f"vertex/{CLAUDE}"), None, "token", {})
    sdk = anthropic.AnthropicVertex(project_id="acme", access_token="token")
    assert endpoint.host == sdk.base_url.host
    assert endpoint.is_vendors_own


def test_googles_library_renews_a_token_once(server, project, monkeypatch, tmp_path):
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048).private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()
    )
    account = {"type": "service_account", "client_email": "a@example.com", "project_id": "acme"}
    account |= {"private_key": key.decode(), "token_uri": f"{server.url}/token"}
    (tmp_path / "account.json").write_text(json.dumps(account))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "account.json"))
    monkeypatch.setenv("GOOGLE_API_KEY", "for-the-gemini-api")
    # The library may look up more at Google: anything but this server ends at this server.
    for name in ("https_proxy", "http_proxy"):
        monkeypatch.setenv(name, server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server.routes["/token"] = Reply({"access_token": "fresh", "expires_in": 3600})
    with fc.Client("vertex/gemini-3.8-flash", base_url=server.url) as client:
        client.chat(HI)
        client.chat(HI)
    assert [r.path for r in server.requests].count("/token") == 1
    assert [r.headers["authorization"] for r in server.chats] == ["Bearer fresh"] * 2


def test_azures_library_gives_the_token(server, monkeypatch):
    identity = pytest.importorskip("azure.identity")
    from azure.core.credentials import AccessToken

    class Credential:
        def get_token(self, scope, **_):
            return AccessToken(f"for-{scope}", 2**40)

    monkeypatch.setattr(identity, "DefaultAzureCredential", Credential)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    ask("azure/gpt-5")
    assert server.chats[0].headers["authorization"] == "Bearer for-https://ai.azure.com/.default"


@pytest.mark.parametrize("model", ["azure/gpt-5", "vertex/gemini-3.8-flash", "groq/any"])
def test_credentials_are_not_for_a_strange_host(monkeypatch, model):
    for name in ("AZURE_OPENAI_API_KEY", "GOOGLE_API_KEY", "GROQ_API_KEY"):
        monkeypatch.setenv(name, "secret")
    assert not Endpoint(*provider_of(model), "https://example.com", None, {}).has_key


@pytest.mark.parametrize(("model", "variable"), [("azure/x", "ENDPOINT"), ("vertex/x", "PROJECT")])
def test_a_missing_setting_is_named(model, variable):
    with pytest.raises(InvalidInputError, match=variable):
        fc.Client(model)


def test_a_key_function_is_asked_each_time_off_the_loop_and_never_shown(server):
    threads = []

    def key():
        threads.append(threading.current_thread())
        return f"secret-token-{len(threads)}"

    async def twice():
        options = {"base_url": server.url, "api_key": key, "headers": {"X-Gate": "gate-secret"}}
        async with fc.AsyncClient("groq/any", **options) as client:
            await client.chat(HI)
            said = "bad secret-token-2 gate-secret call-secret"
            server.queue.append(Reply({"error": {"message": said}}, 401))
            await client.chat(HI, extra_headers={"X-Call": "call-secret"})

    with pytest.raises(AuthenticationError, match="bad") as caught:
        asyncio.run(twice())
    assert "secret" not in str(caught.value)
    assert [r.headers["authorization"][-1] for r in server.chats] == ["1", "2"]
    assert server.chats[1].headers["x-call"] == "call-secret"
    assert threading.current_thread() not in threads


def test_uploads_belong_to_a_key_but_not_to_a_token_or_a_trace():
    numbers = count()

    def account(key):
        headers = {"X-Trace": str(next(numbers))}
        return Endpoint(*provider_of("openai/gpt-5"), None, key, headers).account()

    assert account(lambda: "one") == account(lambda: "two")
    assert account("one") == account("one") != account("two")


@pytest.mark.parametrize("headers", [{"A": "secret\r\nB: c"}, {"A: secret": ""}, {"A": 1}])
def test_a_bad_header_is_refused_unseen(server, headers):
    with pytest.raises(InvalidInputError) as caught:
        ask("groq/any", params={"extra_headers": headers}, base_url=server.url)
    assert "secret" not in str(caught.value)
    assert not server.requests


def test_a_calls_timeout_replaces_the_clients(server):
    ended = threading.Event()
    server.answer = lambda request: ended.wait(5) or provider_reply(request, "late")
    with pytest.raises(ProviderError, match="failed"):
        ask("groq/any", params={"timeout": 0.05}, base_url=server.url, max_retries=0)
    ended.set()


def listing(*senses, context=100_000):
    entry = {"id": "a/b", "context_length": context, "architecture": {"input_modalities": senses}}
    return Reply({"data": [entry]})


@pytest.mark.parametrize(
    ("plugins", "engine"),
    [
        (None, "native"),
        ([{"id": "web"}], "native"),
        ([{"id": "file-parser"}], "native"),
        ([{"id": "file-parser", "pdf": {"engine": "mistral-ocr"}}], "mistral-ocr"),
    ],
)
def test_openrouter_uses_paid_ocr_only_if_asked(server, with_pdf, plugins, engine):
    server.routes["/models"] = listing("text", "file")
    with_pdf.append(fc.ChatMessage.from_user("word " * 3000))  # a short text needs no asking
    ask("openrouter/a/b:nitro", with_pdf, {"plugins": plugins}, base_url=server.url)
    assert server.chats[0].json["plugins"][-1] == {"id": "file-parser", "pdf": {"engine": engine}}


def test_openrouters_text_model_gets_a_pdf_as_text(server, with_pdf):
    server.routes["/models"] = listing("text")
    with_pdf.append(fc.ChatMessage.from_user("word " * 3000))  # a short text needs no asking
    ask("openrouter/a/b", with_pdf, base_url=server.url)
    assert b"42 euros" in server.chats[0].body
    assert "plugins" not in server.chats[0].json
    assert server.requests[0].path == "/models"


LM_STUDIO = {
    "key": "a/b",
    "max_context_length": 131072,
    "capabilities": {"vision": False},
    "loaded_instances": [{"id": "a/b", "config": {"context_length": 4096}}],
}


@pytest.mark.parametrize(
    ("provider", "path", "reply"),
    [
        ("openrouter", "/v1/models", listing("text", context=4096)),
        ("openai-chat", "/v1/models", Reply({"data": [{"id": "a/b", "max_model_len": 4096}]})),
        ("openai-chat", "/api/v1/models", Reply({"models": [LM_STUDIO]})),
    ],
)
def test_a_server_is_asked_for_its_context(server, provider, path, reply):
    server.routes[path] = reply
    long = [fc.ChatMessage.from_user("word " * 30_000)]
    with pytest.raises(DoesNotFitError, match="4,096"):
        ask(f"{provider}/a/b", long, base_url=f"{server.url}/v1")
    assert not server.chats
