"""Hosts of Chat Completions that enforce a schema only at times."""

from __future__ import annotations

from .base import SCHEMA_REFUSED, Call, Json
from .openai_chat import OpenAIChat


class WithJsonMode(OpenAIChat):
    """For a model that takes no schema, the host can still see to it that the answer is JSON."""

    def any_json(self, call: Call) -> Json:
        is_object = call.params["schema"].get("type") == "object"
        if not is_object or call.params.get("tools") or call.params.get(SCHEMA_REFUSED):
            return {}
        return {"response_format": {"type": "json_object"}}


class Groq(WithJsonMode):
    """It takes no `response_format` beside tools, or for a stream."""

    def can_enforce(self, call: Call, tools: list[Json], answer: Json | None = None) -> bool:
        is_plain = not (call.stream or call.params.get("tools"))
        return super().can_enforce(call, tools, answer) and (answer is None or is_plain)

    def any_json(self, call: Call) -> Json:
        return {} if call.stream else super().any_json(call)


class Together(OpenAIChat):
    may_ignore_schema = True
