"""Places on a PDF page, in points, with y growing upward."""

from __future__ import annotations

from collections.abc import Iterable

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, bottom, right, top
Matrix = tuple[float, ...]

IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)


def moved(x: float, y: float, matrix: Matrix) -> Point:
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, b * x + d * y + f


def moved_box(box: Box, matrix: Matrix) -> Box:
    if matrix is IDENTITY:
        return box
    a, b, c, d, e, f = matrix
    left, bottom, right, top = box
    if not (b or c) and a > 0 and d > 0 and left <= right and bottom <= top:  # it stays upright
        return a * left + e, d * bottom + f, a * right + e, d * top + f
    return around([moved(x, y, matrix) for x in (left, right) for y in (bottom, top)])


def around(points: Iterable[Point]) -> Box:
    others = iter(points)
    left, bottom = right, top = next(others)
    for x, y in others:  # for a few points, a quarter of the time of `min` and `max`
        if x < left:
            left = x
        elif x > right:
            right = x
        if y < bottom:
            bottom = y
        elif y > top:
            top = y
    return left, bottom, right, top


def union(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def holds_middle(outer: Box, inner: Box) -> bool:
    return (
        outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
        and outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2]
    )
