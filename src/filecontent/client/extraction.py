"""A validated value from a model, which gets one chance to correct itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..answers import AnswerType
from ..errors import UnusableAnswerError
from ..evidence.model import Evidence
from ..messages.chat_message import ChatMessage
from ..messages.parts import Attachment
from ..messages.reply_types import DeliveryDict, Usage, as_usage

T = TypeVar("T")

_MAX_DETAILS = 2000


@dataclass(frozen=True)
class Extraction(Generic[T]):
    """A value, and what it took to get it."""

    value: T
    """The answer, validated as the type that was asked for."""
    replies: list[ChatMessage] = field(repr=False)
    """One, or two if the first had to be corrected."""
    files: Sequence[Attachment] = field(default=(), repr=False, compare=False)
    """With `cite=True`, the files that the quotes were checked against."""

    @property
    def evidence(self) -> dict[str, Evidence]:
        """With `cite=True`, the checked quote for each value that is not null, by its path, such
        as "lines.0.amount". Without it, this is empty."""
        listed = self.replies[-1].meta.get("evidence", ())
        return {one["field"]: Evidence.from_dict(one) for one in listed if "field" in one}

    @property
    def usage(self) -> Usage:
        """The tokens of all the replies. All are 0 if the server did not count them."""
        return as_usage(total_usage(self.replies))

    @property
    def report(self) -> list[DeliveryDict]:
        """What became of each file."""
        return self.replies[-1].report

    def _repr_html_(self) -> str | None:
        from ..integrations.notebook import evidence_html

        evidence = self.evidence
        return evidence_html(self.replies[-1], evidence, self.files) if evidence else None


def total_usage(replies: list[ChatMessage]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for reply in replies:
        usage = reply.meta.get("usage") or {}
        total.update({key: count for key, count in usage.items() if isinstance(count, int)})
    return dict(total)


async def extraction(
    ask: Callable[[list[ChatMessage]], Awaitable[ChatMessage]],
    messages: list[ChatMessage],
    form: AnswerType,
) -> Extraction[Any]:
    first = await ask(messages)
    try:
        return Extraction(form.read(first), [first])
    except UnusableAnswerError as error:
        if not error.details:  # cut off or refused: the same would happen again
            raise
        correction = ChatMessage.from_user(
            f"That answer is not valid: {error.details[:_MAX_DETAILS]}\n"
            "Give the whole answer again, corrected, as JSON only."
        )
    second = await ask([*messages, first, correction])
    return Extraction(form.read(second), [first, second])
