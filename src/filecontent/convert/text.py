"""Text, code, CSV and JSON: decoded, and otherwise left as they are."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import islice

from ..errors import DamagedFileError
from .reading import Reading, Source
from .unpacking import SLICE

_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_STRAY_NULS = 0.002  # the share that exports and logs may have; random bytes have twice as many
_CONTEXT = 24
_NON_ASCII_STRETCH = re.compile(rb"[\x80-\xff](?:[\0-\x7f]{0,%d}+[\x80-\xff]++)*+" % _CONTEXT)
_SEPARATOR = re.compile(rb"[\t\n\r ,]")
# Programs write the first of each pair and mean the second.
_SUPERSETS = {
    "ascii": "utf-8",
    "big5": "cp950",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
}


def read(source: Source) -> Reading:
    return Reading((decode(source.payload.data, source.charset),))


def decode(data: bytes, charset: str | None = None) -> str:
    """The text, without a byte order mark or stray NULs, and with "\\n" for line ends."""
    if charset and not data.startswith(_BOMS):
        with suppress(LookupError, UnicodeError, DamagedFileError):  # the label is wrong
            codec = codecs.lookup(charset).name
            return _decoded(data, _SUPERSETS.get(codec, codec))
    try:
        return _decoded(data, encoding_of(data))
    except UnicodeError:
        raise DamagedFileError("its text is cut short, damaged or in several encodings") from None


def encoding_of(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        _telling_sample(data), encoding_era=era, prefer_superset=True, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise _not_text()
    return found["encoding"]


def _telling_sample(data: bytes) -> bytes:
    """What surrounds the bytes past ASCII. Among pages of ASCII, chardet overlooks a few words."""
    head = data[:SLICE]
    if head.count(0) > len(head) * _STRAY_NULS or head.startswith(_BOMS):
        return head  # wide characters cannot be cut at just any byte
    stretches = (
        lines[max(0, match.start() - _CONTEXT) : match.end() + _CONTEXT]
        for lines in _slices(data)
        if not lines.isascii()
        for match in _NON_ASCII_STRETCH.finditer(lines)
    )
    return b"\n".join(islice(stretches, 200)) or head


def _decoded(data: bytes, encoding: str) -> str:
    stream = TextIOWrapper(BytesIO(data), encoding)
    pieces = list(iter(lambda: stream.read(SLICE), ""))
    if pieces:
        pieces[0] = pieces[0].removeprefix("\ufeff")
    if sum(piece.count("\0") for piece in pieces) > len(data) * _STRAY_NULS:
        raise _not_text()
    return "".join(piece.replace("\0", "") for piece in pieces)


def _slices(data: bytes) -> Iterator[bytes]:
    """Pieces that end between characters, whatever the encoding."""
    start = 0
    while start < len(data):
        separator = _SEPARATOR.search(data, start + SLICE)
        end = separator.end() if separator else len(data)
        yield data[start:end]
        start = end


def _not_text() -> DamagedFileError:
    return DamagedFileError("it holds binary data, not text")
