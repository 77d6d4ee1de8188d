import asyncio
import json
import traceback
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NotRequired, TypedDict

import pytest
from pydantic import BaseModel, Field
from servers import provider_reply

from filecontent import AsyncClient, Profile, prepare
from filecontent.answers.restoring import restored
from filecontent.errors import InvalidInputError, MissingFileError, UnusableAnswerError
from filecontent.wire.schemas import for_claude, strict


class Model(BaseModel):
    total: int = Field(ge=1)
    note: str = "none"


@dataclass
class Record:
    total: int
    note: str = "none"


class Typed(TypedDict):
    total: int
    note: NotRequired[str]


@dataclass
class Tree:
    day: date | None
    kind: Literal["leaf", "branch"]
    children: list["Tree"] = field(default_factory=list)


def answer(server, *texts):
    server.queue.extend(lambda request, text=text: provider_reply(request, text) for text in texts)


@pytest.mark.parametrize("kind", [Model, Record, Typed])
def test_a_null_for_an_optional_field_is_left_out(server, connect, provider, kind):
    answer(server, '{"total": 7, "note": null}')
    assert connect(provider).extract("Total?", kind) == kind(total=7)
    assert len(server.chats) == 1


def test_nested_values_get_their_types(server, connect):
    leaf = {"day": "2026-01-02", "kind": "leaf", "children": None}
    answer(server, json.dumps({"day": None, "kind": "branch", "children": [leaf]}))
    tree = connect("openai").extract("Tree?", Tree)
    assert tree == Tree(None, "branch", [Tree(date(2026, 1, 2), "leaf")])


def test_one_correction_is_asked_for_and_counted(server, connect, tmp_path):
    (path := tmp_path / "bill.txt").write_text("Seven in all")
    answer(server, '{"total": 0}', '{"total": 7}')

    async def extract():
        async with connect("anthropic", AsyncClient) as client:
            return await client.extraction([path, "Total?"], Model)

    result = asyncio.run(extract())
    assert result.value.total == 7 and result.report[0]["name"] == "bill.txt"
    assert result.usage["total_tokens"] == 2 * result.replies[0].meta["usage"]["total_tokens"]
    assert b"Seven in all" in server.chats[1].body and b"greater than" in server.chats[1].body


@pytest.mark.parametrize("kind", [Model, Record])
def test_the_error_holds_the_reply_and_does_not_show_it(server, connect, kind):
    answer(server, *['{"total": "PRIVATE"}'] * 2)
    with pytest.raises(UnusableAnswerError) as caught:
        connect("openai").extract("Total?", kind)
    assert "PRIVATE" in caught.value.reply.text and len(server.chats) == 2
    assert "PRIVATE" not in "".join(traceback.format_exception(caught.value))


def test_a_wrapper_is_taken_off_however_the_reply_comes(server, send):
    answer(server, '{"answer": [1, 2]}')
    assert send("openai", "Numbers?", schema=list[int]).text == "[1, 2]"
    assert "".join(send.pieces) == ("[1, 2]" if send.streams else "")


def test_a_map_reaches_claude_as_text_and_comes_back():
    schema = {"type": "object", "properties": {"tax": {"type": "object"}}}
    assert for_claude(schema)["properties"]["tax"]["type"] == "string" and not strict(schema)
    assert restored({"tax": '{"vat": 7}'}, schema) == {"tax": {"vat": 7}}


def test_limits_that_claude_refuses_move_to_the_description():
    total = for_claude(Model.model_json_schema())["properties"]["total"]
    assert "minimum" not in total and total["description"] == '{"minimum": 1}'


def test_the_strict_form_has_no_one_of_and_no_siblings_of_a_reference():
    cat = {"$ref": "#/$defs/Cat"}
    properties = {"a": {"oneOf": [cat]}, "b": cat | {"description": "B"}}
    schema = {"properties": properties, "required": ["a"], "$defs": {"Cat": {"type": "string"}}}
    assert strict(schema)["required"] == ["a", "b"]
    assert strict(schema)["properties"] == {
        "a": {"anyOf": [cat]},
        "b": {"description": "B", "anyOf": [cat, {"type": "null"}]},
    }


def test_entering_a_stream_raises_for_a_file_that_cannot_be_sent(server, connect, tmp_path):
    client = connect("openai", profile=Profile(context_tokens=10))
    with pytest.raises(MissingFileError), client.stream([tmp_path / "none.pdf", "What?"]):
        pass
    with pytest.raises(InvalidInputError, match="context"), client.stream("word " * 500):
        pass
    assert not server.chats


def test_sampling_is_refused_where_the_model_takes_none():
    with pytest.raises(InvalidInputError, match="does not take temperature"):
        prepare("Hi", "anthropic/any", profile=Profile(takes_sampling=False), temperature=0)


def test_a_timeout_reaches_the_sdk_and_not_the_body():
    request = prepare("Hi", "openai/any", timeout=2, extra_headers={"a": "b"})
    assert request.sdk_kwargs() == request.json() | {"timeout": 2, "extra_headers": {"a": "b"}}
    config = prepare("Hi", "gemini/any", timeout=2).sdk_kwargs()["config"]
    assert config["http_options"] == {"timeout": 2000}


def test_a_wrapper_is_told_from_a_key_of_the_same_name():
    assert restored({"answer": '{"vat": 7}'}, {"type": "object"}) == {"vat": 7}
    assert restored({"answer": "yes"}, {"type": "object"}) == {"answer": "yes"}
    own = {"type": "object", "properties": {"answer": {"type": "object"}}}
    assert restored({"answer": {}}, own) == {"answer": {}}
