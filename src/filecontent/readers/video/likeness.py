"""Whether two frames show the same thing, wherever the pointer is."""

from __future__ import annotations

from collections import deque
from typing import TypeAlias

import numpy as np
from av import VideoFrame
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Thumbnail: TypeAlias = NDArray[np.uint8]

_SIDE = 480
_NOISE = 28
"""Grey levels by which compression alone can move a thumbnail's pixel."""
_STRAY_PIXELS = 3
_POINTER = 14
"""Pixels of a thumbnail: 56 of a 1080p screen."""
_CELL = 16
_REMEMBERED_CHANGES = 4
_MOST_RESTLESS = 0.3
"""The share of a picture that an inset may take."""


def thumbnail_of(frame: VideoFrame) -> Thumbnail:
    scale = _SIDE / max(frame.width, frame.height)
    width, height = (max(round(side * scale), 1) for side in (frame.width, frame.height))
    small = frame.reformat(width, height, "gray", interpolation="AREA")
    return np.array(small.to_ndarray(), np.uint8)


def are_alike(one: Thumbnail, other: Thumbnail) -> bool:
    return one.shape == other.shape and _is_only_a_pointer(_changed(one, other))


class Backdrop:
    """What stays still around a part that keeps moving, such as slides beside their speaker."""

    def __init__(self) -> None:
        self._last: Thumbnail = np.zeros((0, 0), np.uint8)
        self._moved: deque[NDArray[np.bool_]] = deque(maxlen=_REMEMBERED_CHANGES)

    def changes_with(self, thumbnail: Thumbnail) -> bool:
        """Takes the next picture, and says whether it differs away from all recent motion."""
        last, self._last = self._last, thumbnail
        if last.shape != thumbnail.shape:
            self._moved.clear()
            return False
        changed, recent = _changed(last, thumbnail), list(self._moved)
        self._moved.append(_cells_near(changed))
        if len(recent) < _REMEMBERED_CHANGES:
            return False
        restless = np.sum(recent, axis=0) > 1  # once is a slide that was turned
        if restless.mean() > _MOST_RESTLESS:
            return False
        height, width = changed.shape
        ignored = restless.repeat(_CELL, 0).repeat(_CELL, 1)[:height, :width]
        return not _is_only_a_pointer(changed & ~ignored)


def _cells_near(changed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    cells = changed
    for axis, side in enumerate(changed.shape):
        cells = np.logical_or.reduceat(cells, np.arange(0, side, _CELL), axis)
    return np.asarray(sliding_window_view(np.pad(cells, 1), (3, 3)).any(axis=(2, 3)))


def _changed(one: Thumbnail, other: Thumbnail) -> NDArray[np.bool_]:
    return np.maximum(one, other) - np.minimum(one, other) > _NOISE


def _is_only_a_pointer(changed: NDArray[np.bool_]) -> bool:
    if np.count_nonzero(changed) > 2 * _POINTER**2:
        return False
    rows, columns = np.divmod(np.flatnonzero(changed), changed.shape[1])
    for _ in ("where the pointer was", "where it is"):
        if rows.size:
            near = (rows < rows[0] + _POINTER) & (abs(columns - columns[0]) < _POINTER)
            rows, columns = rows[~near], columns[~near]
    return rows.size <= _STRAY_PIXELS
