"""Whether two frames show the same thing, wherever the pointer is."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

Thumbnail: TypeAlias = NDArray[np.uint8]

_SIDE = 480
_NOISE = 28
"""Grey levels by which compression alone can move a thumbnail's pixel."""
_STRAY_PIXELS = 3
_POINTER = 14
"""Pixels of a thumbnail: 56 of a 1080p screen."""


def thumbnail_of(frame: VideoFrame) -> Thumbnail:
    scale = _SIDE / max(frame.width, frame.height)
    width, height = (max(round(side * scale), 1) for side in (frame.width, frame.height))
    small = frame.reformat(width, height, "gray", interpolation="AREA")
    return np.array(small.to_ndarray(), np.uint8)


def are_alike(one: Thumbnail, other: Thumbnail) -> bool:
    if one.shape != other.shape:
        return False
    changed = np.maximum(one, other) - np.minimum(one, other) > _NOISE
    if np.count_nonzero(changed) > 2 * _POINTER**2:
        return False
    rows, columns = np.divmod(np.flatnonzero(changed), changed.shape[1])
    for _ in ("where the pointer was", "where it is"):
        if rows.size:
            near = (rows < rows[0] + _POINTER) & (abs(columns - columns[0]) < _POINTER)
            rows, columns = rows[~near], columns[~near]
    return rows.size <= _STRAY_PIXELS
