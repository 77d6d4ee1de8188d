"""Text that is in a PDF page and that no reader sees."""

from __future__ import annotations

import math
from collections import defaultdict
from contextlib import closing
from itertools import groupby
from operator import attrgetter

from PIL import Image, ImageChops
from pypdfium2 import PdfBitmap, PdfPage, raw

from .drawing import SCAN_SHARE, UNPAINTED, Drawing, Patch
from .geometry import Box, area, overlap, union
from .objects import Colour
from .text_layer import Fragment, Look, TextLayer

_PAPER = (255, 255, 255, 255)
_FAINT = 8  # of 255
_BANDS = 64
_MOST_PIXELS = 2_000_000


def hidden_among(
    fragments: list[Fragment], page: PdfPage, drawing: Drawing, layer: TextLayer
) -> set[Fragment]:
    """Places and colours give suspects. Clips, masks and blending are left to the renderer."""
    backdrop = _Backdrop(drawing)
    hidden, suspects = set(), []
    for look, group in groupby(fragments, attrgetter("look")):
        colour = look.colour
        is_unpainted = look.mode in UNPAINTED or (colour is not None and not colour[3])
        is_like_paper = _are_alike(colour, _PAPER)
        for fragment in group:
            if not overlap(drawing.box, fragment.box):
                hidden.add(fragment)
            elif is_unpainted:
                # Over a picture or outlined letters, it is what they were recognised to say.
                patches = backdrop.at(fragment.box)
                if all(patch.colour for patch in patches) and not drawing.graphics.may_be_writing:
                    suspects.append(fragment)
            elif drawing.patches and (patches := backdrop.at(fragment.box)):
                if backdrop.may_hide(look, colour, patches[-1]):
                    suspects.append(fragment)
            elif is_like_paper:
                suspects.append(fragment)
    return hidden | _leaving_no_trace(suspects, page, drawing.box, layer) if suspects else hidden


class _Backdrop:
    """A page's patches, in horizontal bands so that those at a place are quickly found."""

    def __init__(self, drawing: Drawing) -> None:
        self._page, self._glyphless = drawing.box, drawing.glyphless
        self._band_height = max(drawing.box[3] - drawing.box[1], 1) / _BANDS
        self._bands: defaultdict[float, list[Patch]] = defaultdict(list)
        for patch in drawing.patches:
            if overlap(patch.box, drawing.box):
                first = int(max(patch.box[1], drawing.box[1]) // self._band_height)
                last = int(min(patch.box[3], drawing.box[3]) // self._band_height)
                for band in range(first, last + 1):
                    self._bands[band].append(patch)

    def at(self, box: Box) -> list[Patch]:
        """Those that hold its middle."""
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        band = self._bands.get(y // self._band_height)
        if not band:
            return []
        return [p for p in band if (b := p.box)[0] <= x <= b[2] and b[1] <= y <= b[3]]

    def may_hide(self, look: Look, colour: Colour | None, top: Patch) -> bool:
        if top.order < look.order:
            return _are_alike(colour, top.colour)
        if look.order in self._glyphless:  # it would leave no trace, covered or not
            return top.colour is not None and top.colour[3] == 255
        # Some scanners put the recognised text under the picture of the page.
        return top.colour is not None or area(top.box) < SCAN_SHARE * area(self._page)


def _are_alike(one: Colour | None, other: Colour | None) -> bool:
    if one is None or other is None or abs(one[0] - other[0]) > _FAINT:
        return False
    return abs(one[1] - other[1]) <= _FAINT and abs(one[2] - other[2]) <= _FAINT


def _leaving_no_trace(
    suspects: list[Fragment], page: PdfPage, page_box: Box, layer: TextLayer
) -> set[Fragment]:
    """Those at whose place the page looks the same without them."""
    left, bottom, right, top = page_box
    wanted = union(fragment.box for fragment in suspects)
    left, bottom = max(left, wanted[0]), max(bottom, wanted[1])
    right, top = min(right, wanted[2]), min(top, wanted[3])
    scale = min(1.0, math.sqrt(_MOST_PIXELS / ((right - left + 1) * (top - bottom + 1))))
    size = math.ceil((right - left) * scale) + 1, math.ceil((top - bottom) * scale) + 1
    # The renderer starts from the page's top left corner, with y growing downward.
    shift = (page_box[0] - left) * scale, (top - page_box[3]) * scale
    matrix = raw.FS_MATRIX(scale, 0, 0, scale, *shift)
    rotation = page.get_rotation()
    page.set_rotation(0)
    with_them = _drawn(page, size, matrix)
    items = [item for fragment in suspects for item in layer.objects_of(fragment)]
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, False)
    traces = ImageChops.difference(with_them, _drawn(page, size, matrix))
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, True)
    page.set_rotation(rotation)
    traces = traces.point(([0] * (_FAINT + 1) + [255] * (255 - _FAINT)) * 3)

    def is_seen(box: Box) -> bool:
        x, u = (round((min(max(edge, left), right) - left) * scale) for edge in box[::2])
        v, y = (round((top - min(max(edge, bottom), top)) * scale) for edge in box[1::2])
        return traces.crop((x, y, max(u, x + 1), max(v, y + 1))).getbbox() is not None

    return {fragment for fragment in suspects if not is_seen(fragment.box)}


def _drawn(page: PdfPage, size: tuple[int, int], matrix: raw.FS_MATRIX) -> Image.Image:
    width, height = size
    with closing(PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
        bitmap.fill_rect(_PAPER, 0, 0, width, height)
        clip = raw.FS_RECTF(0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, 0)
        image: Image.Image = bitmap.to_pil()
    return image
