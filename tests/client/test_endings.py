"""However a provider says that a reply is over, what came is kept, and a fragment is no answer."""

import json

import pytest
from servers import Reply, stream_events, stream_reply, whole_reply

from filecontent import Client
from filecontent.batch import run_batch
from filecontent.errors import IncompleteReplyError

KEYS = ("finish_reason", "stop_reason", "stopReason", "finishReason", "done_reason")
UNKNOWN = [(api, "all_said") for api in ("openai-chat", "anthropic", "bedrock", "gemini", "ollama")]


def ending(api, reason, text, call=None):
    def with_reason(data):
        def change(node):
            return node | {key: reason for key in KEYS if key in node}

        return json.loads(json.dumps(data), object_hook=change)

    def answer(request):
        if "stream" in request.path or request.json.get("stream"):
            return stream_reply(api, with_reason(stream_events(api, text, call)))
        return Reply(with_reason(whole_reply(api, text, call)))

    return answer


@pytest.mark.parametrize(("api", "reason"), [("openai-chat", "eos"), *UNKNOWN])
def test_text_and_calls_are_kept(server, send, api, reason):
    server.answer = ending(api, reason, "Let me look.", {"number": 7})
    reply = send(api, "Hi")
    assert (reply.text, [c.arguments for c in reply.tool_calls]) == (
        "Let me look.",
        [{"number": 7}],
    )
    assert reply.meta["finish_reason"] == "tool_calls"
    assert reply.meta["provider_finish_reason"] == reason


@pytest.mark.parametrize(("api", "reason"), [("openai-chat", "eos"), *UNKNOWN])
def test_an_answer_is_taken(server, connect, api, reason):
    server.answer = ending(api, reason, "[1, 2]")
    extraction = connect(api).extraction("Hi", list[int])
    assert extraction.value == [1, 2]
    assert extraction.replies[0].meta["finish_reason"] == ("stop" if reason == "eos" else reason)


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "aborted", "abort"])
def test_an_interrupted_reply_is_incomplete(server, send, reason):
    server.answer = ending("openai-chat", reason, "The total is")
    with pytest.raises(IncompleteReplyError, match=reason) as caught:
        send("openai-chat", "Hi")
    assert caught.value.partial.text == "The total is"


def test_a_response_that_is_incomplete_for_an_unknown_cause(server, connect):
    cause = {"incomplete_details": {"reason": "moon"}}
    server.answer = Reply(whole_reply("openai", "The total is", truncated=True) | cause)
    with pytest.raises(IncompleteReplyError, match="moon") as caught:
        connect("openai").chat("Hi")
    assert caught.value.partial.text == "The total is"


def test_a_batch_asks_again_after_an_interruption(server, tmp_path):
    (file := tmp_path / "a.txt").write_text("42 euros", "utf-8")
    with Client("deepseek/deepseek-flash", base_url=server.url, api_key="key") as client:
        for reason, counts in (("aborted", (0, 1)), ("stop", (1, 0))):
            server.answer = ending("openai-chat", reason, "It is 42.")
            tally = run_batch(client, [file], "Total?", tmp_path / "out.jsonl")
            assert (tally.answered, tally.failed) == counts
