"""OpenDocument spreadsheets, read row by row so that no tree of a whole sheet is ever held."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import cast
from xml.etree.ElementTree import Element, XMLPullParser

from ...blob import Blob
from ...document.reading import Reading
from ..budget import SLICE, Budget, check_markup
from ..draft import joined
from ..office.opendocument import OFFICE, STYLE, TABLE, TEXT, OpenDocument
from ..office.package import Package, local_name
from .grid import CellCount, Row, Sheet, address, cell_text, sparse_line

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_TABLE, _ROW, _COLUMN = f"{TABLE}table", f"{TABLE}table-row", f"{TABLE}table-column"
_COLUMN_REPEATS, _VALUE = f"{TABLE}number-columns-repeated", f"{OFFICE}value"
_PARAGRAPH = f"{TEXT}p"
_PRINT_FIELDS = {"sheet-name", "page-count", "title", "file-name", "date", "time"}
_STEP = SLICE // 8


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    package = Package(data, budget)
    document = OpenDocument(package)
    count = CellCount()
    if not count.has_room(budget.bytes // len("<table:table-cell/>")):
        for piece in package.slices("content.xml"):
            count.add(piece.count(b" office:value-type="))
        count = CellCount()
    margins = {
        page.get(f"{STYLE}name"): _margins(page, document) for page in document.master_pages()
    }
    styles: dict[str | None, Sheet] = {}
    texts = []
    table = _Table(document, count)
    for element in _finished_elements(package):
        if element.tag == _ROW:
            table.add_row(element)
        elif element.tag == _COLUMN:
            table.add_column(element)
        elif element.tag == _TABLE:
            texts.append(
                table.text(element, styles.get(element.get(f"{TABLE}style-name"), Sheet("")))
            )
            table = _Table(document, count)
        else:
            is_hidden = any(look.get(f"{TABLE}display") == "false" for look in element)
            printed = margins.get(element.get(f"{STYLE}master-page-name"), [])
            styles[element.get(f"{STYLE}name")] = Sheet("", is_hidden, margins=printed)
        element.clear()
    return package.draft.reading(joined(texts))


def _margins(page: Element, document: OpenDocument) -> list[str]:
    """Its headers and footers, without the fields that printing fills in."""
    texts = []
    for margin in page:
        for field in margin.iter():
            if local_name(field.tag) in _PRINT_FIELDS:
                field.text = ""
        if margin.get(f"{STYLE}display") != "false":
            texts.append(" ".join(document.text(margin).split()))
    return texts


def _finished_elements(package: Package) -> Iterator[Element]:
    wanted = {_ROW, _COLUMN, _TABLE, f"{STYLE}style"}
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    held = 0
    for piece in package.slices("content.xml"):
        for at in range(0, len(piece), _STEP):
            parser.feed(piece[at : at + _STEP])
            for _, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                held += 1
                if element.tag in wanted:
                    held = 0
                    yield element
        check_markup(held)
    parser.close()


class _Table:
    def __init__(self, document: OpenDocument, count: CellCount) -> None:
        self._document = document
        self._count = count
        self._sheet = Sheet("")
        self._rows: list[Row] = []
        self._next_row = self._next_column = 0

    def add_column(self, element: Element) -> None:
        first = self._next_column
        self._next_column += int(element.get(_COLUMN_REPEATS, 1))
        if _is_hidden(element):
            self._sheet.hide_columns(first, self._next_column - 1)

    def add_row(self, element: Element) -> None:
        first = self._next_row
        self._next_row += int(element.get(f"{TABLE}number-rows-repeated", 1))
        indexes = range(first, self._next_row)
        cells: dict[int, str] = {}
        column = 0
        for cell in element:
            repeats = int(cell.get(_COLUMN_REPEATS, 1))
            if text := self._cell(cell, first, column):
                self._count.add(repeats * len(indexes))
                self._document.package.budget.spend(size=len(text) * (repeats * len(indexes) - 1))
                cells.update(dict.fromkeys(range(column, column + repeats), text))
            column += repeats
        if cells:
            self._sheet.width = max(self._sheet.width, max(cells) + 1)
            self._rows += [(index, sparse_line(index, cells)) for index in indexes]
            if _is_hidden(element):
                self._sheet.hidden_rows.update(indexes)

    def text(self, element: Element, style: Sheet) -> str:
        sheet = self._sheet
        sheet.name = element.get(f"{TABLE}name", "")
        sheet.is_hidden, sheet.margins = style.is_hidden, style.margins
        sheet.extras += map(self._document.text, element.findall(f"{TABLE}shapes"))
        return sheet.text(self._rows)

    def _cell(self, cell: Element, row: int, column: int) -> str:
        """Its value. What else it holds goes to the sheet."""
        lines = []
        for child in cell:
            if child.tag == _PARAGRAPH:
                lines.append(self._document.block(child) if len(child) else child.text or "")
            elif child.tag == f"{OFFICE}annotation":
                self._sheet.extras.append(self._document.comment(child, address(row, column)))
            else:
                self._sheet.extras.append(self._document.block(child))
        if f"{TABLE}number-rows-spanned" in cell.attrib:
            height, width = (
                int(cell.get(f"{TABLE}number-{what}-spanned", 1)) for what in ("rows", "columns")
            )
            last = address(row + height - 1, column + width - 1)
            self._sheet.merged.append(f"{address(row, column)}:{last}")
        return cell_text(_value(cell, "\n".join(lines)))


def _value(cell: Element, shown: str) -> object:
    is_error = shown.startswith(("#", "Err:")) and shown.strip("#")
    if not is_error:
        if stored := cell.get(_VALUE) or cell.get(f"{OFFICE}date-value"):
            return stored
        if truth := cell.get(f"{OFFICE}boolean-value"):
            return truth == "true"
        if span := _DURATION.fullmatch(cell.get(f"{OFFICE}time-value", "")):
            days, hours, minutes, seconds = (float(part or 0) for part in span.groups()[1:])
            length = timedelta(days, seconds, minutes=minutes, hours=hours)
            return -length if span[1] else length
    if shown or f"{OFFICE}value-type" in cell.attrib:
        return shown or cell.get(f"{OFFICE}string-value", "")
    is_calculated = cell.find(_PARAGRAPH) is not None
    return "" if is_calculated else cell.get(f"{TABLE}formula", "").removeprefix("of:")


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"
