"""Text, code, CSV and JSON: decoded, and otherwise left as they are."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

from ...data.blob import Blob
from ...document import markers
from ...document.losses import Loss
from ...document.model import Document, Note, Verbatim, plain
from ...document.reading import Reading
from ...errors import DamagedFileError
from ..budget import Budget

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it begins
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Programs name the first of each pair and mean the second, as browsers do.
_SUPERSETS = {
    "ascii": "utf-8",
    "big5": "cp950",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
}
# Rarer ones would win by chance on short texts.
_IN_USE = (
    *("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *(f"cp{page}" for page in (932, 949, 1250, 1252, 1254, 1257, 1258)),
    *("big5hkscs", "euc-jp", "gb18030", "iso2022-jp", "iso8859-2", "iso8859-4", "iso8859-13"),
)
_OTHER_ALPHABETS = (
    *(f"cp{page}" for page in (866, 874, 1251, 1253, 1255, 1256)),
    *("koi8-r", "koi8-u", *(f"iso8859-{part}" for part in (5, 6, 7, 8))),
)
_WORD_BEYOND_ASCII = re.compile(rb"[\x80-\xff]{2}")
_UNMISTAKABLE = ("utf-16", "utf-32", "iso2022")
_MUCH_ASCII = re.compile(rb"[\t-\r -~]{18,}")
_CHANCE = 0.025  # the confidence with which the detector reads £5 as Ł5
_STRAY_NULS = 0.002  # the share that exports and logs may have; random bytes have twice as many
# Not white space, escapes or the separators of records. They are 7% of random bytes.
_CONTROLS = bytes([*range(2, 9), *range(14, 26)])
_STRAY_CONTROLS = 0.02
_PART_BYTES = 500_000
UNDECODED = Loss("characters", "characters that are not in its encoding")


def read(blob: Blob, budget: Budget) -> Document:
    text, lost, guess = _decoded(blob.payload.data, blob.charset)
    remark = f"The file states no encoding. It was read as {guess}, so some characters may be wrong"
    notes = [Note("remark", plain(remark))] if guess else []
    return Document.of([*notes, Verbatim(text)], lost)


def long_reading(blob: Blob) -> Reading | None:
    """The text of a long file in sound UTF-8, decoded part by part. None for any other file.

    As one string it would be copied at each step, and one emoji would make it 4x as large.
    """
    if blob.payload.size <= _PART_BYTES or (blob.charset or "utf-8").lower() != "utf-8":
        return None
    data, start = blob.payload.data, 0
    parts: list[str] = []
    while start <= len(data):
        end = data.find(b"\n", start + _PART_BYTES)
        end = len(data) if end < 0 else end
        try:
            text = data[start : end + 1].decode("utf-8" if start else "utf-8-sig")
        except UnicodeError:
            return None
        if _may_be_misread(text):
            return None
        text = _with_line_feeds(text)
        parts.append(text[:-1] if end < len(data) else text)  # a line end joins two parts
        start = end + 1
    return Reading(tuple(parts), imitates_markers=any(map(markers.is_imitated, parts)))


def decode(data: bytes, charset: str | None = None) -> tuple[str, list[Loss]]:
    """The text, with "\\n" for line ends and no byte order mark or stray NULs; and what is lost."""
    return _decoded(data, charset)[:2]


def guessed_encoding(data: bytes) -> str:
    """Where the detector has nothing to go by, Windows-1252, as in browsers."""
    import chardet

    # It weighs only the start, which may be all ASCII. Cuts of even length keep pairs together.
    telling = _MUCH_ASCII.sub(lambda run: run[0][:8] + run[0][-8 - len(run[0]) % 2 :], data)
    likely = _IN_USE + _OTHER_ALPHABETS if _WORD_BEYOND_ASCII.search(telling) else _IN_USE
    found = chardet.detect(telling, include_encodings=likely, compat_names=False)
    return found["encoding"] if found["encoding"] and found["confidence"] > _CHANCE else "cp1252"


def _decoded(data: bytes, charset: str | None) -> tuple[str, list[Loss], str | None]:
    stated, guess = _as_stated(data, charset), None
    text, lost = stated or ("", [])
    if not stated or _may_be_misread(text):
        found = guessed_encoding(data)
        if not stated or found.startswith(_UNMISTAKABLE):
            text, lost = _read_as(found, data)
            guess = None if found.startswith(("utf-8", *_UNMISTAKABLE)) else found
    if guess:
        how = f'mime_type="text/plain; charset={guess}" or --type'
        doubt = f"certainty about its encoding: {guess} is a guess (state it, as in {how})"
        lost.append(Loss("characters", doubt))
    controls = len(data) - len(data.translate(None, _CONTROLS)) if guess else 0
    if text.count("\0") > 1 + len(data) * _STRAY_NULS or controls > 1 + len(data) * _STRAY_CONTROLS:
        raise DamagedFileError("it holds binary data, not text")
    text = text.removeprefix("\ufeff").replace("\0", "")
    return _with_line_feeds(text), lost, guess


def _may_be_misread(text: str) -> bool:
    """UTF-16 without its mark and Japanese in seven bits are valid in other encodings too."""
    return "\0" in text or ("\x1b" in text and "\x1b$" in text)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _as_stated(data: bytes, charset: str | None) -> tuple[str, list[Loss]] | None:
    """By its mark, its charset or else UTF-8. None if the bytes belie them."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return _read_as(encoding, data)
    labels = [charset, "utf-8"] if charset else ["utf-8"]
    with suppress(LookupError, ValueError):
        if codecs.lookup(labels[0]).name == "iso8859-1":  # what servers say when nobody told them
            labels.reverse()
    for label in labels:
        with suppress(LookupError, ValueError):  # the label is unknown, or the bytes belie it
            return data.decode(_codec(label)), []
    # One stray byte in a log must not garble all its other characters.
    sound = data.decode(errors="ignore")
    strays = len(data) - len(sound.encode())
    beyond_ascii = len(sound) - len(sound.encode("ascii", errors="ignore"))
    return _read_as("utf-8", data) if 10 * strays <= beyond_ascii else None


def _read_as(encoding: str, data: bytes) -> tuple[str, list[Loss]]:
    try:
        return data.decode(encoding), []
    except UnicodeError:
        return data.decode(encoding, "replace"), [UNDECODED]


def _codec(label: str) -> str:
    name = codecs.lookup(label).name
    return _SUPERSETS.get(name, name)
