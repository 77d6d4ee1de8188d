"""OpenDocument spreadsheets, read row by row so that no tree of a whole sheet is ever held."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element, fromstring

from ...data.blob import Blob
from ...document.addresses import address, area
from ...document.inline import line
from ...document.losses import Loss, placing
from ...document.model import Blocks, Document, Paragraph, Section
from ...document.places import Place
from ..budget import Budget
from ..damage import damage
from ..office.opendocument import DAMAGE, OFFICE, STYLE, TABLE, TEXT, OpenDocument
from ..office.package import Package, local_name
from . import ods_styles
from .looks import RULED_COLOURS, Look
from .ods_rows import BareCell, finished
from .sheet import Sheet, Tally, control
from .styles import CellStyle
from .values import duration, number, quoted, truth

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_TABLE, _ROW, _COLUMN = f"{TABLE}table", f"{TABLE}table-row", f"{TABLE}table-column"
_COLUMN_REPEATS, _VALUE = f"{TABLE}number-columns-repeated", f"{OFFICE}value"
_PARAGRAPH = f"{TEXT}p"
_PRINT_FIELDS = {"sheet-name", "page-count", "title", "file-name", "date", "time"}
_FORM = "{urn:oasis:names:tc:opendocument:xmlns:form:1.0}"
_CONTROLS = {f"{_FORM}checkbox": "Checkbox", f"{_FORM}radio": "Option", f"{_FORM}button": "Button"}
_COLOUR_RULES = "{*}conditional-formats"
_DEFAULT_STYLE = f"{TABLE}default-cell-style-name"
_REMEMBERED = 4096
_LONGEST_RUN = 400  # a longer one paints the rest of a row or a column
_MOST_REPEATED_LOOKS = 500_000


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
    looks = ods_styles.Styles()
    if "styles.xml" in package:
        for common in fromstring(package.markup("styles.xml")).iter():
            if common.tag in ods_styles.TAGS:
                looks.add(common)
    sections = []
    table = _Table(document, tally, looks)
    tags = {_ROW, _COLUMN, _TABLE, *ods_styles.TAGS}
    for element in finished(package.slices("content.xml"), tags):
        if isinstance(element, list):
            table.add_bare_row(element)
        elif element.tag == _ROW:
            table.add_row(element)
        elif element.tag == _COLUMN:
            table.add_column(element)
        elif element.tag == _TABLE:
            style = styles.get(element.get(f"{TABLE}style-name"), (False, []))
            sections.append(table.section(element, *style))
            table = _Table(document, tally, looks)
        else:
            looks.add(element)
            is_hidden = any(look.get(f"{TABLE}display") == "false" for look in element)
            printed = margins.get(element.get(f"{STYLE}master-page-name"), [])
            styles[element.get(f"{STYLE}name")] = is_hidden, printed
    return Document(tuple(sections), tuple(package.lost))


def _margins(page: Element, document: OpenDocument) -> Iterator[Blocks]:
    """Its headers and footers, without the fields that printing fills in."""
    for margin in page:
        for field in margin.iter():
            if local_name(field.tag) in _PRINT_FIELDS:
                field.text = ""
        if margin.get(f"{STYLE}display") != "false":
            yield document.blocks(margin)


class _Table:
    def __init__(self, document: OpenDocument, tally: Tally, styles: ods_styles.Styles) -> None:
        self._styles = styles
        self._style = lru_cache(_REMEMBERED)(self._find_style)
        self._look = lru_cache(_REMEMBERED)(self._find_look)
        self._shown = ""
        self._column_ends: list[int] = []
        self._column_styles: list[str | None] = []
        self._has_column_looks = False
        self._document = document
        self._sheet = Sheet(tally)
        self._next_row = self._next_column = 0

    def add_column(self, element: Element) -> None:
        first = self._next_column
        self._next_column += int(element.get(_COLUMN_REPEATS, 1))
        self._column_ends.append(self._next_column)
        self._column_styles.append(element.get(_DEFAULT_STYLE))
        self._has_column_looks |= bool(self._look(element.get(_DEFAULT_STYLE), first))
        if _is_hidden(element):
            self._sheet.hide_columns(first, self._next_column - 1)

    def add_bare_row(self, row: list[BareCell]) -> None:
        cells, column, has_looks = {}, 0, self._styles.has_looks
        for name, repeats, kind, currency, stored, date, shown in row:
            if kind:
                style = self._style(name, column, kind, currency)
                if stored:
                    cells[column] = _number(stored, style)
                else:
                    cells[column] = style.marked(date) if date else _text(unescape(shown), style)
            if has_looks and (repeats or self._look(name, column)):
                self._add_looks(name, self._next_row, column, 1, int(repeats or 1), not kind)
            column += int(repeats) if repeats else 1
        self._sheet.add_row(self._next_row, cells)
        self._next_row += 1

    def add_row(self, element: Element) -> None:
        first, height = self._next_row, int(element.get(f"{TABLE}number-rows-repeated", 1))
        self._next_row += height
        cells: dict[int, str] = {}
        column = 0
        for cell in element:
            repeats = int(cell.get(_COLUMN_REPEATS, 1))
            if text := self._cell(cell, first, column, element.get(_DEFAULT_STYLE)):
                if repeats > 1 or height > 1:
                    self._sheet.tally.check([(len(cells) + repeats) * max(height, 1)])
                cells[column] = text
                for at in range(column + 1, column + repeats):  # each column may have its style
                    cells[at] = self._field(cell, at, element.get(_DEFAULT_STYLE))
            if self._styles.has_looks and cell.tag != f"{TABLE}covered-table-cell":
                name = cell.get(f"{TABLE}style-name", element.get(_DEFAULT_STYLE))
                self._add_looks(name, first, column, height, repeats, not text)
            column += repeats
        for row in range(first, self._next_row) if cells else ():
            self._sheet.add_row(row, cells)
            if _is_hidden(element):
                self._sheet.hidden_rows.add(row)

    def _add_looks(
        self, name: str | None, row: int, column: int, height: int, width: int, is_empty: bool
    ) -> None:
        tally = self._sheet.tally
        has_look = self._look(name, column) if name else self._has_column_looks
        if max(height, width) > _LONGEST_RUN or not has_look:
            return
        if height * width > 1 and tally.repeated_looks > _MOST_REPEATED_LOOKS:
            return
        for at in range(column, column + width):
            if look := self._look(name, at):
                self._sheet.looks.add(look, range(row, row + height), at, is_empty=is_empty)
                tally.repeated_looks += height if height * width > 1 else 0
        if tally.repeated_looks > _MOST_REPEATED_LOOKS and height * width > 1:
            self._document.package.lost.append(Loss("data", "the colours of some cells"))

    def section(self, element: Element, is_hidden: bool, margins: list[Blocks]) -> Section:
        sheet = self._sheet
        sheet.name, sheet.is_hidden = element.get(f"{TABLE}name", ""), is_hidden
        if element.find(_COLOUR_RULES) is not None:
            with placing(lost := self._document.package.lost, Place(sheet=sheet.name)):
                lost.append(RULED_COLOURS)
        sheet.objects += self._document.blocks(element.findall(f"{TABLE}shapes"))
        for item in element.iterfind(f"{OFFICE}forms//*"):
            if item.tag in _CONTROLS:
                states = item.get(f"{_FORM}current-state"), item.get(f"{_FORM}current-selected")
                is_checked = "checked" in states or "true" in states
                caption = item.get(f"{_FORM}label", "")
                sheet.objects.append(control(_CONTROLS[item.tag], caption, is_checked))
        sheet.margins += (" ".join(self._lines(margin)) for margin in margins)
        return sheet.section()

    def _cell(self, cell: Element, row: int, column: int, row_style: str | None) -> str:
        """Its value. What else it holds goes to the sheet."""
        lines = []
        for child in cell:
            if child.tag == _PARAGRAPH and not len(child):
                lines.append(child.text or "")
            elif child.tag == _PARAGRAPH:
                self._styles.spell_spans(child)
                lines += self._lines(self._document.blocks([child]))
            elif child.tag == f"{OFFICE}annotation":
                comment = self._document.comment(child, at := address(row, column))
                self._sheet.comments.append(replace(comment, place=Place(cells=at)))
            else:
                self._sheet.add_objects(self._document.blocks([child]), address(row, column))
        if f"{TABLE}number-rows-spanned" in cell.attrib:
            height, width = (
                int(cell.get(f"{TABLE}number-{what}-spanned", 1)) for what in ("rows", "columns")
            )
            self._sheet.merged.append(area(row, row + height - 1, column, column + width - 1))
        self._shown = "\n".join(lines)
        return self._field(cell, column, row_style)

    def _field(self, cell: Element, column: int, row_style: str | None) -> str:
        """Of the cell that was read last."""
        name = cell.get(f"{TABLE}style-name", row_style)
        kind, currency = cell.get(f"{OFFICE}value-type"), cell.get(f"{OFFICE}currency")
        return _value(cell, self._shown, self._style(name, column, kind, currency))

    def _find_style(
        self, name: str | None, column: int, kind: str | None, currency: str | None
    ) -> CellStyle:
        code = "0%" if kind == "percentage" else ""
        return self._styles.of_cell(
            self._name(name, column), f'0" {currency}"' if currency else code
        )

    def _find_look(self, name: str | None, column: int) -> Look:
        return self._styles.look(self._name(name, column))

    def _name(self, own: str | None, column: int) -> str | None:
        """A cell without a style has that of its column."""
        if own is None and column < self._next_column:
            return self._column_styles[bisect_right(self._column_ends, column)]
        return own

    def _lines(self, blocks: Blocks) -> list[str]:
        """A cell or a margin holds only text, so the other blocks go to the sheet."""
        self._sheet.objects += (block for block in blocks if not isinstance(block, Paragraph))
        return [line(block.text) for block in blocks if isinstance(block, Paragraph)]


def _value(cell: Element, shown: str, style: CellStyle) -> str:
    is_error = shown.startswith(("#", "Err:")) and shown.strip("#")
    if not is_error:
        if stored := cell.get(_VALUE):
            return _number(stored, style)
        if stored := cell.get(f"{OFFICE}date-value"):
            return style.marked(quoted(stored))
        if stored := cell.get(f"{OFFICE}boolean-value"):
            return style.marked(truth(stored == "true"))
        if span := _DURATION.fullmatch(cell.get(f"{OFFICE}time-value", "")):
            days, hours, minutes, seconds = (float(part or 0) for part in span.groups()[1:])
            days += (hours + (minutes + seconds / 60) / 60) / 24
            return style.marked(duration(-days if span[1] else days))
    if shown:
        return _text(shown, style)
    if f"{OFFICE}value-type" in cell.attrib:
        return style.text([(cell.get(f"{OFFICE}string-value", ""), None)])
    is_calculated = cell.find(_PARAGRAPH) is not None
    return "" if is_calculated else quoted(cell.get(f"{TABLE}formula", "").removeprefix("of:"))


def _text(shown: str, style: CellStyle) -> str:
    """Its format is applied already."""
    return CellStyle(font=style.font).bare_text(shown) if style.marks_text else quoted(shown)


def _number(stored: str, style: CellStyle) -> str:
    if style.number_format is number and len(stored) <= 16:
        return style.marked(quoted(stored))
    try:
        return style.number(float(stored))
    except ValueError:  # some writers put any text here
        return quoted(stored)


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"
