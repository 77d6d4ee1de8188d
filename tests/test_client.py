import asyncio
import hashlib
import json
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from bodies import asking, file, payloads, pictures
from histories import PDF, PNG, every_part
from make_media import image, pdf
from servers import MODELS, Reply, provider_reply, stream_events, stream_reply, whole_reply

from filecontent import ChatMessage, Client, prepare
from filecontent.errors import (
    AuthenticationError,
    DoesNotFitError,
    FileRefusedError,
    IncompleteReplyError,
    InvalidInputError,
    ProviderError,
    RateLimitError,
    UnsupportedFileError,
)

pytestmark = pytest.mark.usefixtures("no_backoff")
HI = [ChatMessage.from_user("Hi")]


def failure(status, message="No.", headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


def test_a_reply_has_text_calls_usage_and_a_report(server, send, provider):
    server.answer = lambda request: provider_reply(request, "Grüß dich\u2028!", {"key": "é"})
    reply = send(provider, asking(file(PDF, "a.pdf")))
    assert reply.is_from("assistant") and reply.text == "Grüß dich\u2028!"
    assert [(c.tool_name, c.arguments) for c in reply.tool_calls] == [("lookup", {"key": "é"})]
    assert reply.meta["finish_reason"] == "tool_calls"
    usage = reply.meta["usage"]
    assert (usage["prompt_tokens"], usage["completion_tokens"], usage["total_tokens"]) == (
        11,
        7,
        18,
    )
    assert json.loads(json.dumps(reply.meta))["report"][0]["name"] == "a.pdf"
    assert send.pieces == (["Grüß ", "dich\u2028!"] if send.streams else [])


def test_what_is_sent_is_what_prepare_gives(server, connect, provider):
    messages = every_part() + asking(file(image(900, 900, noise=True), "noise.png"))
    connect(provider).chat(messages, max_tokens=9)
    assert server.chats[0].json == prepare(messages, MODELS[provider], max_tokens=9).json()
    assert "sk-SECRET" in str(server.chats[0].headers.values())


def test_a_truncated_reply_says_so_and_holds_no_half_made_call(server, send, provider):
    server.answer = lambda request: provider_reply(request, "Hello th", {"a": 1}, truncated=True)
    reply = send(provider, HI)
    assert (reply.text, reply.meta["finish_reason"], reply.tool_calls) == ("Hello th", "length", [])


@pytest.mark.parametrize("ending", ["early", "broken", "error"])
def test_a_stream_that_stops_is_never_complete(server, connect, provider, ending):
    events = stream_events(provider, "Hello there")[: 3 if provider == "anthropic" else 2]
    if ending == "error":
        errors = {
            "bedrock": {"modelStreamErrorException": {"message": "Overloaded"}},
            "openai": {"type": "error", "code": "server_error", "message": "Overloaded"},
            "ollama": {"error": "Overloaded"},
        }
        events.append(errors.get(provider, {"error": {"message": "Overloaded"}}))
    server.queue.append(stream_reply(provider, events, breaks=ending == "broken"))
    stream = connect(provider).stream(HI)
    with pytest.raises(
        IncompleteReplyError, match="Overloaded" if ending == "error" else "incomplete"
    ) as caught:
        list(stream)
    assert caught.value.partial.text == "Hello there"
    assert caught.value.partial.meta["finish_reason"] == "error"
    assert len(server.chats) == 1
    with pytest.raises(IncompleteReplyError):
        _ = stream.reply


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai-chat", {"choices": [{"message": {"refusal": "No."}, "finish_reason": "stop"}]}),
        (
            "openai",
            {
                "status": "completed",
                "output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}],
            },
        ),
        (
            "openai",
            {
                "status": "incomplete",
                "incomplete_details": {"reason": "content_filter"},
                "output": [],
            },
        ),
        (
            "anthropic",
            {"content": [], "stop_reason": "refusal", "stop_details": {"explanation": "No."}},
        ),
        ("gemini", {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        ("gemini", {"candidates": [{"finishReason": "RECITATION"}]}),
        ("bedrock", whole_reply("bedrock", "Blocked.") | {"stopReason": "guardrail_intervened"}),
    ],
)
def test_refusals(server, connect, provider, body):
    server.queue.append(Reply(body))
    assert connect(provider).chat(HI).meta["finish_reason"] == "content_filter"


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        (
            "openai",
            {"status": "failed", "error": {"code": "server_error", "message": "x"}, "output": []},
        ),
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}),
        ("mistral", {"choices": [{"message": {"content": "a"}, "finish_reason": "error"}]}),
        (
            "openai-chat",
            {
                "choices": [
                    {
                        "finish_reason": "tool_calls",
                        "message": {
                            "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{"}}]
                        },
                    }
                ]
            },
        ),
        ("openai-chat", b"<html>Welcome</html>"),
        *((provider, {}) for provider in MODELS),
    ],
)
def test_failures_with_status_200(server, connect, provider, body):
    server.queue.append(Reply(body))
    with pytest.raises(ProviderError):
        connect(provider).chat(HI)


def test_claudes_thinking_is_given_back_to_claude_only(server, connect):
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "sig"}
    body = whole_reply("anthropic", "Yes", {"a": 1})
    server.queue.append(Reply(body | {"content": [thinking, *body["content"]]}))
    reply = connect("anthropic").chat(HI)
    history = [*HI, reply, ChatMessage.from_tool("1", reply.tool_call)]
    assert prepare(history, MODELS["anthropic"]).json()["messages"][1]["content"][0] == thinking
    assert "Hmm." not in str(prepare(history, MODELS["gemini"]).json())


def test_geminis_signature_is_given_back(server, connect):
    server.answer = lambda request: provider_reply(request, "Yes", {"a": 1})
    reply = connect("gemini").chat(HI)
    body = prepare(
        [*HI, reply, ChatMessage.from_tool("1", reply.tool_call)], MODELS["gemini"]
    ).json()
    assert body["contents"][1]["parts"][1]["thoughtSignature"] == "c2ln"


def test_a_retry_sends_the_whole_body_again(server, send, provider):
    server.queue += [failure(503), failure(429, headers={"retry-after-ms": 5})]
    assert send(provider, asking(file(image(600, 600, noise=True)))).text == "Hello there"
    assert len(server.chats) == 3 and len({request.body for request in server.chats}) == 1


@pytest.mark.parametrize(
    ("reply", "kind", "tries"),
    [
        (failure(400), ProviderError, 1),
        (failure(401), AuthenticationError, 1),
        (failure(500), ProviderError, 3),
        (failure(500, headers={"x-should-retry": "false"}), ProviderError, 1),
        (failure(400, headers={"x-should-retry": "true"}), ProviderError, 3),
        (failure(429), RateLimitError, 3),
        (failure(429, type="insufficient_quota"), AuthenticationError, 1),
        (
            failure(429, details={"error_code": "enforced_spend_limit_reached"}),
            AuthenticationError,
            1,
        ),
        (failure(429, headers={"retry-after": 600}), RateLimitError, 1),
        (failure(429, details=[{"retryDelay": "7200s"}]), RateLimitError, 1),
        (Reply(b"<h1>Bad Gateway</h1>", 502), ProviderError, 3),
    ],
)
def test_only_what_may_pass_is_retried(server, connect, reply, kind, tries):
    server.answer = reply
    with pytest.raises(kind) as caught:
        connect("openai").chat(HI)
    assert (type(caught.value), caught.value.status, len(server.chats)) == (
        kind,
        reply.status,
        tries,
    )


def test_an_error_quotes_neither_the_key_nor_the_file(server, connect):
    server.answer = lambda request: failure(
        418, f"{request.headers} {request.body.decode()}"[-3000:] + "sk-SECRET"
    )
    attached = file(image(300, 300, noise=True))
    client = connect("openai-chat")
    with pytest.raises(ProviderError) as caught:
        client.chat(asking(attached))
    shown = (
        "".join(traceback.format_exception(caught.value)) + repr(client) + repr(vars(caught.value))
    )
    assert "SECRET" not in shown and attached.base64_data[-60:-20] not in shown


def test_keys_and_base_urls_come_from_the_environment(server, monkeypatch):
    settings = {
        "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY", "/responses"),
        "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "/v1/messages"),
        "gemini": (
            "GOOGLE_GEMINI_BASE_URL",
            "GEMINI_API_KEY",
            "/v1beta/models/gemini-3-flash:generateContent",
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


def test_a_refused_file_is_tried_once_in_a_more_cautious_form(server, send):
    details = {"error_code": "media_processing_failed", "paths": ["messages.0.content.1"]}
    server.queue.append(failure(400, "Could not process", details=details))
    reply = send("anthropic", asking(file(pdf("Other"), "a.pdf"), file(PDF, "b.pdf")))
    first, second = reply.meta["report"]
    assert (first["sent_as"], second["sent_as"]) == ("native", "text")
    assert "Could not process" in second["why"][0] and b"7391" in server.chats[1].body


def test_a_file_that_is_refused_twice_is_named(server, connect):
    server.answer = failure(400, "The image is too large.")
    with pytest.raises(FileRefusedError, match=r"big\.png") as caught:
        connect("openai").chat(asking(file(PDF, "a.pdf"), file(image(3000, 2000), "big.png")))
    assert caught.value.files == ("big.png",)
    assert [max(pictures(request.json)[0].size) for request in server.chats] == [3000, 1568]


def test_an_error_about_something_else_blames_no_file(server, connect):
    server.answer = failure(400, "temperature is not supported")
    with pytest.raises(ProviderError) as caught:
        connect("anthropic").chat(asking(file(PDF, "a.pdf")))
    assert type(caught.value) is ProviderError and len(server.chats) == 1


def test_threads_share_a_client_and_convert_pdfs_at_once(server, connect):
    def echo(request):
        return provider_reply(request, request.json["messages"][0]["content"])

    server.answer = echo
    client = connect("openai-chat", profile="compatible")
    files = [file(pdf(*[f"Marker-{n}-end"] * 5)) for n in range(48)]
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda attached: client.chat(asking(attached)).text, files)
    assert [text.count(f"Marker-{n}-end") for n, text in enumerate(replies)] == [5] * 48


def test_the_blocking_client_works_inside_an_event_loop(connect):
    async def as_in_a_notebook():
        client = connect("anthropic")
        return client.chat(HI).text, "".join(client.stream(HI))

    assert asyncio.run(as_in_a_notebook()) == ("Hello there", "Hello there")


def test_a_stream_can_be_left_early(connect):
    client = connect("anthropic")
    with client.stream(HI) as stream:
        assert next(stream) == "Hello"
    assert client.chat(HI).text == "Hello there"
