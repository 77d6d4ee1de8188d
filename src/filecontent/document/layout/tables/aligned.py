"""A table's columns and rows, from how its phrases line up."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..words import Word
from .phrases import Line, Phrase, Plan, is_number, phrases_of
from .rows import header_height, header_slots, row_slots, rows_of
from .strokes import Strokes


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    lines: set[int] = field(default_factory=set)


def aligned_plan(words: Sequence[Word], lines: list[Line], across: Strokes) -> Plan:
    """Also gives each phrase of `lines` its columns."""
    lines[:] = [[part for p in line for part in _numbers_apart(words, p)] for line in lines]
    columns = _columns(lines)
    _place(lines, columns)
    columns = _without_strays(columns, header_height(lines, across))
    lines[:] = [[part for p in line for part in _cut(words, p, columns)] for line in lines]
    _place(lines, columns)
    height = header_height(lines, across)
    for line, below in pairwise(lines[:height]):
        _widen_to_underlines(line, below, columns, across)
    slots = header_slots(lines[:height], across)
    start = max((slot.row + 1 for slot in slots), default=0)
    for number, row in enumerate(rows_of(lines[height:], across), start):
        slots += row_slots(row, number)
    body = [line for line in lines[height:] if len(line) > 1]
    misfits = sum(
        any(p.last > p.first for p in line) or any(a.last >= b.first for a, b in pairwise(line))
        for line in body
    )
    return Plan(slots, is_doubtful=misfits > 0.2 * len(body) or start > 3)


def _columns(lines: list[Line]) -> list[_Column]:
    """The fullest lines set the columns. A phrase that would join two spans them instead."""
    columns: list[_Column] = []
    for number, line in sorted(enumerate(lines), key=lambda pair: (-len(pair[1]), -pair[0])):
        for phrase in line:
            first, end = _overlapped(phrase, columns)
            if first >= end:
                columns.insert(first, _Column(phrase.left, phrase.right, {number}))
            elif first + 1 == end:
                column = columns[first]
                column.lines.add(number)
                if len(line) > 1:
                    column.left = min(column.left, phrase.left)
                    column.right = max(column.right, phrase.right)
    return columns


def _overlapped(phrase: Phrase, columns: list[_Column]) -> tuple[int, int]:
    return (
        bisect_right(columns, phrase.left, key=lambda column: column.right),
        bisect_left(columns, phrase.right, key=lambda column: column.left),
    )


def _without_strays(columns: list[_Column], header: int) -> list[_Column]:
    """A heading that is aligned otherwise than its values has no column of its own."""
    kept = [*columns]
    for stray in columns:
        if max(stray.lines) >= header:
            continue
        at = kept.index(stray)
        beside = [c for c in kept[max(at - 1, 0) : at + 2] if c.lines.isdisjoint(stray.lines)]
        if beside:
            host = min(beside, key=lambda c: max(c.left - stray.right, stray.left - c.right))
            host.left, host.right = min(host.left, stray.left), max(host.right, stray.right)
            host.lines |= stray.lines
            del kept[at]
    return kept


def _place(lines: list[Line], columns: list[_Column]) -> None:
    for line in lines:
        for phrase in line:
            first, end = _overlapped(phrase, columns)
            phrase.first = min(first, len(columns) - 1)
            phrase.last = max(phrase.first, end - 1)


def _numbers_apart(words: Sequence[Word], phrase: Phrase) -> list[Phrase]:
    """Between numbers, anything wider than a space parts two columns."""
    if len(phrase.indexes) < 2 or not all(is_number(words[i].text) for i in phrase.indexes):
        return [phrase]
    return phrases_of(words, phrase.indexes, Strokes(()), wide_gap=0.42)


def _cut(words: Sequence[Word], phrase: Phrase, columns: list[_Column]) -> list[Phrase]:
    """Cells that nearly touch were taken for one phrase."""
    first, end = _overlapped(phrase, columns)
    if end - first < 2:
        return [phrase]
    are_numbers = all(is_number(words[index].text) for index in phrase.indexes)
    parts = phrases_of(words, phrase.indexes, Strokes(()), wide_gap=0.1 if are_numbers else 0.42)
    places = [_overlapped(part, columns) for part in parts]
    fit = all(end - first == 1 for first, end in places)
    return parts if fit and (are_numbers or len(set(places)) == len(places)) else [phrase]


def _widen_to_underlines(line: Line, below: Line, columns: list[_Column], across: Strokes) -> None:
    """A rule under one heading shows which columns it is over."""
    for stroke in across.between(line[0].y, below[0].y):
        over = [phrase for phrase in line if stroke.start <= phrase.x <= stroke.end]
        under = [
            n for n, c in enumerate(columns) if stroke.start < (c.left + c.right) / 2 < stroke.end
        ]
        if len(over) == 1 and under:
            over[0].first, over[0].last = under[0], under[-1]
