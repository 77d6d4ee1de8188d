"""RapidOCR's two models: one finds lines, the other reads Latin, Chinese and Japanese."""

from __future__ import annotations

import math
import os
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Corners = NDArray[np.float64]
"""Of a line: four points, clockwise from its top left."""

_QUICK_LOOK_PIXELS = 200_000  # at half of this, small print is missed that the next would find
_FIRST_LOOK_PIXELS = 600_000
_MAX_LOOK_PIXELS = 2_500_000
_MIN_LINE_HEIGHT = 13  # pixels; smaller lines are missed or run together
_STRIDE = 32  # the finder takes sides that are multiples of this


class Guess(NamedTuple):
    text: str
    confidence: float
    """From 0 to 1."""


def may_have_lines(image: Image.Image) -> bool:
    """It takes a third of the time that `find_lines` needs to find none."""
    scale = min(math.sqrt(_QUICK_LOOK_PIXELS / (image.width * image.height)), 1)
    # The finder takes a cup or a wheel for one huge letter.
    boxes = (sorted(sides(corners)) for corners in _find_at(image, scale))
    return any(long > 1.5 * short or short < min(image.size) / 3 for short, long in boxes)


def find_lines(image: Image.Image) -> list[Corners]:
    """The cost grows with the area, so only small print gets a closer look."""
    area = image.width * image.height
    scale = min(math.sqrt(_FIRST_LOOK_PIXELS / area), 1.5)
    lines = _find_at(image, scale)
    closest = min(math.sqrt(_MAX_LOOK_PIXELS / area), 1.5)
    if lines and closest > 1.2 * scale:
        small = float(np.percentile([min(sides(line)) for line in lines], 25))
        if small * scale < _MIN_LINE_HEIGHT:
            return _find_at(image, min(closest, 1.4 * _MIN_LINE_HEIGHT / small))
    return lines


def sides(corners: Corners) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3])


def read_line(strip: Image.Image) -> Guess:
    found = _engine()(strip, use_det=False, use_cls=False, use_rec=True)
    return Guess(found.txts[0].strip(), float(found.scores[0])) if found.txts else Guess("", 0)


def _find_at(image: Image.Image, scale: float) -> list[Corners]:
    width, height = (max(round(side * scale / _STRIDE), 1) * _STRIDE for side in image.size)
    small = image.resize((width, height), Image.Resampling.BILINEAR)
    found = _engine()(small, use_det=True, use_cls=False, use_rec=False)
    if found.boxes is None:
        return []
    return [box * np.array([image.width / width, image.height / height]) for box in found.boxes]


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Det.limit_type": "min",  # with the next: it takes the size that it is given
            "Det.limit_side_len": _STRIDE,
            "Det.max_candidates": 10_000,
            "Rec.rec_img_shape": [3, 48, 96],  # shorter lines are padded to this width
            # Each core has a worker of its own.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )
