"""The colours that a page gives its words and cells."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from lxml.etree import Element

from ...document.colours import SIGNALS, name_of, name_of_fill

TAGS = frozenset({"a", "button", "code", "font", "mark", "td", "th", "tr"})
"""Of the elements that change the colours without a word from CSS."""

_OF_THE_THEME = ("a", "button", "code")
_WHITE = 0xFFFFFF
_HEX = re.compile(r"#?([0-9a-f]{6})")
_RGB = re.compile(r"rgba?\((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3})(?:[,/ ]+(\d?\.?\d+)(%?))?\s*\)")
_VALUE = re.compile(r"[#\w-]+(?:\([^)]*\))?")


class Paint(NamedTuple):
    """Names of colours, as an element hands them down to what it holds."""

    ink: str | None = None
    highlight: str | None = None
    fill: str | None = None
    is_theme: bool = False
    """In a link, a button or code, whose colours only say what it is."""

    def within(self, element: Element, declared: dict[str, str], is_inline: bool) -> Paint:
        tag = element.tag
        if self.is_theme:
            return self
        if tag in _OF_THE_THEME:
            return Paint(None, self.highlight, None, is_theme=True) if self.highlight else THEME
        ink, highlight, fill, _ = self
        if stated := declared.get("color") or element.get("color"):
            ink = ink if stated == "inherit" else name(stated)
            # What a style sheet colours, a theme has mostly chosen, and not the writer.
            if ink not in SIGNALS and not element.get("color") and not _states(element, stated):
                ink = None
        ground = declared.get("background") or element.get("bgcolor")
        if tag in ("td", "th", "tr"):
            fill = name_of_fill(_rgb(ground)) if ground else None if tag == "tr" else fill
        elif tag == "mark":
            highlight = name(ground or "") or "yellow"
        elif ground and (is_inline or (tag in ("p", "li") and _states(element, ground))):
            highlight = name(ground) or highlight
        return Paint(ink, highlight, fill)


THEME = Paint(is_theme=True)


def name(stated: str) -> str | None:
    """Of a colour as CSS states it."""
    return name_of(_rgb(stated))


def _states(element: Element, value: str) -> bool:
    return value in element.get("style", "").lower()


@lru_cache(maxsize=1024)
def _rgb(stated: str) -> int:
    """As it looks on white, which is also what no colour counts as."""
    for value in _VALUE.findall(stated.lower()):
        if found := _HEX.fullmatch(value):
            return int(found[1], 16)
        if found := _RGB.fullmatch(value):
            opacity = min(float(found[4] or 1) / (100 if found[5] else 1), 1)
            parts = (255 - (255 - min(int(part), 255)) * opacity for part in found.groups()[:3])
            return int.from_bytes(bytes(map(round, parts)))
        from PIL import ImageColor

        with suppress(ValueError):  # another part of `background`, such as "no-repeat"
            red, green, blue, *alpha = ImageColor.getrgb(value)
            return _WHITE if alpha == [0] else red << 16 | green << 8 | blue
    return _WHITE
