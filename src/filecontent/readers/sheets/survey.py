"""A quick look through a sheet of a zipped Excel file, for what calamine does not tell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import unescape
from struct import unpack_from

from .grid import CellCount, Sheet, area, column_index, column_name, packed_number

_PREFIXED = re.compile(rb"<(\w+:)worksheet\b")
_ROW = re.compile(rb"""<row[^>]*? r=["'](\d+)""")
_HIDDEN = re.compile(rb"""<(row|col) [^>]*?hidden=["'](?:1|true)[^>]*>""")
# What follows a formula that was never calculated.
NO_RESULT = rb"\s*(?:<v\s*/>|<v></v>)?\s*"
ZERO_RESULT = rb"\s*(?:<v\s*/>|<v>0?</v>)?\s*"
_TRAILER = re.compile(
    rb"<hyperlink [^>]*>|<mergeCell [^>]*>|<drawing |<legacyDrawing "
    rb"|<(?:odd|even|first)(?:Header|Footer)>[^<]*"
)
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_SMALL_AREA = 1_000_000

_BINARY_ROW, _BINARY_LAST_CELL, _BINARY_COLUMNS = 0, 11, 60
_BINARY_PACKED, _BINARY_FLOATS = 2, (5, 9)
_BINARY_MARGINS, _BINARY_LINK = 479, 494


@dataclass
class Survey:
    cells: int = 0
    height: int = 0
    width: int = 0
    has_drawings: bool = False
    has_negatives: bool = False
    negatives: dict[int, dict[int, float]] = field(default_factory=dict)
    """Those of a binary sheet, by row and column."""
    lacks_results: bool = False
    """It has formulas that were never calculated, as in files written by libraries."""
    links: list[tuple[str, str | None, str | None]] = field(default_factory=list)
    """The cells of each, the id of its relationship, and the place in its target."""

    @property
    def needs_repacking(self) -> bool:
        return self.lacks_results or self.height * self.width > max(_SMALL_AREA, 4 * self.cells)


def count_cells(slices: Iterable[bytes], count: CellCount) -> None:
    """The fastest look of all, so that a workbook past the limit is refused at once."""
    for piece in whole_rows(slices):
        count.add(piece.count(b"</c>"))


def survey_xml(slices: Iterable[bytes], sheet: Sheet, no_result: bytes) -> Survey:
    survey = Survey()
    uncalculated = re.compile(rb"(?:</f>|<f [^<>]*/>)%s</c>" % no_result)
    for piece in whole_rows(slices):
        survey.cells += piece.count(b"</c>")
        survey.height = max([survey.height, *map(int, _ROW.findall(piece))])
        columns = set(_columns_from(min(survey.width, 26)).findall(piece))
        survey.width = max([survey.width, *(column_index(name) + 1 for name in columns)])
        survey.has_negatives |= b"<v>-" in piece
        if not survey.lacks_results and b"<f" in piece:
            survey.lacks_results = bool(uncalculated.search(piece))
        for tag in _HIDDEN.finditer(piece) if b"hidden=" in piece else ():
            found = attributes(tag[0])
            if tag[1] == b"col":
                sheet.hide_columns(int(found["min"]) - 1, int(found["max"]) - 1)
            elif "r" in found:
                sheet.hidden_rows.add(int(found["r"]) - 1)
        for item in () if piece.endswith(b"</row>") else _TRAILER.findall(piece):
            found = attributes(item)
            if item.startswith(b"<mergeCell"):
                sheet.merged.append(found["ref"])
            elif item.startswith(b"<hyperlink"):
                survey.links.append((found["ref"], found.get("id"), found.get("location")))
            elif item.startswith((b"<drawing", b"<legacyDrawing")):
                survey.has_drawings = True
            else:
                sheet.add_margin(unescape(item.partition(b">")[2].decode()))
    return survey


def has_negatives_in(slices: Iterable[bytes], columns: Iterable[int]) -> bool:
    names = "|".join(map(column_name, columns))
    cell = rf"""<c\b(?![^>]* r=["'](?!(?:{names})\d))[^>]*>\s*"""
    negative = re.compile(rf"{cell}(?:<f[^>]*>(?:[^<]*</f>)?\s*)?<v>-".encode())
    return any(map(negative.search, whole_rows(slices)))


def _columns_from(first: int) -> re.Pattern[bytes]:
    """Passing over the columns that are already known spares a match for nearly every cell."""
    single = f"|[{column_name(first)}-Z]" if first < 26 else ""
    return re.compile(f""" r=["']([A-Z]{{2,3}}{single})""".encode())


def survey_binary(data: bytes, sheet: Sheet) -> Survey:
    survey = Survey()
    at = row = 0
    while at < len(data):
        kind, at = _variable_integer(data, at)
        size, at = _variable_integer(data, at)
        first = int.from_bytes(data[at : at + 4], "little")
        if kind == _BINARY_ROW:
            row = first
            if data[at + 11] & 0x10:
                sheet.hidden_rows.add(row)
        elif 1 < kind <= _BINARY_LAST_CELL:  # 1 is a blank cell
            survey.height, survey.width = max(survey.height, row + 1), max(survey.width, first + 1)
            if kind == _BINARY_PACKED and data[at + 11] & 0x80:
                survey.negatives.setdefault(row, {})[first] = packed_number(data, at + 8)
            elif kind in _BINARY_FLOATS and data[at + 15] & 0x80:
                survey.negatives.setdefault(row, {})[first] = unpack_from("<d", data, at + 8)[0]
        elif kind == _BINARY_COLUMNS and data[at + 16] & 0x01:
            sheet.hide_columns(first, int.from_bytes(data[at + 4 : at + 8], "little"))
        elif kind == _BINARY_LINK:
            relationship_id, fragment, *_ = *_strings(data[at + 16 : at + size]), "", ""
            survey.links.append((area(*unpack_from("<4I", data, at)), relationship_id, fragment))
        elif kind == _BINARY_MARGINS:
            for margin in _strings(data[at + 2 : at + size]):
                sheet.add_margin(margin)
        at += size
    survey.cells = survey.height * survey.width  # it cannot be repacked, so the blanks count
    return survey


def binary_records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _variable_integer(data, at)
        size, at = _variable_integer(data, at)
        yield kind, data[at : (at := at + size)]


def whole_rows(slices: Iterable[bytes]) -> Iterator[bytes]:
    """The XML in pieces that end with a row, without the prefix that some writers give its tags."""
    pending: list[bytes] = []
    prefix = None
    for piece in slices:
        if prefix is None:
            prefix = found[1] if (found := _PREFIXED.search(piece, 0, 4096)) else b""
        rows, end, rest = piece.rpartition(b"</%srow>" % prefix)
        if end:
            yield _unprefixed(b"".join([*pending, rows, end]), prefix)
            pending = []
        pending.append(rest)
    yield _unprefixed(b"".join(pending), prefix or b"")


def attributes(tag: bytes) -> dict[str, str]:
    found = _ATTRIBUTE.findall(tag)
    return {name.decode(): unescape((a or b).decode()) for name, a, b in found}


def _unprefixed(xml: bytes, prefix: bytes) -> bytes:
    return xml.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</") if prefix else xml


def _strings(data: bytes) -> Iterator[str]:
    """Each follows its length, which is -1 for none."""
    at = 0
    while at + 4 <= len(data):
        start = at + 4
        at = start + 2 * max(unpack_from("<i", data, at)[0], 0)
        yield data[start:at].decode("utf-16-le", errors="ignore")


def _variable_integer(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 28, 7):
        value |= (data[at] & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            break
    return value, at
