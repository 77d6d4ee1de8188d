"""The sheets of an XLSB workbook, which has records where XLSX has XML."""

from __future__ import annotations

from collections.abc import Iterator
from struct import unpack_from

from ..office.package import Member
from .addresses import area
from .sheet import Sheet, Tally
from .values import ERRORS, Format, formats, number, packed_number, quoted, truth

_SETTINGS, _SHEET, _STRING, _FORMAT, _STYLE, _CELL_STYLES = 153, 156, 19, 44, 47, 617
_ROW, _COLUMNS, _MERGED, _MARGINS, _LINK = 0, 60, 176, 479, 494
_BLANK, _PACKED, _SHARED_TEXT, _RICH_TEXT = 1, 2, 7, 62
_ERRORS, _TRUTHS, _FLOATS, _TEXTS = (3, 11), (4, 10), (5, 9), (6, 8)  # typed in, and calculated
_LAST_CELL, _LAST_SHORT_CELL = 11, 18


def sheets(
    workbook: Member, strings: list[Member], styles: list[Member], tally: Tally
) -> Iterator[tuple[Sheet, Member]]:
    listing = list(_records(workbook))
    by_style = _formats(styles, any(body[0] & 1 for kind, body in listing if kind == _SETTINGS))
    texts = [
        quoted(_string(body, 1))
        for member in strings
        for kind, body in _records(member)
        if kind == _STRING
    ]
    for body in (body for kind, body in listing if kind == _SHEET):
        key, name, *_ = _strings(body, 8)
        if not key:
            workbook.lost.append("macros")
            continue
        sheet, member = Sheet(tally, name, is_hidden=body[0] != 0), workbook.required(key)
        _fill(sheet, member, texts, by_style)
        yield sheet, member


def _formats(styles: list[Member], is_1904: bool) -> dict[int, Format]:
    ids: list[int] = []
    codes = {}
    for member in styles:
        for kind, body in _records(member):
            if kind == _FORMAT:
                codes[unpack_from("<H", body)[0]] = _string(body, 2)
            elif kind == _CELL_STYLES:  # those before it are named styles
                ids.clear()
            elif kind == _STYLE:
                ids += unpack_from("<H", body, 2)
    return formats(ids, codes, is_1904)


def _fill(sheet: Sheet, member: Member, texts: list[str], by_style: dict[int, Format]) -> None:
    row, column = 0, -1
    cells: dict[int, str] = {}
    for kind, body in _records(member):
        if kind == _ROW:
            sheet.add_row(row, cells)
            row, column, cells = unpack_from("<I", body)[0], -1, {}
            if body[11] & 0x10:
                sheet.hidden_rows.add(row)
        elif kind <= _LAST_CELL or kind == _RICH_TEXT:
            column = unpack_from("<I", body)[0]
            if kind != _BLANK:
                cells[column] = _value(kind, body[4:], texts, by_style)
        elif kind <= _LAST_SHORT_CELL:  # the same, in the next column
            column += 1
            cells[column] = _value(kind - _LAST_CELL, body, texts, by_style)
        elif kind == _COLUMNS and body[16] & 0x01:
            sheet.hide_columns(*unpack_from("<2I", body))
        elif kind == _MERGED:
            sheet.merged.append(area(*unpack_from("<4I", body)))
        elif kind == _LINK:
            key, fragment, *_ = *_strings(body, 16), "", ""
            sheet.add_link(area(*unpack_from("<4I", body)), member.url(key), fragment)
        elif kind == _MARGINS:
            for margin in _strings(body, 2):
                sheet.add_margin(margin)
    sheet.add_row(row, cells)


def _value(kind: int, cell: bytes, texts: list[str], by_style: dict[int, Format]) -> str:
    """`cell` is its style in four bytes, and then its value."""
    if kind == _PACKED or kind in _FLOATS:
        value = packed_number(cell, 4) if kind == _PACKED else unpack_from("<d", cell, 4)[0]
        return by_style.get(int.from_bytes(cell[:3], "little"), number)(value)
    if kind == _SHARED_TEXT:
        return texts[int.from_bytes(cell[4:8], "little")]
    if kind in _TEXTS or kind == _RICH_TEXT:
        return quoted(_string(cell, 5 if kind == _RICH_TEXT else 4))
    if kind in _TRUTHS:
        return truth(cell[4])
    return ERRORS.get(cell[4], "#ERROR") if kind in _ERRORS else ""


def _records(member: Member) -> Iterator[tuple[int, bytes]]:
    data = member.package.read(member.path)
    at = 0
    while at < len(data):
        kind, at = _variable_integer(data, at)
        size, at = _variable_integer(data, at)
        if at + size > len(data):
            raise ValueError("a record is cut short")
        yield kind, data[at : (at := at + size)]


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
