"""One pass over all that a PDF page paints, in the order in which it is painted."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from .figures import RULE_WIDTH, Graphics
from .geometry import IDENTITY, Box, Matrix, Point, around, moved, moved_box
from .opening import Handle

Colour = tuple[int, int, int, int]  # red, green, blue, alpha

_LONGEST_GRID = 5000  # segments of one path; more are a map or a plot


class Patch(NamedTuple):
    """An area that is painted over."""

    order: int
    box: Box
    colour: Colour | None
    """None for a picture or a gradient."""


class Drawing:
    def __init__(self, page: PdfPage) -> None:
        self.box: Box = page.get_bbox()
        self.graphics = Graphics(self.box)
        self.lines: list[Box] = []
        self.edges: list[Box] = []
        """Of shaded areas."""
        self.patches: list[Patch] = []
        self.text_orders: dict[bytes, int] = {}
        """When each text object is painted, by its address."""
        self.glyphless: set[int] = set()
        """The orders of the text that no installed font can draw."""
        self._order = 0
        self._bounds = [ctypes.c_float() for _ in range(4)]
        handle = page.raw
        places = range(raw.FPDFPage_CountObjects(handle))
        self._add_all((raw.FPDFPage_GetObject(handle, at) for at in places), IDENTITY)

    def _add_all(self, objects: Iterator[Handle], matrix: Matrix) -> None:
        left, bottom, right, top = self._bounds
        for item in objects:
            self._order += 1
            kind = raw.FPDFPageObj_GetType(item)
            if not raw.FPDFPageObj_GetBounds(item, left, bottom, right, top):
                continue
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.text_orders[bytes(item)] = self._order
                if right.value - left.value < 0.01 and _is_in_system_font(item):
                    self.glyphless.add(self._order)
                    _give_width(item)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                places = range(raw.FPDFFormObj_CountObjects(item))
                children = (raw.FPDFFormObj_GetObject(item, at) for at in places)
                self._add_all(children, _placed(item, matrix))
            else:
                box = moved_box((left.value, bottom.value, right.value, top.value), matrix)
                if kind == raw.FPDF_PAGEOBJ_PATH:
                    self._add_path(item, box, matrix)
                elif kind == raw.FPDF_PAGEOBJ_IMAGE and _is_thin(box):
                    self.graphics.add_picture(box)
                    self._add_line(box)  # some printer drivers draw rules so
                else:
                    self.patches.append(Patch(self._order, box, None))
                    if kind == raw.FPDF_PAGEOBJ_IMAGE:
                        self.graphics.add_picture(box)

    def _add_path(self, path: Handle, box: Box, matrix: Matrix) -> None:
        segments = raw.FPDFPath_CountSegments(path)
        if segments <= 5 and _is_thin(box):
            self._add_line(box)
            return
        is_small = max(box[2] - box[0], box[3] - box[1]) < 8
        if self.graphics.has_outlines and (is_small or segments > _LONGEST_GRID):
            return
        is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
        colour = fill_colour(path) if is_filled else None
        is_shaded = colour is not None and colour[3] > 0 and min(colour[:3]) < 250
        if is_filled:
            self.patches.append(Patch(self._order, box, colour))
        if self.graphics.has_outlines and segments > 5 and not is_stroked:
            return
        outlines = list(_outlines(path, matrix))
        self.graphics.add_path(box, outlines, colour is not None and min(colour[:3]) < 240)
        for points in outlines if is_stroked or is_shaded else ():
            if _is_thin(extent := around(points)):
                self._add_line(extent)
            else:
                (self.lines if is_stroked else self.edges).extend(_straight_sides(points))

    def _add_line(self, box: Box) -> None:
        if max(box[2] - box[0], box[3] - box[1]) > RULE_WIDTH:
            self.lines.append(box)


def fill_colour(item: Handle) -> Colour | None:
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    if not raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha):
        return None
    return red.value, green.value, blue.value, alpha.value


def _is_in_system_font(text: Handle) -> bool:
    return not raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text))


def _give_width(text: Handle) -> None:
    """PDFium passes over text without a width, as is any whose glyphs no installed font has.

    An outline gives it one. Only the loaded page changes, and not the file.
    """
    if raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        raw.FPDFPageObj_SetFillColor(text, 0, 0, 0, 0)
    raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
    raw.FPDFPageObj_SetStrokeWidth(text, 0.1)
    raw.FPDFPageObj_Transform(text, *IDENTITY)  # it is measured anew


def _is_thin(box: Box) -> bool:
    return box[2] - box[0] < RULE_WIDTH or box[3] - box[1] < RULE_WIDTH


def _straight_sides(points: list[Point]) -> Iterator[Box]:
    for (x, y), (u, v) in pairwise(points):
        across, up = abs(x - u), abs(y - v)
        if (across < 0.5 and up > RULE_WIDTH) or (up < 0.5 and across > RULE_WIDTH):
            yield min(x, u), min(y, v), max(x, u), max(y, v)


def _outlines(path: Handle, outer: Matrix) -> Iterator[list[Point]]:
    """Each connected run of a path, as points on the page."""
    matrix = _placed(path, outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[Point] = []
    for at in range(min(raw.FPDFPath_CountSegments(path), _LONGEST_GRID)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        if points and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(moved(x.value, y.value, matrix))
    if points:
        yield points


def _placed(item: Handle, outer: Matrix) -> Matrix:
    """The matrix that takes the item's own coordinates to the page's."""
    own = raw.FS_MATRIX(*IDENTITY)
    raw.FPDFPageObj_GetMatrix(item, own)
    if outer is IDENTITY:
        return own.a, own.b, own.c, own.d, own.e, own.f
    turn = (*outer[:4], 0.0, 0.0)
    return (*moved(own.a, own.b, turn), *moved(own.c, own.d, turn), *moved(own.e, own.f, outer))
