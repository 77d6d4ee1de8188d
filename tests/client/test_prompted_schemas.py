"""A schema that a host cannot enforce goes in the prompt, and the answer is validated as ever."""

import json
from dataclasses import dataclass, make_dataclass

import pytest
from servers import failure, provider_reply

from filecontent import ChatMessage, Client, Profile, prepare
from filecontent.errors import ProviderError, UnusableAnswerError

CLAUDE = "anthropic/claude-haiku-4-5"
DEMAND = "valid under this JSON Schema"
FORMATS = {"response_format", "output_config", "outputConfig"}
TOOL = {"name": "lookup", "parameters": {"type": "object", "properties": {}}}


@dataclass
class Bill:
    total: int


@dataclass
class Node:
    children: list["Node"]


def record(count, kind, is_required=True):
    keys = [f"f{number}" for number in range(count)]
    properties = {key: {"type": kind} for key in keys}
    return {"type": "object", "properties": properties, "required": keys * is_required}


def how(body):
    """Whether the host is given a format, and whether the prompt has the schema."""
    return bool(body.keys() & FORMATS), DEMAND in json.dumps(body)


@pytest.fixture
def client(server):
    def make(model, *answers):
        server.queue += [lambda request, t=text: provider_reply(request, t) for text in answers]
        return Client(model, base_url=server.url, api_key="key", profile=model)

    return make


@pytest.mark.parametrize(
    ("model", "form"),
    [
        ("deepseek/deepseek-flash", {"type": "json_object"}),
        ("groq/llama-3.3-70b-versatile", {"type": "json_object"}),
        ("bedrock/us.anthropic.claude-fable-5", None),
        ("bedrock/us.anthropic.claude-opus-4-1-20250805-v1:0", None),
        ("bedrock/us.amazon.nova-pro-v1:0", None),
        ("bedrock/us.meta.llama3-3-70b-instruct-v1:0", None),
        ("anthropic/claude-sonnet-4-20250514", None),
    ],
)
def test_a_model_that_takes_no_schema_is_asked_once(server, client, model, form):
    with client(model, '{"total": 42}') as asked:
        assert asked.extract("Total?", Bill) == Bill(42)
    (request,) = server.chats
    assert how(request.json) == (bool(form), True) and request.json.get("response_format") == form
    assert b"total" in request.body


@pytest.mark.parametrize(
    "model",
    [
        "groq/openai/gpt-oss-120b",
        "groq/qwen/qwen3.8-27b",
        "bedrock/anthropic.claude-sonnet-5-6",
        "bedrock/qwen.qwen3-32b-v1:0",
        "anthropic/claude-opus-4-1",
        "xai/grok-4.5",
    ],
)
def test_a_model_that_takes_one_has_its_prompt_left_alone(model):
    assert how(prepare("Total?", model, schema=Bill).json()) == (True, False)


@pytest.mark.parametrize("model", ["openrouter/qwen/qwen3", "together/Qwen/Qwen3"])
def test_a_host_that_may_drop_it_gets_it_both_ways(model):
    assert how(prepare("Total?", model, schema=Bill).json()) == (True, True)


def test_groq_gets_no_format_in_a_stream_or_beside_tools(server, client):
    with client("groq/openai/gpt-oss-120b") as asked:
        asked.chat("Total?", schema=Bill, tools=[TOOL])
        list(asked.stream("Total?", schema=Bill))
    assert [how(request.json) for request in server.chats] == [(False, True)] * 2


def test_json_mode_is_only_for_an_object(server, client):
    with client("deepseek/deepseek-flash", "[1, 2]") as asked:
        assert asked.extract("Numbers?", list[int]) == [1, 2]
    assert how(server.chats[0].json) == (False, True)


def test_it_joins_the_callers_system_message():
    history = [ChatMessage.from_system("Be brief."), ChatMessage.from_user("Total?")]
    system, user = prepare(history, "deepseek/deepseek-flash", schema=Bill).json()["messages"]
    assert system["content"].startswith("Be brief.") and DEMAND in system["content"]
    assert (user["content"], history[0].text) == ("Total?", "Be brief.")


def test_the_answer_is_validated_and_corrected_once(client):
    with client("deepseek/deepseek-flash", '{"sum": 1}', '{"total": 1}', "No.", "No.") as asked:
        assert asked.extract("Total?", Bill) == Bill(1)
        with pytest.raises(UnusableAnswerError, match="not JSON"):
            asked.extract("Total?", Bill)


@pytest.mark.parametrize(
    "text",
    ['```json\n{"a": "```"}\n```', 'Here:\r\n```\r\n{"a": "```"}```\r\nDone', '{"a": "```"}'],
)
@pytest.mark.parametrize("schema", [{"type": "object"}, record(0, "string")])
def test_a_code_fence_comes_off(server, send, text, schema):
    server.answer = lambda request: provider_reply(request, text)
    profile = Profile.of(CLAUDE).replace(takes_schema=False)
    reply = send("anthropic", "Hi", {"profile": profile}, schema=schema)
    assert reply.text == '{"a": "```"}'
    assert send.pieces == [reply.text] * send.streams


@pytest.mark.parametrize("model", [CLAUDE, "bedrock/anthropic.claude-sonnet-5-6"])
def test_seventeen_fields_that_may_be_null(server, client, model):
    wide = make_dataclass("Wide", [(f"f{number}", str | None) for number in range(17)])
    with client(model, json.dumps(dict.fromkeys(wide.__annotations__))) as asked:
        assert asked.extract("Fields?", wide) == wide(*[None] * 17)
    assert [how(request.json) for request in server.chats] == [(False, True)]


@pytest.mark.parametrize(
    ("model", "schema", "is_enforced"),
    [
        (CLAUDE, record(16, ["string", "null"]), True),
        (CLAUDE, record(17, ["string", "null"]), False),
        (CLAUDE, record(24, "string", False), True),
        (CLAUDE, record(25, "string", False), False),
        (CLAUDE, {"type": "array", "items": record(25, "string", False)}, False),
        (CLAUDE, {"properties": {"a": {"type": ["string", "null"], "enum": ["x", None]}}}, True),
        (CLAUDE, {"properties": {"a": {"type": "string"}, "b": {"$ref": "#/properties/a"}}}, False),
        (CLAUDE, {"properties": {"next": {"$ref": "#"}}}, False),
        ("anthropic/claude-sonnet-5-5", record(17, ["string", "null"]), False),
        ("anthropic/claude-sonnet-5-6", record(30, ["string", "null"], False), True),
        ("anthropic/claude-sonnet-5-6", Node, False),
    ],
)
def test_claudes_limits(server, client, model, schema, is_enforced):
    with client(model) as asked:
        asked.chat("Fields?", schema=schema)
    assert [how(request.json) for request in server.chats] == [(is_enforced, not is_enforced)]


def test_claudes_limits_hold_on_vertex():
    request = prepare("Hi", "vertex/claude-sonnet-5-6", schema=record(25, "string", False))
    assert how(request.json()) == (False, True)


@pytest.mark.parametrize(
    ("tools", "unions", "stay_strict", "is_enforced"),
    [(1, 8, True, True), (1, 9, True, False), (1, 17, False, True), (21, 0, False, True)],
)
def test_strict_tools_count_with_the_answer(
    server, client, tools, unions, stay_strict, is_enforced
):
    tool = {"parameters": record(unions, ["string", "null"]), "strict": True}
    offered = [{"name": f"t{number}", **tool} for number in range(tools)]
    with client(CLAUDE) as asked:
        asked.chat("Hi", tools=offered, schema=record(8, ["string", "null"]))
    (body,) = (request.json for request in server.chats)
    assert [tool.get("strict", False) for tool in body["tools"]] == [stay_strict] * tools
    assert how(body) == (is_enforced, not is_enforced)


def test_a_reference_outside_the_definitions_is_not_strict_for_openai(server, client):
    schema = {"properties": {"a": {"type": "string"}, "b": {"$ref": "#/properties/a"}}}
    with client("openai/gpt-5", '{"a": "x", "b": "y"}') as asked:
        assert asked.extract("Both?", schema) == {"a": "x", "b": "y"}
    (request,) = server.chats
    assert request.json["text"]["format"]["schema"] == schema


@pytest.mark.parametrize(
    ("model", "said"),
    [
        (CLAUDE, "The compiled grammar is too large."),
        ("openai-chat/any", "This response_format type is unavailable now"),
        ("groq/llama-3.3-70b-versatile", "json mode is not supported"),
    ],
)
def test_a_rejected_schema_moves_to_the_prompt(server, client, model, said):
    server.queue.append(failure(400, said))
    with client(model, '{"total": 42}') as asked:
        assert asked.extract("Total?", Bill) == Bill(42)
    assert how(server.chats[1].json) == (False, True)


@pytest.mark.parametrize(("said", "requests"), [("Bad schema", 2), ("tools.0.input_schema", 1)])
def test_it_moves_once_and_not_for_a_tools_fault(server, client, said, requests):
    server.answer = failure(400, said)
    with client(CLAUDE) as asked, pytest.raises(ProviderError, match=said):
        asked.chat("Total?", schema=Bill)
    assert len(server.chats) == requests
