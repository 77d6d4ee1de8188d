"""How a sheet is written, whatever format it came in. Rows and columns count from 0."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from struct import pack, unpack_from

from ... import limits
from ...errors import LimitError
from ..draft import each_labelled, joined, labelled

_NEEDS_QUOTES = re.compile(r'[",\n\r\0]')
_MARGIN_CODE = re.compile(r'&(?:(&)|"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')
_MAX_BLANK_LINES = 2
_MAX_COLUMNS = 16_384
_YEAR_ONE = -693_593

Row = tuple[int, str]
"""A row's index and its line of text."""


@dataclass
class Sheet:
    name: str
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)
    """Comments, links, pictures and charts."""
    margins: list[str] = field(default_factory=list)
    """What is printed above and below each page."""
    width: int = 0
    """Hidden columns past this many hold nothing, and go unmentioned."""

    def hide_columns(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(first, min(last + 1, _MAX_COLUMNS)))

    def add_link(self, cells: str, target: str | None, fragment: str | None = None) -> None:
        """One without a target leads to another cell."""
        if target:
            link = f"[Link on {cells}: {joined([target, fragment or ''], '#')}]"
            self.extras.append(link.replace("\0", ""))

    def add_margin(self, coded: str) -> None:
        """A header or footer, with Excel's codes for fonts, sections and page numbers."""
        text = _MARGIN_CODE.sub(lambda code: code[1] or " ", coded).replace("\0", "")
        self.margins.append(" ".join(text.split()))

    def text(self, rows: Iterable[Row]) -> str:
        lines = "\n".join(self._lines(rows))
        hidden = (column_name(at) for at in sorted(self.hidden_columns) if at < self.width)
        above = [
            f"## Sheet: {self.name}".replace("\0", "") + " (hidden)" * self.is_hidden,
            labelled("Hidden columns", ", ".join(hidden)),
            labelled("Merged cells", ", ".join(self.merged)),
        ]
        written = (text for text in self.margins if text not in ("Page", "Page of"))
        margins = each_labelled("Header or footer", written)
        return joined([*above, lines, *self.extras, margins], "\n")

    def _lines(self, rows: Iterable[Row]) -> Iterator[str]:
        """Each row's number can be told: by counting lines, or from a note after a gap."""
        expected = 0
        for index, line in rows:
            if not line:
                continue
            if index != expected:
                is_short_gap = expected > 0 and 0 < index - expected <= _MAX_BLANK_LINES
                yield from [""] * (index - expected) if is_short_gap else [f"[row {index + 1}]"]
            yield f"[hidden row] {line}" if index in self.hidden_rows else line
            expected = index + 1


class CellCount:
    """The cells of one workbook so far."""

    def __init__(self) -> None:
        self._count = 0

    def has_room(self, count: int) -> bool:
        return self._count + count <= limits.MAX_CELLS

    def add(self, count: int) -> None:
        if not self.has_room(count):
            raise LimitError(f"it has more than {limits.MAX_CELLS:,} cells (limits.MAX_CELLS)")
        self._count += count


def dense_line(values: Sequence[object]) -> str:
    return ",".join(map(cell_text, values)).rstrip(",")


def sparse_line(index: int, cells: Mapping[int, str]) -> str:
    """A row from its cells by column. Strays far to the right are written with their addresses."""
    cells = {column: text for column, text in cells.items() if text}
    width = max(cells, default=-1) + 1
    if width > 100 + 20 * len(cells):
        return ", ".join(f"[{address(index, at)}] {cells[at]}" for at in sorted(cells))
    return ",".join([cells.get(column, "") for column in range(width)])


def packed_number(data: bytes, at: int) -> float:
    """A binary sheet's number of four bytes: a whole one or a cut float, perhaps in hundredths."""
    packed: int = unpack_from("<i", data, at)[0]
    number = packed >> 2 if packed & 2 else unpack_from("<d", pack("<4xi", packed & ~3))[0]
    return float(number / 100 if packed & 1 else number)


def cell_text(value: object) -> str:
    if isinstance(value, str):
        if _NEEDS_QUOTES.search(value):
            return '"' + value.replace('"', '""').replace("\r\n", "\n").replace("\0", "") + '"'
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime | time):
        return value.isoformat(timespec="milliseconds" if value.microsecond else "seconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return _duration(value)
    return str(getattr(value, "value", value))  # an error such as #DIV/0!, or a whole number


def before_epoch(days: float, is_1904: bool) -> date | timedelta:
    """A number below zero in the format of a date or time, of which calamine keeps the time."""
    span = timedelta(seconds=round(max(days, _YEAR_ONE) * 86_400))
    if days > -1:
        return span
    moment = (datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)) + span
    return moment.date() if days % 1 == 0 else moment


def column_name(column: int) -> str:
    higher, letter = divmod(column, 26)
    return (column_name(higher - 1) if higher else "") + chr(ord("A") + letter)


def column_index(name: bytes) -> int:
    index = 0
    for letter in name:
        index = index * 26 + letter - ord("A") + 1
    return index - 1


def address(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


def area(top: int, bottom: int, left: int, right: int) -> str:
    return ":".join(dict.fromkeys([address(top, left), address(bottom, right)]))


def _duration(span: timedelta) -> str:
    minutes, milliseconds = divmod(round(abs(span).total_seconds() * 1000), 60_000)
    seconds = f"{milliseconds / 1000:06.3f}".removesuffix(".000")
    return f"{'-' * (span.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"
