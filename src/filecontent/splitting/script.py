"""A converted file, with the files inside it, as one text that says where it may be cut."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..data.blob import Blob
from ..data.cost import Cost
from ..document.model import Figure

SLOT = "\0"
"""Stands in the text for an `Inset`. No reading has this character."""


class Inset(NamedTuple):
    """A picture, or a file that goes as it is. Neither can be cut."""

    content: Figure | Blob
    load: Cost


@dataclass
class Frame:
    """A stretch that a cut must close, and that the next part must open again."""

    start: int
    end: int
    name: str = ""
    kind: str = ""
    """With `name`, what a part that begins or ends in it is called: "page", "file"."""
    opening: str = ""
    closing: str = ""
    outer: Frame | None = None

    def opening_at(self, position: int) -> str:
        return self.opening if position > self.start else ""

    def closing_at(self, position: int) -> str:
        return self.closing if position < self.end else ""

    def place_at(self, position: int) -> tuple[str, str]:
        return self.kind, self.name

    def cuts_around(self, position: int) -> tuple[int, int] | None:
        """The start and end of the row that holds the position, if rows are not simply lines."""
        return None

    def is_bare_at(self, position: int) -> bool:
        """Whether a part that ends here would hold nothing of it but what the next one repeats."""
        return position <= self.start + len(self.opening) and position < self.end - 2


class Loss(NamedTuple):
    start: int
    end: int
    note: str


@dataclass
class Script:
    text: str = ""
    insets: dict[int, Inset] = field(default_factory=dict)
    """By position, in order."""
    cuts: dict[int, list[int]] = field(default_factory=dict)
    """Positions in order, by rank. The lowest rank is the best."""
    boundaries: set[int] = field(default_factory=set)
    """The cuts between pages and the like."""
    frames: list[Frame] = field(default_factory=list)
    """In order, and each after those around it."""
    repeats: list[tuple[int, int]] = field(default_factory=list)
    """In order: where the text calls up an earlier picture, and that picture's position."""
    losses: list[Loss] = field(default_factory=list)

    @cached_property
    def slots(self) -> list[int]:
        return list(self.insets)

    def slots_in(self, start: int, end: int) -> list[int]:
        return self.slots[bisect_left(self.slots, start) : bisect_left(self.slots, end)]

    def recalled_in(self, start: int, end: int) -> list[Inset]:
        """The pictures before this stretch that it calls up."""
        first, last = (bisect_left(self.repeats, (edge,)) for edge in (start, end))
        slots = {slot for _, slot in self.repeats[first:last] if slot < start}
        return [self.insets[slot] for slot in sorted(slots)]

    def frames_at(self, position: int) -> list[Frame]:
        """Those that hold this character, the outermost first."""
        before = bisect_right(self.frames, position, key=lambda frame: frame.start)
        chain = _outwards(self.frames[before - 1] if before else None)
        return [frame for frame in chain if position < frame.end][::-1]

    def nest(self) -> None:
        self.frames.sort(key=lambda frame: (frame.start, -frame.end))
        for before, frame in zip(self.frames, self.frames[1:], strict=False):
            frame.outer = next((f for f in _outwards(before) if frame.start < f.end), None)

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        while start < end and self.text[start] == "\n":
            start += 1
        while start < end and self.text[end - 1] == "\n":
            end -= 1
        return start, end

    def around(self, start: int, end: int) -> tuple[str, str]:
        """What must stand before and after this stretch."""
        opening = (frame.opening_at(start) for frame in self.frames_at(start))
        closing = (frame.closing_at(end) for frame in reversed(self.frames_at(end - 1)))
        return "".join(opening), "".join(closing)


def _outwards(frame: Frame | None) -> Iterator[Frame]:
    while frame:
        yield frame
        frame = frame.outer
