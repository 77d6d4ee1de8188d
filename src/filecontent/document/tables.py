"""Where the cells of a table stand, given their spans."""

from __future__ import annotations

from .model import Cell, Table


def placed(table: Table) -> list[dict[int, Cell | str]]:
    """Each row's cells by column. However wide a span, a column counts only if a cell starts it."""
    rows = []
    hanging: dict[int, tuple[int, int]] = {}  # by first column: the last row, the next column
    for index, row in enumerate(table.rows):
        cells: dict[int, Cell | str] = {}
        column = 0
        for cell in row:
            while column in hanging and hanging[column][0] >= index:
                column = hanging[column][1]
            cells[column] = cell
            end = column + (1 if isinstance(cell, str) else max(cell.columns, 1))
            if isinstance(cell, Cell) and cell.rows > 1:
                hanging[column] = index + cell.rows - 1, end
            column = end
        rows.append(cells)
    columns = {start: at for at, start in enumerate(sorted({at for row in rows for at in row}))}
    return [{columns[start]: cell for start, cell in row.items()} for row in rows]
