"""What a drawn outline looks like: a box, a circle, a tick or a cross."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Literal, NamedTuple

from .geometry import Box, Point, around
from .objects import Colour

LARGEST_SIGN = 26.0  # points
PALE = 200
"""A colour none of whose channels is darker is a background's."""

Form = Literal["box", "round", "tick", "cross", "line", "other"]

_MOST_POINTS = 120
_CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))


class Shape(NamedTuple):
    """One outline that is not a long rule."""

    box: Box
    form: Form
    points: list[Point]
    fill: Colour | None
    is_stroked: bool

    @property
    def size(self) -> float:
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1])

    @property
    def is_dark(self) -> bool:
        return self.fill is not None and min(self.fill[:3]) < PALE


def form_of(outlines: list[list[Point]]) -> Form:
    """Of one outline, or of the strokes that make up one sign."""
    points = [point for outline in outlines for point in outline]
    left, bottom, right, top = around(points)
    width, height = right - left, top - bottom
    if min(width, height) < 0.5:
        return "line"
    sides = [side for outline in outlines for side in pairwise(outline)]
    if all(_is_straight(*side) for side in sides):
        return "box" if len(points) > 3 else "line"
    if len(points) > _MOST_POINTS:
        return "other"
    sides += [(((x + u) / 2, (y + v) / 2), (u, v)) for (x, y), (u, v) in sides]
    # Its points, and the middles of its sides, in shares of its box.
    spots = [((x - left) / width, (y - bottom) / height) for (x, y), _ in sides]
    spots += [((x - left) / width, (y - bottom) / height) for x, y in points]
    if len(points) > 8 and all(0.44 < math.hypot(x - 0.5, y - 0.5) < 0.6 for x, y in spots):
        return "round"
    if len(points) > 4 and all(min(x, y, 1 - x, 1 - y) < 0.09 for x, y in spots):
        return "box" if _fills_corners(spots, 0.36) else "other"
    if max(width, height) > min(LARGEST_SIGN, 2 * min(width, height)):
        return "other"
    is_on_diagonals = all(min(abs(x - y), abs(x + y - 1)) < 0.31 for x, y in spots)
    if is_on_diagonals and _fills_corners(spots, 0.25):
        return "cross"
    return "tick" if _is_tick(spots) else "other"


def _is_straight(start: Point, end: Point) -> bool:
    across, up = abs(start[0] - end[0]), abs(start[1] - end[1])
    return min(across, up) <= 0.02 * max(across, up) + 0.01


def _fills_corners(spots: list[Point], reach: float) -> bool:
    return all(any(math.dist(spot, corner) < reach for spot in spots) for corner in _CORNERS)


def _is_tick(spots: list[Point]) -> bool:
    """A short stroke down and a long one up."""
    start, foot = min(spots), min(spots, key=lambda spot: spot[1])
    tip = max(spots, key=lambda spot: spot[1])
    if not (0.15 < start[1] < 0.75 and 0.1 < foot[0] < 0.55 and tip[0] > 0.75):
        return False
    return all(min(_away(spot, start, foot), _away(spot, foot, (1, 1))) < 0.27 for spot in spots)


def _away(spot: Point, start: Point, end: Point) -> float:
    """From the stroke between two points."""
    stroke, offset = complex(*end) - complex(*start), complex(*spot) - complex(*start)
    return abs(offset - stroke * min(max((offset / stroke).real, 0), 1))
