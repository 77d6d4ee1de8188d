"""Keys, base URLs, signing, and asking a server what its model reads."""

import asyncio
import hashlib
import time
import traceback

import pytest
from bodies import asking, file, payloads
from histories import HI, PDF, PNG
from servers import MODELS, Reply, failure, stream_events, stream_reply

from filecontent import AsyncClient, Client, prepare
from filecontent.errors import (
    AuthenticationError,
    DoesNotFitError,
    InvalidInputError,
    ProviderError,
    UnsupportedFileError,
)

pytestmark = pytest.mark.usefixtures("no_backoff")


def test_keys_and_base_urls_come_from_the_environment(server, monkeypatch):
    settings = {
        "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY", "/responses"),
        "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "/v1/messages"),
        "gemini": (
            "GOOGLE_GEMINI_BASE_URL",
            "GEMINI_API_KEY",
            "/v1beta/models/gemini-3.8-flash:generateContent",
        ),
        "bedrock": (
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
            "AWS_BEARER_TOKEN_BEDROCK",
            "-v1%3A0/converse",
        ),
        "ollama": ("OLLAMA_HOST", "OLLAMA_API_KEY", "/api/chat"),
    }
    for provider, (url, key, path) in settings.items():
        monkeypatch.setenv(
            url, server.url.removeprefix("http://") if provider == "ollama" else server.url
        )
        monkeypatch.setenv(key, f"key-of-{provider}\n")
        with Client(MODELS[provider]) as client:
            client.chat(HI)
        assert server.chats[-1].path.endswith(path)
        assert f"key-of-{provider}" in str(server.chats[-1].headers)


def test_a_key_from_the_environment_does_not_go_to_a_strangers_host(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-SECRET")
    monkeypatch.setenv("HTTP_PROXY", server.url)
    with Client("openai-chat/m", base_url="http://models.test/v1") as client:
        client.chat(HI)
    assert server.chats[0].path == "http://models.test/v1/chat/completions"
    assert "authorization" not in server.chats[0].headers


def test_mistakes_in_setting_up():
    with pytest.raises(AuthenticationError, match="ANTHROPIC_API_KEY"):
        Client("anthropic/claude")
    with pytest.raises(InvalidInputError, match="provider/name"):
        Client("gpt-5")
    with pytest.raises(InvalidInputError, match="base URL"):
        Client("openai/gpt-5", base_url="localhost:8000")
    with pytest.raises(InvalidInputError, match="AWS_REGION"):
        Client("bedrock/nova")


def test_bedrock_requests_are_signed_as_botocore_signs_them(server, connect, monkeypatch):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    for name, value in {
        "ACCESS_KEY_ID": "AKID",
        "SECRET_ACCESS_KEY": "s",
        "REGION": "eu-west-1",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    connect("bedrock", api_key=None).chat(asking(file(PDF)))
    sent = server.chats[0]
    assert sent.headers["x-amz-content-sha256"] == hashlib.sha256(sent.body).hexdigest()
    signed = {name: value for name, value in sent.headers.items() if name.startswith("x-amz")}
    again = AWSRequest("POST", server.url + sent.path, signed, sent.body)
    again.context["timestamp"] = sent.headers["x-amz-date"]
    auth = SigV4Auth(Credentials("AKID", "s"), "bedrock", "eu-west-1")
    signature = auth.signature(auth.string_to_sign(again, auth.canonical_request(again)), again)
    assert sent.headers["authorization"].endswith(signature)


def test_the_test_frames_are_ones_that_botocore_reads():
    from botocore.eventstream import EventStreamBuffer

    buffer = EventStreamBuffer()
    buffer.add_data(b"".join(stream_reply("bedrock", stream_events("bedrock", "Hello there")).body))
    assert [frame.headers[":event-type"] for frame in buffer][-2:] == ["messageStop", "metadata"]


def test_another_host_gets_the_compatible_profile(server, connect, provider):
    connect(provider, profile=None).chat(asking(file(PDF, "a.pdf")))
    assert b"7391" in server.chats[0].body and not payloads(server.chats[0].json)


def shown_model(context, *senses):
    return Reply({"capabilities": senses, "model_info": {"llama.context_length": context}})


def test_ollama_is_asked_once_and_gets_a_context_that_holds_the_request(server, connect):
    server.routes["/api/show"] = shown_model(40_000, "completion")
    client = connect("ollama", profile=None)
    client.chat(asking(file(b"12345 " * 2500, "numbers.txt")))
    sent = server.chats[0].json
    assert 15_000 < sent["options"]["num_ctx"] <= 40_000 and sent["truncate"] is False
    with pytest.raises(UnsupportedFileError, match="vision"):
        client.chat(asking(file(PNG)))
    with pytest.raises(DoesNotFitError, match=r"long\.txt.*40,000"):
        client.chat(asking(file(b"12345 " * 100_000, "long.txt")))
    assert [request.path for request in server.requests] == ["/api/show", "/api/chat"]


def test_ollama_gets_a_larger_context_if_the_estimate_was_low(server, connect):
    server.routes["/api/show"] = shown_model(8192)
    too_long = Reply({"error": "the input length exceeds the context length"}, 400)
    server.queue += [too_long, too_long]
    with pytest.raises(DoesNotFitError, match="8,192"):
        connect("ollama", profile=None).chat(HI)
    assert [request.json["options"]["num_ctx"] for request in server.chats] == [4096, 8192]


def test_ollamas_imitation_is_not_left_to_cut_a_file(server, connect):
    server.routes["/api/version"] = Reply({"version": "0.24.0"})
    server.routes["/api/show"] = shown_model(100_000)
    with pytest.raises(DoesNotFitError, match="4,096"):
        connect("openai-chat", profile=None).chat(asking(file(b"12345 " * 2500)))
    assert not server.chats


def test_llama_cpp_says_whether_it_sees(server, connect):
    server.routes["/props"] = Reply({"modalities": {"vision": False, "audio": False}})
    with pytest.raises(UnsupportedFileError, match="vision"):
        connect("openai-chat", profile=None).chat(asking(file(PNG)))


@pytest.mark.parametrize("profile", [None, "compatible"])
def test_a_long_prompt_is_checked_against_ollama_once_it_answers(server, connect, profile):
    server.routes |= {"/api/version": Reply(status=503), "/api/show": shown_model(100_000)}
    client = connect("openai-chat", profile=profile)
    client.chat(asking(file(b"12345 " * 500)))
    server.routes["/api/version"] = Reply({"version": "0.24.0"})
    with pytest.raises(DoesNotFitError, match="4,096"):
        client.chat(HI, tools=[{"name": "lookup", "description": "word " * 20_000}])


def test_secrets_in_the_base_url_are_not_echoed(server, connect):
    server.answer = failure(400, "SECRET/1 and SECRET2 are wrong", param="SECRET2")
    url = server.url.replace("//", "//me:SECRET%2F1@") + "?key=SECRET2"
    with pytest.raises(ProviderError) as caught:
        connect("openai", base_url=url).chat(HI)
    assert "SECRET" not in str(caught.value) + str(vars(caught.value))


@pytest.mark.parametrize(
    "proxy", ["http://me:SECRET/x@127.0.0.1:1", "socks://127.0.0.1:1", "127.0.0.1:99999"]
)
def test_an_unusable_proxy_is_an_error_that_does_not_quote_it(monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy)
    with pytest.raises(InvalidInputError, match="proxy") as caught:
        Client("openai/m", base_url="http://models.test")
    assert "SECRET" not in "".join(traceback.format_exception(caught.value)[1:])


def test_sampling_goes_to_anthropic_under_the_version_that_takes_it(server, connect):
    import anthropic

    connect("anthropic").chat(HI)
    connect("anthropic").chat(HI, temperature=0)
    kwargs = prepare(HI, MODELS["anthropic"], temperature=0).sdk_kwargs()
    anthropic.Anthropic(base_url=server.url, api_key="k").messages.create(**kwargs)
    sent = [(r.headers["anthropic-version"], r.json.get("temperature")) for r in server.chats]
    assert sent == [("2026-10-21", None), ("2023-06-01", 0), ("2023-06-01", 0)]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_concurrent_requests_share_a_failed_probe_on_each_loop(server, connect):
    def busy(_):
        time.sleep(0.2)
        return Reply(status=503)

    async def at_once():
        await asyncio.gather(*(client.chat(asking(file(PNG))) for _ in range(3)))

    server.routes["/api/version"] = busy
    client = connect("openai-chat", AsyncClient, profile=None)
    for _ in range(2):
        asyncio.run(at_once())
    assert len(server.chats) == 6 and len(server.requests) < 12
