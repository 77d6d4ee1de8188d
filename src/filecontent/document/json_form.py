"""A `Document` as JSON, and back.

Users store it, and its keys are the names of the model's classes and fields: to rename, add or
remove one takes a new `VERSION`, and a migration for the old. tests/released has a file of each.
"""

from __future__ import annotations

import json
import math
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, ForwardRef, Literal, Union, get_args, get_origin, get_type_hints

from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..errors import DamagedFileError, LimitError, UnsupportedFileError, shown
from .losses import Loss
from .model import (
    Block,
    Document,
    Grid,
    InnerFile,
    Item,
    Lines,
    Link,
    Location,
    NoteMark,
    Picture,
    Styled,
)
from .places import Place

FORMAT, VERSION = "filecontent.document", 1
_HEAD = {"format": FORMAT, "version": VERSION}
_MAX_DEPTH = 120  # of objects and lists of text; what is deeper could not be written or pickled
_MAX_INDENT = 1000
_MAX_NUMBER = 2**31 - 1
_TYPE_NAMES = {
    kind: re.sub(r"\B(?=[A-Z])", "_", kind.__name__).lower()
    for kind in (*get_args(Block), *get_args(Picture), Styled, Link, NoteMark)
}
"""Where one of several classes may stand, the key "type" tells which."""

_Decoder = Callable[[Any, int], Any]
"""It takes a JSON value and how deep that lies."""


def to_dict(document: Document) -> dict[str, Any]:
    return _HEAD | _object(document)


def place_dict(place: Place) -> dict[str, Any]:
    """Only what applies: {"file": "report.pdf", "page": 3}."""
    return _object(place)


def loss_dict(loss: Loss) -> dict[str, Any]:
    return _object(loss)


def dumps(document: Document) -> bytes:
    """One line of UTF-8."""
    return _dumped(to_dict(document))


def from_dict(data: Any) -> Document:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise DamagedFileError(f'it is no document of filecontent: its "format" is not "{FORMAT}"')
    version = data.get("version")
    if type(version) is int and version > VERSION:
        raise UnsupportedFileError(
            f"it is a document of version {version}, and this filecontent reads up to {VERSION}: "
            "upgrade filecontent"
        )
    try:
        if version != VERSION:
            raise _WrongValue("is not a known version").at(".version")
        body = {key: value for key, value in data.items() if key not in _HEAD}
        document: Document = _instance(Document, body, 0)
    except _WrongValue as wrong:
        raise DamagedFileError(f"it is damaged: {wrong.path or 'the document'} {wrong}") from None
    return document


def loads(data: bytes | str) -> Document:
    try:
        parsed = json.loads(data)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        reason = f" ({error})" if isinstance(error, json.JSONDecodeError) else ""
        raise DamagedFileError(f"it is damaged or cut short: it is not JSON{reason}") from None
    return from_dict(parsed)


# Writing.


def _dumped(data: dict[str, Any]) -> bytes:
    # A name that was not decodable has lone surrogates, whose escapes are those of JSON too.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


@cache
def _defaults(kind: type) -> dict[str, Any]:
    """Of the fields that are stored. The file that a figure is in is not."""
    stored = sorted(fields(kind), key=lambda one: bool(one.kw_only))
    return {one.name: one.default for one in stored if one.name != "source"}


def _object(value: Any) -> dict[str, Any]:
    kind: type = type(value)
    data: dict[str, Any] = {"type": _TYPE_NAMES[kind]} if kind in _TYPE_NAMES else {}
    is_read = kind is InnerFile and value.document is not None
    for name, default in _defaults(kind).items():
        if (held := getattr(value, name)) is default or held == default:
            continue
        if name == "blob":
            data |= {"name": held.name} if is_read else _file(held)
        elif name == "hidden_rows":
            data[name] = sorted(index + 1 for index in held)
        else:
            data[name] = _value(held)
    return data


def _value(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [one if type(one) is str else _value(one) for one in value]
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, Lines):
        return {str(index + 1): line for index, line in value}
    return _object(value)


def _file(blob: Blob) -> dict[str, str]:
    facts = {key: getattr(blob, key) for key in ("name", "mime_type", "charset", "language")}
    return {key: fact for key, fact in facts.items() if fact} | {"data": blob.payload.base64}


# Reading. Every value is checked against its field's type, as the file may be anyone's.


class _WrongValue(Exception):
    path = ""
    """As jq spells it."""

    def at(self, step: str) -> _WrongValue:
        self.path = step + self.path
        return self


def _too_deep() -> LimitError:
    return LimitError(f"its JSON is nested more than {_MAX_DEPTH} deep", allowed=_MAX_DEPTH)


@cache
def _decoder(hint: Any) -> _Decoder:
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(hint, ForwardRef | str):  # only `Text` refers to itself
        return lambda value, depth: _decoders(Styled)["text"](value, depth + 1)
    if origin in (Union, UnionType):
        return partial(_one_of, {key: one for one in arguments for key in _shapes(one)})
    if origin is Literal:
        return partial(_word, arguments)
    if origin in (tuple, frozenset):
        count = len(arguments) if origin is tuple and ... not in arguments else None
        return partial(_sequence, origin, _decoder(arguments[0]), count)
    if hint is Lines:
        return _lines
    return partial(_instance, hint) if is_dataclass(hint) else partial(_scalar, hint)


@cache
def _decoders(kind: type) -> dict[str, _Decoder]:
    hints = get_type_hints(kind)
    return {name: _decoder(hints[name]) for name in _defaults(kind)}


def _shapes(hint: Any) -> list[Any]:
    """What tells a JSON value of this type from those of others: its class, or its "type"."""
    if is_dataclass(hint):
        return [_TYPE_NAMES.get(hint, dict)]
    shapes: dict[Any, list[Any]] = {tuple: [list], Literal: [str], float: [float, int]}
    return shapes.get(get_origin(hint) or hint, [hint])


def _one_of(hints: dict[Any, Any], value: Any, depth: int) -> Any:
    shape: Any = type(value)
    if shape is dict and dict not in hints and isinstance(value.get("type"), str):
        shape = value["type"]
    if shape not in hints:
        raise _WrongValue("is of a type that cannot stand there")
    return _decoder(hints[shape])(value, depth)


def _word(words: tuple[str, ...], value: Any, depth: int) -> Any:
    if value not in words:
        raise _WrongValue(f"is none of {', '.join(words)}")
    return value


def _scalar(kind: type, value: Any, depth: int) -> Any:
    if kind is bytes:
        try:
            return b64decode(_scalar(str, value, depth), validate=True)
        except ValueError:
            raise _WrongValue("is not base64") from None
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise _WrongValue(f"is not {'null' if kind is NoneType else f'of type {kind.__name__}'}")
    if kind in (int, float) and not (abs(value) <= _MAX_NUMBER and math.isfinite(value)):
        raise _WrongValue("is out of range")
    return value


def _sequence(kind: type, decode: _Decoder, count: int | None, value: Any, depth: int) -> Any:
    if type(value) is not list or count not in (None, len(value)):
        raise _WrongValue("is not a list" + (f" of {count}" if count else ""))
    if depth > _MAX_DEPTH:
        raise _too_deep()
    found: list[Any] = []
    try:
        for one in value:
            found.append(decode(one, depth))
    except _WrongValue as wrong:
        raise wrong.at(f"[{len(found)}]") from None
    return kind(found)


def _lines(value: Any, depth: int) -> Lines:
    """Tools that pass JSON on may sort its keys as texts."""
    try:
        rows = {int(number) - 1: line for number, line in value.items()}
        indices = sorted(rows)
        if len(rows) == len(value) and min(rows, default=0) >= 0:
            return Lines.of(indices, [rows[index] for index in indices])
    except (AttributeError, TypeError, ValueError, OverflowError):
        pass
    raise _WrongValue("does not map row numbers to lines")


def _instance(kind: Any, value: Any, depth: int) -> Any:
    if type(value) is not dict:
        raise _WrongValue("is not an object")
    if depth > _MAX_DEPTH:
        raise _too_deep()
    decoders, given = _decoders(kind), {}
    if kind is InnerFile:
        value = dict(value)
        facts = {key: value.pop(key) for key in _FILE_KEYS if key in value}
    for key, held in value.items():
        if key in decoders and key != "blob":
            try:
                given[key] = decoders[key](held, depth + 1)
            except _WrongValue as wrong:
                raise wrong.at(f".{key}") from None
        elif key != "type" or kind not in _TYPE_NAMES:
            raise _WrongValue(f"has the unknown key {shown(str(key))}")
    if kind is InnerFile:
        given["blob"] = _blob(facts, value.get("document"))
    elif kind is Grid and "hidden_rows" in given:
        given["hidden_rows"] = frozenset(number - 1 for number in given["hidden_rows"])
    for name, default in _defaults(kind).items():
        if default is MISSING and name not in given:
            raise _WrongValue(f'has no "{name}"')
    return _checked(kind(**given))


_FILE_KEYS = {"name": str, "mime_type": str, "charset": str, "language": str, "data": bytes}


def _blob(facts: dict[str, Any], document: dict[str, Any] | None) -> Blob:
    """A file that was read comes without its bytes, so its document stands for it."""
    given = {}
    for key, fact in facts.items():
        try:
            given[key] = _scalar(_FILE_KEYS[key], fact, 0)
        except _WrongValue as wrong:
            raise wrong.at(f".{key}") from None
    if document is not None:
        return Blob(Payload(_dumped(_HEAD | document)), names.DOCUMENT, given.get("name", ""))
    if "data" not in given:
        raise _WrongValue('has neither "data" nor "document"')
    return Blob(Payload(given.pop("data")), given.pop("mime_type", None), **given)


def _checked(made: Any) -> Any:
    """What the types do not say, and the writer relies on."""
    if isinstance(made, Item) and made.depth > _MAX_INDENT:
        raise _WrongValue("is out of range").at(".depth")
    if isinstance(made, Grid) and len(made.separator) != 1:
        raise _WrongValue("is not one character").at(".separator")
    if isinstance(made, Location) and made.kind != "sheet":
        pattern = r"[0-9]{1,9}" + r"(:[0-9]{2}){1,2}" * (made.kind == "time")
        if not re.fullmatch(pattern, made.name):
            raise _WrongValue(f"is not that of a {made.kind}").at(".name")
    return made
