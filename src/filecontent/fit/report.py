"""What became of each file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import InitVar, dataclass, field, fields
from functools import cached_property
from typing import Any

from ..document.losses import Loss
from ..errors import byte_size


@dataclass
class Delivery:
    """How one attachment reaches the model."""

    name: str
    """The name by which the report calls the file."""
    mime_type: str | None
    """The type that the bytes have."""
    size: int
    """The size of the original file, in bytes."""
    message: int
    """The index of the message that holds it."""
    sent_as: str
    """One of "native", "upload", "text", "images", "text and images" and "sound"; or "error", for
    a tool's file that a fitter could not send."""
    images: int
    """How many images are sent for it."""
    why: list[str]
    """The reason for each change."""
    lost: list[str]
    """What the model does not get. Empty if it gets everything."""

    count: InitVar[Callable[[], int]] = int
    """The function that works out `tokens` on first use."""
    losses: tuple[Loss, ...] = field(default=(), repr=False, compare=False)
    """The same as `lost`, each with its kind and its place."""

    def __post_init__(self, count: Callable[[], int]) -> None:
        self._count = count

    @cached_property
    def tokens(self) -> int:
        """An estimate. It is worked out when it is asked for, as it may take a look in the file."""
        return self._count()

    def to_dict(self) -> dict[str, Any]:
        """Returns plain values for JSON, as in `reply.meta["report"]`."""
        return {it.name: getattr(self, it.name) for it in fields(self) if it.name != "losses"}

    def __str__(self) -> str:
        why = f" ({'; '.join(self.why)})" if self.why else ""
        lost = f". Lost: {'; '.join(self.lost)}" if self.lost else ""
        return f"{self.name}: {self.sent_as}{why}{lost}"


class Report(list[Delivery]):
    """One `Delivery` for each attachment, in the order of the history."""

    def to_dicts(self) -> list[dict[str, Any]]:
        return [delivery.to_dict() for delivery in self]

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def _repr_html_(self) -> str:
        rows = [_row("th", "File", "Size", "Sent as", "Why", "Lost")]
        for d in self:
            why, lost = "; ".join(d.why), "; ".join(d.lost) or "nothing"
            rows.append(_row("td", d.name, byte_size(d.size), d.sent_as, why, lost))
        return f'<table style="border-collapse:collapse">{"".join(rows)}</table>'


def _row(tag: str, *texts: str) -> str:
    from html import escape  # which loads a table of 2,000 entities

    style = "text-align:left;vertical-align:top;padding:4px 10px;border-bottom:1px solid #8886"
    return "<tr>" + "".join(f'<{tag} style="{style}">{escape(t)}</{tag}>' for t in texts) + "</tr>"
