"""The lines that are ruled on a scanned page, which part a table's cells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...document.layout.words import Rule, Word
from .placing import Levelled

_PIXELS = 2  # to a point
_MAX_SIDE = 4000  # pixels
_THICKEST = 3  # pixels, from a rule's middle to the paper
_MIN_CONTRAST = 25  # grey levels
_MIN_ACROSS, _MIN_DOWN = 30, 16  # points: longer than any stroke of a usual letter
_SLACK = 3  # points


def rules_of(picture: Image.Image, page: Levelled, words: Sequence[Word]) -> list[Rule]:
    """In the unit of `page`. The strokes of large letters and underlines are left out."""
    scale = min(_PIXELS, _MAX_SIDE / max(page.size))
    back = np.linalg.inv(page.matrix)
    affine = np.vstack([back / scale, page.origin @ back]).T.ravel().tolist()
    width, height = (max(round(side * scale), 1) for side in page.size)
    level = picture.convert("L").transform(
        (width, height), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR, fillcolor=255
    )
    grey = np.asarray(level, dtype=np.int16)
    rules = [Rule(start, at, end, at) for at, start, end in _lines(grey, _MIN_ACROSS, scale)]
    rules += [Rule(at, start, at, end) for at, start, end in _lines(grey.T, _MIN_DOWN, scale)]
    boxes = np.array([(-w.left, -w.top, w.right, w.bottom) for w in words]) + _SLACK
    return [r for r in rules if not (boxes >= (-r.left, -r.top, r.right, r.bottom)).all(1).any()]


def _lines(
    grey: NDArray[np.int16], shortest: float, scale: float
) -> Iterator[tuple[float, float, float]]:
    """Each thin, dark line along the rows: how far down it lies, its start and its end."""
    paper = np.minimum(grey[: -2 * _THICKEST], grey[2 * _THICKEST :])
    thin = paper - grey[_THICKEST:-_THICKEST] > _MIN_CONTRAST
    thin[1:] |= thin[:-1]  # a scanned line wavers
    rows, edges = np.nonzero(np.diff(thin, axis=1, prepend=False, append=False))
    runs = np.column_stack([rows[::2] + _THICKEST, edges[::2], edges[1::2]]) / scale
    # A line is many runs: it is some pixels thick, and broken where another crosses it.
    found: list[list[float]] = []
    recent: list[list[float]] = []
    for at, start, end in runs[runs[:, 2] - runs[:, 1] > _MIN_DOWN * 0.7].tolist():
        recent = [line for line in recent if at - line[0] <= _SLACK]
        line = [at, start, end]
        for other in [o for o in recent if o[1] - _SLACK <= end and start <= o[2] + _SLACK]:
            line[1:] = min(line[1], other[1]), max(line[2], other[2])
            other[2] = -np.inf
        recent = [*(other for other in recent if other[2] > 0), line]
        found.append(line)
    return ((at - 1 / scale, start, end) for at, start, end in found if end - start >= shortest)
