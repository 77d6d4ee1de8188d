"""One table's title, names and cells, without what is no row of data."""

from __future__ import annotations

import csv
import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, islice, repeat, zip_longest

from ...document.addresses import column_index, column_name
from ...document.model import Grid
from ...document.places import Place
from ...document.regions import GridRows
from ...document.tables import (
    column_names,
    fields,
    grid_area,
    grid_cells,
    header_of,
    is_amount,
    is_figure,
)
from ..datasets import SEPARATOR
from ..wording import counted
from .numbers import number_of
from .runs import cells_of, quoted

_ROWS_IN_A_RUN, _CELLS_IN_A_RUN = 8192, 1_000_000
_MOST_NOTES, _LONGEST_NOTE = 20, 200
_SPACES = " \t\r\n\u00a0"
_NOTE = re.compile(
    r"[*†‡©¹²³]|# |\(?\d\) ?\w|注|(?:sources?|notes?|quellen?|hinweis|fuente|fonte|nota|bron) ?:",
    re.I,
)
_SENTENCE_WORDS = 6
_TALL_AREA = re.compile(r"([A-Z]+)(\d+):[A-Z]+(?!\2$)(\d+)")


@dataclass(slots=True)
class Body:
    place: Place
    title: str
    names: dict[int, str]
    """By column. A table without a header has none."""
    columns: dict[int, list[str]] = field(default_factory=dict)
    """Each one's runs."""
    indices: array[int] = field(default_factory=lambda: array("i"))
    """Of its rows in the grid."""
    sizes: list[int] = field(default_factory=list)
    """How many rows each run has."""
    notes: list[str] = field(default_factory=list)
    last_page: int | None = None
    """Of a table that goes on over pages."""

    def add(self, indices: Sequence[int], runs: dict[int, str]) -> None:
        if not indices:
            return
        for at in runs.keys() - self.columns.keys():
            self.columns[at] = [SEPARATOR * (size - 1) for size in self.sizes]
        for at, column in self.columns.items():
            column.append(runs.get(at, SEPARATOR * (len(indices) - 1)))
        self.indices.extend(indices)
        self.sizes.append(len(indices))

    def hand_down(self, column: int, positions: Iterable[int]) -> None:
        """Repeat these rows' cells in the blanks right under them."""
        cells = list(cells_of(self.columns[column]))
        for at in positions:
            cells[at + 1] = cells[at + 1] or cells[at]
        values = iter(cells)
        self.columns[column] = [SEPARATOR.join(islice(values, size)) for size in self.sizes]

    def take_out(self, positions: Collection[int]) -> list[list[str]]:
        """Remove these rows, and give their cells."""
        taken, start = [], 0
        old = Body(self.place, "", {}, self.columns, self.indices, self.sizes)
        self.columns, self.indices, self.sizes = {}, array("i"), []
        for number, size in enumerate(old.sizes):
            runs = {at: old.columns[at][number] for at in sorted(old.columns)}
            indices: Sequence[int] = old.indices[start : start + size]
            kept = [at not in positions for at in range(start, start + size)]
            if not all(kept):
                cells = {at: run.split(SEPARATOR) for at, run in runs.items()}
                gone = (row for row in range(size) if not kept[row])
                taken += [[column[row] for column in cells.values()] for row in gone]
                runs = {at: SEPARATOR.join(compress(one, kept)) for at, one in cells.items()}
                indices = list(compress(indices, kept))
            self.add(indices, runs)
            start += size
        return taken


def body_of(grid: Grid) -> Body:
    rows, header = GridRows(grid), header_of(grid)
    start = header.stop if header else _titles(rows)
    above = rows.cells(0, header.start if header else start)
    title = " ".join(text.strip() for row in above for text in row.values())
    heads = rows.cells(header.start, header.stop)
    used = sorted(set(chain.from_iterable(heads)))
    listed = [[" ".join(row.get(at, "").split()) for at in used] for row in heads]
    body = Body(grid.place, title, dict(zip(used, column_names(grid, listed, used), strict=True)))
    stop = _end(rows, start, len(used) or max(map(len, rows.cells(start, start + 5)), default=0))
    repeated = {row for lines in rows.take(0, start).lines for _, row in lines if row}
    repeats = 0
    width = column_index(grid_area(grid, 0, 0).rpartition(":")[2].removesuffix("1")) + 1
    step = min(_ROWS_IN_A_RUN, _CELLS_IN_A_RUN // width + 1)
    for first in range(start, stop, step):
        some = rows.take(first, min(first + step, stop))
        repeats += _add(body, some, repeated if len(used) > 1 else set())
    if repeats:
        body.notes.append(f"Left out: {counted(repeats, 'repeat')} of the header.")
    if under := [" ".join(row.values()) for row in rows.cells(stop, rows.count) if row]:
        body.notes.append(f"Under the table: {quoted(under, _LONGEST_NOTE)}")
    if grid.hidden_rows and (hidden := len(grid.hidden_rows.intersection(body.indices))):
        body.notes.append(f"It includes {counted(hidden, 'hidden row')}.")
    _count_merged_once(body, grid.merged)
    return body


def _titles(rows: GridRows) -> int:
    """How many rows stand above a table that has no header."""
    for at, row in enumerate(rows.cells(0, _MOST_NOTES)):
        if len(row) > 1 or any(map(is_figure, row.values())):
            return at if len(row) > 1 else 0
    return 0


def _end(rows: GridRows, start: int, width: int) -> int:
    """Where the notes under the table begin."""
    first = max(start, rows.count - _MOST_NOTES)
    tail = rows.take(first, rows.count)
    indices = chain.from_iterable(lines.indices for lines in tail.lines)
    rows_by_position = enumerate(zip(indices, grid_cells(tail), strict=True), first)
    filled = [(at, index, [*row.values()]) for at, (index, row) in rows_by_position if row]
    stop = rows.count
    for (at, index, cells), (_, above, _) in zip(filled[::-1], filled[-2::-1], strict=False):
        is_marked = bool(_NOTE.match(cells[0]))
        if width < 2 or len(cells) > 1 + is_marked or any(map(is_amount, cells)):
            break
        if is_marked or index > above + 1 or len(cells[0].split()) >= _SENTENCE_WORDS:
            stop = at
    return stop


def _add(body: Body, grid: Grid, repeated: set[str]) -> int:
    """Add the rows, but for empty ones and the repeated header. Give the count of the latter."""
    indices = list(chain.from_iterable(lines.indices for lines in grid.lines))
    text = "\n".join(lines.text for lines in grid.lines)
    rows = text.split("\n")
    if len(rows) != len(indices):  # a cell has several lines
        rows = [row for lines in grid.lines for _, row in lines]
    repeats = 0 if repeated.isdisjoint(rows) else sum(map(repeated.__contains__, rows))
    filled = list(map(str.strip, rows, repeat(f'{_SPACES}\0"{grid.separator}')))
    if repeats:
        filled = [
            row and has * (row not in repeated) for row, has in zip(rows, filled, strict=True)
        ]
    columns: Iterable[tuple[int, Sequence[str]]]
    if grid.spelling is None and "\n[" in f"\n{text}":  # cells far to the right have addresses
        cells = list(compress(grid_cells(grid), filled))
        used = set(chain.from_iterable(cells))
        columns = ((at, [row.get(at, "") for row in cells]) for at in used)
    else:
        columns = enumerate(_columns(list(compress(rows, filled)), grid.separator))
    runs = {at: _run(cells) for at, cells in columns if any(cells)}
    body.add(list(compress(indices, filled)), runs)
    return repeats


def _columns(rows: list[str], sign: str) -> Iterable[Sequence[str]]:
    text = sign.join(rows)
    if '"' in text:
        return zip_longest(*_quoted_rows(rows, sign), fillvalue="")
    counts = list(map(str.count, rows, repeat(sign)))
    most = max(counts, default=0)
    if min(counts, default=0) < most:
        text = sign.join([row + sign * (most - n) for row, n in zip(rows, counts, strict=True)])
    cells = text.split(sign)
    return (cells[at :: most + 1] for at in range(most + 1))


def _quoted_rows(rows: list[str], sign: str) -> list[list[str]]:
    try:
        parsed = list(csv.reader(rows, delimiter=sign, skipinitialspace=True, strict=True))
    except csv.Error:  # a very long cell, or a stray quote
        parsed = []
    return parsed if len(parsed) == len(rows) else [fields(row, sign) for row in rows]


def _run(cells: Sequence[str]) -> str:
    run = SEPARATOR.join(cells)
    is_padded = any(space in run for space in _SPACES) and (
        run != run.strip(_SPACES)
        or any(s in run and (s + SEPARATOR in run or SEPARATOR + s in run) for s in _SPACES)
    )
    if is_padded or run.count(SEPARATOR) >= len(cells):
        run = SEPARATOR.join([cell.replace(SEPARATOR, " ").strip(_SPACES) for cell in cells])
    return run.replace("\0", "")


def _count_merged_once(body: Body, merged: Iterable[str]) -> None:
    """A merged cell stands in each of its rows. That is right for a label, not for an amount."""
    covered: dict[int, list[range]] = {}
    for found in filter(None, map(_TALL_AREA.fullmatch, merged)):
        at = column_index(found[1])
        if at in body.columns and at != min(body.columns):
            covered.setdefault(at, []).append(range(int(found[2]), int(found[3])))
    for at, spans in covered.items():
        cells = dict(zip(body.indices, cells_of(body.columns[at]), strict=True))
        last = max(cells)
        lower = (row for span in spans for row in range(span.start, min(span.stop, last + 1)))
        again = [row for row in lower if _is_quantity(cells.get(row, ""))]
        if again and len(cells) == len(body.indices):
            values = iter((cells | dict.fromkeys(again, "")).values())
            body.columns[at] = [SEPARATOR.join(islice(values, size)) for size in body.sizes]
            name = body.names.get(at) or column_name(at)
            body.notes.append(f'In "{name}", a merged amount is only in the first of its rows.')


def _is_quantity(cell: str) -> bool:
    return is_amount(cell) and bool(number_of(cell)) and not re.match(r"0\d", cell)
