"""The cells of XLS and XLSB, whose numbers wait to be spelled with others of their style."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from .sheet import Sheet
from .styles import USUAL, CellStyle

_Row = dict[int, Any]
"""By column: a field, or a number that waits."""


class Gathered:
    def __init__(self, styles: Mapping[int, CellStyle]) -> None:
        self.rows: defaultdict[int, _Row] = defaultdict(dict)
        self._waiting: defaultdict[int, list[tuple[_Row, int, float]]] = defaultdict(list)
        self._styles = styles

    def add_number(self, row: int, column: int, style: int, value: float) -> None:
        cells = self.rows[row]
        cells[column] = value
        self._waiting[style].append((cells, column, value))

    def spell_numbers(self) -> None:
        for style, waiting in self._waiting.items():
            fields = self._styles.get(style, USUAL).numbers([value for _, _, value in waiting])
            for (cells, column, value), field in zip(waiting, fields, strict=True):
                if cells[column] is value:  # some libraries write a cell again to change it
                    cells[column] = field
        self._waiting.clear()

    def move_to(self, sheet: Sheet) -> None:
        self.spell_numbers()
        for row in sorted(self.rows):
            sheet.add_row(row, self.rows.pop(row))
