"""Finds the tables among a page's words: first those in a grid, then those that only line up."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...model import Cell, Table, Text, plain
from ..words import Rule, Word, box_around
from .phrases import Phrase, Plan, lines_of, phrases_of, with_signs_joined
from .ruled import ruled_plan
from .strokes import Strokes, across_and_down, meshes
from .unruled import unruled_plans

_TextOf = Callable[[Sequence[Word]], Text]
_HEADROOM = 24
"""Headings may stand this many points above a table's first line."""


class FoundTable(NamedTuple):
    table: Table
    left: float
    top: float
    right: float
    bottom: float
    first_word: int
    """The index of its first word among those that were given."""
    is_doubtful: bool
    """Its rows and columns are a guess, so a picture of the page would help."""
    columns: tuple[tuple[float, float], ...] = ()
    """The left and right of the text in each column."""


def find_tables(
    words: Sequence[Word], rules: Sequence[Rule], text_of: _TextOf
) -> tuple[list[FoundTable], list[Word]]:
    """The tables, and the words that are in none, in their order."""
    tables: list[FoundTable] = []
    taken: set[int] = set()
    for plan in _plans(words, rules):
        indexes = [index for slot in plan.slots for index in slot.indexes]
        taken.update(indexes)
        inside = [words[index] for index in indexes]
        tables.append(
            FoundTable(
                _table(plan, words, text_of),
                min(word.left for word in inside),
                min(word.top for word in inside),
                max(word.right for word in inside),
                max(word.bottom for word in inside),
                min(indexes),
                plan.is_doubtful or _is_scattered(plan),
                _extents(plan, words),
            )
        )
    tables.sort(key=lambda found: found.first_word)
    return tables, [word for index, word in enumerate(words) if index not in taken]


def _plans(words: Sequence[Word], rules: Sequence[Rule]) -> Iterator[Plan]:
    across, down = across_and_down(rules)
    phrases = phrases_of(words, range(len(words)), down)
    free = set(phrases)
    downward = sorted(phrases, key=lambda phrase: phrase.y)
    ys = [phrase.y for phrase in downward]
    for level, upright in meshes(across, down):
        left, right = min(s.start for s in level.all), max(s.end for s in level.all)
        top, bottom = min(s.start for s in upright.all), max(s.end for s in upright.all)
        top, bottom = min(top, level.all[0].at), max(bottom, level.all[-1].at)
        band = downward[bisect_left(ys, top) : bisect_left(ys, bottom)]
        inside = [phrase for phrase in band if left < phrase.x < right and phrase in free]
        over = downward[bisect_left(ys, top - _HEADROOM) : bisect_left(ys, top)]
        over = [phrase for phrase in over if left < phrase.x < right and phrase in free]
        if _is_shading(inside, over, upright):
            continue
        if plan := ruled_plan(inside, level, upright):
            free.difference_update(inside)
            yield plan
    yield from unruled_plans(words, [phrase for phrase in phrases if phrase in free], across)


def _is_shading(inside: list[Phrase], over: list[Phrase], down: Strokes) -> bool:
    """Whether a mesh is only some of a table: its headings are outside, or its signs fenced off."""
    if any(len(with_signs_joined(line)) < len(line) for line in lines_of(inside)):
        return True
    return any(
        len(line) > 1
        and not any(phrase.is_long for phrase in line[1:])
        and max(p.size for p in line) < 1.5 * min(p.size for p in line)
        and all(down.between(a.right, b.left) for a, b in pairwise(line))
        for line in lines_of(over)
    )


def _extents(plan: Plan, words: Sequence[Word]) -> tuple[tuple[float, float], ...]:
    """A cell over several columns counts only where there is no other."""
    columns: dict[int, list[Word]] = {}
    for slot in sorted(plan.slots, key=lambda slot: slot.columns):
        if slot.columns == 1 or slot.column not in columns:
            columns.setdefault(slot.column, []).extend(words[index] for index in slot.indexes)
    return tuple(box_around(columns[at])[::2] for at in sorted(columns))


def _is_scattered(plan: Plan) -> bool:
    """A few rows with many holes, as the labels of a chart or a diagram make."""
    height = len({slot.row for slot in plan.slots if slot.column})
    width = len({slot.column for slot in plan.slots})
    return height <= 4 and len(plan.slots) < 0.7 * height * width


def _without_leader(cell: list[Word]) -> list[Word]:
    """Three dots are an ellipsis, and dots alone may stand for a missing value."""
    kept = [*cell]
    dots = ""
    while kept and not kept[-1].text.strip(".…"):
        dots += kept.pop().text
    if not kept:
        return cell
    last = kept[-1].text
    stem = last.rstrip(".…")
    ending = last[len(stem) :]
    if len((ending + dots).replace("…", "...")) < 5:
        return cell
    return kept if ending == "." else [*kept[:-1], kept[-1]._replace(text=stem)]


def _closed(word: Word) -> Word:
    """A bracket that is set apart to keep figures aligned."""
    return word._replace(is_joined=True) if word.text in (")", ")%") else word


def _table(plan: Plan, words: Sequence[Word], text_of: _TextOf) -> Table:
    """Without the rows and columns in which no cell starts."""
    ys = sorted({slot.row for slot in plan.slots})
    xs = sorted({slot.column for slot in plan.slots})
    grid: list[list[Cell | str | None]] = [[""] * len(xs) for _ in ys]
    for slot in plan.slots:
        top, bottom = bisect_left(ys, slot.row), bisect_left(ys, slot.row + slot.rows)
        left, right = bisect_left(xs, slot.column), bisect_left(xs, slot.column + slot.columns)
        if top == 0:
            # A heading is over all of its column anyway, so it need not be repeated.
            bottom = 1
        for row in grid[top:bottom]:
            row[left:right] = [None] * (right - left)
        text = text_of(_without_leader([_closed(words[index]) for index in slot.indexes]))
        grid[top][left] = Cell(plain(text), right - left, bottom - top)
    return Table(tuple(tuple(cell for cell in row if cell is not None) for row in grid))
