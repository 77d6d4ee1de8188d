"""A reply as the answer that a batch or the command line shows."""

from __future__ import annotations

from typing import Any

from ..answers import json_value, validator_of, whole_text
from ..errors import UnusableAnswerError
from ..message import ChatMessage


class AnswerReader:
    def __init__(self, schema: dict[str, Any] | None) -> None:
        self._validator = None if schema is None else validator_of(schema)

    def answer(self, reply: ChatMessage) -> Any:
        """The reply's text or, with a schema, its JSON value.

        An error stands where the answer would, so it may quote the reply.
        """
        if reply.meta["finish_reason"] == "content_filter":
            why = reply.meta.get("refusal") or reply.meta.get("provider_finish_reason")
            raise UnusableAnswerError(f"The model refused to answer: {why}")
        if self._validator is None:
            return whole_text(reply)
        try:
            return json_value(reply, self._validator)
        except UnusableAnswerError as error:
            if error.details.startswith("at "):
                error.args = (f"The answer does not match the schema {error.details}",)
            raise
