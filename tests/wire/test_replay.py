"""What a reply keeps for the next request, and the schemas that OpenAI's kin are sent."""

import json

import pytest
from bodies import asking, checked
from servers import MODELS, Reply, stream_reply, whole_reply
from vendor_rules.openai_like import refusal

from filecontent import ChatMessage, Client, prepare

ASKED = ChatMessage.from_user("Well?")
CALL = {"id": "c1", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
SIGNED = {"extra_content": {"google": {"thought_signature": "U0VBTA=="}}}
SCHEMA = {
    "type": "object",
    "properties": {
        "payer": {"$ref": "#/$defs/Party", "description": "Who pays"},
        "const": {"oneOf": [{"const": "due"}, {"type": "integer"}]},
    },
    "required": ["payer"],
    "$defs": {"Party": {"type": "object", "properties": {"name": {"type": "string"}}}},
}
both_ways = pytest.mark.parametrize("streamed", [False, True])


def answered(client, streamed):
    """The reply, after a trip through JSON."""
    if streamed:
        with client.stream([ASKED]) as stream:
            text = "".join(stream)
        reply = stream.reply
        assert text == (reply.text or "")
    else:
        reply = client.chat([ASKED])
    return ChatMessage.from_dict(json.loads(json.dumps(reply.to_dict())))


def chat_reply(model, streamed, whole, deltas):
    end = {"finish_reason": "stop"}
    if not streamed:
        return Reply({"model": model, "choices": [{"message": whole} | end]})
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}} | end]
    return stream_reply("openai-chat", [{"model": model, "choices": [c]} for c in choices])


def tool_loop(server, model, streamed, whole, deltas):
    """The assistant's message as it is sent back. No other model is given its reasoning."""
    server.queue.append(chat_reply(model.partition("/")[2] + "-0528", streamed, whole, deltas))
    with Client(model, base_url=server.url, api_key="key", profile="compatible") as client:
        reply = answered(client, streamed)
        history = [ASKED, reply, ChatMessage.from_tool("Found.", reply.tool_calls[0])]
        client.chat(history)
    for other in ("openai", "openai-chat", "anthropic", "mistral"):
        if MODELS[other] != model:
            body = json.dumps(prepare(history, MODELS[other]).json())
            assert "Hmm" not in body
            assert "U0VBTA" not in body
    return server.requests[-1].json["messages"][1]


@both_ways
@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_reasoning_goes_back_in_its_own_field(server, streamed, field):
    model = "deepseek-reasoner" if field == "reasoning_content" else "qwen3"
    deltas = [{field: "Hmm"}, {field: ", so"}, {"tool_calls": [CALL]}]
    whole = {field: "Hmm, so", "tool_calls": [CALL]}
    assert tool_loop(server, f"openai-chat/{model}", streamed, whole, deltas)[field] == "Hmm, so"


@both_ways
def test_reasoning_details_go_back_whole(server, streamed):
    block = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "U0VBTA=="}
    details = [block | {"text": "Hmm, so", "signature": "s"}, sealed]
    pieces = [block | {"text": "Hmm"}, block | {"text": ", so"}, block | {"signature": "s"}, sealed]
    deltas = [*({"reasoning_details": [piece]} for piece in pieces), {"tool_calls": [CALL]}]
    whole = {"reasoning": "Hmm, so", "reasoning_details": details, "tool_calls": [CALL]}
    sent = tool_loop(server, "openai-chat/anthropic/claude", streamed, whole, deltas)
    assert sent["reasoning_details"] == details
    assert "reasoning" not in sent


@both_ways
def test_geminis_signature_goes_back_on_its_call(server, streamed):
    whole = {"tool_calls": [CALL | SIGNED]}
    sent = tool_loop(server, "openai-chat/gemini-3-flash", streamed, whole, [whole])
    assert sent["tool_calls"] == [CALL | SIGNED]


@both_ways
def test_mistrals_thinking_goes_back_as_a_chunk(server, streamed):
    def thinking(text, **more):
        return {"type": "thinking", "thinking": [{"type": "text", "text": text}], **more}

    content = [thinking("Hmm, so", signature="U0VBTA=="), {"type": "text", "text": "Wait."}]
    deltas = [
        {"content": [thinking("Hmm")]},
        {"content": [thinking(", so", signature="U0VBTA==")]},
        {"content": "Wait.", "tool_calls": [CALL]},
    ]
    whole = {"content": content, "tool_calls": [CALL]}
    assert tool_loop(server, MODELS["mistral"], streamed, whole, deltas)["content"] == content


def test_a_host_that_refuses_the_field_is_sent_none(server, connect):
    client = connect("openai-chat")
    server.queue.append(chat_reply("gpt-oss", False, {"reasoning": "Hmm", "content": "No."}, []))
    history = [ASKED, client.chat([ASKED]), ASKED]
    said = "'messages.1': property 'reasoning' is unsupported"
    server.queue.append(Reply({"error": {"message": said}}, 400))
    client.chat(history)
    assert ["reasoning" in r.json["messages"][1] for r in server.requests[1:]] == [True, False]


@both_ways
def test_commentary_is_apart_from_the_answer_and_goes_back(server, connect, streamed):
    said = {"commentary": "Let me look.", "final_answer": '{"total": 1}'}
    items, events = [], []
    for phase, text in said.items():
        item = {"type": "message", "phase": phase, "content": [{"text": text}]}
        items.append(item)
        events += [
            {"type": "response.output_item.added", "item": item | {"content": []}},
            {"type": "response.output_text.delta", "delta": text},
            {"type": "response.output_item.done", "item": item},
        ]
    whole = whole_reply("openai", "") | {"output": items}
    events.append({"type": "response.completed", "response": whole})
    server.queue.append(stream_reply("openai", events) if streamed else Reply(whole))
    reply = answered(connect("openai"), streamed)
    assert reply.text == said["final_answer"]
    sent = checked([ASKED, reply, ASKED], "openai").json()["input"][1:-1]
    assert [(item["phase"], item["content"]) for item in sent] == list(said.items())


@pytest.mark.parametrize("target", ["openai", "openai-chat", "mistral"])
def test_an_ordinary_schema_is_enforced(target):
    tool = {"name": "file", "parameters": SCHEMA, "strict": True}
    body = checked(asking(), target, schema=SCHEMA, tools=[tool]).json()
    assert json.dumps(body).count('"strict": true') == 2
    assert refusal("/responses", {}, body) is None
    assert refusal("/responses", {}, {"tools": [tool]})


def test_gemini_gets_its_own_subset_and_validates_strict_tools():
    tools = [{"name": "file", "parameters": SCHEMA, "strict": True}]
    body = checked(asking(), "gemini", schema=SCHEMA, tools=tools).json()
    assert body["generationConfig"]["responseJsonSchema"]["properties"] == {
        "payer": {"anyOf": [{"$ref": "#/$defs/Party"}], "description": "Who pays"},
        "const": {"oneOf": [{"enum": ["due"]}, {"type": "integer"}]},
    }
    assert body["toolConfig"] == {"functionCallingConfig": {"mode": "VALIDATED"}}
    own = {"functionCallingConfig": {"mode": "ANY"}}
    assert checked(asking(), "gemini", tool_config=own, tools=tools).json()["toolConfig"] == own


@both_ways
def test_gemini_is_resumed_where_it_paused(server, connect, streamed):
    paused = whole_reply("gemini", "One, ")
    paused["candidates"][0] |= {"finishReason": "CONTINUATION", "continuationToken": "dG9rZW4="}
    for hop in (paused, whole_reply("gemini", "two.")):
        server.queue.append(stream_reply("gemini", [hop]) if streamed else Reply(hop))
    reply = answered(connect("gemini"), streamed)
    assert (reply.text, reply.meta["finish_reason"]) == ("One, two.", "stop")
    assert reply.meta["usage"]["completion_tokens"] == 14
    first, second = (request.json for request in server.requests)
    assert second == first | {"continuationToken": "dG9rZW4="}


@pytest.mark.parametrize("params", [{"num_predict": 9000}, {"options": {"num_predict": 9000}}])
def test_ollamas_context_has_room_for_the_reply(params):
    assert checked(asking(), "ollama", **params).json()["options"]["num_ctx"] == 16384
