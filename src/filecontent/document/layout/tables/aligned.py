"""A table's cells, from how its phrases line up and from the rules and shading between them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ..words import Word
from .columns import columns_of, cut, numbers_apart, place
from .header import header_height, header_slots, place_headings
from .phrases import Line, Plan
from .rows import row_slots, rows_of
from .strokes import Strokes


def aligned_plan(words: Sequence[Word], lines: list[Line], across: Strokes) -> Plan:
    """Also gives each phrase of `lines` its columns."""
    lines[:] = [[part for p in line for part in numbers_apart(words, p)] for line in lines]
    place(lines, columns_of(lines))
    height = header_height(lines, across)
    # The values alone set the columns, since headings are often aligned otherwise.
    columns = columns_of(lines[height:])
    lines[:] = [[part for p in line for part in cut(words, p, columns)] for line in lines]
    header, body = lines[:height], lines[height:]
    place_headings(header, columns, body[0][0].y, across)
    place(body, columns)
    slots = header_slots(header, across)
    start = max((slot.row + 1 for slot in slots), default=0)
    for number, row in enumerate(rows_of(body, across), start):
        slots += row_slots(row, number)
    split = [line for line in body if len(line) > 1]
    misfits = sum(any(p.last > p.first for p in line) or _is_crowded(line) for line in split)
    has_joined_values = any(
        a.last >= b.first and a.is_number and b.is_number
        for line in lines
        for a, b in pairwise(line)
    )
    # A heading with just one other under it is likely to be over more columns than we found.
    narrow = {(s.row, s.column) for s in slots if s.row < start and s.column and s.columns == 1}
    is_untied = any((row + 1, column) in narrow for row, column in narrow)
    return Plan(slots, has_joined_values or is_untied or misfits > 0.2 * len(split) or start > 4)


def _is_crowded(line: Line) -> bool:
    return any(a.last >= b.first for a, b in pairwise(line))
