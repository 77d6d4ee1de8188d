"""Excel 97-2003 workbooks. calamine gives the values, and a walk over the records the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from struct import unpack_from

from ...errors import DamagedFileError
from ..draft import Draft, comment, joined
from ..office import ole
from ..reading import Reading
from ..unpacking import Budget
from .grid import CellCount, Sheet, address
from .values import Values

_CONTINUATION = b"\x3c\0"
_BEGIN, _END, _PASSWORD, _SHEET = 0x809, 0x0A, 0x2F, 0x85
_ROW, _COLUMNS, _NOTE, _OBJECT, _OBJECT_TEXT, _DRAWINGS = 0x208, 0x7D, 0x1C, 0x5D, 0x1B6, 0xEB
_DIMENSIONS, _NUMBER_RUN = 0x200, 0xBD
_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _NUMBER_RUN}
_CHART_OBJECT = 5
# The header of a JPEG or PNG record, then one or two ids and a tag before the picture itself.
_PICTURE = re.compile(rb"[\x1d\x1e\x2a]\xf0(.{4})(.{17}|.{33})(?=\x89PNG|\xff\xd8\xff)", re.DOTALL)
_METAFILE = re.compile(rb"[\x40\x50]\x3d\x1a\xf0|[\x60\x70]\x21\x1b\xf0")

Record = tuple[int, list[bytes]]
"""A record's type, and its data followed by that of its continuations."""


def read(data: bytes, budget: Budget) -> Reading:
    container = ole.open_ole(data)
    is_excel_97 = container.exists("Workbook")
    stream = ole.stream(container, "Workbook" if is_excel_97 else "Book")
    budget.spend(size=len(stream))
    draft = Draft()
    count = CellCount()
    sheets, pictures = [], []
    for kind, pieces in _records(stream, 0):
        if kind == _PASSWORD:
            raise ole.locked()
        if kind == _SHEET:
            start = unpack_from("<I", pieces[0])[0]
            sheets.append(_survey(_records(stream, start), count, draft, is_excel_97))
        elif kind == _DRAWINGS:
            pictures += pieces

    values = Values(data)
    texts = []
    for sheet, named in zip(sheets, values.sheets, strict=True):
        sheet.name, sheet.is_hidden = named.name, named.is_hidden
        texts.append(sheet.text(values.rows(sheet)))
    ole.note_macros(container, draft)
    tokens = [*_pictures(b"".join(pictures), draft), *ole.embedded_objects(container, draft)]
    return draft.reading(joined([*texts, *tokens]))


def _records(stream: bytes, at: int) -> Iterator[Record]:
    """The records from a beginning at `at` to its end, with those of the charts inside."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        pieces = [stream[at + 4 : (at := at + 4 + size)]]
        while stream.startswith(_CONTINUATION, at):
            size = unpack_from("<H", stream, at + 2)[0]
            pieces.append(stream[at + 4 : (at := at + 4 + size)])
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            if kind == _END:
                return
            break
        yield kind, pieces
    raise DamagedFileError("it is damaged or cut short")


def _survey(records: Iterator[Record], count: CellCount, draft: Draft, is_excel_97: bool) -> Sheet:
    sheet = Sheet("")
    height = width = stated_area = object_id = 0
    texts: dict[int, str] = {}
    for kind, pieces in records:
        body = pieces[0]
        if kind in _CELLS:
            row, column = unpack_from("<HH", body)
            last_column = column + (len(body) - 12) // 6 if kind == _NUMBER_RUN else column
            height, width = max(height, row + 1), max(width, last_column + 1)
        elif kind == _ROW and body[12] & 0x20:
            sheet.hidden_rows.add(unpack_from("<H", body)[0])
        elif kind == _COLUMNS and body[8] & 0x01:
            sheet.hide_columns(*unpack_from("<HH", body))
        elif kind == _DIMENSIONS and is_excel_97:  # calamine reserves this much at once
            top, bottom, left, right = unpack_from("<IIHH", body)
            stated_area = max(stated_area, abs(bottom - top) * abs(right - left))
        elif kind == _OBJECT:
            object_type, object_id = unpack_from("<HH", body, 4)
            if object_type == _CHART_OBJECT:
                draft.lose("charts")
        elif kind == _OBJECT_TEXT:
            texts[object_id] = _string(pieces[1:], unpack_from("<H", body, 10)[0])
        elif kind == _NOTE and is_excel_97:
            row, column, _, noted_id, length = unpack_from("<5H", body)
            author = _string([body[10:]], length)
            sheet.extras.append(comment(author, texts.pop(noted_id, ""), address(row, column)))
        elif kind == _NOTE:
            draft.lose("cell comments")
    count.add(max(height * width, stated_area))
    sheet.extras += texts.values()
    return sheet


def _string(pieces: list[bytes], length: int) -> str:
    """Each piece begins by saying whether its characters take one byte or two."""
    text = ""
    for piece in pieces:
        if len(text) < length and piece:
            text += piece[1:].decode("utf-16-le" if piece[0] & 1 else "latin-1", errors="ignore")
    return text[:length].replace("\0", "")


def _pictures(drawings: bytes, draft: Draft) -> Iterator[str]:
    for match in _PICTURE.finditer(drawings):
        end = match.start(2) + int.from_bytes(match[1], "little")
        yield draft.picture(drawings[match.end() : end])
    if _METAFILE.search(drawings):
        draft.lose("pictures in EMF or WMF")
