"""Text, code, CSV and JSON: decoded, and otherwise left as they are."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

import chardetng_py  # type: ignore[import-untyped]

from ..blob import Blob
from ..document.model import Document, Note, Verbatim, plain
from ..errors import DamagedFileError
from .budget import Budget

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it begins
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Programs and the detector name the first of each pair and mean the second, as browsers do.
_SUPERSETS = {
    "ascii": "utf-8",
    "big5": "cp950",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
}
_ASCII = bytes(range(128))
_PAIR = re.compile(rb"[\x80-\xff]{2}")
_JAPANESE_IN_SEVEN_BITS = b"\x1b$B"
_STRAY_NULS = 0.002  # the share that exports and logs may have; random bytes have twice as many
# Not white space, escapes or the separators of records. They are 7% of random bytes.
_CONTROLS = bytes([*range(2, 9), *range(14, 26)])
_STRAY_CONTROLS = 0.02


def read(blob: Blob, budget: Budget) -> Document:
    text, lost, guess = _decoded(blob.payload.data, blob.charset)
    remark = f"The file states no encoding. It was read as {guess}, so some characters may be wrong"
    notes = [Note("remark", plain(remark))] if guess else []
    return Document.of([*notes, Verbatim(text)], lost)


def decode(data: bytes, charset: str | None = None) -> tuple[str, list[str]]:
    """The text, with "\\n" for line ends and no byte order mark or stray NULs; and what is lost."""
    return _decoded(data, charset)[:2]


def guessed_encoding(data: bytes) -> str:
    """The detector gives no measure of its confidence, so no answer of its counts as certain."""
    # With a sign or two to go by, and none beside another, it would read £5 as Ł5.
    if 0 < len(set(data.translate(None, _ASCII))) <= 2 and not _PAIR.search(data):
        return "cp1252"
    return _codec(chardetng_py.detect(data, allow_utf8=True))


def _decoded(data: bytes, charset: str | None) -> tuple[str, list[str], str | None]:
    lost, guess = [], None
    text = _certain(data, charset)
    if text is None:
        encoding = _unicode_form(data) or (guess := guessed_encoding(data))
        text = data.decode(encoding, errors="replace")
        if "\ufffd" in text:
            lost.append("characters that are not in its encoding")
    if guess:
        how = f'mime_type="text/plain; charset={guess}" or --type'
        lost.append(f"certainty about its encoding: {guess} is a guess (state it, as in {how})")
    controls = len(data) - len(data.translate(None, _CONTROLS)) if guess else 0
    if text.count("\0") > 1 + len(data) * _STRAY_NULS or controls > 1 + len(data) * _STRAY_CONTROLS:
        raise DamagedFileError("it holds binary data, not text")
    text = text.removeprefix("\ufeff").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, lost, guess


def _certain(data: bytes, charset: str | None) -> str | None:
    """The text, if its mark, its stated charset or UTF-8 accounts for every byte."""
    marked, wide = _marked(data), _unmarked_utf16(data)
    labels = [marked] if marked else [wide, charset, "utf-8"]
    for label in filter(None, labels):
        with suppress(LookupError, ValueError):  # the label is unknown, or the bytes belie it
            if codecs.lookup(label).name == "iso8859-1":  # what servers say when nobody told them
                with suppress(UnicodeError):
                    return data.decode()
            if _codec(label) != "utf-8" or not _is_seven_bit_japanese(data):
                return data.decode(_codec(label))
    return None


def _unicode_form(data: bytes) -> str | None:
    """For Unicode with a few bad bytes, which would put the detector on the wrong track."""
    if wide := _marked(data) or _unmarked_utf16(data):
        return wide
    sound = data.decode(errors="ignore")
    strays = len(data) - len(sound.encode())
    beyond_ascii = len(sound) - len(sound.encode("ascii", errors="ignore"))
    return "utf-8" if 0 < 10 * strays <= beyond_ascii else None


def _marked(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS.items() if data.startswith(mark)), None)


def _unmarked_utf16(data: bytes) -> str | None:
    """The detector does not know it. Its ASCII leaves zeros on one side of the pairs of bytes."""
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) <= max(1, len(head) / 16, 4 * min(even, odd)):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _is_seven_bit_japanese(data: bytes) -> bool:
    return b"\x1b" in data and _JAPANESE_IN_SEVEN_BITS in data and data.isascii()


def _codec(label: str) -> str:
    name = codecs.lookup(label).name
    return _SUPERSETS.get(name, name)
