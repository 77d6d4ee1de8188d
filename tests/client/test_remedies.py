"""Which failures are final, which pass, and what a wire can do about one."""

import pytest
from bodies import asking, file
from make_media import image
from servers import Reply, failure, stream_events, stream_reply

from filecontent import ChatMessage
from filecontent.errors import (
    AuthenticationError,
    DoesNotFitError,
    IncompleteReplyError,
    ProviderError,
    RateLimitError,
)
from filecontent.providers import provider_of

pytestmark = pytest.mark.usefixtures("no_backoff")

HI = [ChatMessage.from_user("Hi")]
PHOTO = asking(file(image(3000, 2000), "photo.png"))
TOO_LARGE = "Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 41000."
FULL = "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it"


def streamed(client, messages):
    with client.stream(messages) as stream:
        return "".join(stream)


def quota(name):
    details = [{"violations": [{"quotaId": name}]}, {"retryDelay": "0.001s"}]
    return failure(429, "You exceeded your current quota.", details=details)


@pytest.mark.parametrize("status", [429, 413, 200])
def test_a_request_past_a_minutes_allowance_is_sent_once(server, connect, status):
    error = {"message": TOO_LARGE, "code": "rate_limit_exceeded"}
    server.queue.append(
        stream_reply("openai", [{"type": "response.failed", "response": {"error": error}}])
        if status == 200
        else Reply({"error": error}, status)
    )
    client = connect("openai")
    with pytest.raises(RateLimitError, match=r"Limit 30000.*no wait helps") as caught:
        streamed(client, PHOTO)
    assert len(server.chats) == 1 and caught.value.retry_after is None
    assert client.chat(HI).text == "Hello there"


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("gemini", quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")),
        ("anthropic", failure(400, "You have reached your specified API usage limits.")),
        ("anthropic", failure(400, "You have reached your specified workspace API usage limits.")),
        ("anthropic", failure(429, details={"error_code": "enforced_spend_limit_reached"})),
    ],
)
def test_a_spent_allowance_is_final(server, connect, provider, answer):
    server.queue.append(answer)
    with pytest.raises(AuthenticationError):
        connect(provider).chat(PHOTO)
    assert len(server.chats) == 1


def test_a_minutes_quota_is_waited_for(server, connect):
    server.queue.append(quota("GenerateRequestsPerMinutePerProjectPerModel"))
    assert connect("gemini").chat(HI).text == "Hello there"


@pytest.mark.parametrize(
    ("provider", "event"),
    [
        ("openai", {"type": "error", "code": "server_error", "message": "No image worker."}),
        ("openai", {"type": "response.failed", "response": {"error": {"code": "server_error"}}}),
        ("openai-chat", {"error": {"type": "server_error", "code": None}}),
        ("openai-chat", {"error": {"code": 502, "message": "Provider disconnected"}}),
        ("anthropic", {"type": "error", "error": {"type": "api_error"}}),
        ("gemini", {"error": {"code": 503, "status": "UNAVAILABLE"}}),
        ("gemini", {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}),
        ("bedrock", {"serviceUnavailableException": {"message": "Busy"}}),
    ],
)
def test_a_stream_that_fails_before_any_output_is_sent_again(server, connect, provider, event):
    client = connect(provider)
    server.queue.append(stream_reply(provider, [event]))
    assert streamed(client, PHOTO) == "Hello there"
    server.answer = lambda _: stream_reply(provider, [event])
    with pytest.raises(ProviderError) as caught:
        streamed(client, PHOTO)
    assert "photo.png" not in str(caught.value)
    assert len(server.chats) == 2 + 3 and len({chat.body for chat in server.chats}) == 1


@pytest.mark.parametrize("code", ["invalid_prompt", "insufficient_quota"])
def test_a_stream_that_fails_for_good_is_sent_once(server, connect, code):
    server.queue.append(stream_reply("openai", [{"type": "error", "code": code}]))
    with pytest.raises(ProviderError, match=code):
        streamed(connect("openai"), HI)
    assert len(server.chats) == 1


def test_a_stream_that_has_spoken_is_not_sent_again(server, connect):
    events = [stream_events("gemini", "Hello")[0], {"error": {"status": "UNAVAILABLE"}}]
    server.queue.append(stream_reply("gemini", events))
    with pytest.raises(IncompleteReplyError):
        streamed(connect("gemini"), HI)
    assert len(server.chats) == 1


def test_ollamas_full_context_is_enlarged_and_the_image_left_alone(server, connect):
    facts = {"capabilities": ["vision"], "model_info": {"llama.context_length": 100_000}}
    server.routes["/api/show"] = Reply(facts)
    server.queue.append(Reply({"error": FULL}, 400))
    connect("ollama", profile=None).chat(PHOTO)
    first, second = (chat.json for chat in server.chats)
    assert second["options"]["num_ctx"] > first["options"]["num_ctx"]
    assert second["messages"] == first["messages"]


def test_another_servers_full_context_degrades_no_file(server, connect):
    server.queue.append(failure(400, FULL, type="exceed_context_size_error"))
    with pytest.raises(DoesNotFitError, match="past its context"):
        connect("openai-chat").chat(PHOTO)
    assert len(server.chats) == 1


@pytest.fixture
def wire():
    return provider_of("openai/gpt-5")[0].wire


def test_a_wires_recovery_is_tried_once(server, connect, wire, monkeypatch):
    monkeypatch.setattr(wire, "recovery", lambda said, _: {"user": said.strip()})
    server.answer = failure(400, "Bad Luck")
    with pytest.raises(ProviderError, match="Bad Luck"):
        connect("openai").chat(HI)
    assert [chat.json.get("user") for chat in server.chats] == [None, "bad luck"]


def test_continuations_add_to_one_reply_and_end(server, connect, wire, monkeypatch):
    monkeypatch.setattr(wire, "continuation", lambda _: {"user": "more"})
    reply = connect("openai").chat(HI, store=False)
    assert [chat.json.get("user") for chat in server.chats] == [None, *["more"] * 8]
    assert reply.text.count("Hello there") == 9


def test_a_failed_continuation_keeps_what_had_arrived(server, connect, wire, monkeypatch):
    monkeypatch.setattr(wire, "continuation", lambda _: {})
    server.queue += [server.answer, failure(400)]
    with pytest.raises(IncompleteReplyError) as caught:
        connect("openai").chat(HI)
    assert caught.value.partial.text == "Hello there"
