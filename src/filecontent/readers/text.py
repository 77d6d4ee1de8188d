"""Text, code, CSV and JSON: decoded, and otherwise left as they are."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import islice

from ..blob import Blob
from ..document.reading import Reading
from ..errors import DamagedFileError
from .budget import SLICE

_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_STRAY_NULS = 0.002  # the share that exports and logs may have; random bytes have twice as many
_CONTEXT = 24
_NON_ASCII_STRETCH = re.compile(rb"[\x80-\xff](?:[\0-\x7f]{0,%d}+[\x80-\xff]++)*+" % _CONTEXT)
_SEPARATOR = re.compile(rb"[\t\n\r ,]")
_ASCII = bytes(range(128))
_JAPANESE_ESCAPE = re.compile(rb"\x1b\$[@B(]")
# A run is a word in another script; and the Icelandic letters of Windows-1252 are likelier Turkish.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{2}|[\x81\x8d\x8f\x90\x9d\xd0\xdd\xde\xf0\xfd\xfe]")
_FEW_LETTERS, _MANY_LETTERS = 2, 16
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


def read(blob: Blob, budget: object) -> Reading:
    data = blob.payload.data
    text = decode(data, blob.charset)
    has_gaps = "\ufffd" in text and "\ufffd".encode() not in data
    return Reading((text,), ("characters that are not in its encoding",) * has_gaps)


def decode(data: bytes, charset: str | None = None) -> str:
    """The text, without a byte order mark or stray NULs, and with "\\n" for line ends."""
    if charset and not data.startswith(_BOMS):
        with suppress(LookupError, UnicodeError, DamagedFileError):  # the label is wrong
            codec = codecs.lookup(charset).name
            if codec == "iso8859-1":  # what servers and mailers say when nobody has told them
                with suppress(UnicodeError):
                    return _decoded(data, "utf-8")
            return _decoded(data, _SUPERSETS.get(codec, codec))
    with suppress(UnicodeError):
        encoding = encoding_of(data)
        if encoding != "utf-8" or not _ends_with_a_whole_character(data):
            return _decoded(data, encoding)
        text = _decoded(data, encoding, errors="replace")
        if "\ufffd" not in text or _is_nearly_utf8(data):
            return text
    raise DamagedFileError("its text is cut short, damaged or in several encodings")


def encoding_of(data: bytes) -> str:
    """chardet's answer, except where that is known to be a poor one."""
    sample = _telling_sample(data)
    letters = len(set(sample.translate(None, _ASCII)))
    if not _is_wide(sample):
        # It takes a log with colour codes for binary, and one stray byte for another encoding.
        if _is_nearly_utf8(sample) and not _JAPANESE_ESCAPE.search(sample):
            return "utf-8"
        # With so little to go by, it reads £5 as Ł5.
        if 0 < letters <= _FEW_LETTERS and not _NOT_WESTERN.search(sample):
            return "cp1252"

    import chardet

    # The code pages of DOS and the old Mac would win short samples by chance.
    era = chardet.EncodingEra.ALL if letters >= _MANY_LETTERS else chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True, no_match_encoding=None)
    if found["encoding"] is None:
        raise _not_text()
    return found["encoding"]


def _is_wide(head: bytes) -> bool:
    return head.count(0) > _stray_nuls(head) or head.startswith(_BOMS[1:])


def _stray_nuls(data: bytes) -> float:
    return 1 + len(data) * _STRAY_NULS


def _is_nearly_utf8(data: bytes) -> bool:
    sound = strays = 0
    for piece in _slices(data):
        text = piece.decode(errors="ignore")
        sound += len(text) - len(text.encode("ascii", errors="ignore"))
        strays += len(piece) - len(text.encode())
    return sound >= 10 * strays


def _ends_with_a_whole_character(data: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
    decoder.decode(data[-4:])
    return not decoder.getstate()[0]


def _telling_sample(data: bytes) -> bytes:
    """What surrounds the bytes past ASCII. Among pages of ASCII, chardet overlooks a few words."""
    head = data[:SLICE]
    if _is_wide(head):
        return head  # wide characters cannot be cut at just any byte
    stretches = (
        lines[max(0, match.start() - _CONTEXT) : match.end() + _CONTEXT]
        for lines in _slices(data)
        if not lines.isascii()
        for match in _NON_ASCII_STRETCH.finditer(lines)
    )
    return b"\n".join(islice(stretches, 200)) or head


def _decoded(data: bytes, encoding: str, errors: str = "strict") -> str:
    stream = TextIOWrapper(BytesIO(data), encoding, errors)
    pieces = list(iter(lambda: stream.read(SLICE), ""))
    if pieces:
        pieces[0] = pieces[0].removeprefix("\ufeff")
    if sum(piece.count("\0") for piece in pieces) > _stray_nuls(data):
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
