"""A page's words with their boxes, which blocks do not keep."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..places import Box
from .lines import is_unspaced
from .words import Word

Run = tuple[Sequence[Word], Callable[[Box], Box | None]]
"""Words that run in one direction, and how to turn a box of theirs into shares of the page."""


class PageWord(NamedTuple):
    text: str
    box: Box
    """In shares of the page."""
    line: int
    along: float
    """It grows from the start of the line to its end."""


class Wording(NamedTuple):
    words: tuple[PageWord, ...] = ()
    """In the order in which the reader met them."""
    turn: int = 0
    """Degrees anticlockwise, in quarters of a circle, by which the page is turned to be read."""


def wording_of(runs: Iterable[Run], degrees: float) -> Wording:
    """`degrees` is the turn that levels most of the text."""
    found: list[PageWord] = []
    line = 0
    for words, on_page in runs:
        lines, first = {}, None
        for word in sorted(words, key=lambda word: word.top + word.bottom):
            if not (first and _are_level(first, word)):
                first, line = word, line + 1
            lines[word] = line
        found += (
            PageWord(part.text, box, lines[word], part.left)
            for word in words
            for part in _parts(word)
            if (box := on_page((part.left, part.top, part.right, part.bottom)))
        )
    return Wording(tuple(found), quarter_turn(degrees, "".join(word.text for word in found)))


def quarter_turn(degrees: float, text: str) -> int:
    """The nearest. Chinese and Japanese may run downward on a page that needs none."""
    turn = round(degrees / 90) % 4 * 90
    return 0 if turn == 90 and 2 * sum(map(is_unspaced, text)) > len(text) else turn


def _are_level(one: Word, other: Word) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.4 * min(one.bottom - one.top, other.bottom - other.top)


def _parts(word: Word) -> Iterator[Word]:
    """In a script without spaces a word may be a whole line, so each character gets its share."""
    if not any(map(is_unspaced, word.text)):
        yield word
        return
    widths = [2 if is_unspaced(character) else 1 for character in word.text]
    left, unit = word.left, (word.right - word.left) / sum(widths)
    for character, width in zip(word.text, widths, strict=True):
        yield word._replace(text=character, left=left, right=left + width * unit)
        left += width * unit
