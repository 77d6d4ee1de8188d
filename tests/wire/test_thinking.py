import json

import pytest
from servers import MODELS, Reply, stream_reply
from vendor_rules import claude

from filecontent import ChatMessage, Profile, prepare
from filecontent.providers import provider_of
from filecontent.wire import Draft

HI = ChatMessage.from_user("Hi")
MORE = ChatMessage.from_user("More")
LATER_RULE = ChatMessage.from_system("Be brief")
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "q"}}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "s1", "content": []}
both = pytest.mark.parametrize("api", ["anthropic", "bedrock"])


def text(words):
    return {"type": "text", "text": words}


def thought(api, signature):
    if api == "anthropic":
        return {"type": "thinking", "thinking": "hm", "signature": signature}
    return {"reasoningContent": {"reasoningText": {"text": "hm", "signature": signature}}}


def request_for(api, messages, **params):
    profile = Profile.of(MODELS[api]).replace(binds_thinking=True)
    return prepare(messages, MODELS[api], profile=profile, **params)


def answer(api, messages, blocks=None):
    """The model's reply to a request that it accepts, after a round trip through JSON."""
    request, wire, draft = request_for(api, messages), provider_of(MODELS[api])[0].wire, Draft()
    body = request.json()
    assert claude.refusal(wire.path("m", False), {}, body) is None
    said = text("Yes") if api == "anthropic" else {"text": "Yes"}
    content = {"content": blocks or [thought(api, claude.signature(body, body["messages"])), said]}
    wire.read(content | {"output": {"message": content}, "stopReason": "end_turn"}, draft)
    draft.bind(request._fitted.tree)
    return ChatMessage.from_dict(json.loads(json.dumps(draft.message().to_dict())))


@both
def test_only_thinking_whose_prefix_changed_is_left_out(api):
    history, counts = [HI], []
    for added in ([MORE], [MORE], [LATER_RULE, MORE], [MORE], [MORE]):
        history += [answer(api, history), *added]
        counts.append(json.dumps(request_for(api, history).json()).count("bound:"))
    assert counts == [1, 2, 0, 1, 2]


@both
def test_interleaved_thinking_keeps_its_order(api):
    said = text if api == "anthropic" else lambda words: {"text": words}
    blocks = [thought(api, "a"), said("One"), thought(api, "b"), said("Two")]
    body = request_for(api, [HI, answer(api, [HI], blocks), MORE]).json()
    assert body["messages"][1]["content"] == blocks


def test_server_blocks_go_back_only_to_their_own_api():
    blocks = [text("Looking"), SEARCH, FOUND, text("Done")]
    history = [HI, answer("anthropic", [HI], blocks), MORE]
    assert request_for("anthropic", history).json()["messages"][1]["content"] == blocks
    for api in MODELS.keys() - {"anthropic"}:
        assert "web_search" not in json.dumps(prepare(history, MODELS[api]).json())


@both
def test_rejected_thinking_is_left_out_on_a_second_try(api, server, send):
    reply = answer(api, [HI])
    assert send(api, [HI, reply, LATER_RULE, MORE]).text == "Hello there"
    assert [b"bound:" in request.body for request in server.chats] == [True, False]


def test_a_clients_reply_knows_what_its_thinking_followed(server, connect):
    server.queue.append(
        anthropic_reply([thought("anthropic", "s"), text("Yes")], "end_turn", False)
    )
    history = [HI, connect("anthropic").chat([HI])]
    assert "signature" in str(request_for("anthropic", [*history, MORE]).json())
    assert "signature" not in str(request_for("anthropic", [*history, LATER_RULE, MORE]).json())


def anthropic_reply(blocks, reason, streams):
    usage = {"input_tokens": 10, "output_tokens": 3}
    if not streams:
        return Reply({"content": blocks, "stop_reason": reason, "usage": usage})
    events = [{"type": "message_start", "message": {"usage": usage}}]
    for index, block in enumerate(blocks):
        start = block | {"input": {}} if "input" in block else block
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        if "input" in block:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
    events += [{"type": "message_delta", "delta": {"stop_reason": reason}}]
    return stream_reply("anthropic", [*events, {"type": "message_stop"}])


def test_a_paused_turn_is_resumed(server, send):
    first = [thought("anthropic", "a"), text("Looking. "), SEARCH]
    server.queue.append(anthropic_reply(first, "pause_turn", send.streams))
    server.queue.append(anthropic_reply([FOUND, text("Done")], "end_turn", send.streams))
    reply = send("anthropic", [HI])
    assert server.chats[1].json["messages"][1] == {"role": "assistant", "content": first}
    assert (reply.text, reply.meta["usage"]["total_tokens"]) == ("Looking. Done", 26)
    again = prepare([HI, reply, MORE], MODELS["anthropic"]).json()
    assert again["messages"][1]["content"] == [*first, FOUND, text("Done")]
