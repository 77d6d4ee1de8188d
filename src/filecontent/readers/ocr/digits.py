"""Digits that stand alone in a table's cells. The line finder overlooks thin ones, above all 1."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import engine
from .skew import straightening
from .strips import Strip

_LONGEST_CELL = 5  # heights
_MIN_CONTRAST = 70  # grey levels
_MIN_CONFIDENCE = 0.9
_DIGIT_HEIGHTS = (0.35, 0.85)  # of a strip's; a table's rule has all of it


def lone_digits(strips: Sequence[Strip]) -> list[Strip]:
    """Those that are in a row with one of `strips`, and in a column with a short one."""
    is_cell = np.array([strip.length < _LONGEST_CELL for strip in strips])
    if not is_cell.any():
        return []
    straighten = straightening(strips)
    corners = np.array([strip.corners @ straighten for strip in strips])
    taken = np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)
    start, end = taken[is_cell, 0].min(), taken[is_cell, 2].max()

    def strip_at(left: float, top: float, right: float, bottom: float) -> Strip:
        box = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        return Strip(strips[0].picture, box @ straighten.T)

    found: list[Strip] = []
    for top, bottom in _rows(taken):
        for first, last in _marks(strip_at(start, top, end, bottom)):
            left, right, margin = start + first, start + last, (bottom - top) / 4
            in_column = (taken[:, 0] < right) & (taken[:, 2] > left)
            in_row = (taken[:, 1] < bottom - margin) & (taken[:, 3] > top + margin)
            if (in_column & in_row).any() or not (in_column[: len(strips)] & is_cell).any():
                continue
            box = left - margin, top, right + margin, bottom
            text, confidence = (digit := strip_at(*box)).guess
            if text.isdecimal() and confidence >= _MIN_CONFIDENCE:
                found.append(digit)
                taken = np.vstack([taken, box])
    return found


def _rows(boxes: NDArray[np.float64]) -> Iterator[tuple[float, float]]:
    reached = -math.inf
    for top, bottom in sorted(boxes[:, [1, 3]].tolist(), key=sum):
        if (top + bottom) / 2 > reached:
            yield top, (reached := bottom)


def _marks(row: Strip) -> Iterator[tuple[int, int]]:
    """Where ink of a digit's size has blank paper on both sides, in pixels along the row."""
    width, height = (max(round(side), 1) for side in engine.sides(row.corners))
    quad = row.corners[[0, 3, 2, 1]].ravel().tolist()
    image = row.picture.transform((width, height), Image.Transform.QUAD, quad)
    grey = np.asarray(image.convert("L"), dtype=np.int16)
    ink = np.abs(grey - np.median(grey)) > _MIN_CONTRAST
    ink[ink.mean(axis=1) > 0.8] = False  # rules along the row
    ink[:, ink.mean(axis=0) > 0.9] = False  # and across it
    inked = np.flatnonzero(ink.any(axis=0))
    for run in np.split(inked, np.flatnonzero(np.diff(inked) > height / 2) + 1):
        if run.size and run[-1] - run[0] < height:
            share = ink[:, run].any(axis=1).mean()
            if _DIGIT_HEIGHTS[0] < share < _DIGIT_HEIGHTS[1]:
                yield int(run[0]), int(run[-1]) + 1
