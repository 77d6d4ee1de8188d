"""The markers of list items, and how deep each item is."""

from __future__ import annotations

import re
from typing import NamedTuple

from .lines import Line

BULLETS = frozenset("•◦▪▫‣⁃●·∙➢➤►▶❖\uf0b7\uf0a7\uf0d8\uf076")
# These may carry a meaning, as a tick or a footnote's star does, so they are kept as they are.
_SIGNS = frozenset("-–—*○■□☐☑☒✓✔✗✘◆♦")
_COUNT = r"(?:\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})"
_NUMBER = re.compile(rf"{_COUNT}[.)]|\({_COUNT}\)|\[\d{{1,3}}\]|\d{{1,2}}(?:\.\d{{1,2}})+\.")
_INITIAL = re.compile(r"[A-Z]\.")


class Marker(NamedTuple):
    text: str
    left: float
    right: float
    size: float
    """Of its line."""


def marker_of(line: Line) -> str:
    """What would open an item, if the line is one; else nothing."""
    first = line.words[0]
    if len(line.words) < 2 or first.styles:
        return ""
    if first.text in BULLETS:
        return first.text
    second = line.words[1]
    if second.is_joined or first.is_joined:
        return ""
    if first.text == "o" or _INITIAL.fullmatch(first.text):  # a word, unless a tab follows
        return first.text if second.left - first.right > 0.6 * line.size else ""
    return first.text if first.text in _SIGNS or _NUMBER.fullmatch(first.text) else ""


class Nesting:
    """Follows the indents of a list's markers."""

    def __init__(self) -> None:
        self._open: list[Marker] = []

    def depth_of(self, marker: Marker) -> int:
        slack = 0.6 * marker.size
        if self._open and marker.left - self._open[-1].left > 8 * marker.size:  # the next column
            self.end()
        # Numbers may be aligned at either side.
        while self._open and (
            marker.left < self._open[-1].left + slack
            or abs(marker.right - self._open[-1].right) < slack / 2
        ):
            self._open.pop()
        self._open.append(marker)
        return len(self._open) - 1

    def end(self) -> None:
        self._open.clear()
