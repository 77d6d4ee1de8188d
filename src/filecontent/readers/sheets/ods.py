"""OpenDocument spreadsheets, read row by row so that no tree of a whole sheet is ever held."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast
from xml.etree.ElementTree import Element, XMLPullParser

from ...blob import Blob
from ...document.inline import line
from ...document.model import Blocks, Document, Paragraph, Section
from ..budget import SLICE, Budget, check_markup
from ..damage import damage
from ..office.opendocument import DAMAGE, OFFICE, STYLE, TABLE, TEXT, OpenDocument
from ..office.package import Package, local_name
from .addresses import address, area
from .sheet import Sheet, Tally
from .values import duration, quoted, truth

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_TABLE, _ROW, _COLUMN = f"{TABLE}table", f"{TABLE}table-row", f"{TABLE}table-column"
_COLUMN_REPEATS, _VALUE = f"{TABLE}number-columns-repeated", f"{OFFICE}value"
_PARAGRAPH = f"{TEXT}p"
_PRINT_FIELDS = {"sheet-name", "page-count", "title", "file-name", "date", "time"}
_STEP = SLICE // 8


@damage(*DAMAGE, of="an OpenDocument spreadsheet")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    package = Package(data, budget)
    document = OpenDocument(package)
    tally = Tally(len(data))
    if not tally.has_room(budget.bytes // len("<table:table-cell/>")):
        tally.check(xml.count(b" office:value-type=") for xml in package.slices("content.xml"))
    margins = {
        page.get(f"{STYLE}name"): list(_margins(page, document)) for page in document.master_pages()
    }
    styles: dict[str | None, tuple[bool, list[Blocks]]] = {}
    sections = []
    table = _Table(document, tally)
    for element in _finished_elements(package):
        if element.tag == _ROW:
            table.add_row(element)
        elif element.tag == _COLUMN:
            table.add_column(element)
        elif element.tag == _TABLE:
            style = styles.get(element.get(f"{TABLE}style-name"), (False, []))
            sections.append(table.section(element, *style))
            table = _Table(document, tally)
        else:
            is_hidden = any(look.get(f"{TABLE}display") == "false" for look in element)
            printed = margins.get(element.get(f"{STYLE}master-page-name"), [])
            styles[element.get(f"{STYLE}name")] = is_hidden, printed
        element.clear()
    return Document(tuple(sections), tuple(package.lost))


def _margins(page: Element, document: OpenDocument) -> Iterator[Blocks]:
    """Its headers and footers, without the fields that printing fills in."""
    for margin in page:
        for field in margin.iter():
            if local_name(field.tag) in _PRINT_FIELDS:
                field.text = ""
        if margin.get(f"{STYLE}display") != "false":
            yield document.blocks(margin)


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
    def __init__(self, document: OpenDocument, tally: Tally) -> None:
        self._document = document
        self._sheet = Sheet(tally)
        self._next_row = self._next_column = 0

    def add_column(self, element: Element) -> None:
        first = self._next_column
        self._next_column += int(element.get(_COLUMN_REPEATS, 1))
        if _is_hidden(element):
            self._sheet.hide_columns(first, self._next_column - 1)

    def add_row(self, element: Element) -> None:
        first, height = self._next_row, int(element.get(f"{TABLE}number-rows-repeated", 1))
        self._next_row += height
        cells: dict[int, str] = {}
        column = 0
        for cell in element:
            repeats = int(cell.get(_COLUMN_REPEATS, 1))
            if text := self._cell(cell, first, column):
                if repeats > 1 or height > 1:
                    self._sheet.tally.check([(len(cells) + repeats) * max(height, 1)])
                cells.update(dict.fromkeys(range(column, column + repeats), text))
            column += repeats
        for row in range(first, self._next_row) if cells else ():
            self._sheet.add_row(row, cells)
            if _is_hidden(element):
                self._sheet.hidden_rows.add(row)

    def section(self, element: Element, is_hidden: bool, margins: list[Blocks]) -> Section:
        sheet = self._sheet
        sheet.name, sheet.is_hidden = element.get(f"{TABLE}name", ""), is_hidden
        sheet.objects += self._document.blocks(element.findall(f"{TABLE}shapes"))
        sheet.margins += (" ".join(self._lines(margin)) for margin in margins)
        return sheet.section()

    def _cell(self, cell: Element, row: int, column: int) -> str:
        """Its value. What else it holds goes to the sheet."""
        lines = []
        for child in cell:
            if child.tag == _PARAGRAPH and not len(child):
                lines.append(child.text or "")
            elif child.tag == _PARAGRAPH:
                lines += self._lines(self._document.blocks([child]))
            elif child.tag == f"{OFFICE}annotation":
                self._sheet.comments.append(self._document.comment(child, address(row, column)))
            else:
                self._sheet.objects += self._document.blocks([child])
        if f"{TABLE}number-rows-spanned" in cell.attrib:
            height, width = (
                int(cell.get(f"{TABLE}number-{what}-spanned", 1)) for what in ("rows", "columns")
            )
            self._sheet.merged.append(area(row, row + height - 1, column, column + width - 1))
        return quoted(_value(cell, "\n".join(lines)))

    def _lines(self, blocks: Blocks) -> list[str]:
        """A cell or a margin holds only text, so the other blocks go to the sheet."""
        self._sheet.objects += (block for block in blocks if not isinstance(block, Paragraph))
        return [line(block.text) for block in blocks if isinstance(block, Paragraph)]


def _value(cell: Element, shown: str) -> str:
    is_error = shown.startswith(("#", "Err:")) and shown.strip("#")
    if not is_error:
        if stored := cell.get(_VALUE) or cell.get(f"{OFFICE}date-value"):
            return stored
        if stored := cell.get(f"{OFFICE}boolean-value"):
            return truth(stored == "true")
        if span := _DURATION.fullmatch(cell.get(f"{OFFICE}time-value", "")):
            days, hours, minutes, seconds = (float(part or 0) for part in span.groups()[1:])
            days += (hours + (minutes + seconds / 60) / 60) / 24
            return duration(-days if span[1] else days)
    if shown or f"{OFFICE}value-type" in cell.attrib:
        return shown or cell.get(f"{OFFICE}string-value", "")
    is_calculated = cell.find(_PARAGRAPH) is not None
    return "" if is_calculated else cell.get(f"{TABLE}formula", "").removeprefix("of:")


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"
