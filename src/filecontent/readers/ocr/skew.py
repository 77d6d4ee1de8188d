"""How far a page is turned."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from . import engine
from .strips import Strip

_TELLING_LENGTH = 10  # heights; the box of a shorter line tends to lie square to the picture
_MIN_PAIRS = 4
_MAX_SCATTER = math.radians(0.4)


def straightening(strips: Sequence[Strip]) -> NDArray[np.float64]:
    """The rotation that levels the lines, for corners to be multiplied by."""
    across, down = sum((s.corners[1] - s.corners[0] for s in strips), np.zeros(2))
    angle = math.atan2(down, across)
    if sum(strip.length > _TELLING_LENGTH for strip in strips) < _MIN_PAIRS:
        angle += _slope_of_rows(strips, _rotation(angle))
    return _rotation(angle)


def _rotation(angle: float) -> NDArray[np.float64]:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _slope_of_rows(strips: Sequence[Strip], rotation: NDArray[np.float64]) -> float:
    """From each cell to the farthest in its row. 0 unless they agree."""
    middles = np.array([strip.corners.mean(axis=0) for strip in strips]) @ rotation
    slopes = []
    for strip, middle in zip(strips, middles, strict=True):
        offsets, height = middles - middle, min(engine.sides(strip.corners))
        beside = offsets[(offsets[:, 0] > 4 * height) & (abs(offsets[:, 1]) < height / 2)]
        if len(beside):
            across, down = beside[beside[:, 0].argmax()]
            slopes.append(math.atan2(down, across))
    if len(slopes) < _MIN_PAIRS:
        return 0
    slope = float(np.median(slopes))
    return slope if np.median(np.abs(np.subtract(slopes, slope))) < _MAX_SCATTER else 0
