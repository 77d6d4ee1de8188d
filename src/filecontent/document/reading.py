"""A document as it is written for a model. This is what comes back from a worker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from .. import limits
from ..data.blob import Blob
from ..errors import LimitError, listed
from .losses import Loss, sentences
from .model import Document, Figure


@dataclass(frozen=True)
class Reading:
    parts: tuple[str | Figure | Blob, ...]
    """In reading order, each on a new line. A `Blob` is a file inside this one, not yet read."""
    losses: tuple[Loss, ...] = ()
    imitates_markers: bool = False
    """Whether its text has what could pass for the start or the end of a file."""
    why: str = ""
    """What the report should say of how it was made, such as how frames were chosen."""

    @property
    def lost(self) -> tuple[str, ...]:
        return sentences(self.losses)

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self.parts if isinstance(part, Figure)]

    @property
    def files(self) -> list[Blob]:
        return [part for part in self.parts if isinstance(part, Blob)]

    @property
    def pages(self) -> list[str]:
        """The labels of the pictures that are the content itself."""
        return [figure.label for figure in self.figures if figure.is_page]


class Converted(NamedTuple):
    """What a conversion gives. The document is there only if it was wanted."""

    reading: Reading
    document: Document | None


def not_shown(figures: Sequence[Figure]) -> list[Loss]:
    """What a text loses by having markers for these."""
    scans = [figure for figure in figures if figure.is_page]
    others = [figure for figure in figures if not figure.is_page]
    losses = [
        *losses_of(scans, "scans with no text to read", on_a_page="a scan with no text to read"),
        *losses_of(others, "images not shown", on_a_page="images not shown"),
    ]
    return [replace(loss, is_in_figure=True) for loss in losses]


def losses_of(figures: Sequence[Figure], before_labels: str, *, on_a_page: str) -> list[Loss]:
    """One for each page that has any of them, and one that names those that are on no page."""
    pages = dict.fromkeys(replace(one.place, box=None) for one in figures if one.place.page)
    losses = [Loss("pictures", on_a_page, place) for place in pages]
    if labels := [figure.label for figure in figures if not figure.place.page]:
        losses.append(Loss("pictures", f"{before_labels}: {listed(labels)}"))
    return losses


def too_much_text() -> LimitError:
    most = limits.MAX_CHARACTERS
    return LimitError(
        f"its text has more than {most:,} characters (limits.MAX_CHARACTERS)",
        limit="MAX_CHARACTERS",
        allowed=most,
    )
