"""The sheets of an XLSB workbook, which has records where XLSX has XML."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from struct import iter_unpack, unpack_from

from ...document.addresses import address, area
from ...document.losses import Loss, placing
from ...document.places import Place
from ...errors import DamagedFileError, UnsupportedFileError
from ..office.package import Member
from .formulas import uncalculated
from .looks import RULED_COLOURS, look_of, unless_link
from .palette import Palette, Rgb
from .sheet import Gathered, Sheet, Tally
from .styles import USUAL, CellStyle, Font, Run, SharedStrings, cell_styles, cut_into_runs
from .values import ERRORS, packed_number, truth

_SETTINGS, _SHEET, _STRING, _FORMAT, _STYLE, _CELL_STYLES = 153, 156, 19, 44, 47, 617
_ROW, _COLUMNS, _MERGED, _MARGINS, _LINK = 0, 60, 176, 479, 494
_BLANK, _PACKED, _SHARED_TEXT, _RICH_TEXT = 1, 2, 7, 62
_ERRORS, _TRUTHS, _FLOATS, _TEXTS = (3, 11), (4, 10), (5, 9), (6, 8)  # typed in, and calculated
_FONT, _CALCULATION, _AUTHOR, _COMMENT, _COMMENT_TEXT = 43, 157, 632, 635, 637
_NO_RESULTS = {8: bytes(4), 9: bytes(8)}  # an empty text, and zero
_FILL, _RIGHT_ALIGNED, _COLOUR_RULE = 45, 3, 463
_HAS_RUNS = 0x01
_LIBRARY_ENGINES = (0, 124519)
_ROWS_AT_A_TIME = 512
_LAST_CELL, _LAST_SHORT_CELL = 11, 18
# Of a sheet, a workbook, strings, styles and comments. The next number is that of the end.
_BEGINNINGS = 129, 131, 159, 278, 628


def sheets(
    workbook: Member, strings: list[Member], styles: list[Member], tally: Tally
) -> Iterator[tuple[Sheet, Member]]:
    listing = list(_records(workbook))
    shared = _Cells(listing, strings, styles, workbook)
    for body in (body for kind, body in listing if kind == _SHEET):
        key, name, *_ = _strings(body, 8)
        if not key:
            workbook.lost.append(Loss("code", "macros"))
            continue
        if key not in workbook.relationships and _string(body, 12) in workbook.relationships:
            raise UnsupportedFileError(
                "it is an XLSB workbook from a preview of Excel 2007; export it as XLSX"
            )
        sheet, member = Sheet(tally, name, is_hidden=body[0] != 0), workbook.required(key)
        with placing(workbook.lost, Place(sheet=name)):
            _fill(sheet, member, shared)
        yield sheet, member


def comments(listing: Member) -> Iterator[tuple[str, str | None, str]]:
    """The cell, the author and the text of each."""
    authors: dict[int, str] = {}
    author = row = column = 0
    for kind, body in _records(listing):
        if kind == _AUTHOR:
            authors[len(authors)] = _string(body, 0)
        elif kind == _COMMENT:
            author, row, column = unpack_from("<II4xI", body)
        elif kind == _COMMENT_TEXT:
            yield address(row, column), authors.get(author), _string(body, 1)


class _Cells:
    """Reads cells with what the sheets of a workbook share."""

    def __init__(
        self,
        listing: list[tuple[int, bytes]],
        strings: list[Member],
        styles: list[Member],
        workbook: Member,
    ) -> None:
        self._lost = workbook.lost
        palette = Palette.of_workbook(workbook)
        fills: dict[int, Rgb | None] = {}
        texts: dict[int, Rgb | None] = {}
        self._fonts: list[Font] = []
        listed: list[bytes] = []
        codes = {}
        for kind, body in (record for member in styles for record in _records(member)):
            if kind == _FORMAT:
                codes[unpack_from("<H", body)[0]] = _string(body, 2)
            elif kind == _FONT:
                colour = unless_link(palette.of_record(body, 12), any(body[8:9]))
                self._fonts.append(Font.of_record(_string(body, 21), body).in_colour(colour))
                texts[len(texts)] = colour if texts else None
            elif kind == _FILL:
                fills[len(fills)] = palette.of_record(body, 4) if any(body[:4]) else None
            elif kind == _CELL_STYLES:  # those before it are named styles
                listed.clear()
            elif kind == _STYLE:
                listed.append(body.ljust(16, b"\0"))
        is_1904 = any(body[0] & 1 for kind, body in listing if kind == _SETTINGS)
        ids = (unpack_from("<HH", body, 2) for body in listed)
        self._styles = cell_styles(ids, codes, self._fonts, is_1904)
        looks = {}
        for at, body in enumerate(listed):
            font, fill, indent, aligned = unpack_from("<HH3xBB", body, 4)
            indent *= aligned & 7 != _RIGHT_ALIGNED
            if look := look_of(fills.get(fill), texts.get(font), indent):
                looks[at] = look
        self.gathered = Gathered(self._styles, looks)
        self._strings = SharedStrings()
        for kind, body in (record for member in strings for record in _records(member)):
            if kind == _STRING and body[0] & _HAS_RUNS:
                self._strings.add(self._runs(body))
            elif kind == _STRING:
                self._strings.add_bare(_string(body, 1))
        # As in XLSX, a library stores blanks for results and asks Excel to work them out.
        self._is_uncalculated = any(
            int.from_bytes(body[24:25], "little") & 1
            and int.from_bytes(body[:4], "little") in _LIBRARY_ENGINES
            for kind, body in listing
            if kind == _CALCULATION
        )

    def add(self, kind: int, cell: bytes, row: int, column: int) -> None:
        """`cell` is its style in four bytes, and then its value."""
        style = int.from_bytes(cell[:3], "little")
        if self._is_uncalculated and (blank := _NO_RESULTS.get(kind)) and cell.startswith(blank, 4):
            start = len(blank) + 10
            tokens = cell[start : start + unpack_from("<I", cell, start - 4)[0]]
            self.gathered.rows[row][column] = uncalculated(tokens, (), self._lost, is_xlsb=True)
        elif kind == _PACKED:
            value = packed_number(unpack_from("<i", cell, 4)[0])
            self.gathered.add_number(row, column, style, value)
        elif kind in _FLOATS:
            self.gathered.add_number(row, column, style, unpack_from("<d", cell, 4)[0])
        else:
            self.gathered.add_look(row, column, style)
            self.gathered.rows[row][column] = self._field(
                kind, cell, self._styles.get(style, USUAL)
            )

    def _field(self, kind: int, cell: bytes, style: CellStyle) -> str:
        if kind == _SHARED_TEXT:
            return self._strings.field(int.from_bytes(cell[4:8], "little"), style)
        if kind == _RICH_TEXT:
            return style.text(self._runs(cell[4:]))
        if kind in _TEXTS:
            return style.bare_text(_string(cell, 4))
        if kind in _TRUTHS:
            return style.marked(truth(cell[4]))
        return ERRORS.get(cell[4], "#ERROR") if kind in _ERRORS else ""

    def _runs(self, rich: bytes) -> list[Run]:
        text = _string(rich, 1)
        if not rich[0] & _HAS_RUNS:
            return [(text, None)]
        at = 9 + 2 * unpack_from("<I", rich, 1)[0]
        starts = rich[at : at + 4 * unpack_from("<I", rich, at - 4)[0]]
        return cut_into_runs(text, iter_unpack("<HH", starts), self._fonts)


def _fill(sheet: Sheet, member: Member, shared: _Cells) -> None:
    row, column, rows_read = 0, -1, count(1)
    for kind, body in _records(member):
        if kind == _ROW:
            if next(rows_read) % _ROWS_AT_A_TIME == 0:
                shared.gathered.move_to(sheet)
            row, column = unpack_from("<I", body)[0], -1
            if body[11] & 0x10:
                sheet.hidden_rows.add(row)
        elif kind <= _LAST_CELL or kind == _RICH_TEXT:
            column = unpack_from("<I", body)[0]
            if kind != _BLANK:
                shared.add(kind, body[4:], row, column)
            else:
                shared.gathered.add_look(row, column, int.from_bytes(body[4:7], "little"))
        elif kind <= _LAST_SHORT_CELL:  # the same, in the next column
            column += 1
            shared.add(kind - _LAST_CELL, body, row, column)
        elif kind == _COLUMNS and body[16] & 0x01:
            sheet.hide_columns(*unpack_from("<2I", body))
        elif kind == _COLOUR_RULE and RULED_COLOURS not in member.lost:
            member.lost.append(RULED_COLOURS)
        elif kind == _MERGED:
            sheet.merged.append(area(*unpack_from("<4I", body)))
        elif kind == _LINK:
            key, fragment, *_ = *_strings(body, 16), "", ""
            sheet.add_link(area(*unpack_from("<4I", body)), member.url(key), fragment)
        elif kind == _MARGINS:
            for margin in _strings(body, 2):
                sheet.add_margin(margin)
    shared.gathered.move_to(sheet)


def _records(member: Member) -> Iterator[tuple[int, bytes]]:
    data = member.package.read(member.path)
    if not data:
        member.lost.append(Loss("damage", "a part that it lists but that is empty"))
        return
    at, end = 0, len(data)
    first = kind = _variable_integer(data, 0)[0]
    while at < end:
        kind, size = data[at], data[at + 1]
        if kind | size < 0x80:  # a byte for each, as in most cells
            at += 2
        else:
            kind, at = _variable_integer(data, at)
            size, at = _variable_integer(data, at)
        if at + size > end:
            raise ValueError("a record is cut short")
        yield kind, data[at : (at := at + size)]
    if first in _BEGINNINGS and kind != first + 1:
        raise DamagedFileError("it is damaged: one of its parts is cut short")


def _variable_integer(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in (0, 7, 14, 21):
        value |= (data[at] & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            break
    return value, at


def _string(data: bytes, at: int) -> str:
    return next(_strings(data, at), "")


def _strings(data: bytes, at: int) -> Iterator[str]:
    """Each follows its length, which is -1 for none."""
    while at + 4 <= len(data):
        start = at + 4
        at = start + 2 * max(unpack_from("<i", data, at)[0], 0)
        yield data[start:at].decode("utf-16-le", "replace")
