"""Whether a reply is a usable answer."""

from __future__ import annotations

import json
from typing import Any

from ..errors import FileContentError, InvalidInputError, shown
from ..message import ChatMessage


class UnusableAnswerError(FileContentError):
    """The model replied, but not with all of an answer in the form that was asked for."""


class AnswerReader:
    def __init__(self, schema: dict[str, Any] | None) -> None:
        self._validator = None if schema is None else _validator(schema)

    def answer(self, reply: ChatMessage) -> Any:
        """The reply's text or, with a schema, its JSON value."""
        reason = reply.meta["finish_reason"]
        if reason == "length":
            raise UnusableAnswerError("The answer was cut off at the token limit (--max-tokens).")
        if reason == "content_filter":
            why = reply.meta.get("refusal") or reply.meta.get("provider_finish_reason")
            raise UnusableAnswerError(f"The model refused to answer: {why}")
        if reason != "stop" or not reply.text:
            raise UnusableAnswerError(f"The model gave no whole answer (it ended with {reason}).")
        if self._validator is None:
            return reply.text
        try:
            value = json.loads(reply.text, parse_constant=int)  # refuses NaN and Infinity
        except ValueError:
            raise UnusableAnswerError("The answer is not JSON.") from None
        if problem := next(self._validator.iter_errors(value), None):
            where = f"at {problem.json_path}: {problem.message[:200]}"
            raise UnusableAnswerError(f"The answer does not match the schema {where}")
        return value


def _validator(schema: dict[str, Any]) -> Any:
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
