"""A reply as the answer that a batch or the command line shows."""

from __future__ import annotations

from typing import Any

from ..answers import Form, whole_text
from ..errors import UnusableAnswerError
from ..messages.chat_message import ChatMessage

_LONGEST_DETAILS = 1000


class AnswerReader:
    def __init__(self, schema: dict[str, Any] | type[Any] | None) -> None:
        self._form = None if schema is None else Form(schema)
        self.schema = self._form.schema if self._form else None

    def answer(self, reply: ChatMessage) -> Any:
        """The reply's text or, with a schema, its JSON value.

        An error stands where the answer would, so it may quote the reply.
        """
        if reply.meta["finish_reason"] == "content_filter":
            why = reply.meta.get("refusal") or reply.meta.get("provider_finish_reason")
            raise UnusableAnswerError(f"The model refused to answer: {why}")
        if self._form is None:
            return whole_text(reply)
        try:
            return self._form.read_as_json(reply)
        except UnusableAnswerError as error:
            if details := " ".join(error.details.split())[:_LONGEST_DETAILS]:
                error.args = (f"{error} ({details})",)
            raise
