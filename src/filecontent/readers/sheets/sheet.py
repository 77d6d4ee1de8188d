"""A sheet as it is gathered, whatever format it came in. Rows and columns count from 0."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, repeat
from typing import Any

from ... import limits
from ...document.addresses import MAX_COLUMNS, address, area, column_index, column_name
from ...document.model import Block, Field, Grid, Lines, Location, Note, Section, plain
from ...document.places import Place
from ...document.reading import too_much_text
from ...document.tables import NEAR_COLUMNS
from ...errors import LimitError
from .looks import Look, Looks
from .styles import USUAL, CellStyle

_MARGIN_CODE = re.compile(r'&(?:(&)|"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')
_FIELD = re.compile(r'((?:"[^"]*")+|[^,]*),')
_AREA = re.compile(r"([A-Z]{1,3})(\d+):[A-Z]+(\d+)")
_LONGEST_REPEAT = 200
_COLUMNS_FOR_A_CELL = 20

_Row = dict[int, Any]
"""By column: a field, or a number that waits."""


@dataclass
class Tally:
    """One workbook so far. It counts before a row is joined, which may repeat a long text."""

    file_bytes: int
    cells: int = 0
    characters: int = 0
    repeated_looks: int = 0
    """The cells that have a look only by the repeat of another."""

    def add(self, cells: int, characters: int) -> None:
        self.cells += cells
        self.characters += characters
        if self.cells > limits.MAX_CELLS:
            raise LimitError(
                f"it has more than {limits.MAX_CELLS:,} cells (limits.MAX_CELLS)",
                limit="MAX_CELLS",
                needed=self.cells,
                allowed=limits.MAX_CELLS,
            )
        if self.characters > limits.MAX_CHARACTERS + self.file_bytes:
            raise too_much_text()

    def check(self, counts: Iterable[int]) -> None:
        """Refuse cells that are yet to be read, as fast as they can be counted."""
        ahead = replace(self)
        for cells in counts:
            ahead.add(cells, 0)

    def has_room(self, cells: int) -> bool:
        return self.cells + cells <= limits.MAX_CELLS


@dataclass
class Sheet:
    tally: Tally
    name: str = ""
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    merged: list[str] = field(default_factory=list)
    comments: list[Block] = field(default_factory=list)
    objects: list[Block] = field(default_factory=list)
    """Links, pictures, charts and text boxes."""
    margins: list[str] = field(default_factory=list)
    """What is printed above and below each page."""
    looks: Looks = field(default_factory=Looks)
    _lines: list[Lines] = field(default_factory=list)
    _latest_rows: list[int] = field(default_factory=list)
    _latest_lines: list[str] = field(default_factory=list)
    _latest_characters: int = 0
    _strays: dict[int, Mapping[int, str]] = field(default_factory=dict)
    _hidden_columns: set[int] = field(default_factory=set)
    _width: int = 0

    def add_row(self, row: int, cells: Mapping[int, str]) -> None:
        """`cells` are fields of CSV, by column. Strays far to the right get their addresses."""
        if "" in cells.values():
            cells = {column: text for column, text in cells.items() if text}
        if not cells:
            return
        self.tally.add(len(cells), sum(map(len, cells.values())))
        self._keep([row], [self._line(row, cells)])

    def add_columns(self, rows: Sequence[int], columns: Sequence[Sequence[str]]) -> None:
        """Many rows at once. Each column has a field, perhaps empty, for each of them."""
        width = max((at + 1 for at, column in enumerate(columns) if any(column)), default=0)
        if not width:
            return
        by_row = zip(*columns[:width], strict=True)
        if width > NEAR_COLUMNS:  # there may be strays
            for row, fields in zip(rows, by_row, strict=True):
                self.add_row(row, dict(enumerate(fields)))
            return
        for column in columns:
            self.tally.add(len(column) - column.count(""), sum(map(len, column)))
        self._width = max(self._width, width)
        lines = [line.rstrip(",") for line in map(",".join, by_row)]
        self._keep(compress(rows, lines), list(filter(None, lines)))

    def _keep(self, rows: Iterable[int], lines: list[str]) -> None:
        self._latest_rows += rows
        self._latest_lines += lines
        self._latest_characters += sum(map(len, lines))
        if self._latest_characters >= Lines.CHARACTERS:
            self._pack()

    def _pack(self) -> None:
        if self._latest_rows:
            self._lines.append(Lines.of(self._latest_rows, self._latest_lines))
            self._latest_rows, self._latest_lines, self._latest_characters = [], [], 0

    def _line(self, row: int, cells: Mapping[int, str]) -> str:
        width = max(cells) + 1
        if width > self._width:
            self._width = width
        if width > NEAR_COLUMNS + _COLUMNS_FOR_A_CELL * len(cells):
            self._strays[row] = cells
            return ", ".join(f"[{address(row, at)}] {cells[at]}" for at in sorted(cells))
        return ",".join(map(cells.get, range(width), repeat("")))

    def _repeat_merged(self) -> None:
        """Give a merged cell's value to the other rows that it covers, unless they are empty."""
        spans = [span for span in map(_AREA.fullmatch, self.merged) if span and span[2] != span[3]]
        if not spans:
            return
        reach = range(min(int(one[2]) for one in spans) - 1, max(int(one[3]) for one in spans))
        near = [
            at for at, lines in enumerate(self._lines) if any(row in reach for row in lines.indices)
        ]
        texts = {row: text for at in near for row, text in self._lines[at]}
        rows = sorted(texts)
        opened: dict[int, dict[int, str]] = {}

        def cells(row: int) -> dict[int, str]:
            if row not in opened:
                fields = enumerate(_FIELD.findall(texts[row] + ","))
                opened[row] = dict(self._strays.get(row) or (one for one in fields if one[1]))
            return opened[row]

        for span in spans:
            column, top, bottom = column_index(span[1]), int(span[2]) - 1, int(span[3]) - 1
            if top in texts and (value := cells(top).get(column)):
                if len(value) > _LONGEST_REPEAT:
                    value = f"(as {address(top, column)})"
                for row in rows[bisect_left(rows, top + 1) : bisect_right(rows, bottom)]:
                    self.tally.add(1, len(value))
                    cells(row).setdefault(column, value)
        for at in near:
            lines = self._lines[at]
            filled = [
                # Of rows that were given the same number, only the last was opened.
                self._line(row, opened[row]) if row in opened and text == texts[row] else text
                for row, text in lines
            ]
            self._lines[at] = Lines.of(lines.indices, filled)

    def hide_columns(self, first: int, last: int) -> None:
        self._hidden_columns.update(range(max(first, 0), min(last + 1, MAX_COLUMNS)))

    def add_comment(self, cell: str, author: str | None, text: str) -> None:
        place = Place(cells=cell or None)
        self.comments.append(Note("comment", plain(text), cell, author or "", place=place))

    def add_objects(self, blocks: Iterable[Block], cells: str | None) -> None:
        self.objects += (replace(block, place=Place(cells=cells)) for block in blocks)

    def add_link(self, cells: str, target: str | None, fragment: str | None = None) -> None:
        """One without a target leads to another cell."""
        self.looks.linked.add(cells)
        if target:
            whole = f"{target}#{fragment}" if fragment else target
            self.add_objects([Note("remark", plain(f"Link on {cells}: {whole}"))], cells)

    def add_margin(self, coded: str) -> None:
        """A header or footer, with Excel's codes for fonts, sections and page numbers."""
        self.margins.append(_MARGIN_CODE.sub(lambda code: code[1] or " ", coded))

    def section(self) -> Section:
        self._pack()
        self._repeat_merged()
        hidden = (column_name(at) for at in sorted(self._hidden_columns) if at < self._width)
        rows = [edge(lines.indices) for lines in self._lines for edge in (min, max)]
        place = Place(cells=area(min(rows), max(rows), 0, self._width - 1) if rows else None)
        grid = Grid(
            tuple(self._lines),
            frozenset(self.hidden_rows),
            tuple(hidden),
            tuple(self.merged),
            place=place,
        )
        self._lines.clear()  # a reader may hold on to this until a garbage collection
        margins = (
            Field("Header or footer", plain(text), is_margin=True)
            for margin in self.margins
            if (text := " ".join(margin.split())) not in ("Page", "Page of")
        )
        blocks = (grid, *self.looks.telling(grid), *self.comments, *self.objects, *margins)
        return Section(Location("sheet", self.name, self.is_hidden), blocks)


class Gathered:
    """The cells of XLS and XLSB, whose numbers wait to be spelled with others of their style."""

    def __init__(self, styles: Mapping[int, CellStyle], looks: Mapping[int, Look]) -> None:
        self.looks = looks
        self._looked: list[tuple[int, int, int]] = []
        self.rows: defaultdict[int, _Row] = defaultdict(dict)
        self._waiting: defaultdict[int, list[tuple[_Row, int, float]]] = defaultdict(list)
        self._styles = styles

    def add_number(self, row: int, column: int, style: int, value: float) -> None:
        cells = self.rows[row]
        cells[column] = value
        self._waiting[style].append((cells, column, value))
        if style in self.looks:
            self._looked.append((row, column, style))

    def add_look(self, row: int, column: int, style: int) -> None:
        if style in self.looks:
            self._looked.append((row, column, style))

    def spell_numbers(self) -> None:
        for style, waiting in self._waiting.items():
            fields = self._styles.get(style, USUAL).numbers([value for _, _, value in waiting])
            for (cells, column, value), text in zip(waiting, fields, strict=True):
                if cells[column] is value:  # some libraries write a cell again to change it
                    cells[column] = text
        self._waiting.clear()

    def move_to(self, sheet: Sheet) -> None:
        self.spell_numbers()
        for row, column, style in self._looked:
            is_empty = not self.rows[row].get(column)
            sheet.looks.add(self.looks[style], [row], column, is_empty=is_empty)
        self._looked.clear()
        for row in sorted(self.rows):
            sheet.add_row(row, self.rows.pop(row))


def control(kind: str, caption: str, is_checked: bool, cell: str = "") -> Block:
    """A checkbox, an option or a button, which lies over a sheet."""
    box = "☐☒"[is_checked] if kind in ("Checkbox", "Option") else ""
    words = " ".join(f"{kind}{cell and ' at '}{cell}: {box} {caption}".split())
    return Note("remark", plain(words), place=Place(cells=cell or None))
