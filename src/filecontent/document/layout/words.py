"""What the layout step is given. The text is upright, x grows to the right and y downward."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..model import Style
from ..places import NOWHERE, Box, Place


class Word(NamedTuple):
    """Characters in one style. Layout regroups words and never retypes them."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    """Of its font, in the unit of the box."""
    is_bold: bool = False
    styles: tuple[Style, ...] = ()
    is_joined: bool = False
    """No space parts it from the word before, as the 5 of 10⁵ or the rest of a broken word."""
    colour: str = ""
    """The name that goes with the style "coloured"."""
    opens_cell: bool = False
    """It is known to begin a cell, though it touches the word before."""


class Rule(NamedTuple):
    """A horizontal or vertical line, or the edge of a shaded area."""

    left: float
    top: float
    right: float
    bottom: float


def box_around(words: Iterable[Word]) -> Box:
    _, lefts, tops, rights, bottoms, *_ = zip(*words, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def place_at(shares: Box) -> Place:
    """The place of as much of a box as is on the page."""
    left, top, right, bottom = shares
    if not (left <= 1 and top <= 1 and right >= 0 and bottom >= 0):
        return NOWHERE
    left, top, right, bottom = max(left, 0.0), max(top, 0.0), min(right, 1.0), min(bottom, 1.0)
    return Place(box=(round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)))
