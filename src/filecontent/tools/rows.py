"""Some rows and columns of a grid, and rows with their numbers."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import chain, islice

from ..document.addresses import area, column_index
from ..document.model import Block, Grid, Lines, Verbatim
from ..document.regions import stacked
from ..document.tables import field_pattern, grid_area, header_of
from ..errors import InvalidInputError

_CELL = re.compile(r"([A-Z]+)(\d+)")
_BY_ADDRESS = re.compile(r"\[[A-Z]+\d+\]")


def bounds(cells: str) -> tuple[range, range]:
    """The indices of the rows and of the columns in an area such as "A2:F40"."""
    corners = _CELL.findall(cells)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return range(int(top) - 1, int(bottom)), range(column_index(left), column_index(right) + 1)


def area_of(rows: range, columns: range) -> str:
    return area(rows[0], rows[-1], columns[0], columns[-1])


def shared(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def narrowed(grid: Grid, rows: range, columns: range | None) -> Grid:
    """These rows under their table's header. Its place is theirs, without the header."""
    body = [some for lines in grid.lines if (some := _within(lines, rows)).lengths]
    if not body:
        raise InvalidInputError(f"Those rows are empty. The last row is {_last_row(grid) + 1}.")
    rows = range(body[0].indices[0], body[-1].indices[-1] + 1)
    width = bounds(grid_area(grid, 0, 0))[1]
    kept = shared(columns, width) if columns else width
    if not kept:
        raise InvalidInputError(f"Those columns are empty. Row 1 is {area_of(range(1), width)}.")
    table = next(one for one in stacked(grid) if _last_row(one) >= rows.start)
    header = header_of(table)
    heads = islice(chain.from_iterable(table.lines), header.start, header.stop)
    if above := {index: row for index, row in heads if index < rows.start}:
        body.insert(0, Lines.of(above, list(above.values())))
    if kept != width:
        body = [_columns(lines, kept, grid.separator) for lines in body]
    place = replace(grid.place, cells=area_of(rows, kept))
    return replace(grid, lines=tuple(body), merged=(), place=place, spelling=None)


def numbered(block: Block) -> list[Block]:
    """A grid with its number before each row, since a model cannot count lines."""
    if not isinstance(block, Grid):
        return [block]
    facts = replace(block, lines=(), spelling=None).markdown()
    rows = (
        f"{index + 1}{' (hidden)' * (index in block.hidden_rows)}: {row}"
        for index, row in chain.from_iterable(block.lines)
        if row
    )
    return [Verbatim("\n".join(filter(None, (facts, *rows))), place=block.place)]


def _last_row(grid: Grid) -> int:
    return max((lines.indices[-1] for lines in grid.lines if lines.indices), default=-1)


def _within(lines: Lines, rows: range) -> Lines:
    low, high = bisect_left(lines.indices, rows.start), bisect_right(lines.indices, rows.stop - 1)
    if low >= high:
        return Lines.of((), ())
    start, lengths = sum(lines.lengths[:low]) + low, lines.lengths[low:high]
    text = lines.text[start : start + sum(lengths) + len(lengths) - 1]
    return Lines(lines.indices[low:high], lengths, text)


def _columns(lines: Lines, columns: range, separator: str) -> Lines:
    """A row that gives its cells by their addresses stays whole."""
    field = re.compile(f"({field_pattern(separator)}){re.escape(separator)}")
    rows = [
        row
        if _BY_ADDRESS.match(row)
        else separator.join(field.findall(row + separator)[columns.start : columns.stop])
        for _, row in lines
    ]
    return Lines.of(lines.indices, rows)
