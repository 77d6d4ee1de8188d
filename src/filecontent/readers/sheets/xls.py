"""Excel 97-2003 workbooks. calamine gives the values, and a walk over the records the rest."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from struct import pack_into, unpack_from

from ...blob import Blob
from ...document.reading import Reading
from ...errors import DamagedFileError
from ..budget import Budget
from ..draft import Draft, comment, joined
from ..office import ole
from .formulas import spelled
from .grid import CellCount, Sheet, address, area, packed_number
from .values import Values

_CONTINUATION = b"\x3c\0"
_BEGIN, _END, _PASSWORD, _SHEET = 0x809, 0x0A, 0x2F, 0x85
_ROW, _COLUMNS, _NOTE, _OBJECT, _OBJECT_TEXT, _DRAWINGS = 0x208, 0x7D, 0x1C, 0x5D, 0x1B6, 0xEB
_DIMENSIONS, _NUMBER_RUN, _HEADER, _FOOTER, _LINK = 0x200, 0xBD, 0x14, 0x15, 0x1B8
_FORMULA, _NUMBER, _PACKED_NUMBER = 0x06, 0x203, 0x27E
_FROM_1904, _BOOK, _SHEET_REFERENCES, _CALCULATED_BY = 0x22, 0x1AE, 0x17, 0x1C1
_CELLS = {_FORMULA, 0xD6, 0xFD, _NUMBER, 0x204, 0x205, _PACKED_NUMBER, _NUMBER_RUN}
_EMPTY_RESULT = b"\3\0\0\0\0\0\xff\xff"
_THIS_BOOK = b"\1\4"
_CHART_OBJECT = 5
_URL_CLASS, _FILE_CLASS = b"\xe0\xc9\xea\x79", b"\3\3\0\0"
_HAS_TARGET, _HAS_FRAGMENT, _HAS_LABEL, _HAS_FRAME, _TARGET_IS_TEXT = 0x01, 0x08, 0x10, 0x80, 0x100
# The header of a JPEG or PNG record, then one or two ids and a tag before the picture itself.
_PICTURE = re.compile(rb"[\x1d\x1e\x2a]\xf0(.{4})(.{17}|.{33})(?=\x89PNG|\xff\xd8\xff)", re.DOTALL)
_METAFILE = re.compile(rb"[\x40\x50]\x3d\x1a\xf0|[\x60\x70]\x21\x1b\xf0")

Record = tuple[int, int, list[bytes]]
"""A record's type, where its data starts, and that data followed by that of its continuations."""


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    container = ole.open_ole(data)
    stream_name = "Workbook" if container.exists("Workbook") else "Book"
    stream = ole.stream(container, stream_name)
    budget.spend(size=len(stream))
    draft = Draft()
    surveys, pictures = [], []
    settings: dict[int, list[bytes]] = {}
    for kind, _, pieces in _records(stream, 0):
        if kind == _PASSWORD:
            raise ole.locked()
        if kind == _SHEET:
            records = _records(stream, unpack_from("<I", pieces[0])[0])
            surveys.append(_Survey(stream, records, draft, is_excel_97=stream_name == "Workbook"))
        elif kind == _DRAWINGS:
            pictures += pieces
        elif kind in (_FROM_1904, _BOOK, _SHEET_REFERENCES, _CALCULATED_BY):
            settings.setdefault(kind, []).append(b"".join(pieces))

    count = CellCount()
    compact = bytearray(stream)
    for survey in surveys:
        count.add(len(survey.used_rows) * survey.width)
        survey.close_gaps(compact)
    is_1904 = settings.get(_FROM_1904) == [b"\1\0"]
    values = Values(ole.with_stream(data, stream_name, bytes(compact)), is_1904)
    # xlwt stores an empty text for every result, which Excel would work out.
    is_calculated = _CALCULATED_BY in settings or any(survey.has_results for survey in surveys)
    referred = [] if is_calculated else list(_referred_sheets(settings, values.sheets))
    texts = []
    for survey, named in zip(surveys, values.sheets, strict=True):
        sheet = replace(survey.sheet, name=named.name, is_hidden=named.is_hidden)
        formulas = None if is_calculated else survey.formulas(referred, draft)
        rows = values.rows(sheet, survey.numbers_at, formulas)
        texts.append(sheet.text((survey.used_rows[at], line) for at, line in rows))
    ole.note_macros(container, draft)
    tokens = [*_pictures(b"".join(pictures), draft), *ole.embedded_objects(container, draft)]
    return draft.reading(joined([*texts, *tokens]))


def _referred_sheets(settings: dict[int, list[bytes]], sheets: list[Sheet]) -> Iterator[str | None]:
    """None for one in another workbook, and for several at once."""
    own = {at for at, book in enumerate(settings.get(_BOOK, ())) if book[2:] == _THIS_BOOK}
    for listing in settings.get(_SHEET_REFERENCES, ()):
        for at in range(2, len(listing) - 5, 6):
            book, first, last = unpack_from("<3H", listing, at)
            yield sheets[first].name if book in own and first == last < len(sheets) else None


def _records(stream: bytes, at: int) -> Iterator[Record]:
    """The records from a beginning at `at` to its end."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        start = at + 4
        pieces = [stream[start : (at := start + size)]]
        while stream.startswith(_CONTINUATION, at):
            size = unpack_from("<H", stream, at + 2)[0]
            pieces.append(stream[at + 4 : (at := at + 4 + size)])
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            if kind == _END:
                return
            break
        if depth == 1:  # deeper are a chart's copies of cells
            yield kind, start, pieces
    raise DamagedFileError("it is damaged or cut short")


class _Survey:
    """One sheet, apart from its values."""

    def __init__(
        self, stream: bytes, records: Iterator[Record], draft: Draft, is_excel_97: bool
    ) -> None:
        self._stream = stream
        self.has_results = not is_excel_97
        self._blank_formulas: list[bytes] = []
        self.sheet = sheet = Sheet("")
        self.width = object_id = 0
        self._cells_by_row: dict[int, list[int]] = {}
        self._stated_extents: list[slice] = []
        texts: dict[int, str] = {}
        for kind, start, pieces in records:
            body = pieces[0]
            if kind in _CELLS:
                row, column = unpack_from("<HH", body)
                self._cells_by_row.setdefault(row, []).append(start)
                run = (len(body) - 6) // 6 if kind == _NUMBER_RUN else 1
                self.width = max(self.width, column + run)
                if kind == _FORMULA and not self.has_results:
                    self.has_results = body[6:14] != _EMPTY_RESULT
                    self._blank_formulas.append(body)
            elif kind == _ROW and body[12] & 0x20:
                sheet.hidden_rows.add(unpack_from("<H", body)[0])
            elif kind == _COLUMNS and body[8] & 0x01:
                sheet.hide_columns(*unpack_from("<HH", body))
            elif kind == _DIMENSIONS:
                self._stated_extents.append(slice(start, start + len(body)))
            elif kind == _OBJECT:
                object_type, object_id = unpack_from("<HH", body, 4)
                if object_type == _CHART_OBJECT:
                    draft.lose("charts")
            elif kind == _OBJECT_TEXT:
                texts[object_id] = _string(pieces[1:], unpack_from("<H", body, 10)[0])
            elif kind == _NOTE and is_excel_97:
                row, column, _, noted_id, length = unpack_from("<5H", body)
                author, text = _string([body[10:]], length), texts.pop(noted_id, "")
                sheet.extras.append(comment(author, text, address(row, column)))
            elif kind == _NOTE:
                draft.lose("cell comments")
            elif kind in (_HEADER, _FOOTER) and body:
                coded = _string([body[2:] if is_excel_97 else b"\0" + body[1:]], len(body))
                sheet.add_margin(coded)
            elif kind == _LINK:
                try:
                    sheet.add_link(area(*unpack_from("<4H", body)), *_link(b"".join(pieces)))
                except ValueError:
                    draft.lose("the targets of some links")
        sheet.extras += texts.values()
        self.used_rows = sorted(self._cells_by_row)

    def numbers_at(self, index: int, columns: list[int]) -> dict[int, float]:
        """What the used row of this `index` stores."""
        stream, numbers = self._stream, {}
        for start in self._cells_by_row[self.used_rows[index]]:
            kind, size, _, column = unpack_from("<4H", stream, start - 4)
            if kind in (_NUMBER, _FORMULA) and column in columns:
                numbers[column] = unpack_from("<d", stream, start + 6)[0]
            elif kind in (_PACKED_NUMBER, _NUMBER_RUN):
                run = enumerate(range(start + 6, start + size - 3, 6), column)
                numbers |= {at: packed_number(stream, place) for at, place in run if at in columns}
        return numbers

    def formulas(self, sheets: list[str | None], draft: Draft) -> dict[int, dict[int, str]]:
        """Those without a result, by the index of their used row and by column."""
        found: dict[int, dict[int, str]] = {}
        for body in self._blank_formulas:
            row, column, size = unpack_from("<HH16xH", body)
            if (formula := spelled(body[22 : 22 + size], sheets)) is None:
                draft.lose("some formulas that were never calculated")
            cells = found.setdefault(bisect_left(self.used_rows, row), {})
            cells[column] = f"={formula or '(a formula that was never calculated)'}"
        return found

    def close_gaps(self, stream: bytearray) -> None:
        """Number the used rows 0, 1, 2: for one stray cell, calamine would take a gigabyte."""
        for index, row in enumerate(self.used_rows):
            for start in self._cells_by_row[row] if index != row else ():
                pack_into("<H", stream, start, index)
        for extent in self._stated_extents:
            stream[extent] = bytes(extent.stop - extent.start)


def _string(pieces: list[bytes], length: int) -> str:
    """Each piece begins by saying whether its characters take one byte or two."""
    text = ""
    for piece in pieces:
        if len(text) < length and piece:
            text += piece[1:].decode("utf-16-le" if piece[0] & 1 else "latin-1", errors="ignore")
    return text[:length].replace("\0", "")


def _link(record: bytes) -> tuple[str, str]:
    """Its target, and the place in that."""
    fields = BytesIO(record[28:])

    def number() -> int:
        return int.from_bytes(fields.read(4), "little")

    def text(unit: int = 2, encoding: str = "utf-16-le") -> str:
        return fields.read(number() * unit).decode(encoding, "ignore").partition("\0")[0]

    flags = number()
    for flag in (_HAS_LABEL, _HAS_FRAME):
        if flags & flag:
            text()
    if not flags & _HAS_TARGET:
        return "", ""
    if flags & _TARGET_IS_TEXT:
        target = text()
    elif (kind := fields.read(16)[:4]) == _URL_CLASS:
        target = text(1)
    elif kind == _FILE_CLASS:
        parents = "../" * int.from_bytes(fields.read(2), "little")
        short = text(1, "latin-1")
        fields.read(24)
        target = parents + (fields.read(number())[6:].decode("utf-16-le") or short)
    else:
        raise ValueError("a kind of target that only Windows can follow")
    return target, text() if flags & _HAS_FRAGMENT else ""


def _pictures(drawings: bytes, draft: Draft) -> Iterator[str]:
    for match in _PICTURE.finditer(drawings):
        end = match.start(2) + int.from_bytes(match[1], "little")
        yield draft.picture(drawings[match.end() : end])
    if _METAFILE.search(drawings):
        draft.lose("pictures in EMF or WMF")
