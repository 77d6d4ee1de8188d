"""Whether a reply is a usable answer."""

from __future__ import annotations

from typing import Any

from ..errors import InvalidInputError, UnusableAnswerError, shown
from ..messages.chat_message import ChatMessage
from ..wire.draft import CUT_SHORT
from .parsing import parsed


def unusable(why: str, reply: ChatMessage, details: str = "") -> UnusableAnswerError:
    error = UnusableAnswerError(why)
    error.reply, error.details = reply, details
    return error


def whole_text(reply: ChatMessage) -> str:
    reason = reply.meta["finish_reason"]
    if reason == "length":
        why = "The answer was cut off at the token limit (max_tokens, --max-tokens)."
        raise unusable(why, reply)
    if reason == "content_filter":
        raise unusable("The model refused to answer.", reply)
    if reason in (*CUT_SHORT, "tool_calls") or not reply.text:
        raise unusable(f"The model gave no whole answer (it ended with {reason}).", reply)
    return reply.text


def json_value(reply: ChatMessage, validator: Any) -> Any:
    """`validator` may be None."""
    text = whole_text(reply)
    try:
        value = parsed(text)
    except ValueError as instead:
        raise unusable(f"The answer is {instead}.", reply, f"it is {instead}") from None
    if validator and (problem := next(validator.iter_errors(value), None)):
        details = f"at {problem.json_path}: {problem.message[:200]}"
        raise unusable("The answer does not match the schema.", reply, details)
    return value


def validator_of(schema: dict[str, Any]) -> Any:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if not isinstance(schema, dict):
        raise InvalidInputError("A JSON Schema is an object.")
    kind = validators.validator_for(schema, Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise InvalidInputError(f"This is not a valid JSON Schema: {error.message}") from None
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    try:
        for reference in _references(schema):
            resolver.lookup(reference)
    except Unresolvable:
        problem = f"{shown(reference)} is not a part of it, and no provider fetches more"
        raise InvalidInputError(f"The schema cannot be used: {problem}.") from None
    return kind(schema, registry=Registry())


def _references(schema: Any) -> list[str]:
    if isinstance(schema, dict) and isinstance(schema.get("$ref"), str):
        return [schema["$ref"]]
    inner = (
        schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
    )
    return [reference for item in inner for reference in _references(item)]
