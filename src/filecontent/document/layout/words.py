"""What the layout step is given. The text is upright, x grows to the right and y downward."""

from __future__ import annotations

from typing import NamedTuple

from ..model import Style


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


class Rule(NamedTuple):
    """A horizontal or vertical line, or the edge of a shaded area."""

    left: float
    top: float
    right: float
    bottom: float
