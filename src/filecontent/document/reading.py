"""A document as it is written for a model. This is what comes back from a worker."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .. import limits
from ..data.blob import Blob
from ..errors import LimitError, listed
from .losses import Loss, sentences
from .model import Document, Figure
from .outline import Mark, extent, moved

_AGAIN = re.compile(r"\[(picture \d+) again\]")


@dataclass(frozen=True)
class Reading:
    parts: tuple[str | Figure | Blob, ...]
    """In reading order, each on a new line. A `Blob` is a file inside this one, not yet read."""
    losses: tuple[Loss, ...] = ()
    imitates_markers: bool = False
    """Whether its text has what could pass for the start or the end of a file."""
    why: str = ""
    """What the report should say of how it was made, such as how frames were chosen."""
    outline: tuple[Mark, ...] = ()
    """In order. It holds for the parts as they were written, before OCR replaces any."""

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

    def between(self, start: int, end: int) -> Iterator[tuple[int, int, str | Figure | Blob]]:
        """What lies between two of the outline's positions, each after its index and position."""
        position = 0
        for index, part in enumerate(self.parts):
            since, position = position, position + extent([part])
            if start < position - 1 and since < end:
                first = max(start - since, 0)
                cut = part[first : end - since] if isinstance(part, str) else part
                yield index, since + first, cut

    def recalled(self, parts: Sequence[str | Figure | Blob]) -> list[Figure]:
        """The pictures that some of the parts show again, and that are not among them."""
        texts = (part for part in parts if isinstance(part, str))
        again = dict.fromkeys(figure for text in texts for _, figure in self.repeats_in(text))
        return [figure for figure in again if figure not in parts]

    def repeats_in(self, text: str) -> Iterator[tuple[int, Figure]]:
        """Where some of its text stands for a picture that was shown before."""
        for found in _AGAIN.finditer(text):
            if figure := self._numbered.get(found[1]):
                yield found.start(), figure

    @cached_property
    def _numbered(self) -> dict[str, Figure]:
        return {figure.label.partition(":")[0]: figure for figure in self.figures}

    def after(self, preface: str) -> Reading:
        outline = moved(self.outline, extent([preface]))
        return replace(self, parts=(preface, *self.parts), outline=outline)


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
