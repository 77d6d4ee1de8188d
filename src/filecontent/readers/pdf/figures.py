"""What is drawn on a PDF page beside its text: figures, or only rules, shading and logos.

Lengths are in points.
"""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pypdfium2 import PdfPage, raw

from .opening import Handle

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, bottom, right, top
Matrix = tuple[float, ...]

_DRAWN = (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)
_IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)

_MARGIN = 0.12  # of each side: where headers, footers and stamps are
_LOGO_SHARE = 0.04  # of the page, for a picture in the header or the footer
_FIGURE_SHARE = 0.015
_SCAN_SHARE = 0.3
_RULE_WIDTH = 3.0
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
        self._page_area = max(_area(page_box), 1.0)
        self._picture_share = self._shape_share = 0.0
        self._marks = self._arrowheads = self._curves = 0
        self._bar_lengths: defaultdict[tuple[object, ...], set[int]] = defaultdict(set)

    @property
    def has_figure(self) -> bool:
        return (
            self._picture_share + self._shape_share >= _FIGURE_SHARE
            or self._arrowheads >= 2
            or self._has_outlines
            or any(len(lengths) >= 3 for lengths in self._bar_lengths.values())
        )

    @property
    def may_be_writing(self) -> bool:
        """Enough to be a scan, or text drawn as outlines."""
        return self._picture_share >= _SCAN_SHARE or self._has_outlines

    @property
    def _has_outlines(self) -> bool:
        return self._marks >= _MANY_MARKS or self._curves >= _MANY_CURVES

    def add_picture(self, box: Box) -> None:
        self.has_small_pictures = True
        if not self._is_logo(box):
            self._picture_share += _area(box) / self._page_area

    def add_path(self, path: Handle, box: Box, matrix: Matrix) -> None:
        left, bottom, right, top = box
        is_rule = min(right - left, top - bottom) < _RULE_WIDTH
        if self._has_outlines or (is_rule and raw.FPDFPath_CountSegments(path) <= 5):
            return
        if self._is_logo(box):
            self.has_small_pictures |= raw.FPDFPath_CountSegments(path) > 20
            return
        for points in _outlines(path, matrix):
            self._add_outline(path, points)
            if self._has_outlines:
                return

    def _is_logo(self, box: Box) -> bool:
        middle = (box[1] + box[3]) / 2
        is_in_body = self.body[1] < middle < self.body[3]
        return not is_in_body and _area(box) < _LOGO_SHARE * self._page_area

    def _add_outline(self, path: Handle, points: list[Point]) -> None:
        box = left, bottom, right, top = _around(points)
        steps = [(abs(x - u), abs(y - v)) for (x, y), (u, v) in pairwise(points)]
        slants = [max(step) for step in steps if min(step) > 0.05]
        if not slants:
            if min(right - left, top - bottom) >= _RULE_WIDTH and _is_coloured(path):
                self._add_bar(box)
            return
        self._curves += len(slants)
        if max(right - left, top - bottom) <= _MARK_SIZE:
            self._marks += 1
            self._arrowheads += len(set(points)) == 3
        elif len(slants) > 16 or max(slants) > _MARK_SIZE / 2:  # else a box with round corners
            self._shape_share += _area(box) / self._page_area

    def _add_bar(self, box: Box) -> None:
        """Bars share a base and a thickness and differ in length; a table's cells do not."""
        left, bottom, right, top = box
        width, height = round(right - left), round(top - bottom)
        self._bar_lengths["upright", round(bottom), width].add(height)
        self._bar_lengths["lying", round(left), height].add(width)


def graphics_of(page: PdfPage) -> Graphics:
    graphics, handle = Graphics(page.get_bbox()), page.raw
    count = raw.FPDFPage_CountObjects(handle)
    _tally((raw.FPDFPage_GetObject(handle, at) for at in range(count)), _IDENTITY, graphics)
    return graphics


def _tally(objects: Iterator[Handle], matrix: Matrix, graphics: Graphics) -> None:
    edges = [ctypes.c_float() for _ in range(4)]
    references = [ctypes.byref(edge) for edge in edges]
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            places = range(raw.FPDFFormObj_CountObjects(item))
            children = (raw.FPDFFormObj_GetObject(item, at) for at in places)
            _tally(children, _placed(item, matrix), graphics)
        elif kind in _DRAWN and raw.FPDFPageObj_GetBounds(item, *references):
            left, bottom, right, top = [edge.value for edge in edges]
            box = left, bottom, right, top
            if matrix is not _IDENTITY:
                box = _around([_moved(x, y, matrix) for x in (left, right) for y in (bottom, top)])
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                graphics.add_picture(box)
            else:
                graphics.add_path(item, box, matrix)


def _outlines(path: Handle, outer: Matrix) -> Iterator[list[Point]]:
    """Each connected run of a path, as points on the page."""
    matrix = _placed(path, outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    references = ctypes.byref(x), ctypes.byref(y)
    points: list[Point] = []
    for at in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        if points and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, *references)
        points.append(_moved(x.value, y.value, matrix))
    if points:
        yield points


def _is_coloured(path: Handle) -> bool:
    is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    if not is_filled:
        return False
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return min(red.value, green.value, blue.value) < 240


def _placed(item: Handle, outer: Matrix) -> Matrix:
    """The matrix that takes the item's own coordinates to the page's."""
    own = raw.FS_MATRIX(*_IDENTITY)
    raw.FPDFPageObj_GetMatrix(item, own)
    turn = (*outer[:4], 0.0, 0.0)
    return (*_moved(own.a, own.b, turn), *_moved(own.c, own.d, turn), *_moved(own.e, own.f, outer))


def _moved(x: float, y: float, matrix: Matrix) -> Point:
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, b * x + d * y + f


def _around(points: list[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
