"""PDFium drops a letter that covers half of its like, as it would one overprinted to look bold.

Where each letter is an object, that takes the second f of an italic "ff", whose tail is so long.
"""

from __future__ import annotations

from itertools import zip_longest
from math import isclose

from .drawing import Drawing
from .objects import bounds
from .text_layer import Fragment, TextLayer

_LEAST_STEP = 0.2  # of the letter's height; overprinting moves it far less
_NARROWEST_SPACE = 0.15


def restore_second_f(fragments: list[Fragment], layer: TextLayer, drawing: Drawing) -> None:
    for fragment, after in zip_longest(fragments, fragments[1:]):
        if fragment.text[-1] != "f" or not (step := _step_to_lost_twin(fragment, layer, drawing)):
            continue
        left, bottom, right, top = fragment.box
        fragment.text, fragment.box = fragment.text + "f", (left, bottom, right + step, top)
        if after and layer.follows_guessed_space(after):
            gap = layer.origin(after.start)[0] - layer.origin(fragment.end - 1)[0] - 2 * step
            if abs(gap) < _NARROWEST_SPACE * after.look.size:
                after.before = ""


def _step_to_lost_twin(fragment: Fragment, layer: TextLayer, drawing: Drawing) -> float:
    """How far to the right of its last letter the same is painted again, or else 0."""
    item = layer.object_at(fragment.end - 1)
    twin = drawing.texts.get(drawing.text_orders.get(bytes(item), -1) + 1)
    if not twin or not (one := bounds(item)) or not (two := bounds(twin)):
        return 0
    step, width, height = two[0] - one[0], one[2] - one[0], one[3] - one[1]
    moved = one[0] + step, one[1], one[2] + step, one[3]
    is_lost = (
        _LEAST_STEP * height < step < width / 2 < height / 2
        and all(isclose(a, b, abs_tol=height / 100) for a, b in zip(moved, two, strict=True))
        and bytes(twin) not in (bytes(layer.object_at(fragment.end + at)) for at in (0, 1))
    )
    if not is_lost:
        return 0
    left, _, right, _ = layer.tight_box(fragment.end - 1)  # a form may scale its objects
    return step * (right - left) / width
