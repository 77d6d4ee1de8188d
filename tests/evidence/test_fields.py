import copy
import json
from dataclasses import dataclass, field

import pytest
from pydantic import BaseModel
from servers import MODELS, failure, provider_reply

from filecontent import prepare
from filecontent.answers import json_schema_of
from filecontent.answers.validation import validator_of
from filecontent.evidence.fields import parted, with_quotes
from filecontent.evidence.model import Claim
from filecontent.wire.schemas import strict

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def array(items):
    return {"type": "array", "items": items}


def quotes(**by_field):
    return [{"field": name, "quote": quote} for name, quote in by_field.items()]


def parts(given, schema):
    text, claims = parted(json.dumps(given), schema)
    return json.loads(text), {claim.field: claim.quote for claim in claims}


@dataclass
class Tree:
    name: str
    children: list["Tree"] = field(default_factory=list)


class Node(BaseModel):
    name: str
    children: list["Node"]


INVOICE = record(total=NUMBER, lines=array(record(item=TEXT, amount=NUMBER)))
BILL = {"total": 7, "lines": [{"item": "Nuts", "amount": 3}, {"item": "Bolts", "amount": 4}]}
FAMILY = {"name": "a", "children": [{"name": "b", "children": []}]}
BAD_FAMILY = {"name": "a", "children": [{"name": 1, "children": []}]}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
# A schema, a value that fits it, and one that does not.
SHAPES = {
    "record": (INVOICE, BILL, {"total": "7", "lines": []}),
    "dataclass that holds itself": (json_schema_of(Tree), FAMILY, BAD_FAMILY),
    "model that holds itself": (json_schema_of(Node), FAMILY, BAD_FAMILY),
    "reference to the root": (record(name=TEXT, children=array({"$ref": "#"})), FAMILY, BAD_FAMILY),
    "reference by id": (
        record(name=TEXT, children=array({"$ref": "urn:tree"})) | {"$id": "urn:tree"},
        FAMILY,
        BAD_FAMILY,
    ),
    "reference into the root": (
        record(a=NUMBER, default={"$ref": "#/properties/a"}),
        {"a": 1, "default": 2},
        {"a": 1, "default": "2"},
    ),
    "definition of our name": (
        array({"$ref": "#/$defs/Answer"})
        | {"$defs": {"Answer": {"anyOf": [NUMBER, {"$ref": "#"}]}}},
        [1, [2]],
        [1, ["2"]],
    ),
    "old draft": (
        record(a={"$ref": "#/definitions/A"}) | DRAFT_7 | {"definitions": {"A": NUMBER}},
        {"a": 1},
        {"a": "1"},
    ),
    "list": (json_schema_of(list[Tree]), [FAMILY], [BAD_FAMILY]),
    "number": (NUMBER, 7, "7"),
    "union": (json_schema_of(int | None), None, "7"),
    "map": (json_schema_of(dict[str, int]), {"vat": 7}, {"vat": "7"}),
    "our keys": (record(answer=TEXT, quotes=array(TEXT)), {"answer": "a", "quotes": ["b"]}, {}),
    "our first key": (record(answer=TEXT), {"answer": "yes"}, {"answer": 1}),
}
each_shape = pytest.mark.parametrize(("schema", "good", "bad"), SHAPES.values(), ids=SHAPES)


@each_shape
def test_the_wrapper_takes_what_the_schema_takes(schema, good, bad):
    before = copy.deepcopy(schema)
    validator = validator_of(with_quotes(schema))
    assert validator.is_valid({"answer": good, "quotes": quotes(a="b")})
    assert not validator.is_valid({"answer": bad, "quotes": []})
    assert schema == before
    assert strict(schema) is None or strict(with_quotes(schema))


@each_shape
def test_the_answer_comes_out_with_the_wrapper_or_without(schema, good, bad):
    for given in ({"answer": good, "quotes": []}, {"answer": good}, good):
        assert parts(given, schema)[0] == good
    assert parts({"answer": bad, "quotes": []}, schema)[0] == bad


def through(client, server, schema, given):
    server.queue.append(lambda request: provider_reply(request, json.dumps(given)))
    return json.loads(parted(client.chat("What?", schema=with_quotes(schema)).text, schema)[0])


def test_every_host_takes_every_shape_at_once(server, connect, provider):
    client = connect(provider)
    for schema, good, _ in SHAPES.values():
        assert through(client, server, schema, {"answer": good, "quotes": []}) == good
    assert len(server.chats) == len(SHAPES)


def test_what_a_host_needed_is_taken_out_again(server, connect):
    leaf = {"name": "b", "children": None}
    given = {"answer": {"name": "a", "children": [leaf]}, "quotes": []}
    tree = {"name": "a", "children": [{"name": "b"}]}
    for reply in (given, given["answer"]):
        assert through(connect("openai"), server, json_schema_of(Tree), reply) == tree
    given = {"answer": '{"vat": 7}', "quotes": []}
    assert through(connect("anthropic"), server, SHAPES["map"][0], given) == {"vat": 7}


def test_a_value_that_looks_like_a_reference_is_left_alone():
    schema = record(a={"const": {"$ref": "#"}})
    assert with_quotes(schema)["properties"]["answer"] == schema


@pytest.mark.parametrize("claude", ["anthropic", "bedrock"])
@pytest.mark.parametrize(("optional", "unions"), [(24, 16), (25, 16), (24, 17)])
def test_claude_enforces_with_quotes_what_it_does_without(claude, optional, unions):
    schema = record(**{f"u{n}": {"type": ["string", "null"]} for n in range(unions)})
    schema["properties"] |= {f"o{n}": TEXT for n in range(optional)}
    for each in (schema, with_quotes(schema)):
        body = prepare("What?", MODELS[claude], profile=claude, schema=each).json()
        is_enforced = bool(body.keys() & {"output_config", "outputConfig"})
        assert is_enforced == ((optional, unions) == (24, 16))


def test_a_union_at_claudes_limit_goes_in_the_prompt(server, connect):
    inner = record(**{f"u{n}": {"type": ["string", "null"]} for n in range(16)})
    schema, given = {"anyOf": [inner, NUMBER]}, {"answer": 7, "quotes": []}
    assert through(connect("anthropic"), server, schema, given) == 7
    (chat,) = server.chats
    assert b"output_config" not in chat.body and b"u15" in chat.body


def test_a_host_that_refuses_one_more_level_gets_the_schema_in_the_prompt(server, connect):
    schema, value = NUMBER, 7
    for _ in range(10):
        schema, value = record(inner=schema), {"inner": value}
    said = "Invalid schema for response_format 'answer': 11 levels of nesting exceeds limit of 10."
    server.queue.append(failure(400, said))
    assert through(connect("openai"), server, schema, {"answer": value, "quotes": []}) == value
    first, second = server.chats
    assert b"json_schema" in first.body and b"json_schema" not in second.body
    assert b"quotes" in second.body


def test_each_value_but_null_has_a_claim():
    value = {"a": 0, "b": None, "c": [False, {"d": ""}], "e": []}
    _, claims = parted(json.dumps({"answer": value, "quotes": quotes(a="A: 0", b="B")}), {})
    assert claims == [Claim("A: 0", "a", 0), Claim("", "c.0", False), Claim("", "c.1.d", "")]


@pytest.mark.parametrize(
    "path",
    [
        "lines.1.amount",
        "lines[1].amount",
        "answer.lines.1.amount",
        "$.answer.lines[1]['amount']",
        "/lines/1/amount",
        " Lines.1.Amount",
    ],
)
def test_a_path_may_be_spelled_in_other_ways(path):
    _, said = parts({"answer": BILL, "quotes": quotes(**{path: "Bolts 4"})}, INVOICE)
    assert {name: quote for name, quote in said.items() if quote} == {"lines.1.amount": "Bolts 4"}


def test_a_parents_quote_serves_the_values_that_have_none():
    listed = quotes(**{"lines.0": "Nuts 3", "lines.0.item": "Item: Nuts", "lines.10": "Other"})
    assert parts({"answer": BILL, "quotes": listed}, INVOICE)[1] == {
        "total": "",
        "lines.0.item": "Item: Nuts",
        "lines.0.amount": "Nuts 3",
        "lines.1.item": "",
        "lines.1.amount": "",
    }


def test_of_several_quotes_the_one_that_holds_the_value_counts():
    listed = quotes(lines="Nuts 3") + quotes(lines="Bolts 4")
    _, said = parts({"answer": BILL, "quotes": listed}, INVOICE)
    assert (said["lines.0.amount"], said["lines.1.amount"]) == ("Nuts 3", "Bolts 4")


def test_keys_that_look_like_paths():
    value = {"answer": "yes", "No.": 1, "no": 2, "VAT [%]": 3}
    listed = quotes(**{"answer": "a", "No.": "b", "no": "c", "answer.VAT [%]": "d"})
    assert parts({"answer": value, "quotes": listed}, {"type": "object"}) == (
        value,
        dict(zip(value, "abcd", strict=True)),
    )


@pytest.mark.parametrize("path", ["", "answer", "$"])
def test_an_answer_that_is_one_value(path):
    assert parts({"answer": 7, "quotes": quotes(**{path: "Sum 7"})}, NUMBER) == (7, {"": "Sum 7"})


@pytest.mark.parametrize("key", ["total", "answer"])
def test_quotes_beside_a_bare_answer(key):
    given = {key: 7, "quotes": quotes(**{key: "Sum 7"})}
    for schema in (record(**{key: NUMBER}), json_schema_of(dict[str, int])):
        assert parts(given, schema) == ({key: 7}, {key: "Sum 7"})


@pytest.mark.parametrize("listed", [None, "Sum 7", [7, {}, {"field": "total", "quote": None}]])
def test_malformed_quotes_cost_only_the_quotes(listed):
    given = {"answer": {"total": 7}, "quotes": listed}
    assert parts(given, record(total=NUMBER)) == ({"total": 7}, {"total": ""})


def test_quotes_by_field_are_taken_too():
    given = {"answer": {"total": 7}, "quotes": {"total": "Sum 7"}}
    assert parts(given, record(total=NUMBER))[1] == {"total": "Sum 7"}


@pytest.mark.parametrize("text", ["", "I cannot.", '{"answer": {"total": 7'])
def test_what_is_not_json_stays(text):
    assert parted(text, INVOICE) == (text, [])
