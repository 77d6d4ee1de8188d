"""Workbooks of Excel 5 to 2003."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from struct import Struct, iter_unpack, unpack_from

from ...data.blob import Blob
from ...document.addresses import address, area
from ...document.losses import Loss, placing
from ...document.model import Document, Embedded, Figure, Paragraph, Section
from ...document.places import Place
from ...errors import UnsupportedFileError
from ..budget import Budget
from ..damage import damage
from ..office import ole
from . import biff
from .formulas import spelled, uncalculated
from .looks import RULED_COLOURS, Look, look_of, unless_link
from .palette import Palette, Rgb
from .sheet import Gathered, Sheet, Tally, control
from .styles import PLAIN, USUAL, Font, Run, SharedStrings, cell_styles, cut_into_runs
from .values import ERRORS, packed_number, truth

_PASSWORD, _SHEET, _DRAWINGS, _STRINGS, _FORMAT, _STYLE = 0x2F, 0x85, 0xEB, 0xFC, 0x41E, 0xE0
_FROM_1904, _CODE_PAGE, _BOOK, _SHEET_REFERENCES, _CALCULATED_BY = 0x22, 0x42, 0x1AE, 0x17, 0x1C1
_ROW, _COLUMNS, _MERGED, _HEADER, _FOOTER, _LINK = 0x208, 0x7D, 0xE5, 0x14, 0x15, 0x1B8
_NOTE, _OBJECT, _OBJECT_TEXT = 0x1C, 0x5D, 0x1B6
_NUMBER, _PACKED, _PACKED_RUN, _FORMULA, _TEXT_RESULT = 0x203, 0x27E, 0xBD, 0x06, 0x207
_SHARED_TEXT, _TEXT, _RICH_TEXT, _TRUTH_OR_ERROR = 0xFD, 0x204, 0xD6, 0x205
_CELLS = {_NUMBER, _PACKED, _PACKED_RUN, _FORMULA, _SHARED_TEXT, _TEXT, _RICH_TEXT, _TRUTH_OR_ERROR}
_BLANK, _BLANK_RUN = 0x201, 0xBE  # a cell, and a run of cells, with nothing but a style
_EMPTY = {_BLANK, _BLANK_RUN}
_FLOAT_CELL, _INTEGER_CELL, _STYLED_INTEGER = Struct("<3Hd"), Struct("<3Hi"), Struct("<Hi")
_INDEX_CELL, _PLACE = Struct("<3HI"), Struct("<HH")
_ROWS_AT_A_TIME = 1024
_FONT, _CHECKBOX_STATE, _PALETTE = 0x31, 0x12, 0x92
_RIGHT_ALIGNED = 3
_COLOUR_RULES = 0x1B0, 0x879
_CALCULATE_ON_LOAD = 0x02
_CONTROLS = {0x07: "Button", 0x0B: "Checkbox", 0x0C: "Option"}
_OLD_VERSIONS = {b"\x09\0": 2, b"\x09\2": 3, b"\x09\4": 4}
_EXCEL_97 = b"\0\6"
_NOT_A_NUMBER = b"\xff\xff"
_EMPTY_RESULT = b"\3\0\0\0\0\0" + _NOT_A_NUMBER
_THIS_BOOK = b"\1\4"
_CHART_SHEET, _MODULE, _CHART_OBJECT = 2, 6, 5
_CODE_PAGES = {
    367: "cp1252",
    1200: "cp1252",
    10000: "mac-roman",
    32768: "mac-roman",
    32769: "cp1252",
}
# The header of a JPEG or PNG record, then one or two ids and a tag before the picture itself.
_PICTURE = re.compile(rb"[\x1d\x1e\x2a]\xf0(.{4})(.{17}|.{33})(?=\x89PNG|\xff\xd8\xff)", re.DOTALL)
_METAFILE = re.compile(rb"[\x40\x50]\x3d\x1a\xf0|[\x60\x70]\x21\x1b\xf0")


@damage(*ole.DAMAGE, of="an Excel workbook")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    if version := _OLD_VERSIONS.get(data[:2]):
        raise UnsupportedFileError(f"it is a sheet of Excel {version}; export it as XLSX")
    container = ole.open_ole(data)
    stream = ole.stream(container, "Workbook" if container.exists("Workbook") else "Book")
    budget.spend(size=len(stream))
    book, tally = _Workbook(stream), Tally(len(data))
    readers = []
    for entry, name in zip(book.bodies(_SHEET), book.names, strict=True):
        start, visibility, kind = unpack_from("<IBB", entry)
        if kind != _MODULE:
            readers.append(reader := _SheetReader(book, Sheet(tally, name, bool(visibility & 3))))
            unseen = set() if book.looks else _EMPTY
            skipped = _EMPTY | _CELLS if kind == _CHART_SHEET else unseen
            with placing(book.lost, Place(sheet=name)):
                reader.read(biff.records(stream, start, book.lost, skipped))
    sections = []
    for reader in readers:
        with placing(book.lost, Place(sheet=reader.sheet.name)):
            sections.append(reader.section())
    ole.note_macros(container, book.lost)
    objects = (*book.pictures(), *ole.embedded_objects(container, book.lost))
    return Document((*sections, Section(None, objects)), tuple(book.lost))


class _Workbook:
    """What the sheets share."""

    def __init__(self, stream: bytes) -> None:
        self.lost: list[Loss] = []
        self._records: defaultdict[int, list[list[bytes]]] = defaultdict(list)
        for kind, pieces in biff.records(stream, 0, self.lost):
            if kind == _PASSWORD:
                raise ole.locked()
            self._records[kind].append(pieces)
        self.is_excel_97 = self.bodies(biff.BEGIN)[0].startswith(_EXCEL_97)
        # xlwt stores an empty text for every result, which Excel would work out.
        self.is_calculated = _CALCULATED_BY in self._records or not self.is_excel_97
        page = int.from_bytes(b"".join(self.bodies(_CODE_PAGE)[:1]), "little") or 1252
        self._encoding = _CODE_PAGES.get(page, f"cp{page}")
        self.names = [self.text([body], 6, 1) for body in self.bodies(_SHEET)]
        self._palette = Palette.of_xls(b"".join(self.bodies(_PALETTE)[:1]))
        self._fonts = [
            Font.of_record(self.text([body], 14, 1), body, is_xls=True).in_colour(self._ink(body))
            for body in self.bodies(_FONT)
        ]
        self._fonts.insert(4, PLAIN)  # no font has this number
        self.strings = SharedStrings()
        for pieces in self._records[_STRINGS]:
            for text in (strings := biff.Strings(pieces, 8)):
                if strings.starts:
                    self.strings.add(cut_into_runs(text, strings.starts, self._fonts))
                else:
                    self.strings.add_bare(text)
        codes = {
            unpack_from("<H", body)[0]: self.text([body], 2, 1 + self.is_excel_97)
            for body in self.bodies(_FORMAT)
        }
        ids = (unpack_from("<HH", body)[::-1] for body in self.bodies(_STYLE))
        self.styles = cell_styles(ids, codes, self._fonts, self.bodies(_FROM_1904) == [b"\1\0"])
        self.looks = {at: look for at, look in enumerate(self._looks()) if look}
        self.has_results = False

    def _ink(self, font: bytes) -> Rgb | None:
        return unless_link(self._palette.at(unpack_from("<H", font, 4)[0]), any(font[10:11]))

    def _looks(self) -> Iterator[Look]:
        texts = list(map(self._ink, self.bodies(_FONT)))
        texts.insert(4, None)
        for body in (body.ljust(20, b"\0") for body in self.bodies(_STYLE)):
            font = unpack_from("<H", body)[0]
            if self.is_excel_97:
                pattern, fill = body[17] >> 2, body[18]
                indent = 0 if body[6] & 7 == _RIGHT_ALIGNED else body[8] & 0x0F
            else:
                pattern, fill, indent = body[10] & 0x3F, body[8], 0
            text = texts[font] if 0 < font < len(texts) else None
            yield look_of(self._palette.at(fill & 0x7F) if pattern else None, text, indent)

    def bodies(self, kind: int) -> list[bytes]:
        return [b"".join(pieces) for pieces in self._records.get(kind, ())]

    def text(self, pieces: list[bytes], at: int, length_bytes: int = 2) -> str:
        """The string whose length stands at `at`."""
        start = at + length_bytes
        length = int.from_bytes(pieces[0][at:start], "little")
        if self.is_excel_97:
            return biff.Strings(pieces, start).take(length)
        return b"".join(pieces)[start : start + length].decode(self._encoding, "replace")

    def runs(self, pieces: list[bytes]) -> list[Run]:
        """Of a cell that holds its own text, which in Excel 5 any runs follow."""
        text, body = self.text(pieces, 6), pieces[0]
        if self.is_excel_97:
            return [(text, None)]
        starts = body[9 + unpack_from("<H", body, 6)[0] :]
        return cut_into_runs(text, zip(starts[::2], starts[1::2], strict=False), self._fonts)

    def referred_sheets(self) -> Iterator[str | None]:
        """None for one in another workbook, and for several at once."""
        own = {at for at, book in enumerate(self.bodies(_BOOK)) if book[2:] == _THIS_BOOK}
        for listing in self.bodies(_SHEET_REFERENCES):
            for at in range(2, len(listing) - 5, 6):
                book, first, last = unpack_from("<3H", listing, at)
                yield self.names[first] if book in own and first == last < len(self.names) else None

    def pictures(self) -> Iterator[Figure]:
        drawings = b"".join(self.bodies(_DRAWINGS))
        for match in _PICTURE.finditer(drawings):
            end = match.start(2) + int.from_bytes(match[1], "little")
            yield Figure(Embedded(drawings[match.end() : end]))
        if _METAFILE.search(drawings):
            self.lost.append(Loss("pictures", "pictures in EMF or WMF"))


class _SheetReader:
    def __init__(self, book: _Workbook, sheet: Sheet) -> None:
        self._book, self.sheet = book, sheet
        self._cells = Gathered(book.styles, book.looks)
        self._rows = self._cells.rows
        self._blank_formulas: list[bytes] = []
        self._zero_formulas: list[bytes] = []
        self._last_formula = 0, 0, USUAL
        self._controls: dict[int, tuple[str, bool]] = {}
        self._object_texts: dict[int, str] = {}
        self._last_object = 0

    def read(self, records: Iterator[tuple[int, list[bytes]]]) -> None:
        """The kinds of which there may be millions come first."""
        book, rows, add_number = self._book, self._rows, self._cells.add_number
        for kind, pieces in records:
            body = pieces[0]
            if kind == _SHARED_TEXT:
                row, column, style, index = _INDEX_CELL.unpack_from(body)
                rows[row][column] = book.strings.field(index, book.styles.get(style, USUAL))
                if style in book.looks:
                    self._cells.add_look(row, column, style)
            elif kind == _NUMBER:
                add_number(*_FLOAT_CELL.unpack_from(body))
            elif kind == _PACKED:
                row, column, style, packed = _INTEGER_CELL.unpack_from(body)
                add_number(row, column, style, packed_number(packed))
            elif kind == _PACKED_RUN:
                row, column = _PLACE.unpack_from(body)
                end = len(body) - (len(body) - _PLACE.size) % _STYLED_INTEGER.size
                for style, packed in _STYLED_INTEGER.iter_unpack(body[_PLACE.size : end]):
                    add_number(row, column, style, packed_number(packed))
                    column += 1
            elif kind == _FORMULA and body[12:14] != _NOT_A_NUMBER:
                add_number(*_FLOAT_CELL.unpack_from(body))
                if book.is_calculated or any(body[6:14]) or not body[14] & _CALCULATE_ON_LOAD:
                    book.has_results = True
                else:  # as libraries store a formula that they leave to Excel
                    self._zero_formulas.append(body)
            elif kind == _BLANK:
                self._cells.add_look(*unpack_from("<3H", body))
            elif kind == _BLANK_RUN:
                row, first, *styles, _ = unpack_from(f"<{len(body) // 2}H", body)
                for column, style in enumerate(styles, first):
                    self._cells.add_look(row, column, style)
            elif kind == _ROW:
                row, _ = _PLACE.unpack_from(body)
                if body[12] & 0x20:
                    self.sheet.hidden_rows.add(row)
                if row % _ROWS_AT_A_TIME == 0:
                    self._cells.spell_numbers()
            else:
                self._add(kind, pieces)
        self._cells.spell_numbers()

    def _add(self, kind: int, pieces: list[bytes]) -> None:
        book, sheet, body = self._book, self.sheet, pieces[0]
        if kind in _CELLS:
            self._add_cell(kind, pieces)
        elif kind == _TEXT_RESULT:
            row, column, style = self._last_formula
            self._rows[row][column] = style.bare_text(book.text(pieces, 0))
        elif kind == _COLUMNS and body[8] & 0x01:
            sheet.hide_columns(*unpack_from("<HH", body))
        elif kind in _COLOUR_RULES and RULED_COLOURS not in book.lost:
            book.lost.append(RULED_COLOURS)
        elif kind == _MERGED:
            sheet.merged += (area(*corners) for corners in iter_unpack("<4H", b"".join(pieces)[2:]))
        elif kind == _OBJECT:
            object_type, self._last_object = unpack_from("<HH", body, 4)
            if object_type == _CHART_OBJECT:
                book.lost.append(Loss("pictures", "charts"))
            elif object_type in _CONTROLS and book.is_excel_97:
                self._controls[self._last_object] = _CONTROLS[object_type], _is_checked(body)
        elif kind == _OBJECT_TEXT:
            length = unpack_from("<H", body, 10)[0]
            self._object_texts[self._last_object] = biff.Strings(pieces[1:]).take(length)
        elif kind == _NOTE and book.is_excel_97:
            row, column, _, noted = unpack_from("<4H", body)
            text = self._object_texts.pop(noted, "")
            sheet.add_comment(address(row, column), book.text(pieces, 8), text)
        elif kind == _NOTE:
            book.lost.append(Loss("data", "cell comments"))
        elif kind in (_HEADER, _FOOTER):
            sheet.add_margin(book.text(pieces, 0, 1 + book.is_excel_97))
        elif kind == _LINK:
            try:
                sheet.add_link(area(*unpack_from("<4H", body)), *biff.link(b"".join(pieces)))
            except ValueError:
                book.lost.append(Loss("data", "the targets of some links"))

    def section(self) -> Section:
        """Only once all sheets are read is it known whether the workbook was ever calculated."""
        self._spell_formulas()
        for key, (kind, is_checked) in self._controls.items():
            self.sheet.objects.append(control(kind, self._object_texts.pop(key, ""), is_checked))
        self._cells.move_to(self.sheet)
        self.sheet.objects += map(Paragraph, self._object_texts.values())
        return self.sheet.section()

    def _add_cell(self, kind: int, pieces: list[bytes]) -> None:
        book, body = self._book, pieces[0]
        row, column, index = unpack_from("<3H", body)
        cells, style = self._rows[row], book.styles.get(index, USUAL)
        self._cells.add_look(row, column, index)
        if kind in (_TEXT, _RICH_TEXT):
            cells[column] = style.text(book.runs(pieces))
        elif kind == _TRUTH_OR_ERROR:
            cells[column] = ERRORS.get(body[6], "#ERROR") if body[7] else truth(body[6])
        else:  # a formula whose result is not a number
            self._last_formula = row, column, style  # a text follows in a record of its own
            results = {1: truth(body[8]), 2: ERRORS.get(body[8], "#ERROR")}
            cells[column] = results.get(body[6], "")
            if body[6:14] != _EMPTY_RESULT:
                book.has_results = True
            elif not book.is_calculated:
                self._blank_formulas.append(body)

    def _spell_formulas(self) -> None:
        book = self._book
        formulas = self._blank_formulas + ([] if book.has_results else self._zero_formulas)
        sheets = list(book.referred_sheets()) if formulas else []
        for body in formulas:
            row, column, size = unpack_from("<HH16xH", body)
            tokens = body[22 : 22 + size]
            # Among results, a blank is believed of a formula that asks for one.
            if not book.has_results or '""' not in (spelled(tokens, sheets) or ""):
                self._rows[row][column] = uncalculated(tokens, sheets, book.lost)


def _is_checked(record: bytes) -> bool:
    at = 0
    while at + 6 <= len(record):
        kind, size, state = unpack_from("<3H", record, at)
        if kind == _CHECKBOX_STATE:
            return bool(state == 1)
        at += 4 + size
    return False
