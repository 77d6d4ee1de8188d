"""A JSON Schema for a Python type, and a value of that type from JSON."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)
from uuid import UUID

from ..data.surrogates import mended
from ..errors import InvalidTypeError
from ..messages.chat_message import ChatMessage
from ..wire.schemas import Json
from .plain import plain
from .validation import json_value, unusable, validator_of, whole_text

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_FORMATS = {date: "date", datetime: "date-time", time: "time", UUID: "uuid"}


class _NeedsPydantic(Exception):
    pass


def json_schema_of(schema: Any) -> Json:
    """What `schema=` was given, as a JSON Schema."""
    if isinstance(schema, Mapping):
        return dict(schema)
    if not (isinstance(schema, type) or get_origin(schema)):
        kinds = "a dict, a pydantic model, a dataclass or a TypedDict"
        raise InvalidTypeError(f"A schema is {kinds}, not a {type(schema).__name__}.")
    return _described(schema)[0]


class AnswerType:
    """What an answer must be: of a type, or of a JSON Schema."""

    def __init__(self, kind: Any) -> None:
        self.schema = json_schema_of(kind)
        self._kind = Any if isinstance(kind, Mapping) else kind
        self._adapter = _described(self._kind)[1]
        self._validator = None if self._adapter else validator_of(self.schema)

    def read(self, reply: ChatMessage) -> Any:
        return self._read(reply, lambda value: value)

    def read_as_json(self, reply: ChatMessage) -> Any:
        """What the type's validators and defaults made of the answer, in JSON's own types."""
        if self._adapter:
            return self._read(reply, lambda it: plain(self._adapter.dump_python(it, by_alias=True)))
        return self._read(reply, plain)

    def _read(self, reply: ChatMessage, finished: Callable[[Any], Any]) -> Any:
        try:
            value = json_value(reply, self._validator)
            if self._adapter:
                return finished(self._adapter.validate_json(mended(whole_text(reply))))
            return finished(self._built(value, self._kind))
        except RecursionError:  # a schema that holds itself may take many frames for each level
            details = "it is nested too deeply"
        except (ValueError, ArithmeticError, AssertionError) as error:  # a validator's or a date's
            details = str(error)
        # Raised out here, because the error above quotes the reply.
        raise unusable("The answer does not match the schema.", reply, details)

    def _built(self, value: Any, kind: Any) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin in (Union, UnionType):
            return self._built(value, next(k for k in arguments if _fits(value, k)))
        if origin in (list, Sequence):
            return [self._built(item, arguments[0]) for item in value]
        if origin in (dict, Mapping):
            return {key: self._built(item, arguments[1]) for key, item in value.items()}
        if _is_record(kind):
            fields = _fields(kind)
            return kind(
                **{k: self._built(v, fields[k][0]) for k, v in value.items() if k in fields}
            )
        if kind in (date, datetime, time):
            return kind.fromisoformat(value)
        if kind is Decimal:
            return Decimal(str(value))
        return kind(value) if kind in (int, float, UUID) or _is_enum(kind) else value


def _fits(value: Any, kind: Any) -> bool:
    return bool(_validator_for(kind).is_valid(value))


@lru_cache(maxsize=128)
def _validator_for(kind: Any) -> Any:
    return validator_of(_described(kind)[0])


@lru_cache(maxsize=128)
def _described(kind: Any) -> tuple[Json, Any]:
    """The type's schema, and pydantic's adapter if the type is beyond the standard library."""
    definitions: dict[type, Json] = {}
    try:
        schema = _schema(kind, definitions)
    except _NeedsPydantic as beyond:
        return _described_by_pydantic(kind, beyond.args[0])
    named = {_name(record, definitions): inner for record, inner in definitions.items()}
    if kind in definitions:
        is_recursive = json.dumps(schema) in json.dumps(named)
        schema = definitions[kind] if is_recursive else named.pop(_name(kind, definitions))
    return schema | ({"$defs": named} if named else {}), None


def _described_by_pydantic(kind: Any, beyond: Any) -> tuple[Json, Any]:
    try:
        from pydantic import PydanticUserError, TypeAdapter
    except ImportError:
        raise InvalidTypeError(f"A schema with {beyond} in it needs pydantic.") from None
    try:
        adapter = TypeAdapter(kind)
        return adapter.json_schema(), adapter
    except PydanticUserError as error:
        raise InvalidTypeError(f"There is no schema for {kind}: {error.message}") from None


def _schema(kind: Any, definitions: dict[type, Json]) -> Json:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return {"anyOf": [_schema(each, definitions) for each in arguments]}
    if origin in (list, Sequence) and arguments:
        return {"type": "array", "items": _schema(arguments[0], definitions)}
    if origin in (dict, Mapping) and arguments[:1] == (str,):
        return {"type": "object", "additionalProperties": _schema(arguments[1], definitions)}
    if origin is Literal or _is_enum(kind):
        values = list(arguments) or [member.value for member in kind]
        if len(types := {type(value) for value in values}) == 1 and types <= _SCALARS.keys():
            return {"type": _SCALARS[types.pop()], "enum": values}
    if origin:
        raise _NeedsPydantic(kind)
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    if kind in _FORMATS:
        return {"type": "string", "format": _FORMATS[kind]}
    if kind is Decimal:
        return {"type": "number"}
    if kind is Any:
        return {}
    if not _is_record(kind) or hasattr(kind, "__pydantic_validator__"):
        raise _NeedsPydantic(kind)
    if kind not in definitions:
        definitions[kind] = {}  # it may hold itself
        fields = _fields(kind)
        definitions[kind] = {
            "type": "object",
            "title": kind.__name__,
            "properties": {key: _schema(hint, definitions) for key, (hint, _) in fields.items()},
            "required": [key for key, (_, is_required) in fields.items() if is_required],
        }
    return {"$ref": f"#/$defs/{_name(kind, definitions)}"}


def _name(record: type, definitions: dict[type, Json]) -> str:
    namesakes = [other for other in definitions if other.__name__ == record.__name__]
    return f"{record.__name__}{namesakes.index(record) or ''}"


def _fields(record: Any) -> dict[str, tuple[Any, bool]]:
    """Each field's type, and whether it is required."""
    try:
        hints = get_type_hints(record, localns={record.__name__: record}, include_extras=True)
    except NameError as error:
        raise InvalidTypeError(f"The types of {record.__name__} are unknown: {error}.") from None
    if is_typeddict(record):
        return {
            key: (get_args(hint)[0], get_origin(hint) is Required)
            if get_origin(hint) in (Required, NotRequired)
            else (hint, key in record.__required_keys__)
            for key, hint in hints.items()
        }
    missing = dataclasses.MISSING
    return {
        field.name: (hints[field.name], field.default is field.default_factory is missing)
        for field in dataclasses.fields(record)
        if field.init
    }


def _is_record(kind: Any) -> bool:
    return is_typeddict(kind) or dataclasses.is_dataclass(kind)


def _is_enum(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Enum)
