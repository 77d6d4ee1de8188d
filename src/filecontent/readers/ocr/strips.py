"""Lines cut out of a picture, turned upright, and their words placed on a straight page."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np
from PIL import Image

from ...document.layout.lines import is_right_to_left, is_unspaced
from ...document.layout.words import Word
from . import engine
from .engine import Corners, Guess

_SAMPLED = 4
_SURE = 0.95
_EM = 0.75  # of a strip's height, which has a margin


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


def longest(strips: Sequence[Strip]) -> list[Strip]:
    return sorted(strips, key=lambda strip: -strip.length)[:_SAMPLED]


def placed_words(lines: Sequence[tuple[Strip, str]]) -> list[Word]:
    """Row by row, from the top."""
    across, down = sum((s.corners[1] - s.corners[0] for s, _ in lines), np.zeros(2))
    straighten = np.array([[across, -down], [down, across]]) / (math.hypot(across, down) or 1)
    usual = median(min(engine.sides(strip.corners)) for strip, _ in lines)
    origin = np.concatenate([strip.corners @ straighten for strip, _ in lines]).min(axis=0)
    boxes = []
    for strip, text in lines:
        corners = strip.corners @ straighten - origin
        height = min(engine.sides(corners))
        # Heights vary with the letters in a line, so only a clear difference is another size.
        size = _EM * (height if height > 1.5 * usual else usual)
        left, right = corners[[0, 3], 0].mean(), corners[[1, 2], 0].mean()
        left, right = sorted((float(left), float(right)))
        margin, middle = min(0.15 * height, (right - left) / 4), float(corners[:, 1].mean())
        boxes.append(
            Word(text, left + margin, middle - size / 2, right - margin, middle + size / 2, size)
        )
    # The layout step's few absolute measures are in points.
    scale = 10 / (_EM * usual)
    boxes = [Word(box.text, *(scale * measure for measure in box[1:6])) for box in boxes]
    return [word for row in _rows(boxes) for box in row for word in _split(box)]


def _rows(boxes: list[Word]) -> Iterator[list[Word]]:
    rows: list[list[Word]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        first = rows[-1][0] if rows else None
        if first and box.top + box.bottom - first.top - first.bottom < min(box.size, first.size):
            rows[-1].append(box)
        else:
            rows.append([box])
    for row in rows:
        is_reversed = sum(is_right_to_left(box.text) for box in row) > len(row) / 2
        yield sorted(row, key=lambda box: box.left, reverse=is_reversed)


def _split(line: Word) -> Iterator[Word]:
    """Each word gets its share of the line's box."""
    texts = line.text.split()
    widths = [sum(2 if is_unspaced(character) else 1 for character in text) for text in texts]
    unit = (line.right - line.left) / (sum(widths) + 0.5 * (len(texts) - 1))
    is_reversed, start = is_right_to_left(line.text), 0.0
    for text, width in zip(texts, widths, strict=True):
        left = line.right - start - width * unit if is_reversed else line.left + start
        yield line._replace(text=text, left=left, right=left + width * unit)
        start += (width + 0.5) * unit
