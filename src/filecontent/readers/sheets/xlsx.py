"""The sheets of an XLSX or XLSM workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import compress, repeat
from operator import eq, not_

from lxml.etree import Element

from ...document.addresses import address, column_index
from ...document.losses import Loss, placing
from ...document.places import Place
from ..office.package import Member, R, local_name
from .cell_xml import (
    BARE_TEXT,
    FORMULA,
    SETTINGS,
    STORED,
    TEXT,
    Column,
    Columns,
    attributes,
    bare_text,
    columns_of,
    font,
    rich_text,
    unescaped,
)
from .looks import RULED_COLOURS, Look, look_of, unless_link
from .palette import Palette
from .plain_xml import pieces
from .sheet import Sheet, Tally
from .stored import TRUE, Speller, speller
from .styles import USUAL, CellStyle, SharedStrings, cell_styles
from .values import quoted

# Either a bare text or whatever else it holds.
_STRING = re.compile(
    r'<si(?:><t(?:>| xml:space="preserve">)([^<]*)</t></si>'
    rf"|\b{SETTINGS}>(?:(?<=/>)|(.*?)</si\s*>))",
    re.DOTALL,
)
_ROW = re.compile(rf'<row\b(?: r="(\d+)")?({SETTINGS})>')
# Its column, its other attributes, and either a bare value or whatever else it holds.
# A result of 0 may be none, so that formula is looked at.
_CELL = re.compile(
    rf'<c\b(?: r="([A-Z]{{1,3}})\d+")?({SETTINGS})(?:(?<=/)>|>'
    rf"(?:(?:<v>|{BARE_TEXT}|{FORMULA}<v>(?!0<)){STORED}|(.*?)</c\s*>))",
    re.DOTALL,
)
_REFERENCE = re.compile(r"""\sr\s*=\s*["']\$?([A-Za-z]{1,3})\$?(\d+)["']""")
_CELL_START = re.compile(rf"<c\b({SETTINGS})>")
_VALUE = re.compile(rf"<v\b{SETTINGS}>{TEXT}")
_FORMULA = re.compile(rf"<f\b({SETTINGS})>{TEXT}")
_SETTING = re.compile(
    r"<(col|mergeCell|hyperlink|drawing|legacyDrawing|(?:odd|even|first)(?:Header|Footer))\b"
    rf"({SETTINGS})>{TEXT}"
)
# Any rule but one that only stripes the rows.
_COLOUR_RULE = re.compile(
    r"<(?:\w+:)?cfRule\b[^<>]*+>"
    r"(?!\s*<[\w:]+>=?(?:MOD\(ROW\(\), ?\d\)|IS(?:EVEN|ODD)\(ROW\(\)\))[ =\d]*<)"
)
_ROWS_TO_REPAY_A_PATTERN = 400
_MOST_COLUMNS, _MOST_COLUMNS_FOR_A_CELL = 256, 4
_REMEMBERED = 16_384
_LIBRARY_ENGINE = "124519"  # Excel 2007, which libraries pose as


def sheets(
    workbook: Member, strings: list[Member], styles: list[Member], tally: Tally
) -> Iterator[tuple[Sheet, Member]]:
    listed = []
    for item in workbook.xml().iterfind("{*}sheets/{*}sheet"):
        if key := item.get(f"{R}id"):
            is_hidden = item.get("state", "visible") != "visible"
            sheet = Sheet(tally, unescaped(item.get("name", "")), is_hidden)
            listed.append((sheet, workbook.required(key)))
        else:  # Excel 5 kept macros in modules, which later versions list as sheets
            workbook.lost.append(Loss("code", "macros"))
    package = workbook.package
    if not tally.has_room(package.budget.bytes // len("<c><v>1</v></c>")):
        tally.check(xml.count(b"</c>") for _, one in listed for xml in package.slices(one.path))
    cells = _Cells(workbook, strings, styles)
    for sheet, member in listed:
        with placing(package.lost, Place(sheet=sheet.name)):
            cells.fill(sheet, member)
        yield sheet, member


class _Cells:
    """Reads cells with what the sheets of a workbook share: strings and number formats."""

    def __init__(self, workbook: Member, strings: list[Member], styles: list[Member]) -> None:
        root = workbook.xml()
        is_1904 = any(item.get("date1904") in TRUE for item in root.iterfind("{*}workbookPr"))
        self._styles: dict[int, CellStyle] = {}
        self._looks: dict[int, Look] = {}
        self._palette = Palette()
        for listing in (member.xml() for member in styles[:1]):
            numbered = listing.iterfind("{*}colors/{*}indexedColors/*")
            self._palette = Palette.of_workbook(workbook, [it.get("rgb", "") for it in numbered])
            self._styles, self._looks = _styles(listing, is_1904), _looks(listing, self._palette)
        self._strings = SharedStrings()
        for member in strings:
            for piece in pieces(workbook.package.slices(member.path), "si"):
                for text, item in _STRING.findall(piece):
                    if "<rPr" in item:
                        self._strings.add(rich_text(item, self._palette))
                    else:
                        self._strings.add_bare(bare_text(item) if item else unescaped(text))
        # XlsxWriter, and so pandas, stores 0 for each result and asks Excel to work them out.
        is_uncalculated = any(
            item.get("fullCalcOnLoad") == "1" and item.get("calcId") == _LIBRARY_ENGINE
            for item in root.iterfind("{*}calcPr")
        )
        self._no_results = ("", "0") if is_uncalculated else ("",)
        self._shared_formulas: dict[str | None, str] = {}
        self._style = lru_cache(_REMEMBERED)(self._find_style)
        self._look = lru_cache(_REMEMBERED)(self._find_look)
        self._speller = lru_cache(_REMEMBERED)(self._find_speller)
        self._speller_of = cache(partial(speller, self._strings))

    def fill(self, sheet: Sheet, member: Member) -> None:
        self._shared_formulas.clear()
        self._last_row, self._width, self._rows_read, self._cells_read = -1, 0, 0, 0
        for piece in pieces(member.package.slices(member.path), "row"):
            if found := self._as_columns(piece):
                self._add_columns(found, sheet)
            else:
                self._add_rows(piece, sheet, member)

    def _as_columns(self, piece: str) -> Columns | None:
        """The rows that were read one by one show whether it is worth trying."""
        is_long = self._rows_read >= _ROWS_TO_REPAY_A_PATTERN
        is_dense = self._cells_read * _MOST_COLUMNS_FOR_A_CELL >= self._rows_read * self._width
        if is_long and is_dense and self._width <= _MOST_COLUMNS:
            return columns_of(piece, self._width, is_zero_a_result="0" not in self._no_results)
        return None

    def _add_columns(self, found: Columns, sheet: Sheet) -> None:
        rows, row_settings, columns = found
        if hiding := set(filter(_is_hidden, set(row_settings))):
            sheet.hidden_rows.update(compress(rows, map(hiding.__contains__, row_settings)))
        fields = list(map(self._column, columns))
        others = (
            (index, at, xml)
            for at, column in enumerate(columns)
            if any(column.contents)
            for index, xml in enumerate(column.contents)
            if xml
        )
        for index, at, xml in sorted(others):  # a formula may be filled from an earlier row
            fields[at][index] = self._composite(columns[at].settings[index], xml, rows[index], at)
        sheet.add_columns(rows, fields)
        for at, column in enumerate(columns if self._looks else ()):
            for kind in filter(self._look, set(column.settings)):
                is_alike = list(map(eq, column.settings, repeat(kind)))
                alike, values = list(compress(rows, is_alike)), list(compress(fields[at], is_alike))
                sheet.looks.add(self._look(kind), compress(alike, values), at)
                empty = compress(alike, map(not_, values))
                sheet.looks.add(self._look(kind), empty, at, is_empty=True)
        self._last_row = rows[-1]

    def _column(self, column: Column) -> list[str]:
        settings, values, _ = column
        spellers = {kind: self._speller(kind) for kind in set(compress(settings, values))}
        if len(distinct := set(spellers.values())) != 1:
            cells = zip(settings, values, strict=True)
            return [spellers[kind].one(value) if value else "" for kind, value in cells]
        fields = distinct.pop().many(list(filter(None, values)))
        if len(fields) == len(values):
            return fields
        following = iter(fields)
        return [next(following) if value else "" for value in values]

    def _add_rows(self, piece: str, sheet: Sheet, member: Member) -> None:
        before, *rows = _ROW.split(piece)
        _add_settings(before, sheet, member)
        for name, settings, xml in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
            row = int(name) - 1 if name else _row_index(settings, xml, self._last_row + 1)
            if "hidden" in settings and _is_hidden(settings):
                sheet.hidden_rows.add(row)
            sheet.add_row(row, self._row(row, xml, sheet))
            self._last_row = row
        if rows:
            _add_settings(rows[-1].partition("</sheetData")[2], sheet, member)

    def _row(self, row: int, xml: str, sheet: Sheet) -> dict[int, str]:
        cells, column = {}, -1
        for name, settings, value, content in (found := _CELL.findall(xml)):
            if not name and (reference := _REFERENCE.search(settings)):
                name, settings = reference[1], settings.replace(reference[0], "")
            column = column_index(name) if name else column + 1
            if value:
                cells[column] = self._speller(settings).one(value)
            elif content:
                cells[column] = self._composite(settings, content, row, column)
            if self._looks and (look := self._look(settings)):
                sheet.looks.add(look, [row], column, is_empty=not cells.get(column))
        self._width = max(self._width, column + 1)
        self._rows_read += 1
        self._cells_read += len(found)
        return cells

    def _composite(self, settings: str, xml: str, row: int, column: int) -> str:
        """A cell with its own text or with a formula."""
        if "<is" in xml:
            style = self._style(settings)
            if style.marks_text or "<rPr" in xml:
                return style.text(rich_text(xml, self._palette))
            return quoted(bare_text(xml))
        stored = _VALUE.search(xml)
        value = (stored and stored[1]) or ""
        if value in self._no_results and (formula := _FORMULA.search(xml)):
            is_text_result = stored and attributes(settings).get("t") == "str"
            if not is_text_result:
                return quoted("=" + self._formula(formula[1], formula[2], address(row, column)))
        return value and self._speller(settings).one(value)

    def _formula(self, settings: str, text: str | None, cell: str) -> str:
        group = attributes(settings).get("si")
        if text and text.strip():
            self._shared_formulas[group] = cell
            return unescaped(text)
        first = self._shared_formulas.get(group, "another cell")
        return f"(the formula of {first}, filled to here)"

    def _find_style(self, settings: str) -> CellStyle:
        return self._styles.get(int(attributes(settings).get("s") or 0), USUAL)

    def _find_look(self, settings: str | None) -> Look:
        return self._looks.get(int(attributes(settings).get("s") or 0), ()) if settings else ()

    def _find_speller(self, settings: str) -> Speller:
        """For the cells with these attributes."""
        return self._speller_of(attributes(settings).get("t", "n"), self._style(settings))


@lru_cache(1024)
def _is_hidden(row_settings: str) -> bool:
    return attributes(row_settings).get("hidden") in TRUE


def _styles(root: Element, is_1904: bool) -> dict[int, CellStyle]:
    codes = {
        int(item.get("numFmtId", 0)): item.get("formatCode", "")
        for item in root.iterfind("{*}numFmts/{*}numFmt")
    }
    fonts = [
        font({local_name(look.tag): look.get("val", "") for look in item})
        for item in root.iterfind("{*}fonts//{*}font")
    ]
    ids = (
        (int(item.get("numFmtId", 0)), int(item.get("fontId", 0)))
        for item in root.iterfind("{*}cellXfs//{*}xf")
    )
    return cell_styles(ids, codes, fonts, is_1904)


def _looks(root: Element, palette: Palette) -> dict[int, Look]:
    """By the number of each style that has one."""
    fills = {
        str(at): palette.of_element(next(fill.iter("{*}fgColor", "{*}color"), None))
        for at, fill in enumerate(root.iterfind("{*}fills//{*}fill"))
        if all(one.get("patternType", "none") != "none" for one in fill.iter("{*}patternFill"))
    }
    texts = {
        str(at): unless_link(palette.of_element(item.find("{*}color")), item.findall("{*}u"))
        for at, item in enumerate(root.iterfind("{*}fonts//{*}font"))
        if at  # the first is that of all ordinary text
    }
    looks = {}
    for at, style in enumerate(root.iterfind("{*}cellXfs//{*}xf")):
        aligned = next(style.iterfind("{*}alignment"), style)
        indent = aligned.get("indent", "") if aligned.get("horizontal") != "right" else ""
        fill, text = fills.get(style.get("fillId", "")), texts.get(style.get("fontId", ""))
        if look := look_of(fill, text, int(indent) if indent.isdecimal() else 0):
            looks[at] = look
    return looks


def _row_index(settings: str, xml: str, default: int) -> int:
    if name := attributes(settings).get("r"):
        return int(name) - 1
    references = filter(None, map(_REFERENCE.search, _CELL_START.findall(xml)))
    return next((int(reference[2]) - 1 for reference in references), default)


def _add_settings(xml: str, sheet: Sheet, member: Member) -> None:
    """What stands before and after the rows."""
    if _COLOUR_RULE.search(xml):
        member.lost.append(RULED_COLOURS)
    for tag, settings, text in _SETTING.findall(xml):
        found = attributes(settings)
        if tag == "col":
            if found.get("hidden") in TRUE:
                sheet.hide_columns(int(found["min"]) - 1, int(found["max"]) - 1)
        elif tag == "mergeCell":
            sheet.merged.append(found["ref"])
        elif tag == "hyperlink":
            sheet.add_link(found["ref"], member.url(found.get("id")), found.get("location"))
        elif tag.endswith(("Header", "Footer")):
            sheet.add_margin(unescaped(text))
        elif not member.relationships:
            what = "pictures, charts or comments that it lists but does not hold"
            member.lost.append(Loss("damage", what))
