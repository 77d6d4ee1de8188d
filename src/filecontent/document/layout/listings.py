"""Source code, whose indents carry meaning."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..places import Box
from .lines import Line
from .words import box_around

_CODE_START = re.compile(r"[\w.\[\] ]{1,30} [-+:]?= |(?:#|//|>>>|\$) |<.*>$")
_CODE_END = re.compile(r"[{}]$|\w\(.*\)[;:]?$")
_MAX_LINE = 200  # characters


class Listing(NamedTuple):
    text: str
    box: Box


def reads_as_code(line: Line) -> bool:
    text = line.text
    if len(text) > _MAX_LINE:
        return False
    return bool(_CODE_START.match(text) or (text[-1:] in "{});:" and _CODE_END.search(text)))


def with_listings(lines: list[Line]) -> Iterator[Line | Listing]:
    """Each run of code in a fixed-width font becomes one block."""
    at = 0
    while at < len(lines):
        end, width = at + 1, _letter_width(lines[at])
        while width and end < len(lines) and lines[end].is_under(lines[end - 1], 4, 20):
            if abs(_letter_width(lines[end]) - width) > 0.03 * width:
                break
            end += 1
        run, at = lines[at:end], end
        if len(run) > 1 and sum(map(reads_as_code, run)) >= max(2, len(run) / 4):
            yield Listing(
                _typed(run, width), box_around(word for line in run for word in line.words)
            )
        else:
            yield from run


def _letter_width(line: Line) -> float:
    """0 unless all its letters are equally wide, and plain."""
    width = 0.0
    for word in line.words:
        own = (word.right - word.left) / (len(word.text) or 1)
        width = width or own
        if word.styles or own < 0.3 * word.size or abs(own - width) > 0.03 * width:
            return 0
    return width


def _typed(lines: list[Line], width: float) -> str:
    margin = min(line.left for line in lines)
    pitch = min(below.top - above.top for above, below in pairwise(lines))
    pieces = []
    for at, line in enumerate(lines):
        if at:
            pieces.append("\n" if line.top - lines[at - 1].top < 1.5 * pitch else "\n\n")
        edge = margin
        for place, word in enumerate(line.words):
            spaces = min(round((word.left - edge) / width), _MAX_LINE)
            pieces.append(" " * max(spaces, bool(place) and not word.is_joined) + word.text)
            edge = word.right
    return "".join(pieces)
