"""The sheets of an XLSX or XLSM workbook."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from ..office.package import Member, R, local_name
from .addresses import address, column_index
from .markup import attributes, bare_text, font, pieces, rich_text, unescaped
from .number_formats import WithUnit
from .sheet import Sheet, Tally
from .styles import USUAL, CellStyle, SharedStrings, cell_styles
from .values import Format, number, quoted, truth

_STRING = re.compile(r"<si\b[^>]*?(?:/>|>(.*?)</si\s*>)", re.DOTALL)
_ROW = re.compile(r'<row\b(?: r="(\d+)")?([^>]*)>')
# Its column, its other attributes, and either a bare value or whatever else it holds.
_CELL = re.compile(
    r'<c\b(?: r="([A-Z]{1,3})\d+")?([^>]*)(?:(?<=/)>|>(?:<v>([^<]*)</v></c>|(.*?)</c\s*>))',
    re.DOTALL,
)
_REFERENCE = re.compile(r"""\sr\s*=\s*["']\$?([A-Za-z]{1,3})\$?(\d+)["']""")
_VALUE = re.compile(r"<v\b[^>]*>([^<]*)")
_FORMULA = re.compile(r"<f\b([^>]*)>([^<]*)")
_SETTING = re.compile(
    r"<(col|mergeCell|hyperlink|drawing|legacyDrawing|(?:odd|even|first)(?:Header|Footer))\b"
    r"""((?:"[^"]*"|'[^']*'|[^>"'])*)>([^<]*)"""
)
_TRUE = ("1", "true")
_EXACT_DIGITS = 15
_REMEMBERED = 16_384  # styles, strings and dates repeat down a column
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
            workbook.lost.append("macros")
    package = workbook.package
    if not tally.has_room(package.budget.bytes // len("<c><v>1</v></c>")):
        tally.check(xml.count(b"</c>") for _, one in listed for xml in package.slices(one.path))
    cells = _Cells(workbook, strings, styles)
    for sheet, member in listed:
        cells.fill(sheet, member)
        yield sheet, member


class _Cells:
    """Reads cells with what the sheets of a workbook share: strings and number formats."""

    def __init__(self, workbook: Member, strings: list[Member], styles: list[Member]) -> None:
        root = workbook.xml()
        is_1904 = any(item.get("date1904") in _TRUE for item in root.iterfind("{*}workbookPr"))
        self._styles = _styles(styles, is_1904)
        self._strings = SharedStrings()
        for member in strings:
            for piece in pieces(workbook.package.slices(member.path), "si"):
                for item in _STRING.findall(piece):
                    if "<rPr" in item:
                        self._strings.add(rich_text(item))
                    else:
                        self._strings.add_bare(bare_text(item))
        texts = self._strings.fields
        self._string = lru_cache(_REMEMBERED)(lambda stored: texts[int(stored)])
        # XlsxWriter, and so pandas, stores 0 for each result and asks Excel to work them out.
        is_uncalculated = any(
            item.get("fullCalcOnLoad") == "1" and item.get("calcId") == _LIBRARY_ENGINE
            for item in root.iterfind("{*}calcPr")
        )
        self._no_results = ("", "0") if is_uncalculated else ("",)
        self._shared_formulas: dict[str | None, str] = {}
        self._style = lru_cache(_REMEMBERED)(self._find_style)
        self._speller = lru_cache(_REMEMBERED)(self._new_speller)

    def fill(self, sheet: Sheet, member: Member) -> None:
        self._shared_formulas.clear()
        row = -1
        for piece in pieces(member.package.slices(member.path), "row"):
            before, *rows = _ROW.split(piece)
            _add_settings(before, sheet, member)
            for name, settings, xml in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
                row = int(name) - 1 if name else _row_index(settings, xml, row + 1)
                if "hidden" in settings and attributes(settings).get("hidden") in _TRUE:
                    sheet.hidden_rows.add(row)
                sheet.add_row(row, self._row(row, xml))
            if rows:
                _add_settings(rows[-1].partition("</sheetData")[2], sheet, member)

    def _row(self, row: int, xml: str) -> dict[int, str]:
        cells, speller = {}, self._speller
        column = -1
        for name, settings, value, content in _CELL.findall(xml):
            if not name and (reference := _REFERENCE.search(settings)):
                name, settings = reference[1], settings.replace(reference[0], "")
            column = column_index(name) if name else column + 1
            if value:
                cells[column] = speller(settings)(value)
            elif content:
                cells[column] = self._composite(settings, content, row, column)
        return cells

    def _composite(self, settings: str, xml: str, row: int, column: int) -> str:
        """A cell with its own text or with a formula."""
        if "<is" in xml:
            style = self._style(settings)
            if style.marks_text or "<rPr" in xml:
                return style.text(rich_text(xml))
            return quoted(bare_text(xml))
        stored = _VALUE.search(xml)
        value = stored[1] if stored and not stored[0].endswith(f"/>{stored[1]}") else ""
        if value in self._no_results and (formula := _FORMULA.search(xml)):
            is_text_result = stored and attributes(settings).get("t") == "str"
            if not is_text_result:
                return quoted("=" + self._formula(formula[1], formula[2], address(row, column)))
        return value and self._speller(settings)(value)

    def _formula(self, settings: str, text: str, cell: str) -> str:
        group = attributes(settings).get("si")
        if text.strip():
            self._shared_formulas[group] = cell
            return unescaped(text)
        first = self._shared_formulas.get(group, "another cell")
        return f"(the formula of {first}, filled to here)"

    def _find_style(self, settings: str) -> CellStyle:
        return self._styles.get(int(attributes(settings).get("s") or 0), USUAL)

    def _new_speller(self, settings: str) -> Callable[[str], str]:
        """What spells the stored values of the cells with these attributes."""
        kind, style = attributes(settings).get("t", "n"), self._style(settings)
        if kind == "s" and style.marks_text:
            return lambda stored: self._strings.field(int(stored), style)
        if kind == "s":
            return self._string
        if kind == "b":
            return lambda stored: style.marked(truth(stored.strip() in _TRUE))
        if kind == "str" and style.marks_text:
            return lambda stored: style.text([(unescaped(stored), None)])
        if kind != "n":
            return _text
        spell = style.number if style.font.styles else style.number_format
        if isinstance(spell, WithUnit):
            return partial(_number_with_unit, spell)
        return _plain_number if spell is number else partial(_number, spell)


def _text(stored: str) -> str:
    return quoted(unescaped(stored))


@lru_cache(_REMEMBERED)
def _number(spell: Format, stored: str) -> str:
    try:
        return spell(float(stored))
    except ValueError:  # some writers leave out the type of a text
        return _text(stored)


def _number_with_unit(unit: WithUnit, stored: str) -> str:
    if stored[0] != "0" and stored.replace(".", "", 1).isdecimal() and stored[0] != ".":
        return f"{unit.before}{_plain_number(stored)}{unit.after}"
    return _number(unit, stored)


def _plain_number(stored: str) -> str:
    """Most are stored in their shortest form. Excel writes others as 0.14000000000000001."""
    try:
        value = float(stored)
    except ValueError:
        return _text(stored)
    is_short = len(stored) <= _EXACT_DIGITS and "E" not in stored
    has_no_padding = stored[-1] != "0" or "." not in stored
    return stored.strip() if is_short and has_no_padding else number(value)


def _styles(styles: list[Member], is_1904: bool) -> dict[int, CellStyle]:
    for member in styles:
        root = member.xml()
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
    return {}


def _row_index(settings: str, xml: str, default: int) -> int:
    if reference := _REFERENCE.search(xml):
        return int(reference[2]) - 1
    return int(attributes(settings).get("r", default + 1)) - 1


def _add_settings(xml: str, sheet: Sheet, member: Member) -> None:
    """What stands before and after the rows."""
    for tag, settings, text in _SETTING.findall(xml):
        found = attributes(settings)
        if tag == "col":
            if found.get("hidden") in _TRUE:
                sheet.hide_columns(int(found["min"]) - 1, int(found["max"]) - 1)
        elif tag == "mergeCell":
            sheet.merged.append(found["ref"])
        elif tag == "hyperlink":
            sheet.add_link(found["ref"], member.url(found.get("id")), found.get("location"))
        elif tag.endswith(("Header", "Footer")):
            sheet.add_margin(unescaped(text))
        elif not member.relationships:
            member.lost.append("pictures, charts or comments that it lists but does not hold")
