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
        near = self.between(low, high)
        return bool(near) and any(s.start <= start and end <= s.end for s in near)


def across_and_down(rules: Sequence[Rule]) -> tuple[Strokes, Strokes]:
    across, down = set(), set()  # two cells draw the border between them twice
    for left, top, right, bottom in rules:
        if right - left >= bottom - top:
            across.add(((top + bottom) / 2, left, right))
        else:
            down.add(((left + right) / 2, top, bottom))
    return _joined(across), _joined(down)


def _joined(pieces: set[tuple[float, float, float]]) -> Strokes:
    levels: list[tuple[float, list[tuple[float, float]]]] = []
    for at, start, end in sorted(pieces):
        if not levels or at - levels[-1][0] > TOUCH / 2:
            levels.append((at, []))
        levels[-1][1].append((start, end))
    whole = []
    for at, spans in levels:
        spans.sort()
        start, end = spans[0]
        for next_start, next_end in spans:
            if next_start > end + TOUCH:
                whole.append(Stroke(at, start, end))
                start = next_start
            if next_end > end:
                end = next_end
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
