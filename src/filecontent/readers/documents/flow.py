"""Tables in formats that mark only where cells and rows end, and how deep each paragraph lies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..draft import Draft, joined

_MAX_DEPTH = 32


@dataclass
class _Level:
    blocks: list[str] = field(default_factory=list)
    row: list[str] = field(default_factory=list)
    rows: list[tuple[list[str], Sequence[int]]] = field(default_factory=list)


class Flow:
    """Running text. Depth 0 is outside any table, and depth 2 in a table within a table."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._levels = [_Level()]

    def add(self, text: str, depth: int) -> None:
        self._at(depth).blocks.append(text)

    def end_cell(self, depth: int) -> None:
        level = self._at(max(depth, 1))
        level.row.append(joined(level.blocks))
        level.blocks = []

    def end_row(self, depth: int, left_edges: Sequence[int] = ()) -> None:
        level = self._at(max(depth, 1))
        level.rows.append((level.row, left_edges))
        level.row = []

    def text(self, separator: str = "\n\n") -> str:
        return joined(self._at(0).blocks, separator)

    def _at(self, depth: int) -> _Level:
        levels, depth = self._levels, min(max(depth, 0), _MAX_DEPTH)
        while len(levels) <= depth:
            levels.append(_Level())
        while len(levels) > depth + 1:
            ended = levels.pop()
            table = self._draft.table([*_aligned(ended.rows), ended.row])
            levels[-1].blocks += [table, *ended.blocks]
        return levels[-1]


def _aligned(rows: list[tuple[list[str], Sequence[int]]]) -> list[list[str]]:
    """A row with merged cells has fewer: each goes in the column where it starts."""
    columns = max((edges for _, edges in rows), key=len, default=())
    aligned = []
    for cells, edges in rows:
        if len(cells) == len(edges) < len(columns):
            spread: list[str] = []
            for cell, edge in zip(cells, edges, strict=True):
                distances = [abs(left - edge) for left in columns]
                spread += [*[""] * (distances.index(min(distances)) - len(spread)), cell]
            cells = spread
        aligned.append(cells)
    return aligned
