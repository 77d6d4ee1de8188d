"""Lines cut out of a picture and turned upright."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...document.layout.lines import is_unspaced
from . import engine
from .engine import Corners, Guess

_SAMPLED = 4
_SURE = 0.95
_MIN_GAP = 0.5  # heights
_LONGEST_WORD = 3  # heights, on average, in scripts that join their letters
_THICKEST_RULE = 0.25  # heights
_OVERHANG = 0.1  # heights: a rule goes on so far above and below a line, and a letter does not
_RULED = 0.8  # of a row of pixels: so much ink is an underline or a table's rule


@dataclass(frozen=True, eq=False)
class Strip:
    picture: Image.Image
    corners: Corners

    @property
    def length(self) -> float:
        """In its own heights."""
        width, height = engine.sides(self.corners)
        return width / max(height, 1)

    @cached_property
    def image(self) -> Image.Image:
        width, height = (max(round(side), 1) for side in engine.sides(self.corners))
        quad = self.corners[[0, 3, 2, 1]].ravel().tolist()
        return self.picture.transform(
            (width, height), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC
        )

    @cached_property
    def guess(self) -> Guess:
        return engine.read_line(self.image)

    @cached_property
    def ink(self) -> NDArray[np.bool_]:
        """Which pixels differ clearly from the paper."""
        grey = np.asarray(self.image.convert("L"), dtype=float)
        contrast = np.abs(grey - np.median(grey))
        return np.asarray(contrast > 0.35 * contrast.max())

    @cached_property
    def looks_written(self) -> bool:
        """Writing is a row of marks with paper between them. A bar, a fence or hatching is not."""
        marks = self.ink[self.ink.mean(axis=1) < _RULED].any(axis=0)
        gaps = np.count_nonzero(marks[:-1] & ~marks[1:])
        return bool(gaps >= max(2, self.length / _LONGEST_WORD))

    @cached_property
    def marks(self) -> list[tuple[float, float]]:
        """Where each letter, or run of them, starts and ends, in shares of its length."""
        ink = self.ink[self.ink.mean(axis=1) < _RULED]
        is_rule = np.convolve(self.ink.mean(axis=0) > _RULED, np.ones(3))[1:-1] > 0
        inked = ink[len(ink) // 8 : -len(ink) // 8].any(axis=0) & ~is_rule
        edges = np.flatnonzero(np.diff(inked, prepend=False, append=False)) / len(inked)
        marks = list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
        # A line has a margin, so what its ends cut through belongs to the cell beside it.
        return [(start, end) for start, end in marks if start > 0 and end < 1] or marks

    def piece(self, start: float, end: float) -> Strip:
        """From one share of its length to another."""
        top, bottom = self.corners[[0, 1]], self.corners[[3, 2]]
        shares = np.array([[1 - start, start], [1 - end, end]])
        return Strip(self.picture, np.concatenate([shares @ top, (shares @ bottom)[::-1]]))

    def turned(self, quarters: int) -> Strip:
        """Anticlockwise."""
        return Strip(self.picture, np.roll(self.corners, -quarters, axis=0))


def upright_strips(picture: Image.Image) -> list[Strip]:
    """The page is turned as a whole, as one line alone is easily taken to be upside down."""
    strips = [Strip(picture, corners) for corners in engine.find_lines(picture)]
    if sum(math.log(max(strip.length, 0.01)) for strip in strips) < -1:
        strips = [strip.turned(1) for strip in strips]
    sample = longest(strips)
    upright = sum(strip.guess.confidence for strip in sample)
    if upright < _SURE * len(sample):
        inverted = sum(strip.turned(2).guess.confidence for strip in sample)
        if inverted > upright + 0.05 * len(sample):
            return [strip.turned(2) for strip in strips]
    return strips


def cells_apart(strip: Strip) -> list[Strip]:
    """The line finder runs over a table's rule, which the model then skips or reads as a 1."""
    height, width = strip.ink.shape
    ruled = np.flatnonzero(strip.ink.all(axis=0))
    rules = np.split(ruled, np.flatnonzero(np.diff(ruled) > 1) + 1)
    if not all(0 < len(rule) < _THICKEST_RULE * height for rule in rules):
        return [strip]
    beyond = Strip(strip.picture, strip.corners + _OVERHANG * _outward(strip.corners)).ink
    cuts = [rule for rule in rules if beyond[:, max(rule[0] - 1, 0) : rule[-1] + 2].any(1).all()]
    edges = [0, *(edge for rule in cuts for edge in (rule[0] - 1, rule[-1] + 2)), width]
    cells = [
        strip.piece(start / width, end / width)
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if end - start > height / 3 and strip.ink[height // 4 : -height // 4, start:end].any()
    ]
    return cells if cuts and cells else [strip]


def _outward(corners: Corners) -> Corners:
    """For each corner, a strip's height away from the line."""
    return corners - corners[::-1]


def numbers_apart(strip: Strip) -> list[Strip]:
    """The model can miss the space between two numbers, and read "1  55.90" as 155.90."""
    text = strip.guess.text
    # Chinese and Japanese have wide gaps beside their punctuation.
    if sum(map(str.isdigit, text)) <= sum(map(is_unspaced, text)) * 3:
        return [strip]
    gaps = ((before[1], after[0]) for before, after in pairwise(strip.marks))
    cuts = [(start + end) / 2 for start, end in gaps if (end - start) * strip.length > _MIN_GAP]
    pieces = [strip.piece(start, end) for start, end in pairwise([0, *cuts, 1])] if cuts else []
    words = [word for piece in pieces for word in piece.guess.text.split()]
    is_better = len(words) > len(text.split()) and "".join(words) == "".join(text.split())
    are_numbers = all(
        p.guess.text[:1] not in ".," and p.guess.text[-1:] not in ".," for p in pieces
    )
    return pieces if is_better and are_numbers else [strip]


def longest(strips: Sequence[Strip]) -> list[Strip]:
    return sorted(strips, key=lambda strip: -strip.length)[:_SAMPLED]
