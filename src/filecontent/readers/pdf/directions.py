"""Which way the text of a PDF page runs, and the page as it is when held that way up."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ...document.layout.words import Rule, Word, place_at
from ...document.places import Place
from .geometry import Box, moved, moved_box, overlap, union
from .text_layer import Fragment

_DOWNWARD = 270
_SKEW = 8  # degrees, as of a page that lay askew on the scanner
_has_cjk = re.compile("[\u1100-\u11ff\u3001-\u9fff\uac00-\ud7af\ufe10-\ufe4f\uff01-\uff60]").search


class Paper:
    """The page as a viewer shows it: cropped, and then turned."""

    def __init__(self, box: Box, rotation: int) -> None:
        self._box, self._turns = box, rotation // 90

    def place(self, box: Box) -> Place:
        left, bottom, right, top = self._box
        width, height = right - left or 1, top - bottom or 1
        x, u = (box[0] - left) / width, (box[2] - left) / width
        y, v = (top - box[3]) / height, (top - box[1]) / height
        for _ in range(self._turns):
            x, y, u, v = 1 - v, x, 1 - y, u
        return place_at((x, y, u, v))


class View:
    """The page turned so that text at this angle is upright, with y growing downward."""

    def __init__(self, angle: int, page: Box) -> None:
        self.angle = angle
        cos, sin = (round(ratio(math.radians(angle)), 9) for ratio in (math.cos, math.sin))
        left, top, right, _ = moved_box(page, (cos, sin, sin, -cos, 0, 0))
        self.width = right - left
        self._matrix = (cos, sin, sin, -cos, -left, -top)

    def x_of(self, point: complex) -> float:
        return moved(point.real, point.imag, self._matrix)[0]

    def box(self, box: Box) -> Box:
        """Its left, top, right and bottom."""
        if self.angle:
            return moved_box(box, self._matrix)
        _, _, _, _, x, y = self._matrix
        return box[0] + x, y - box[3], box[2] + x, y - box[1]

    def on_page(self, box: Box, is_mirrored: bool) -> Box:
        """The reverse of `box`."""
        a, b, c, d, x, y = self._matrix  # without its shift, it is its own inverse
        left, top, right, bottom = box
        if is_mirrored:
            left, right = self.width - right, self.width - left
        return moved_box((left - x, top - y, right - x, bottom - y), (a, b, c, d, 0, 0))

    def rules(self, lines: list[Box]) -> list[Rule]:
        return [] if self.angle % 90 else [Rule(*self.box(line)) for line in lines]

    def place(self, fragments: Iterable[Fragment]) -> None:
        _, b, _, d, _, f = self._matrix
        for fragment in fragments:
            look = fragment.look
            fragment.left, top, fragment.right, _ = self.box(fragment.box)
            if look.angle == self.angle:
                fragment.base = b * look.x + d * look.y + f
            else:
                fragment.base = top + 0.85 * look.size


class Upright(NamedTuple):
    """The text that runs in one direction, as the layout step takes it."""

    words: list[Word]
    rules: list[Rule]
    view: View
    is_mirrored: bool = False


def by_direction(fragments: list[Fragment], page_rotation: int) -> dict[int, list[Fragment]]:
    """The fragments at each angle, the angle with the most text first."""
    vertical = _in_vertical_writing(fragments)
    if not (page_rotation or vertical or any(fragment.look.angle for fragment in fragments)):
        return {0: fragments} if fragments else {}
    groups: defaultdict[int, list[Fragment]] = defaultdict(list)
    for fragment in fragments:
        angle = fragment.look.angle + _DOWNWARD * (fragment in vertical)
        if angle and (angle + _SKEW) % 90 <= 2 * _SKEW:
            angle = round(angle / 90) * 90
        groups[angle % 360].append(fragment)
    for angle, group in groups.items():
        # PDFium sorts what is shown at one height from left to right, as if it were a line.
        if angle or page_rotation:
            group.sort(key=_as_painted)
    return dict(sorted(groups.items(), key=lambda item: -sum(len(one.text) for one in item[1])))


def _as_painted(fragment: Fragment) -> tuple[int, int]:
    return fragment.look.order, fragment.start


def _in_vertical_writing(fragments: list[Fragment]) -> set[Fragment]:
    """Upright characters one under another, whether by a vertical font or placed one by one."""
    if not _has_cjk("".join([fragment.text for fragment in fragments])):
        return set()
    upright = sorted(
        (fragment for fragment in fragments if not fragment.look.angle), key=_as_painted
    )
    fonts = {fragment.look.font for fragment in upright if _is_tall(fragment)}
    stacked = {one for pair in pairwise(upright) if _are_stacked(*pair) for one in pair}
    # A few stacked characters are a narrow cell of a table.
    if 2 * len(stacked) < sum(
        len(fragment.text) for fragment in upright if _has_cjk(fragment.text)
    ):
        stacked = set()
    vertical = stacked | {fragment for fragment in upright if fragment.look.font in fonts}
    if 2 * len(vertical) > len(upright):  # a lone character or number amid the columns is of them
        columns = union(fragment.box for fragment in vertical)
        vertical |= {one for one in upright if len(one.text) <= 2 and overlap(columns, one.box)}
    return vertical


def _is_tall(fragment: Fragment) -> bool:
    left, bottom, right, top = fragment.box
    size, count = fragment.look.size, len(fragment.text)
    # A vertical font's box is up to twice as wide as its characters.
    is_narrow = right - left < min(2.2, 0.75 * count) * size
    is_column = count > 1 and is_narrow and top - bottom > max(1.9, 0.5 * count) * size
    return is_column and bool(_has_cjk(fragment.text))


def _are_stacked(upper: Fragment, lower: Fragment) -> bool:
    size = upper.look.size
    return (
        max(len(upper.text), len(lower.text)) <= 2
        and abs(upper.box[0] - lower.box[0]) < 0.8 * size
        and 0.3 * size < upper.box[1] - lower.box[1] < 1.8 * size
        and bool(_has_cjk(upper.text + lower.text))
    )
