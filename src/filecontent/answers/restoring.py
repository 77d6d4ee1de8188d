"""Takes out of a reply what `wire.schemas` added, so that it fits the caller's own schema."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..errors import InvalidInputError
from ..messages.chat_message import ChatMessage
from ..messages.parts import Part, TextContent, ToolCall
from ..wire.base import Function, function_of
from ..wire.schemas import WRAPPER, Json, is_map
from .parsing import parsed
from .validation import validator_of


def may_need_restoring(schema: Json) -> bool:
    return schema.get("type") != "object" or _has_loose_object(schema)


def _has_loose_object(node: Any) -> bool:
    if isinstance(node, list):
        return any(map(_has_loose_object, node))
    if not isinstance(node, dict):
        return False
    keys, required = node.get("properties"), node.get("required") or ()
    has_optional = isinstance(keys, dict) and any(key not in required for key in keys)
    return has_optional or is_map(node) or any(map(_has_loose_object, node.values()))


def restored_reply(reply: ChatMessage, params: Mapping[str, Any]) -> ChatMessage:
    strict_tools = {
        tool.name: tool.parameters
        for tool in map(function_of, params.get("tools") or ())
        if isinstance(tool, Function) and tool.strict
    }
    schema = params.get("schema")
    if schema is None and not strict_tools:
        return reply

    def restored_part(part: Part) -> Part:
        if isinstance(part, ToolCall) and part.tool_name in strict_tools:
            return replace(part, arguments=restored(part.arguments, strict_tools[part.tool_name]))
        if isinstance(part, TextContent) and schema is not None:
            with suppress(ValueError, RecursionError):  # a refusal, cut off, or too deep to judge
                given = parsed(part.text)
                if (value := restored(given, schema)) is not given:
                    return replace(part, text=json.dumps(value, ensure_ascii=False))
        return part

    return ChatMessage(reply.role, list(map(restored_part, reply.parts)), reply.name, reply.meta)


def restored(value: Any, schema: Json) -> Any:
    """The value itself, if it fits as it is."""
    if not may_need_restoring(schema):
        return value
    try:
        restorer = Restorer(schema)
    except InvalidInputError:  # a vendor's own dialect, which only that vendor can judge
        return value
    result = restorer.restored(value, schema)
    if isinstance(value, dict) and value.keys() == {WRAPPER} and not restorer.names(WRAPPER):
        inner = restorer.restored(value[WRAPPER], schema)
        if restorer.fits(inner, schema) or not restorer.fits(result, schema):
            return inner
    return value if result == value else result


class Restorer:
    """Raises `InvalidInputError` for what is no JSON Schema."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self._validator = validator_of(root)

    def fits(self, value: Any, schema: Any) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))

    def names(self, key: str) -> bool:
        """Whether the root is a record with this key of its own."""
        roots = [] if self._root.keys() & {"anyOf", "oneOf"} else self._branches(self._root)
        return any(key in root.get("properties", ()) for root in roots)

    def may_have(self, key: str) -> bool:
        """Whether any form of the root names this key, or lets the model choose its keys."""
        roots = self._branches(self._root)
        return any(key in root.get("properties", ()) or is_map(root) for root in roots)

    def restored(self, value: Any, schema: Any) -> Any:
        if self.fits(value, schema):
            return value
        tries = [self._as(value, branch) for branch in self._branches(schema)]
        fitting = (each for each in tries if self.fits(each, schema))
        return next(fitting, next((each for each in tries if each != value), value))

    def _branches(self, schema: Any) -> Iterator[Json]:
        if not isinstance(schema, dict):
            return
        yield schema
        if str(reference := schema.get("$ref")).startswith("#"):
            target: Any = self._root
            for step in str(reference).split("/")[1:]:
                target = target.get(step) if isinstance(target, dict) else None
            yield from self._branches(target)
        for key in ("anyOf", "oneOf", "allOf"):
            for branch in schema.get(key, ()):
                yield from self._branches(branch)

    def _as(self, value: Any, schema: Json) -> Any:
        if isinstance(value, str) and is_map(schema):
            with suppress(ValueError):
                return parsed(value)
        if isinstance(value, list) and isinstance(schema.get("items"), dict):
            return [self.restored(item, schema["items"]) for item in value]
        if isinstance(value, dict) and (known := schema.get("properties")):
            required = schema.get("required", ())
            return {
                key: self.restored(inner, known.get(key, True))
                for key, inner in value.items()
                if inner is not None or key in required or self.fits(None, known.get(key, True))
            }
        return value
