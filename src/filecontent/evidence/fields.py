"""Asks for a quote for each value of a typed answer, with no change to the caller's type."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ..answers import Restorer, parsed
from ..errors import InvalidInputError
from ..wire.schemas import WRAPPER, Json, wrapped
from .model import Claim
from .values import holds

INSTRUCTION = (
    'Put the answer in "answer". In "quotes", give each value\'s path in the answer as "field" '
    '(such as "items.0.price") and, as "quote", the few words of the file that show it, with its '
    'label, copied exactly. One quote of a table\'s row serves a whole item ("items.0"). '
    "For a value that you worked out, quote what it rests on. Never make up a quote."
)

_QUOTES = "quotes"
_QUOTE = {
    "type": "object",
    "properties": {"field": {"type": "string"}, "quote": {"type": "string"}},
    "required": ["field", "quote"],
    "additionalProperties": False,
}

_Path = tuple[str, ...]
_Quotes = list[tuple[str, str]]
"""Each quote after its field, as the model spelled it."""


def with_quotes(schema: Json) -> Json:
    """The schema of an answer and its quotes. Whatever the schema, it adds one level and four
    properties, all required."""
    return wrapped(schema, **{_QUOTES: {"type": "array", "items": _QUOTE}})


def parted(answer_json: str, schema: Json) -> tuple[str, list[Claim]]:
    """The JSON of the caller's own `schema`, and a claim for each value in it that is not null.

    Text that is not JSON comes back as it is, without claims.
    """
    try:
        given = parsed(answer_json)
        value, quotes = _unwrapped(given, schema)
    except (ValueError, RecursionError):  # a refusal, cut off, or too deep to judge
        return answer_json, []
    text = answer_json if value is given else json.dumps(value, ensure_ascii=False)
    return text, list(_claims(value, quotes))


def values_by_field(value: Any) -> dict[str, Any]:
    """Each string, number and boolean in a JSON value, by its path, such as "lines.0.amount"."""
    return {".".join(path): inner for path, inner in _nodes(value) if _is_leaf(inner)}


def _unwrapped(given: Any, schema: Json) -> tuple[Any, _Quotes]:
    """A model that is not held to the schema may leave the wrapper out, or a half of it, and the
    caller's type may have an "answer" or "quotes" of its own."""
    keys = given.keys() if isinstance(given, dict) else set()
    quotes = _quotes(given[_QUOTES]) if _QUOTES in keys else []
    try:
        restorer = Restorer(schema)
    except InvalidInputError:  # a vendor's own dialect, which only that vendor can judge
        return (given[WRAPPER], quotes) if keys == {WRAPPER, _QUOTES} else (given, [])

    def fits(value: Any) -> bool:
        return restorer.fits(value, schema)

    bare, beside = restorer.restored(given, schema), []
    if _QUOTES in keys and not (restorer.may_have(_QUOTES) and fits(bare)):
        rest = restorer.restored({k: v for k, v in given.items() if k != _QUOTES}, schema)
        if fits(rest) or not restorer.may_have(_QUOTES):
            bare, beside = rest, quotes
    if WRAPPER not in keys or any(map(restorer.may_have, keys - {WRAPPER, _QUOTES})):
        return bare, beside
    inner = restorer.restored(given[WRAPPER], schema)
    is_as_asked = _QUOTES in keys and fits(inner)
    if not is_as_asked and restorer.may_have(WRAPPER) and fits(bare):
        return bare, beside
    return inner, quotes


def _quotes(listed: Any) -> _Quotes:
    """What is malformed is passed over, which leaves its field without a quote."""
    pairs: Iterable[tuple[Any, Any]] = ()
    if isinstance(listed, dict):
        pairs = listed.items()
    elif isinstance(listed, list):
        pairs = ((one.get("field"), one.get("quote")) for one in listed if isinstance(one, dict))
    return [
        (str(field), quote)
        for field, quote in pairs
        if field is not None and isinstance(quote, str) and quote.strip()
    ]


def _claims(value: Any, quotes: _Quotes) -> Iterator[Claim]:
    nodes = dict(_nodes(value))
    exact = {".".join(path): path for path in nodes}
    # Where two paths are alike, the first and shortest is meant.
    alike = {_steps(".".join(path)): path for path in reversed(nodes)}
    alike = {(WRAPPER, *steps): path for steps, path in alike.items()} | alike
    quoted = defaultdict(list)
    for field, quote in quotes:
        quoted[exact.get(field, alike.get(_steps(field)))].append(quote)
    for path, leaf in nodes.items():
        if _is_leaf(leaf):
            parents = (path[:length] for length in range(len(path), -1, -1))
            nearest = next((quoted[parent] for parent in parents if parent in quoted), [""])
            holding = (quote for quote in nearest if len(nearest) > 1 and holds(quote, leaf))
            yield Claim(next(holding, nearest[0]), ".".join(path), leaf)


def _steps(field: str) -> _Path:
    """The same for "lines.0.amount", "$.Lines[0]['amount']" and "/lines/0/amount"."""
    return tuple(re.findall(r"""[^\s.\[\]/'"]+""", field.casefold().lstrip("$#")))


def _nodes(value: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _nodes(inner, (*path, str(key)))


def _is_leaf(value: Any) -> bool:
    return not isinstance(value, dict | list | None)
