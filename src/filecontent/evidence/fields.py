"""Asks for a quote for each value of a typed answer, with no change to the caller's type."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..answers import parsed, restored
from ..wire.schemas import WRAPPER, Json, wrapped
from .model import Claim

INSTRUCTION = (
    'Put the answer in "answer". In "quotes", give each value\'s path in the answer as "field" '
    '(such as "items.0.price") and, as "quote", the few words of the file that show it, with its '
    'label, copied exactly. One quote of a table\'s row serves a whole item ("items.0"). '
    "For a value that you worked out, quote what it rests on. Never make up a quote."
)

_QUOTE = {
    "type": "object",
    "properties": {"field": {"type": "string"}, "quote": {"type": "string"}},
    "required": ["field", "quote"],
    "additionalProperties": False,
}

_Path = tuple[str, ...]


def with_quotes(schema: Json) -> Json:
    """The schema of an answer and its quotes. Whatever the schema, it adds one level and four
    properties, all required."""
    return wrapped(schema, quotes={"type": "array", "items": _QUOTE})


def parted(answer_json: str, schema: Json) -> tuple[str, list[Claim]]:
    """The JSON of the caller's own `schema`, and a claim for each value in it that is not null.

    Text that is not JSON comes back as it is, without claims.
    """
    try:
        given = parsed(answer_json)
        value, quotes = _unwrapped(given, schema)
        value = restored(value, schema)
    except (ValueError, RecursionError):  # a refusal, cut off, or too deep to judge
        return answer_json, []
    text = answer_json if value is given else json.dumps(value, ensure_ascii=False)
    return text, _claims(value, quotes)


def _unwrapped(given: Any, schema: Json) -> tuple[Any, Any]:
    if isinstance(given, dict) and given.keys() == {WRAPPER, "quotes"}:
        return given[WRAPPER], given["quotes"]
    return given, []


def _claims(value: Any, quotes: Any) -> list[Claim]:
    said = {tuple(one["field"].split(".")): one["quote"] for one in quotes}
    return [Claim(said.get(path, ""), ".".join(path), leaf) for path, leaf in leaves(value)]


def leaves(value: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    """Each string, number and boolean in a JSON value, after the keys that lead to it."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, str(key)))
    elif value is not None:
        yield path, value
