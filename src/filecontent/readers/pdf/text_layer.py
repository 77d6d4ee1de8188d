"""A PDF page's characters as PDFium gives them, in fragments that have one look and no space."""

from __future__ import annotations

import ctypes
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from ...document.model import Style
from .drawing import Drawing
from .geometry import Box
from .opening import Handle

BREAK = "\ufffe"
"""A hyphen at the end of a line."""

_WORD = re.compile(f"[^ \t\r\n\xa0\u2000-\u200a\u202f\u3000{BREAK}]+{BREAK}?|{BREAK}")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ufffe\uffff]")
_BOLD = re.compile(r"(?i:bold|black|heavy|demi(?!light)|cmbx|cmb10|sfbx)|-Medi(?!um)|[-.,](Bd|B\b)")
_DINGBATS = re.compile(r"(?i)(w(?:ing|eb)dings)[ -]?([23]?)")


class Font(NamedTuple):
    key: bytes
    name: str
    is_bold: bool
    is_type_3: bool
    dingbats: str
    """The family, if it shows pictures in the place of letters."""


@dataclass(slots=True, eq=False)
class Look:
    """What the characters of one text object share."""

    item: Handle
    order: int
    font: Font
    size: float
    angle: int
    """Of its baseline, in degrees against the clock."""
    x: float
    y: float
    mode: int


@dataclass(slots=True, eq=False)
class Fragment:
    text: str
    start: int
    end: int
    look: Look
    box: Box
    before: str
    """The white space between it and the fragment before, whether in the file or PDFium's guess."""
    is_unmapped: bool
    # The rest is set once it is known which way is up.
    left: float = 0.0
    right: float = 0.0
    base: float = 0.0
    styles: tuple[Style, ...] = ()
    is_joined: bool = False


class TextLayer:
    def __init__(self, page: PdfPage, drawing: Drawing) -> None:
        self._text_page = page.get_textpage()  # it is closed with its page
        self._handle = self._text_page.raw
        self._rect, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()  # for PDFium to fill in
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._orders = drawing.text_orders
        # Handles are compared by their bytes, as each call gives a new Python object.
        self._looks: dict[bytes, Look] = {}
        self._fonts: dict[bytes, Font] = {}
        self.text = re.sub("[\x02\ufffe]", self._hyphen_or_unknown, self._characters())

    def fragments(self) -> list[Fragment]:
        fragments: list[Fragment] = []
        handle, page_text, done = self._handle, self.text, 0
        for start, end, look in self._spans():
            is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, start) == 1
            if is_unmapped:  # it may be only a ligature that the word begins with
                is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, (start + end) // 2) == 1
            text, before = page_text[start:end], page_text[done:start]
            box = self._box(start, end)
            fragment = Fragment(text, start, end, look, box, before, is_unmapped)
            if box[2] - box[0] > 1.5 * look.size * (end - start) and not look.font.is_type_3:
                fragments += self.letters(fragment)  # spread over the cells of a table
            else:
                fragments.append(fragment)
            done = end
        return fragments

    def letters(self, fragment: Fragment) -> Iterator[Fragment]:
        """A fragment for each character, unless they no longer match PDFium's one for one."""
        if len(fragment.text) != fragment.end - fragment.start or not fragment.text.isprintable():
            yield fragment
            return
        for at, letter in enumerate(fragment.text, fragment.start):
            before = fragment.before if at == fragment.start else ""
            box = self._box(at, at + 1)
            yield replace(fragment, text=letter, start=at, end=at + 1, box=box, before=before)

    def follows_guessed_space(self, fragment: Fragment) -> bool:
        if fragment.before == " ":
            return bool(raw.FPDFText_IsGenerated(self._handle, fragment.start - 1))
        return " " not in fragment.before

    def middle(self, index: int) -> complex:
        edges = [ctypes.c_double() for _ in range(4)]
        raw.FPDFText_GetCharBox(self._text_page, index, *edges)
        left, right, bottom, top = (edge.value for edge in edges)
        return complex(left + right, bottom + top) / 2

    def within(self, box: Box) -> str:
        """The text inside, on one line."""
        return _UNPRINTABLE.sub("", " ".join(self._text_page.get_text_bounded(*box).split()))

    def _characters(self) -> str:
        """One for each of PDFium's indices."""
        count = self._text_page.count_chars()
        text: str = self._text_page.get_text_range()
        if len(text) == count:
            return text
        # That text has left out control codes, or has paired surrogates.
        codes = map(raw.FPDFText_GetUnicode, repeat(self._handle), range(count))
        return "".join([chr(code) if code <= sys.maxunicode else "\0" for code in codes])

    def _hyphen_or_unknown(self, found: re.Match[str]) -> str:
        return BREAK if raw.FPDFText_IsHyphen(self._text_page, found.start()) else "\0"

    def _box(self, start: int, end: int) -> Box:
        """Around the first and the last of these characters."""
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._handle, start, rect)
        left, bottom, right, top = rect.left, rect.bottom, rect.right, rect.top
        if end - start == 1:
            return left, bottom, right, top
        raw.FPDFText_GetLooseCharBox(self._handle, end - 1, rect)
        if rect.top == top and rect.right >= right:  # the common case, and the quickest
            return left, bottom, rect.right, top
        return (
            min(left, rect.left),
            min(bottom, rect.bottom),
            max(right, rect.right),
            max(top, rect.top),
        )

    def _spans(self) -> Iterator[tuple[int, int, Look]]:
        """The words, cut wherever another text object begins."""
        handle, object_at, looks = self._handle, raw.FPDFText_GetTextObject, self._looks
        for word in _WORD.finditer(self.text):
            start, end = word.span()
            key = bytes(item := object_at(handle, start))
            if end - start > 1 and key != bytes(object_at(handle, end - 1)):
                for at in range(start + 1, end):
                    if (its_key := bytes(here := object_at(handle, at))) != key:
                        yield start, at, looks.get(key) or self._look(item, key, start)
                        start, item, key = at, here, its_key
            yield start, end, looks.get(key) or self._look(item, key, start)

    def _look(self, item: Handle, key: bytes, index: int) -> Look:
        matrix, x, y = self._matrix, self._x, self._y
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
        size = raw.FPDFText_GetFontSize(self._handle, index)  # a negative one turns the line over
        height = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
        angle = math.degrees(math.atan2(b * size, a * size)) if b or a * size < 0 else 0
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        font = raw.FPDFTextObj_GetFont(item)
        look = self._looks[key] = Look(
            item,
            self._orders.get(key, 0),
            self._fonts.get(bytes(font)) or self._font(font),
            height if 0 < height < math.inf else 1.0,
            round(angle) % 360 if angle and math.isfinite(angle) else 0,
            x.value,
            y.value,
            raw.FPDFTextObj_GetTextRenderMode(item),
        )
        return look

    def _font(self, handle: Handle) -> Font:
        name = ctypes.create_string_buffer(256)
        raw.FPDFFont_GetBaseFontName(handle, name, len(name))
        base_name = name.value.decode("latin-1").rpartition("+")[2]
        # Only a Type 3 font has neither a program of its own nor one that stands in for it.
        size = ctypes.c_size_t()
        raw.FPDFFont_GetFontData(handle, None, 0, size)
        is_bold = bool(_BOLD.search(base_name) or raw.FPDFFont_GetFlags(handle) & 1 << 18)
        family = _DINGBATS.search(base_name)
        dingbats = f"{family[1].title()} {family[2]}".strip() if family else ""
        font = Font(bytes(handle), base_name, is_bold, not size.value, dingbats)
        self._fonts[font.key] = font
        return font
