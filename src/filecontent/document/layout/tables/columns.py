"""A table's columns: what lies between the white channels that run down its lines."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..words import Word
from .phrases import Line, Phrase, is_number, phrases_of
from .strokes import Strokes


@dataclass(slots=True, eq=False)
class Column:
    left: float
    right: float
    lines: set[int] = field(default_factory=set)

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    def take(self, other: Phrase | Column) -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


def columns_of(lines: list[Line]) -> list[Column]:
    """The fullest lines set the columns. A phrase that would join two spans them instead."""
    columns: list[Column] = []
    for number, line in sorted(enumerate(lines), key=lambda pair: (-len(pair[1]), -pair[0])):
        for phrase in line:
            first, end = overlapped(phrase, columns)
            if first >= end:
                columns.insert(first, Column(phrase.left, phrase.right, {number}))
            elif first + 1 == end:
                columns[first].lines.add(number)
                if len(line) > 1:
                    columns[first].take(phrase)
    # Neighbours that share no line are one column, in which some entries are set otherwise.
    kept = columns[:1]
    for column in columns[1:]:
        is_lone = any(all(len(lines[at]) == 1 for at in c.lines) for c in (kept[-1], column))
        reach = (4 if is_lone else 1) * lines[0][0].size
        if column.left - kept[-1].right < reach and column.lines.isdisjoint(kept[-1].lines):
            kept[-1].take(column)
            kept[-1].lines |= column.lines
        else:
            kept.append(column)
    return kept


def overlapped(phrase: Phrase, columns: list[Column]) -> tuple[int, int]:
    slack = min(0.3, (phrase.right - phrase.left) / 2)  # cells without padding touch
    return (
        bisect_right(columns, phrase.left + slack, key=lambda column: column.right),
        bisect_left(columns, phrase.right - slack, key=lambda column: column.left),
    )


def place(lines: list[Line], columns: list[Column]) -> None:
    for line in lines:
        for phrase in line:
            first, end = overlapped(phrase, columns)
            phrase.first = min(first, len(columns) - 1)
            phrase.last = max(phrase.first, end - 1)


def numbers_apart(words: Sequence[Word], phrase: Phrase) -> list[Phrase]:
    """Between numbers, anything wider than a space parts two columns."""
    if len(phrase.indexes) < 2 or not all(is_number(words[i].text) for i in phrase.indexes):
        return [phrase]
    return phrases_of(words, phrase.indexes, Strokes(()), wide_gap=0.42)


def cut(words: Sequence[Word], phrase: Phrase, columns: list[Column]) -> list[Phrase]:
    """Cells that nearly touch were taken for one phrase."""
    first, end = overlapped(phrase, columns)
    if end - first < 2:
        return [phrase]
    are_numbers = all(is_number(words[index].text) for index in phrase.indexes)
    parts = phrases_of(words, phrase.indexes, Strokes(()), wide_gap=0.1 if are_numbers else 0.42)
    places = [overlapped(part, columns) for part in parts]
    fit = all(end - first == 1 for first, end in places)
    if fit and (are_numbers or len(set(places)) == len(places)):
        return parts
    # Without any gap, a word that begins just where a column does begins a cell.
    starts = [column.left for column in columns[first + 1 : end] if len(column.lines) > 2]
    ats = [
        at
        for at, index in enumerate(phrase.indexes)
        if at and any(abs(words[index].left - start) < 0.05 for start in starts)
    ]
    if len(ats) != end - first - 1:
        return [phrase]
    runs = (phrase.indexes[start:stop] for start, stop in pairwise([0, *ats, None]))
    return [part for run in runs for part in phrases_of(words, run, Strokes(()))]
