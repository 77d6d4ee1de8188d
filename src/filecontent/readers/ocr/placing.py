"""From lines of text to words on a straight page, in the order that the layout step expects."""

from __future__ import annotations

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...document.layout.lines import is_right_to_left, is_unspaced
from ...document.layout.words import Word
from ...document.places import WHOLE_PAGE, Box
from . import engine
from .skew import straightening
from .strips import Strip

_EM = 0.75  # of a strip's height, which has a margin
_POINTS = 10.0  # the size of usual letters: the layout step's few absolute measures are in points
_MIN_PROSE_LINES = 4
_MIN_PROSE_LETTERS = 18
_MAX_CUTS = 8
_MAX_MISS = 1.5  # letters

_Span = tuple[float, float]


class Levelled(NamedTuple):
    """The picture, turned so that its lines are level, and scaled from pixels to points."""

    matrix: NDArray[np.float64]
    origin: NDArray[np.float64]
    size: tuple[float, float]
    pixels: tuple[int, int]

    @classmethod
    def of(cls, strips: Sequence[Strip]) -> Levelled:
        usual = median(min(engine.sides(strip.corners)) for strip in strips)
        matrix = straightening(strips) * _POINTS / (_EM * usual)
        pixels = strips[0].picture.size
        corners = _corners(WHOLE_PAGE) * pixels @ matrix
        width, height = np.ptp(corners, axis=0).tolist()
        return cls(matrix, corners.min(axis=0), (width, height), pixels)

    @property
    def degrees(self) -> float:
        """By which the picture was turned anticlockwise."""
        return math.degrees(math.atan2(self.matrix[1, 0], self.matrix[0, 0]))

    def as_shown(self, box: Box, within: Box) -> Box:
        """From shares of the levelled picture to shares of the page on which the picture lies."""
        pixels = (_corners(box) * self.size + self.origin) @ np.linalg.inv(self.matrix)
        shares = (pixels / self.pixels).clip(0, 1) * np.subtract(within[2:], within[:2])
        shares = (shares + within[:2]).round(4)
        (left, top), (right, bottom) = shares.min(axis=0).tolist(), shares.max(axis=0).tolist()
        return left, top, right, bottom

    def word_as_shown(self, box: Box, within: Box) -> Box:
        """As `as_shown`, from points."""
        (left, top, right, bottom), (width, height) = box, self.size
        return self.as_shown((left / width, top / height, right / width, bottom / height), within)


def _corners(box: Box) -> NDArray[np.float64]:
    return np.array([(x, y) for x in box[::2] for y in box[1::2]], dtype=float)


def placed_words(lines: Sequence[tuple[Strip, str]], page: Levelled) -> list[list[Word]]:
    """For each column of prose, and each region above or below them, its words row by row."""
    marks = dict(_boxes(lines, page))
    return [
        [word for row in _rows(region) for box in row for word in _split(box, marks[box])]
        for region in _regions(list(marks))
    ]


def _regions(boxes: list[Word], cuts: int = _MAX_CUTS) -> list[list[Word]]:
    """Columns are parted before tables are looked for: row by row, they look like one."""
    gutters = {math.floor(box.left) - 1 for box in boxes if _is_wordy(box)} if cuts else ()
    pairs = [pair for gutter in sorted(gutters) for pair in _columns_beside(boxes, gutter)]
    if not pairs:
        return [boxes] if boxes else []
    left, right = max(pairs, key=lambda pair: len(pair[0]) + len(pair[1]))
    inside = {*left, *right}
    top = min(box.top for box in inside)
    above = [box for box in boxes if box not in inside and box.top < top]
    below = [box for box in boxes if box not in inside and box.top >= top]
    if sum(is_right_to_left(box.text) for box in inside) > len(inside) / 2:
        left, right = right, left
    return [found for part in (above, left, right, below) for found in _regions(part, cuts - 1)]


def _columns_beside(boxes: list[Word], gutter: float) -> Iterator[tuple[list[Word], list[Word]]]:
    """The two sides of each stretch of the gutter that no line crosses, if both are prose."""
    crossing = {box for box in boxes if box.left < gutter < box.right}
    heights = sorted(box.top for box in crossing)
    stretches: defaultdict[int, tuple[list[Word], list[Word]]] = defaultdict(lambda: ([], []))
    for box in boxes:
        if box not in crossing:
            stretches[bisect(heights, box.top)][box.left >= gutter].append(box)
    return (sides for sides in stretches.values() if all(map(_is_prose, sides)))


def _is_wordy(box: Word) -> bool:
    return _width("".join(filter(str.isalpha, box.text))) >= _MIN_PROSE_LETTERS


def _is_prose(boxes: list[Word]) -> bool:
    """Whether its lines are long, and sentences run on from one to the next."""
    wordy = [box for box in boxes if _is_wordy(box)]
    run_on = sum(box.text[0].isalpha() and not box.text[0].isupper() for box in wordy)
    return len(wordy) >= max(_MIN_PROSE_LINES, 0.6 * len(boxes)) and run_on >= 0.35 * len(wordy)


def _width(text: str) -> int:
    return sum(2 if is_unspaced(character) else 1 for character in text)


def _boxes(
    lines: Sequence[tuple[Strip, str]], page: Levelled
) -> Iterator[tuple[Word, list[_Span]]]:
    """Each whole line as one word, and where it has ink."""
    usual = _POINTS / _EM
    for strip, text in lines:
        corners = strip.corners @ page.matrix - page.origin
        height = min(engine.sides(corners))
        # Heights vary with the letters in a line, so only a clear difference is another size.
        size = _EM * height if height > 1.5 * usual else _POINTS
        left, right = corners[[0, 3], 0].mean(), corners[[1, 2], 0].mean()
        left, right = sorted((float(left), float(right)))
        margin, middle = min(0.15 * height, (right - left) / 4), float(corners[:, 1].mean())
        box = Word(text, left + margin, middle - size / 2, right - margin, middle + size / 2, size)
        width = right - left
        yield box, [(left + start * width, left + end * width) for start, end in strip.marks]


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


def _split(line: Word, marks: list[_Span]) -> Iterator[Word]:
    """`marks` are where the line has ink."""
    order = -1 if is_right_to_left(line.text) else 1
    texts = line.text.split()
    spans = _spans([_width(text) for text in texts[::order]], marks or [(line.left, line.right)])
    for text, (left, right) in zip(texts, spans[::order], strict=True):
        yield line._replace(text=text, left=left, right=right)


def _spans(widths: list[int], marks: list[_Span]) -> list[_Span]:
    """Words are parted at the widest gap that lies about where their lengths put a space."""
    left, right = marks[0][0], marks[-1][1]
    unit = (right - left) / (sum(widths) + 0.5 * (len(widths) - 1))
    starts = list(accumulate(((width + 0.5) * unit for width in widths[:-1]), initial=left))
    gaps = sorted(range(1, len(marks)), key=lambda at: marks[at - 1][1] - marks[at][0])
    for at in gaps[: len(widths) - 1]:
        before, after = marks[at - 1][1], marks[at][0]
        # The gap itself takes no letters, however wide it is.
        share = (before - left) / (right - left - (after - before))
        letters = share * sum(widths)
        miss, word = min((abs(n - letters), i) for i, n in enumerate(accumulate(widths[:-1]), 1))
        if miss <= _MAX_MISS + 0.05 * sum(widths):
            return _spans(widths[:word], marks[:at]) + _spans(widths[word:], marks[at:])
    return [(start, start + width * unit) for start, width in zip(starts, widths, strict=True)]
