"""A page's rules, joined into whole lines."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..words import Rule

TOUCH = 2.5
"""Strokes this many points apart look like one."""
_MOST_STROKES = 400
"""More in one direction, once they are joined, are a drawing."""


class Stroke(NamedTuple):
    at: float
    """The y of a horizontal one, the x of a vertical one."""
    start: float
    end: float


class Strokes:
    """Those of one direction, in order."""

    def __init__(self, strokes: Iterable[Stroke]) -> None:
        self.all = sorted(strokes)
        self._places = [stroke.at for stroke in self.all]

    def between(self, low: float, high: float) -> list[Stroke]:
        return self.all[bisect_left(self._places, low) : bisect_right(self._places, high)]

    def part(self, low: float, high: float, start: float, end: float) -> bool:
        """Whether one between `low` and `high` runs all the way from `start` to `end`."""
        return any(s.start <= start and end <= s.end for s in self.between(low, high))


def across_and_down(rules: Sequence[Rule]) -> tuple[Strokes, Strokes]:
    across, down = [], []
    for left, top, right, bottom in rules:
        if right - left >= bottom - top:
            across.append(Stroke((top + bottom) / 2, left, right))
        else:
            down.append(Stroke((left + right) / 2, top, bottom))
    return _joined(across), _joined(down)


def _joined(pieces: list[Stroke]) -> Strokes:
    levels: list[list[Stroke]] = []
    for piece in sorted(pieces):
        if levels and piece.at - levels[-1][0].at <= TOUCH / 2:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    whole = []
    for level in levels:
        at = level[0].at
        level.sort(key=lambda piece: piece.start)
        _, start, end = level[0]
        for piece in level:
            if piece.start > end + TOUCH:
                whole.append(Stroke(at, start, end))
                start = piece.start
            end = max(end, piece.end)
        whole.append(Stroke(at, start, end))
    whole = [stroke for stroke in whole if stroke.end - stroke.start > 2 * TOUCH]
    return Strokes(whole if len(whole) <= _MOST_STROKES else ())


def meshes(across: Strokes, down: Strokes) -> list[tuple[Strokes, Strokes]]:
    """The sets of lines that touch one another, the smallest first."""
    found: list[tuple[set[Stroke], list[Stroke]]] = []
    for upright in down.all:
        near = across.between(upright.start - TOUCH, upright.end + TOUCH)
        touched = {s for s in near if s.start - TOUCH <= upright.at <= s.end + TOUCH}
        if not touched:
            continue
        uprights, apart = [upright], []
        for mesh in found:
            if touched.isdisjoint(mesh[0]):
                apart.append(mesh)
            else:
                touched |= mesh[0]
                uprights += mesh[1]
        found = [*apart, (touched, uprights)]
    found.sort(key=lambda mesh: max(mesh[0]).at - min(mesh[0]).at)
    return [(Strokes(level), Strokes(upright)) for level, upright in found if len(level) > 1]
