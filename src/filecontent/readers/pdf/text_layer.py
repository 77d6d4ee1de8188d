"""A PDF page's text layer, and whether it can be believed."""

from __future__ import annotations

import ctypes
import re
from enum import Enum, auto

from pypdfium2 import PdfPage, raw

from . import rtl

_SAMPLES = 32
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ufffd\uffff]")
_MEANINGLESS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_BROKEN_WORD = re.compile(r"\ufffe(\w*)")
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}


class Legibility(Enum):
    CLEAR = auto()
    DOUBTFUL = auto()
    """Some of its fonts do not say which characters their glyphs stand for."""
    GARBLED = auto()


class TextLayer:
    def __init__(self, page: PdfPage) -> None:
        self._text_page = page.get_textpage()  # it is closed with its page
        self._handle = self._text_page.raw
        self._count: int = raw.FPDFText_CountChars(self._handle)
        self._buffer = (ctypes.c_ushort * (2 * self._count + 1))()  # a character may take two units

    def read(self) -> tuple[str, Legibility]:
        """The text in reading order; none of it if it is garbled."""
        units = raw.FPDFText_GetText(self._handle, 0, self._count, self._buffer)
        encoded = ctypes.string_at(self._buffer, 2 * max(units - 1, 0))
        text = encoded.decode("utf-16-le", errors="replace")
        legibility = self._legibility(text)
        if legibility is Legibility.GARBLED:
            return "", legibility
        if rtl.has_letters(text):
            by_unit = "".join(map(chr, memoryview(encoded).cast("H")))  # as PDFium counts
            mended = rtl.mended(by_unit, self._position)
            text = mended.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return _tidied(text), legibility

    def within(self, box: tuple[float, float, float, float]) -> str:
        """The text inside (left, bottom, right, top), on one line."""
        left, bottom, right, top = box
        units = raw.FPDFText_GetBoundedText(
            self._handle, left, top, right, bottom, self._buffer, 2 * self._count
        )
        text = ctypes.string_at(self._buffer, 2 * units).decode("utf-16-le", errors="replace")
        return " ".join(_tidied(text).split())

    def _legibility(self, text: str) -> Legibility:
        if not self._count:
            return Legibility.CLEAR
        places = range(0, self._count, self._count // _SAMPLES + 1)
        unmapped = sum(raw.FPDFText_HasUnicodeMapError(self._handle, at) == 1 for at in places)
        sample = "".join(text[:: len(text) // 400 + 1].split()) or " "
        meaningless = len(_MEANINGLESS.findall(sample)) / len(sample)
        doubt = max(unmapped / len(places), meaningless)
        if doubt < 0.15:
            return Legibility.CLEAR
        # Old TeX fonts have no map either, but their codes are ASCII.
        looks_like_prose = sum("a" <= c <= "z" for c in sample) > len(sample) / 2
        return Legibility.DOUBTFUL if doubt < 0.5 or looks_like_prose else Legibility.GARBLED

    def _position(self, text_index: int) -> float:
        index = raw.FPDFText_GetCharIndexFromTextIndex(self._handle, text_index)
        edges, matrix = [ctypes.c_double() for _ in range(4)], raw.FS_MATRIX()
        raw.FPDFText_GetCharBox(self._handle, index, *edges)
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        left, right, bottom, top = (edge.value for edge in edges)
        size = raw.FPDFText_GetFontSize(self._handle, index)  # a negative one turns the line over
        baseline = complex(matrix.a, matrix.b) * size or 1
        return float((complex(left + right, bottom + top) / 2 / baseline * abs(baseline)).real)


def _tidied(text: str) -> str:
    text = _UNPRINTABLE.sub("", text.replace(" \r\n", "\n"))
    for ligature, letters in _LIGATURES.items():
        text = text.replace(ligature, letters)
    return _BROKEN_WORD.sub(_rejoined, text).strip()


def _rejoined(hyphen: re.Match[str]) -> str:
    """PDFium marks every hyphen at a line's end, whether or not it belongs to the word."""
    text, tail = hyphen.string, hyphen[1]
    head = re.split(r"[^\w-]", text[max(hyphen.start() - 30, 0) : hyphen.start()])[-1]
    belongs = (
        not tail[:1].isalpha()
        or (tail[0].isupper() and not head.isupper())
        or "-" in head
        or text.startswith("-", hyphen.end())
        or f"{head}-{tail}" in text
    )
    return f"-{tail}" if belongs else tail
