"""Where the pages, headings and tables of a reading begin, so that it can be cut there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

PLACES = frozenset({"page", "slide", "sheet", "chapter", "time", "section"})
"""The kinds of mark that end the place before. A "section" is one without a location."""


class Rows(NamedTuple):
    starts: Sequence[int]
    """Counted from the mark."""
    numbers: Sequence[int]
    """As a spreadsheet shows them."""


class Mark(NamedTuple):
    kind: str
    """One of `PLACES`, or "heading", "table", "code" or "grid"."""
    start: int = 0
    """In the reading's parts joined by line ends, where a picture or a file is one character."""
    length: int = 0
    """Of a place, that of its heading."""
    name: str = ""
    rows: Rows | None = None

    @property
    def end(self) -> int:
        return self.start + self.length


def extent(parts: Iterable[object]) -> int:
    """The position of the part that would follow these."""
    return sum(len(part) + 1 if isinstance(part, str) else 2 for part in parts)


def moved(marks: Iterable[Mark], by: int) -> tuple[Mark, ...]:
    return tuple(mark._replace(start=mark.start + by) for mark in marks)


def places(marks: Iterable[Mark], end: int) -> list[tuple[Mark, int]]:
    """Each with the position where it ends."""
    found = [mark for mark in marks if mark.kind in PLACES]
    return list(zip(found, [*(mark.start for mark in found[1:]), end], strict=False))
