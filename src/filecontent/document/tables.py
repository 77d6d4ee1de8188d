"""Where the cells of a table stand, given their spans, and the rows of a grid."""

from __future__ import annotations

from array import array
from itertools import accumulate

from .model import Cell, Grid, Lines, Table
from .outline import Rows, extent

_MAX_BLANK_ROWS = 2


def placed(table: Table) -> list[dict[int, Cell | str]]:
    """Each row's cells by column. However wide a span, a column counts only if a cell starts it."""
    rows = []
    hanging: dict[int, tuple[int, int]] = {}  # by first column: the last row, the next column
    for index, row in enumerate(table.cells):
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


def grid_texts(grid: Grid) -> tuple[list[str], Rows]:
    """The texts follow one another, each on a new line."""
    facts = (("Hidden columns", grid.hidden_columns), ("Merged cells", grid.merged))
    texts = [f"{label}: {', '.join(listed)}" for label, listed in facts if listed]
    starts, numbers = array("I", [extent(texts)]), array("i")
    for bare in grid.lines:
        lines = _with_notes(bare, numbers[-1] if numbers else 0, grid.hidden_rows)
        if lines.text:
            texts.append(lines.text)
            starts.extend(accumulate([size + 1 for size in lines.lengths], initial=starts.pop()))
            numbers.extend([index + 1 for index in lines.indices])
    starts.pop()
    return texts, Rows(starts, numbers)


def _with_notes(lines: Lines, expected: int, hidden: frozenset[int]) -> Lines:
    """Each row's number can be told: by counting lines, or from a note after a gap."""
    in_order = range(expected, expected + len(lines.indices))
    is_whole = list(lines.indices) == list(in_order) and all(lines.lengths)
    if is_whole and hidden.isdisjoint(in_order) and "\0" not in lines.text:
        return lines
    indices, texts = [], []
    for index, line in lines:
        if not (text := line.replace("\0", "")):
            continue
        if index in hidden:
            text = f"[hidden row] {text}"
        if index != expected:
            is_short_gap = expected > 0 and 0 < index - expected <= _MAX_BLANK_ROWS
            text = ("\n" * (index - expected) if is_short_gap else f"[row {index + 1}]\n") + text
        indices.append(index)
        texts.append(text)
        expected = index + 1
    return Lines.of(indices, texts)
