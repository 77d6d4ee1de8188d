"""A PDF page's characters as PDFium gives them, in fragments that have one look and no space."""

from __future__ import annotations

import ctypes
import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from ...document.model import Style
from .drawing import Drawing
from .geometry import Box, Point
from .objects import Colour, fill_colour
from .opening import Handle

BREAK = "\ufffe"
"""A hyphen at the end of a line."""

_WORD = re.compile(f"[^ \t\r\n\xa0\u2000-\u200a\u202f\u3000{BREAK}]+{BREAK}?|{BREAK}")
# Scripts that run from right to left or downward are put in order by where each letter is.
_is_plain = re.compile(f"[!-\u052f\u2010-\u20cf{BREAK}]+").fullmatch
_core_of = re.compile(r"\w(?:.*\w)?").search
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
    """What the characters of one text object share, or of several that look the same."""

    order: int
    font: Font
    size: float
    angle: int
    """Of its baseline, in degrees against the clock."""
    x: float
    y: float
    """With `x`, a point on its baseline."""
    mode: int
    colour: Colour | None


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
    colour: str = ""
    opens_cell: bool = False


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
        self._settings: dict[tuple[bytes, float, float], tuple[float, int, float, float]] = {}
        """Level text in one font with the same bottom and top has one size and one baseline."""
        self.text = re.sub("[\x02\ufffe]", self._hyphen_or_unknown, self._characters())

    @property
    def fonts(self) -> Iterable[Font]:
        """Those of the fragments."""
        return self._fonts.values()

    def fragments(self) -> list[Fragment]:
        fragments: list[Fragment] = []
        handle, page_text, done = self._handle, self.text, 0
        for start, end, look, box in self._spans():
            is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, start) == 1
            if is_unmapped:  # it may be only a ligature that the word begins with
                is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, (start + end) // 2) == 1
            text, before = page_text[start:end], page_text[done:start]
            fragment = Fragment(text, start, end, look, box, before, is_unmapped)
            if box[2] - box[0] > 1.5 * look.size * (end - start) and not look.font.is_type_3:
                fragments += self.letters(fragment)  # spread over the cells of a table
            else:
                fragments.append(fragment)
            done = end
        return fragments

    def objects_of(self, fragment: Fragment) -> list[Handle]:
        """The text object of each of its characters."""
        return [*map(self.object_at, range(fragment.start, fragment.end))]

    def object_at(self, index: int) -> Handle:
        return raw.FPDFText_GetTextObject(self._handle, index)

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

    def origin(self, index: int) -> Point:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def tight_box(self, index: int) -> Box:
        edges = [ctypes.c_double() for _ in range(4)]
        raw.FPDFText_GetCharBox(self._text_page, index, *edges)
        left, right, bottom, top = (edge.value for edge in edges)
        return left, bottom, right, top

    def middle(self, index: int) -> complex:
        left, bottom, right, top = self.tight_box(index)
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

    def _spans(self) -> Iterator[tuple[int, int, Look, Box]]:
        """The words, cut wherever their look changes."""
        handle, object_at, looks = self._handle, raw.FPDFText_GetTextObject, self._looks
        for word in _WORD.finditer(self.text):
            start, end = word.span()
            key = bytes(item := object_at(handle, start))
            box = self._box(start, end)
            look = looks.get(key) or self._look(item, key, start)
            if (
                end - start == 1
                or key == bytes(last := object_at(handle, end - 1))
                or self._is_uniform(word, look, box, last)
            ):
                yield start, end, look, box
                continue
            for at in range(start + 1, end):
                if (its_key := bytes(item := object_at(handle, at))) != key:
                    yield start, at, look, self._box(start, at)
                    start, key = at, its_key
                    look = looks.get(key) or self._look(item, key, at)
            yield start, end, look, self._box(start, end)

    def _is_uniform(self, word: re.Match[str], look: Look, box: Box, last: Handle) -> bool:
        """Whether a word of several objects has one look. Browsers paint each letter as one.

        Font and colour are compared at its ends and inside its punctuation. Heights are compared
        throughout, for the sake of H₂O.
        """
        text, (start, end) = word[0], word.span()
        if look.angle or not _is_plain(text) or not _is_like(last, look):
            return False
        handle, rect, top = self._handle, self._rect, box[3]
        # Objects of several letters may be cells that touch, and so may two digits.
        if bytes(raw.FPDFText_GetTextObject(handle, end - 2)) == bytes(last):
            return False
        second = bytes(raw.FPDFText_GetTextObject(handle, start + 1))
        if text[-1].isalnum() and (end - start == 2 or self._looks.get(second) is look):
            return False
        for at in range(start, end):
            raw.FPDFText_GetLooseCharBox(handle, at, rect)
            if rect.top != top:
                return False
        if text.isalnum() or not (core := _core_of(self.text, start, end)):
            return True
        inner = {core.start(), core.end() - 1} - {start, end - 1}
        return all(_is_like(raw.FPDFText_GetTextObject(handle, at), look) for at in inner)

    def _look(self, item: Handle, key: bytes, index: int) -> Look:
        handle = raw.FPDFTextObj_GetFont(item)
        font = self._fonts.get(bytes(handle)) or self._font(handle)
        _, bottom, _, top = self._box(index, index + 1)
        line = font.key, bottom, top
        setting = self._settings.get(line)
        if not setting or setting[1] or font.is_type_3 or bottom == top:
            setting = self._settings[line] = self._setting(index)
        size, angle, x, y = setting
        order, mode = self._orders.get(key, 0), raw.FPDFTextObj_GetTextRenderMode(item)
        look = self._looks[key] = Look(order, font, size, angle, x, y, mode, fill_colour(item))
        return look

    def _setting(self, index: int) -> tuple[float, int, float, float]:
        """A character's size, angle and origin."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
        size = raw.FPDFText_GetFontSize(self._handle, index)  # a negative one turns the line over
        height = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
        angle = math.degrees(math.atan2(b * size, a * size)) if b or a * size < 0 else 0
        return (
            height if 0 < height < math.inf else 1.0,
            round(angle) % 360 if angle and math.isfinite(angle) else 0,
            *self.origin(index),
        )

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


def _is_like(item: Handle, look: Look) -> bool:
    return (
        bytes(raw.FPDFTextObj_GetFont(item)) == look.font.key and fill_colour(item) == look.colour
    )
