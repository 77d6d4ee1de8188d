"""What tables are made of: words that stand close on a line, and the places they are given."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ..words import Word
from .strokes import Strokes

_WIDE_GAP = 0.75
"""In font sizes. A space is a quarter to a third of one, and 0.6 in a typewriter's font."""
_NUMBER = re.compile(r"[-–−+±<>≤≥~(\[$€£¥ ]*[.,]?\d[-–−\d.,:/'$€£%)\]*†‡§¶ ]*[A-Za-z]{0,2}")
_BULLETS = frozenset("•◦▪■□●○‣·➢►✓❖\uf0b7\uf0a7\uf0d8")
_CURRENCIES = frozenset("$€£¥₹₩₪₽")
_CLOSERS = frozenset(("%", ")", ")%", "%)", ") %"))


@dataclass(slots=True, eq=False)
class Phrase:
    indexes: list[int]
    """Of its words."""
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    is_bold: bool
    y: float
    """Of its middle."""
    first: int = 0
    last: int = 0
    """The columns that it covers, once they are known."""

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_number(self) -> bool:
        return is_number(self.text)

    @property
    def is_value(self) -> bool:
        """A number, perhaps with a unit or a note's mark, or the dash that stands for none."""
        return self.is_number or self.text[0] in "-–—" or is_number(self.text.split(" ")[0])

    @property
    def is_long(self) -> bool:
        """As a line of prose is."""
        return self.right - self.left > 13 * self.size and len(self.text) > 12


Line = list[Phrase]
"""From left to right."""


@dataclass(slots=True)
class Slot:
    """A cell's words and its place."""

    indexes: list[int]
    row: int
    column: int
    rows: int = 1
    columns: int = 1


class Plan(NamedTuple):
    """A table, as slots that do not overlap."""

    slots: list[Slot]
    is_doubtful: bool = False


def is_number(text: str) -> bool:
    return len(text) < 30 and _NUMBER.fullmatch(text) is not None


def counts_on(line: Line) -> bool:
    """Whether its numbers are whole and follow one another, as names do and values seldom."""
    texts = [phrase.text for phrase in line[not line[0].is_number :] if phrase.is_number]
    values = sorted({int(text) if text.isdecimal() else -2 for text in texts})
    return {b - a for a, b in pairwise(values)} == {1}


def phrases_of(
    words: Sequence[Word], indexes: Iterable[int], down: Strokes, wide_gap: float = _WIDE_GAP
) -> list[Phrase]:
    """Words that follow one another, until a wide gap, a rule or a leader of dots."""
    phrases: list[Phrase] = []
    last, end, is_led = None, 0.0, False
    signed = -inf  # the line on which signs have been seen to lead their figures
    for index in indexes:
        text, left, top, right, bottom, size, is_bold, _, is_joined = words[index][:9]
        y, gap = (top + bottom) / 2, left - end
        if last and gap > -size and top < last.bottom and abs(y - last.y) < 0.6 * last.size:
            if text[:1] in ".…" and not text.strip(".…") and (gap > 0.1 * size or len(text) > 2):
                last.indexes.append(index)
                end, is_led = right, True
                continue
            if gap < wide_gap * size or gap < wide_gap * last.size:
                slack = 0.2 * size  # a word's box may reach over the rule beside it
                is_ruled = down.all and not is_joined and down.part(end - slack, left + 0.5, y, y)
                # A sign that is set apart from a figure belongs to the next one.
                is_next = text in _CURRENCIES and (gap > 0.45 * size or abs(y - signed) < size / 2)
                is_parted = is_led or is_ruled or words[index].opens_cell
                is_near = not (is_parted or (is_next and last.is_number))
            else:
                is_near = last.text in _BULLETS and gap < 3 * size
            if is_near:
                last.indexes.append(index)
                last.text += text if is_joined else " " + text
                last.right = end = right if right > end else end
                if size > last.size:
                    last.top, last.bottom, last.y, last.size = top, bottom, y, size
                is_led = text.endswith("...")
                continue
        last = Phrase([index], text, left, top, right, bottom, size, is_bold, y)
        phrases.append(last)
        if text in _CURRENCIES:
            signed = y
        end, is_led = right, text.endswith("...")
    return phrases


def lines_of(phrases: Iterable[Phrase]) -> list[Line]:
    lines: list[Line] = []
    first = previous = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.y):
        y = phrase.y
        # Measured from the previous phrase too, since the lines of a scan slope.
        if lines and y - previous < 0.4 * phrase.size and y - first < 0.75 * phrase.size:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
            first = y
        previous = y
    for line in lines:
        line.sort(key=lambda phrase: phrase.left)
    return lines


def with_signs_joined(line: Line) -> Line:
    """A currency sign, a per-cent sign or a bracket that is set apart stays with its figure."""
    joined, is_marked = line[:1], False
    for phrase, after in zip(line[1:], [*line[2:], None], strict=False):
        last = joined[-1]
        is_near = phrase.left - last.right < 1.5 * last.size
        is_closing = phrase.text in _CLOSERS or (phrase.text in _CURRENCIES and not after)
        is_touching = phrase.left - last.right < 0.5 * last.size
        goes_on = is_marked and is_touching and not (last.is_value or phrase.text in _CURRENCIES)
        is_marked = is_touching and phrase.size < 0.87 * last.size
        if is_marked or goes_on:
            # A note's mark, which some programs draw after all else.
            joined[-1] = replace(last, indexes=last.indexes + phrase.indexes, right=phrase.right)
        elif (last.text in _CURRENCIES and phrase.is_value) or (
            is_closing and is_near and last.is_value
        ):
            space = "" if phrase.text in _CLOSERS else " "
            indexes, text = last.indexes + phrase.indexes, last.text + space + phrase.text
            joined[-1] = replace(last, indexes=indexes, text=text, right=phrase.right)
        else:
            joined.append(phrase)
    return joined


def gap_between(above: Line, below: Line) -> float:
    """From the middle of one line to that of the next, in font sizes."""
    return (below[0].y - above[0].y) / max(min(above[0].size, below[0].size), 1)


def count_aligned(line: Line, other: Line) -> int:
    """How many of a line's numbers are aligned with one of the other's."""
    others = [phrase for phrase in other[1:] if phrase.is_number]
    return sum(p.is_number and any(are_aligned(p, o, 1.25) for o in others) for p in line[1:])


def are_aligned(a: Phrase, b: Phrase, sizes: float = 0.6) -> bool:
    return min(abs(a.left - b.left), abs(a.right - b.right), abs(a.x - b.x)) < sizes * a.size
