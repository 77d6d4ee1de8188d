"""Tables and sheets that go on in the next part, under their header."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import islice

from ..document.outline import Rows
from .script import Frame

_MOST_TITLE_ROWS = 10
_MOST_HEADER_ROWS = 3
_SAMPLED_ROWS = 40
_SAMPLED_CHARACTERS = 20_000
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/T+-]*[^\w]{0,2}")
_YEAR = re.compile(r"(19|20)\d\d")
_BAR = re.compile(r"(?<!\\)\|")
_ROW_NOTE = re.compile(r"\n*(\[row \d+\]\n)?")


@dataclass
class TableFrame(Frame):
    """One in Markdown. A row that is cut goes on in the same column."""

    text: str = ""

    def opening_at(self, position: int) -> str:
        if position < self.start + len(self.opening):
            return ""
        row_start = self.text.rfind("\n", 0, position) + 1
        return self.opening + "| " * len(_BAR.findall(self.text, row_start, position))

    def closing_at(self, position: int) -> str:
        return " |" if position < self.end and self.text[position] != "\n" else ""


@dataclass(kw_only=True)
class GridFrame(Frame):
    """Rows of CSV. A row that is cut goes on in the same column."""

    text: str
    rows: Rows
    separator: str = ","
    is_sheet: bool = True
    """Its rows have numbers that people use, so each part says where it goes on."""
    body: int = 0
    """The position of the first row under the header."""

    def row_at(self, position: int) -> int:
        return max(bisect_right(self.rows.starts, position - self.start) - 1, 0)

    def row_span(self, row: int) -> tuple[int, int]:
        starts = self.rows.starts
        end = self.start + starts[row + 1] if row + 1 < len(starts) else self.end
        return self.start + starts[row], end

    def cuts_around(self, position: int) -> tuple[int, int] | None:
        start, end = self.row_span(self.row_at(position))
        return (start, end) if start <= position else None

    def is_bare_at(self, position: int) -> bool:
        return position <= self.body < self.end

    def place_at(self, position: int) -> tuple[str, str]:
        return "row", str(self.rows.numbers[self.row_at(position)])

    def opening_at(self, position: int) -> str:
        if position <= self.start or position < self.body:
            return ""
        is_noted = not self.is_sheet or self.text.startswith("[row ", position)
        note = "" if is_noted else f"[row {self.place_at(position)[1]}]\n"
        column, is_quoted = self._cell_at(position)
        return self.opening + note + self.separator * column + '"' * is_quoted

    def closing_at(self, position: int) -> str:
        return '"' * self._cell_at(position)[1] if position < self.end else ""

    def _cell_at(self, position: int) -> tuple[int, bool]:
        start, end = self.row_span(self.row_at(position))
        if not start < position < end - 1:
            return 0, False
        pieces = self.text[start:position].split('"')
        return "".join(pieces[::2]).count(self.separator), len(pieces) % 2 == 0

    def headers(self) -> list[str]:
        """What could be repeated, the fullest first: with the title rows, and without."""
        spans = [self.row_span(row) for row in range(min(len(self.rows.starts), _SAMPLED_ROWS))]
        lines = (self.text[a : min(b, a + _SAMPLED_CHARACTERS)] for a, b in spans)
        header = _header_rows([self._cells(line) for line in lines])
        if not header:
            return []
        self.body = spans[header[-1]][1]
        return [self.text[spans[row][0] : self.body].strip("\n") + "\n" for row in (0, header[0])]

    def _cells(self, line: str) -> list[str]:
        pieces = _ROW_NOTE.sub("", line, count=1).split('"')
        pieces[1::2] = (piece.replace(self.separator, " ") for piece in pieces[1::2])
        return [cell.strip() for cell in "".join(pieces).split(self.separator)]


def _header_rows(rows: list[list[str]]) -> range:
    """It is the first row that is about as wide as the table, unless that one holds data."""
    widths = [sum(map(bool, row)) for row in rows]
    usual = sorted(widths)[len(widths) * 3 // 4]
    wide = (at for at, width in enumerate(islice(widths, _MOST_TITLE_ROWS)) if width > usual / 2)
    first = next(wide, 0)
    if _has_figures(rows[first]) and not _names_columns(rows[first], rows[first + 1 :]):
        above = first - 1  # whose cells may span columns
        is_header = first and widths[above] and not _has_figures(rows[above])
        return range(above, first) if is_header else range(0)
    # A header goes on below where it has gaps, which are cells that span several columns.
    last = first
    while (
        last + 2 < len(rows)
        and last + 1 < first + _MOST_HEADER_ROWS
        and any(cell and not above for above, cell in zip([*rows[last], ""], rows[last + 1]))  # noqa: B905
        and not _has_figures(rows[last + 1])
        and all(map(_has_figures, rows[first + _MOST_HEADER_ROWS :][:3]))
    ):
        last += 1
    return range(first, last + 1)


def _has_figures(row: list[str]) -> bool:
    return any(map(_FIGURE.fullmatch, row))


def _names_columns(row: list[str], below: list[list[str]]) -> bool:
    """Years, dates and sizes can be the names of columns, as in "Region, 2023, 2024"."""
    columns = [
        (cell, others)
        for at, cell in enumerate(row)
        if cell and (others := [other[at] for other in below if other[at:] and other[at]])
    ]
    return any(
        all(map(_FIGURE.fullmatch, others))
        if not _FIGURE.fullmatch(cell)
        else bool(_YEAR.match(cell)) and not any(map(_YEAR.match, others))
        for cell, others in columns
    ) or any(not _has_digit(cell) and all(map(_has_digit, others)) for cell, others in columns[:1])


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
