"""The text in Windows metafiles, EMF and WMF. Their drawing is not rendered."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ...data.blob import Blob
from ...document.losses import Loss
from ...document.model import Blocks, Document, Field, plain
from ...errors import DamagedFileError, UnsupportedFileError
from ..budget import Budget
from ..runs import in_font, is_symbol_font

_PLACEABLE = b"\xd7\xcd\xc6\x9a"
_WMF_STARTS = _PLACEABLE, b"\1\0\t\0", b"\2\0\t\0"
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258} | {
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}
_HAS_RECTANGLE, _IS_GLYPHS = 0x6, 0x10
# The records that make a palette, a brush, a pen or a region, each of which takes a slot.
_WMF_OBJECTS = {0x00F7, 0x0142, 0x01F9, 0x02FA, 0x02FC, 0x06FF}


class _Font(NamedTuple):
    name: str = ""
    charset: int = 0
    height: int = 0

    def decoded(self, data: bytes) -> str:
        return data.decode(f"cp{_CODE_PAGES.get(self.charset, 1252)}", "replace")


class _Run(NamedTuple):
    y: int
    x: int
    reach: range
    """Where a run would start that goes on with the same word, if the file says."""
    text: str


def read(blob: Blob, budget: Budget) -> Document:
    text, is_whole = _text(blob.payload.data)
    if not text and not is_whole:
        raise DamagedFileError("it is damaged or cut short")
    if not text:
        raise UnsupportedFileError("it is an EMF or WMF drawing without text: export it as PNG")
    rest = [] if is_whole else [Loss("damage", "the rest of its text: it is damaged or cut short")]
    return Document.of(plain(text), [Loss("pictures", "the drawing, apart from its text"), *rest])


def picture_text(data: bytes) -> Blocks:
    """What a picture in a document says, if it is a metafile: no model is shown those."""
    text, is_whole = _text(data)
    label = "Text in the picture" if is_whole else "Text in the picture, up to where it is damaged"
    return (Field(label, plain(text)),) if text else ()


def _text(data: bytes) -> tuple[str, bool]:
    """With whether the picture could be read to its last record."""
    runs: list[_Run] = []
    try:
        if data[40:44] == b" EMF":
            runs.extend(_emf_runs(data))
        elif data.startswith(_WMF_STARTS):
            runs.extend(_wmf_runs(data))
    except (struct.error, EOFError):
        return _joined(runs), False
    return _joined(runs), True


def _joined(runs: list[_Run]) -> str:
    """In the order of drawing, with a new line wherever the height changes."""
    pieces, last = [], None
    for run in runs:
        if run == last and run.x:  # drawn twice, to look bold
            continue
        if last and last.y != run.y:
            pieces.append("\n")
        elif last and run.x not in last.reach:
            pieces.append(" ")
        pieces.append(run.text.replace("\0", ""))
        last = run
    return "\n".join(filter(None, (" ".join(one.split()) for one in "".join(pieces).split("\n"))))


def _emf_runs(data: bytes) -> Iterator[_Run]:
    fonts: dict[int, _Font] = {}
    font, pen, at = _Font(), (0, 0), 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind == 14:  # EMR_EOF
            return
        if not 8 <= size <= len(data) - at:
            break
        record, at = data[at : at + size], at + size
        if kind == 82:  # EMR_EXTCREATEFONTINDIRECTW
            slot, height, charset, stored = struct.unpack_from("<8xIi19xB4x64s", record)
            name = stored.decode("utf-16-le", "replace").partition("\0")[0]
            fonts[slot] = _Font(name, charset, abs(height))
        elif kind == 37:  # EMR_SELECTOBJECT
            font = fonts.get(struct.unpack_from("<8xI", record)[0], font)
        elif kind == 40:  # EMR_DELETEOBJECT
            fonts.pop(struct.unpack_from("<8xI", record)[0], None)
        elif kind == 27:  # EMR_MOVETOEX
            pen = struct.unpack_from("<8xii", record)
        elif kind in (83, 84):  # EMR_EXTTEXTOUTA and W
            x, y, length, start, options, steps = struct.unpack_from("<36xiiIII16xI", record)
            if options & _IS_GLYPHS or not length:
                continue
            if kind == 84:
                text = record[start : start + 2 * length].decode("utf-16-le", "replace")
            else:
                text = font.decoded(record[start : start + length])
            x, y = (x, y) if x or y else pen
            reach = range(0)
            if 0 < steps <= len(record) - 4 * length:
                end = x + sum(struct.unpack_from(f"<{length}i", record, steps))
                reach = range(x, end + 2 + font.height // 6)
            yield _Run(y, x, reach, in_font(text, font.name))
    raise EOFError


def _wmf_runs(data: bytes) -> Iterator[_Run]:
    objects: dict[int, _Font | None] = {}
    free: list[int] = []
    unused = count()
    font, pen, at = _Font(), (0, 0), 40 if data.startswith(_PLACEABLE) else 18
    while at + 6 <= len(data):
        words, kind = struct.unpack_from("<IH", data, at)
        if not 6 <= 2 * words <= len(data) - at:
            break
        if not kind:  # META_EOF
            return
        record, at = data[at + 6 : at + 2 * words], at + 2 * words
        if kind == 0x02FB or kind in _WMF_OBJECTS:  # META_CREATEFONTINDIRECT
            name = record[18:50].partition(b"\0")[0].decode("latin-1")
            made = _Font(name, int.from_bytes(record[13:14])) if kind == 0x02FB else None
            objects[heappop(free) if free else next(unused)] = made
        elif kind == 0x012D:  # META_SELECTOBJECT
            font = objects.get(struct.unpack_from("<H", record)[0]) or font
        elif kind == 0x01F0:  # META_DELETEOBJECT
            if (slot := struct.unpack_from("<H", record)[0]) in objects:
                del objects[slot]
                heappush(free, slot)
        elif kind == 0x0214:  # META_MOVETO
            pen = struct.unpack_from("<hh", record)
        elif kind == 0x0521:  # META_TEXTOUT
            (length,) = struct.unpack_from("<H", record)
            y, x = struct.unpack_from("<hh", record, 2 + length + length % 2)
            yield _Run(y, x, range(0), _shown(record[2 : 2 + length], font))
        elif kind == 0x0A32:  # META_EXTTEXTOUT
            y, x, length, options = struct.unpack_from("<hhHH", record)
            start = 16 if options & _HAS_RECTANGLE else 8
            y, x = (y, x) if x or y else pen
            if length and not options & _IS_GLYPHS:
                yield _Run(y, x, range(0), _shown(record[start : start + length], font))
    raise EOFError


def _shown(stored: bytes, font: _Font) -> str:
    if is_symbol_font(font.name):
        return in_font(stored.decode("latin-1"), font.name)
    return font.decoded(stored)
