"""Tables in formats that mark only where cells and rows end, and how deep each paragraph lies."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...document.model import Block, Blocks, Cell, Table

_MAX_DEPTH = 100

_Row = tuple[list[Cell], Sequence[int], Collection[int]]
"""Its cells, where each starts if that is known, and which continue the cell above."""


@dataclass
class _Level:
    blocks: list[Block] = field(default_factory=list)
    row: list[Cell] = field(default_factory=list)
    rows: list[_Row] = field(default_factory=list)


class Flow:
    """Running text. Depth 0 is outside any table, and depth 2 in a table within a table."""

    def __init__(self) -> None:
        self._levels = [_Level()]

    def add(self, blocks: Blocks, depth: int) -> None:
        self._at(depth).blocks += blocks

    def end_cell(self, depth: int) -> None:
        level = self._at(max(depth, 1))
        level.row.append(Cell(tuple(level.blocks)))
        level.blocks = []

    def end_row(
        self,
        depth: int,
        left_edges: Sequence[int],
        merged_up: Collection[int],
        fills: Mapping[int, str],
    ) -> None:
        level = self._at(max(depth, 1))
        cells = [
            Cell(one.blocks, fill=fills[at]) if at in fills else one
            for at, one in enumerate(level.row)
        ]
        level.rows.append((cells, left_edges, merged_up))
        level.row = []

    def blocks(self) -> Blocks:
        return tuple(self._at(0).blocks)

    def _at(self, depth: int) -> _Level:
        levels, depth = self._levels, min(max(depth, 0), _MAX_DEPTH)
        while len(levels) <= depth:
            levels.append(_Level())
        while len(levels) > depth + 1:
            ended = levels.pop()
            levels[-1].blocks += [_table([*ended.rows, (ended.row, (), ())]), *ended.blocks]
        return levels[-1]


def _table(rows: list[_Row]) -> Table:
    columns = max((edges for _, edges, _ in rows), key=len)
    made: list[dict[int, Cell]] = []  # each by column
    above: dict[int, dict[int, Cell]] = {}  # by column, the row in which its cell began
    for contents, edges, merged_up in rows:
        spread = _spread(contents, edges, columns)
        cells: dict[int, Cell] = {}
        reaching, above, column = above, {}, 0
        for index, cell in enumerate(spread, start=len(contents) - len(spread)):
            first = reaching.get(column) if index in merged_up and not cell.blocks else None
            if first and first[column].columns == cell.columns:
                first[column] = replace(first[column], rows=first[column].rows + 1)
                above[column] = first
            else:
                cells[column], above[column] = cell, cells
            column += max(cell.columns, 1)
        made.append(cells)
    return Table(tuple(tuple(cells.values()) for cells in made))


def _spread(cells: list[Cell], edges: Sequence[int], columns: Sequence[int]) -> tuple[Cell, ...]:
    """A row with merged cells has fewer: each goes in the column where it starts."""
    if not 0 < len(cells) == len(edges) < len(columns):
        return tuple(cells)
    starts = [columns.index(min(columns, key=lambda left: abs(left - edge))) for edge in edges]
    spans = (end - start for start, end in pairwise([*starts, len(columns)]))
    spread = (replace(cell, columns=span) for cell, span in zip(cells, spans, strict=True))
    return (Cell(()),) * starts[0] + tuple(spread)
