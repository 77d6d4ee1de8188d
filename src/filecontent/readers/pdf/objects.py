"""What PDFium tells of the objects that a page paints, as plain values."""

from __future__ import annotations

from ctypes import c_float, c_int, c_uint
from itertools import repeat

from pypdfium2 import PdfPage, raw

from .geometry import IDENTITY, Box, Matrix, Point, moved
from .opening import Handle

Colour = tuple[int, int, int, int]  # red, green, blue, alpha

# For PDFium to fill in. They are used again, as only one thread may be in PDFium.
_EDGES = c_float(), c_float(), c_float(), c_float()
_CHANNELS = c_uint(), c_uint(), c_uint(), c_uint()


def objects_in_page(page: PdfPage) -> list[Handle]:
    indices = range(raw.FPDFPage_CountObjects(page))
    return list(map(raw.FPDFPage_GetObject, repeat(page.raw), indices))


def objects_in_form(form: Handle) -> list[Handle]:
    return [raw.FPDFFormObj_GetObject(form, at) for at in range(raw.FPDFFormObj_CountObjects(form))]


def bounds(item: Handle) -> Box | None:
    left, bottom, right, top = _EDGES
    if not raw.FPDFPageObj_GetBounds(item, left, bottom, right, top):
        return None
    return left.value, bottom.value, right.value, top.value


def placed(item: Handle, outer: Matrix) -> Matrix:
    """The matrix that takes the item's own coordinates to the page's."""
    if not raw.FPDFPageObj_GetMatrix(item, own := raw.FS_MATRIX()):
        return outer
    if outer is IDENTITY:
        return own.a, own.b, own.c, own.d, own.e, own.f
    turn = (*outer[:4], 0.0, 0.0)
    return (*moved(own.a, own.b, turn), *moved(own.c, own.d, turn), *moved(own.e, own.f, outer))


def fill_colour(item: Handle) -> Colour | None:
    red, green, blue, alpha = _CHANNELS
    if not raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha):
        return None
    return red.value, green.value, blue.value, alpha.value


def draw_mode(path: Handle) -> tuple[int, int]:
    """Whether it is filled, and whether it is stroked."""
    raw.FPDFPath_GetDrawMode(path, fill := c_int(), stroke := c_int())
    return fill.value, stroke.value


def outlines(path: Handle, segments: int, matrix: Matrix) -> list[list[Point]]:
    """Each connected run among a path's first segments, as points that the matrix has moved."""
    x, y = c_float(), c_float()
    runs: list[list[Point]] = []
    for at in range(segments):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        if not runs or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            runs.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        runs[-1].append(moved(x.value, y.value, matrix))
    return runs
