"""What is drawn on a PDF page beside its text: figures, or only rules, shading and logos.

Lengths are in points.
"""

from __future__ import annotations

from itertools import pairwise

from .geometry import Box, Point, area, around

RULE_WIDTH = 3.0

_MARGIN = 0.12  # of each side: where headers, footers and stamps are
_LOGO_SHARE = 0.04  # of the page, for a picture in the header or the footer
_FIGURE_SHARE = 0.015
_SCAN_SHARE = 0.3
_MARK_SIZE = 14.0  # a bullet, an arrowhead, a data point or a letter
_MANY_MARKS = 60
_MANY_CURVES = 1500


class Graphics:
    """A tally of one page's pictures and shapes."""

    def __init__(self, page_box: Box) -> None:
        left, bottom, right, top = page_box
        across, up = (right - left) * _MARGIN, (top - bottom) * _MARGIN
        self.body = (left + across, bottom + up, right - across, top - up)
        self.has_small_pictures = False
        self.has_icons = False
        """Small pictures amid the text, such as ticks, formulas or a signature."""
        self.has_wordmark = False
        """A logo that is wide enough to spell a name."""
        self._has_legible_picture = False
        self._page_area = max(area(page_box), 1.0)
        self._picture_share = self._shape_share = 0.0
        self._marks = self._curves = 0

    @property
    def has_figure(self) -> bool:
        return self._picture_share + self._shape_share >= _FIGURE_SHARE or self.has_outlines

    @property
    def has_rasters(self) -> bool:
        """Pictures with room for a word, alone or as the thin bands of a larger one."""
        return self._has_legible_picture or self._picture_share >= _FIGURE_SHARE

    @property
    def may_be_writing(self) -> bool:
        """Enough to be a scan, or text drawn as outlines."""
        return self._picture_share >= _SCAN_SHARE or self.has_outlines

    @property
    def has_outlines(self) -> bool:
        return self._marks >= _MANY_MARKS or self._curves >= _MANY_CURVES

    def add_picture(self, box: Box) -> None:
        self.has_small_pictures = True
        is_legible = min(box[2] - box[0], box[3] - box[1]) > 2 * RULE_WIDTH
        self._has_legible_picture |= is_legible
        if self._is_logo(box):
            self._add_logo(box)
        else:
            self._picture_share += area(box) / self._page_area
            self.has_icons |= is_legible

    def add_path(self, box: Box, outlines: list[list[Point]]) -> None:
        if not self._is_logo(box):
            for points in outlines:
                if not self.has_outlines:
                    self._add_outline(points)
        elif sum(map(len, outlines)) > 20:
            self.has_small_pictures = True
            if len(outlines) > 3 and any(len(points) > 20 for points in outlines):
                self._add_logo(box)

    def _add_logo(self, box: Box) -> None:
        width, height = box[2] - box[0], box[3] - box[1]
        self.has_wordmark |= width > 2 * height > 4 * RULE_WIDTH

    def _is_logo(self, box: Box) -> bool:
        middle = (box[1] + box[3]) / 2
        is_in_body = self.body[1] < middle < self.body[3]
        return not is_in_body and area(box) < _LOGO_SHARE * self._page_area

    def _add_outline(self, points: list[Point]) -> None:
        slants = [
            max(abs(x - u), abs(y - v))
            for (x, y), (u, v) in pairwise(points)
            if abs(x - u) > 0.05 and abs(y - v) > 0.05
        ]
        if not slants:
            return
        box = left, bottom, right, top = around(points)
        self._curves += len(slants)
        if max(right - left, top - bottom) <= _MARK_SIZE:
            self._marks += 1
        elif len(slants) > 16 or max(slants) > _MARK_SIZE / 2:  # else a box with round corners
            self._shape_share += area(box) / self._page_area
