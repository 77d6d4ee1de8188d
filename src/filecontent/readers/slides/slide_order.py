"""The order in which a person reads a slide. Its file lists the shapes from back to front."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from ...document.model import Blocks

_ACROSS, _DOWN = 0, 1
_MARGIN = 0.1  # of a box on each side: boxes often overlap where their texts do not
_MAX_CUTS = 24


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def sized(cls, left: float, top: float, width: float, height: float) -> Box:
        return cls(left, top, left + width, top + height)

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    def length(self, axis: int) -> float:
        return self[axis + 2] - self[axis]


class Shape(NamedTuple):
    box: Box | None
    blocks: Blocks
    is_title: bool = False
    fill: str = ""
    """The name of its colour."""
    members: tuple[Shape, ...] = ()
    """Of a group, which has no blocks of its own and is read as one shape."""
    is_themed: bool = False
    """Whether its fill is one of the theme's colours."""


class _Placed(NamedTuple):
    box: Box
    blocks: Blocks


def in_reading_order(shapes: Iterable[Shape]) -> Blocks:
    """Titles first, and last the shapes that have no place."""
    titles, placed, rest = [], [], []
    for box, own, is_title, _, members, _ in shapes:
        blocks = in_reading_order(members) if members else own
        if is_title:
            titles.append(blocks)
        elif box and blocks:
            placed.append(_Placed(box, blocks))
        else:
            rest.append(blocks)
    ordered = (shape.blocks for shape in _ordered(placed, _MAX_CUTS))
    return tuple(block for blocks in (*titles, *ordered, *rest) for block in blocks)


def _ordered(shapes: list[_Placed], cuts: int) -> list[_Placed]:
    if len(shapes) < 2 or not cuts:
        return sorted(shapes, key=lambda shape: (shape.box.top, shape.box.left))
    rows, columns = _split(shapes, _DOWN), _split(shapes, _ACROSS)
    if len(columns) > 1:
        pieces = rows if _reads_across(rows, columns) else columns
    elif len(rows) > 1:
        pieces = list(_stretches(rows))
    else:  # the largest is a backdrop, with the others on it
        largest = max(shapes, key=lambda one: one.box.length(_ACROSS) * one.box.length(_DOWN))
        pieces = [[largest], [shape for shape in shapes if shape is not largest]]
    return [shape for piece in pieces for shape in _ordered(piece, cuts - 1)]


def _split(shapes: list[_Placed], axis: int) -> list[list[_Placed]]:
    """Cut at every gap along `axis`."""
    pieces: list[list[_Placed]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda one: one.box[axis] + one.box.length(axis) * _MARGIN):
        margin = shape.box.length(axis) * _MARGIN
        if not pieces or shape.box[axis] + margin > reach:
            pieces.append([])
        pieces[-1].append(shape)
        reach = max(reach, shape.box[axis + 2] - margin)
    return pieces


def _stretches(rows: list[list[_Placed]]) -> Iterator[list[_Placed]]:
    """Join the rows that go on in the columns which the first of them opens."""
    stretch = rows[0]
    for row in rows[1:]:
        if 1 < len(_split(stretch, _ACROSS)) <= len(_split(stretch + row, _ACROSS)):
            stretch = stretch + row
        else:
            yield stretch
            stretch = row
    yield stretch


def _reads_across(rows: list[list[_Placed]], columns: list[list[_Placed]]) -> bool:
    """Columns under headings are about equally wide. Labels and what they label are not."""
    if len(rows) < 2:
        return False
    full_rows = sum(len(_split(row, _ACROSS)) > 1 for row in rows)
    if full_rows * 3 < len(rows) * 2:
        return not full_rows
    widths = [median(shape.box.length(_ACROSS) for shape in column) for column in columns]
    is_table = full_rows > 4 and len({len(row) for row in rows}) == 1
    return is_table or max(widths) > 1.7 * min(widths)
