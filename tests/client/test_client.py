import asyncio
import json
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from bodies import asking, file
from histories import HI, PDF, PNG, every_part
from make_media import image, pdf
from servers import MODELS, Reply, failure, provider_reply, stream_events, stream_reply, whole_reply

from filecontent import AsyncClient, ChatMessage, prepare
from filecontent.cancelling import Cancelled, stop_if_cancelled
from filecontent.errors import (
    AuthenticationError,
    IncompleteReplyError,
    ProviderError,
    RateLimitError,
)

pytestmark = pytest.mark.usefixtures("no_backoff")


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
        ("openai-chat", {"choices": [{"message": {"content": {"a": 1}}}]}),
        ("openai-chat", b"<html>Welcome</html>"),
        *((provider, {}) for provider in MODELS),
    ],
)
def test_failures_with_status_200(server, connect, provider, body):
    server.answer = Reply(body)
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


def test_a_fork_does_not_share_its_parents_connection(server, connect, monkeypatch):
    client = connect("anthropic")
    client.chat(HI)
    client.chat(HI)
    monkeypatch.setattr("os.getpid", lambda: 0)
    client.chat(HI)
    first, second, forked = (request.port for request in server.chats)
    assert first == second != forked


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_an_async_client_outlives_its_first_event_loop(connect):
    client = connect("anthropic", AsyncClient)
    assert [asyncio.run(client.chat(HI)).text for _ in range(2)] == ["Hello there"] * 2


def test_a_server_that_does_not_stream_is_still_heard(server, send):
    server.answer = Reply(whole_reply("openai-chat", "Hello there"))
    assert send("openai-chat", HI).text == "Hello there"


def test_a_stream_that_opens_with_an_overload_is_tried_again(server, connect):
    busy = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    server.queue += [stream_reply("anthropic", [busy]) for _ in range(2)]
    assert "".join(connect("anthropic").stream(HI)) == "Hello there"


def test_a_stream_sends_the_history_as_it_was_at_the_call(server, connect):
    stream = connect("anthropic").stream(history := HI.copy())
    history.append(ChatMessage.from_user("Later"))
    assert list(stream) and b"Later" not in server.chats[0].body


def test_an_image_that_gemini_makes_is_in_the_reply(server, connect):
    part = {"inlineData": {"mimeType": "image/png", "data": file(PNG).base64_data}}
    server.answer = Reply({"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]})
    assert connect("gemini").chat(HI).file.data == PNG


def test_cancelling_a_call_stops_its_conversion(server, connect, monkeypatch):
    begun, may_go_on, outcome = threading.Event(), threading.Event(), []

    def converting(*_, **__):
        begun.set()
        may_go_on.wait(10)
        try:
            stop_if_cancelled()
        except Cancelled:
            outcome.append("stopped")
            raise

    async def cancel():
        call = asyncio.create_task(connect("anthropic", AsyncClient).chat(HI))
        await asyncio.to_thread(begun.wait, 10)
        call.cancel()
        await asyncio.wait([call])
        may_go_on.set()

    monkeypatch.setattr("filecontent.client.session.FittedRequest", converting)
    asyncio.run(cancel())
    assert outcome == ["stopped"] and not server.requests


def test_half_an_emoji_does_not_break_a_stream(connect, server, provider):
    server.queue.append(stream_reply(provider, stream_events(provider, "Fine \ud83d")))
    assert "".join(connect(provider).stream("Hi")) == "Fine \ufffd"
