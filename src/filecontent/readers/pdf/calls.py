"""The calls into PDFium that are made for each word or painted object of a page.

Through `pypdfium2.raw`, checking the arguments and wrapping the result cost three times what such
a call does. So here ctypes passes them on as they are, and the annotations do the checking: a
pointer must go in as a `c_void_p`, and comes back as a number.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import c_double, c_float, c_int, c_size_t, c_uint, c_void_p
from struct import Struct
from typing import Any

from pypdfium2 import raw

from .geometry import IDENTITY, Box, Matrix, Point

Colour = tuple[int, int, int, int]  # red, green, blue, alpha


def _bare(function: Any, result: Any = c_int) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, c_void_p).value or 0)


class _Results:
    """Room for what a call writes. It is used again, as only one thread may be in PDFium."""

    def __init__(self, kind: Any, code: str, count: int) -> None:
        self.room = (kind * count)()
        self.read = Struct(code * count).unpack
        self.places = tuple(ctypes.byref(self.room, at * Struct(code).size) for at in range(count))


_POINT, _BOX, _MATRIX = (_Results(c_float, "f", count) for count in (2, 4, 6))
_ORIGIN = _Results(c_double, "d", 2)
_MODES, _COLOUR = (_Results(c_uint, "I", count) for count in (2, 4))

_Of = Callable[[c_void_p], int]
_At = Callable[[c_void_p, int], int]

kind_of: _Of = _bare(raw.FPDFPageObj_GetType)
count_segments: _Of = _bare(raw.FPDFPath_CountSegments)
font_of: _Of = _bare(raw.FPDFTextObj_GetFont, c_size_t)
render_mode: _Of = _bare(raw.FPDFTextObj_GetTextRenderMode)
set_active: _At = _bare(raw.FPDFPageObj_SetIsActive)
object_of_character: _At = _bare(raw.FPDFText_GetTextObject, c_size_t)
code_of_character: _At = _bare(raw.FPDFText_GetUnicode, c_uint)
has_map_error: _At = _bare(raw.FPDFText_HasUnicodeMapError)
is_generated: _At = _bare(raw.FPDFText_IsGenerated)
font_size: Callable[[c_void_p, int], float] = _bare(raw.FPDFText_GetFontSize, c_double)

_count_in_page = _bare(raw.FPDFPage_CountObjects)
_get_in_page = _bare(raw.FPDFPage_GetObject, c_size_t)
_count_in_form = _bare(raw.FPDFFormObj_CountObjects)
_get_in_form = _bare(raw.FPDFFormObj_GetObject, c_size_t)
_get_bounds = _bare(raw.FPDFPageObj_GetBounds)
_get_matrix = _bare(raw.FPDFPageObj_GetMatrix)
_get_fill_colour = _bare(raw.FPDFPageObj_GetFillColor)
_get_draw_mode = _bare(raw.FPDFPath_GetDrawMode)
_get_segment = _bare(raw.FPDFPath_GetPathSegment, c_size_t)
_get_segment_type = _bare(raw.FPDFPathSegment_GetType)
_get_point = _bare(raw.FPDFPathSegment_GetPoint)
_get_character_box = _bare(raw.FPDFText_GetLooseCharBox)
_get_character_matrix = _bare(raw.FPDFText_GetMatrix)
_get_character_origin = _bare(raw.FPDFText_GetCharOrigin)


def objects_in_page(page: c_void_p) -> list[int]:
    return [_get_in_page(page, at) for at in range(_count_in_page(page))]


def objects_in_form(form: c_void_p) -> list[int]:
    return [_get_in_form(form, ctypes.c_ulong(at)) for at in range(_count_in_form(form))]


def bounds(item: c_void_p) -> Box | None:
    return _BOX.read(_BOX.room) if _get_bounds(item, *_BOX.places) else None


def matrix_of(item: c_void_p) -> Matrix:
    return _MATRIX.read(_MATRIX.room) if _get_matrix(item, _MATRIX.places[0]) else IDENTITY


def fill_colour(item: c_void_p) -> Colour | None:
    return _COLOUR.read(_COLOUR.room) if _get_fill_colour(item, *_COLOUR.places) else None


def draw_mode(path: c_void_p) -> tuple[int, int]:
    """Whether it is filled, and whether it is stroked."""
    return _MODES.read(_MODES.room) if _get_draw_mode(path, *_MODES.places) else (0, 0)


def outlines(path: c_void_p, segments: int, matrix: Matrix) -> list[list[Point]]:
    """Each connected run among a path's first segments, as points that the matrix has moved."""
    a, b, c, d, e, f = matrix
    (x_place, y_place), read, room = _POINT.places, _POINT.read, _POINT.room
    runs: list[list[Point]] = []
    for at in range(segments):
        segment = c_void_p(_get_segment(path, at))
        if not runs or _get_segment_type(segment) == raw.FPDF_SEGMENT_MOVETO:
            runs.append([])
        _get_point(segment, x_place, y_place)
        x, y = read(room)
        runs[-1].append((a * x + c * y + e, b * x + d * y + f))
    return runs


def characters_box(text_page: c_void_p, start: int, end: int) -> Box:
    """Around the first and the last of them."""
    place, read, room = _BOX.places[0], _BOX.read, _BOX.room
    _get_character_box(text_page, start, place)
    left, top, right, bottom = read(room)
    if end - start == 1:
        return left, bottom, right, top
    _get_character_box(text_page, end - 1, place)
    last_left, last_top, last_right, last_bottom = read(room)
    if last_top == top and last_right >= right:  # the common case, and the quickest
        return left, bottom, last_right, top
    return (
        min(left, last_left),
        min(bottom, last_bottom),
        max(right, last_right),
        max(top, last_top),
    )


def character_matrix(text_page: c_void_p, index: int) -> Matrix:
    _get_character_matrix(text_page, index, _MATRIX.places[0])
    return _MATRIX.read(_MATRIX.room)


def character_origin(text_page: c_void_p, index: int) -> Point:
    _get_character_origin(text_page, index, *_ORIGIN.places)
    return _ORIGIN.read(_ORIGIN.room)
