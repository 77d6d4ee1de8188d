"""One pass over all that a PDF page paints, in the order in which it is painted."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from . import objects
from .figures import RULE_WIDTH, Graphics
from .geometry import IDENTITY, Box, Matrix, Point, around, moved_box, union
from .objects import Colour, placed
from .opening import Handle
from .shapes import LARGEST_SIGN, Shape, form_of

UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
SCAN_SHARE = 0.5
"""Of the page. The text under so large a picture is what a scanner recognised in it."""

_LONGEST_GRID = 5000  # segments of one path; more are a map or a plot
_TALLEST_LETTER = 40
_GRADIENT = (0, 0, 0, 255)  # its colours are not known
_KINDS_OF_LETTERS, _SEGMENTS_OF_A_WORD = 6, 150


class Patch(NamedTuple):
    """An area that is painted over."""

    order: int
    box: Box
    colour: Colour | None
    """None for a picture or a gradient."""


class Drawing:
    def __init__(self, page: PdfPage) -> None:
        self.box: Box = page.get_bbox()
        self.rotation: int = page.get_rotation()
        self.graphics = Graphics(self.box)
        self.lines: list[Box] = []
        self.edges: list[Box] = []
        """Of shaded areas."""
        self.patches: list[Patch] = []
        self.shapes: list[Shape] = []
        """All that is neither text, nor a picture, nor a long rule."""
        self.text_orders: dict[bytes, int] = {}
        """When each text object is painted, by the bytes of its handle."""
        self.texts: dict[int, Handle] = {}
        """The text objects, by when they are painted."""
        self.glyphless: set[int] = set()
        """The orders of the text that no installed font can draw."""
        self._order = 0
        self._letters: set[int] = set()  # how many segments each low, filled shape has
        self._is_embedded: dict[bytes, int] = {}  # by the bytes of a font's handle
        self._add_all(objects.objects_in_page(page), IDENTITY)
        self._add_sides()

    @property
    def has_lettering(self) -> bool:
        """Words drawn as outlines. Letters differ in shape, as the points of a plot do not."""
        letters = self._letters
        is_varied = len(letters) >= _KINDS_OF_LETTERS or max([0, *letters]) >= _SEGMENTS_OF_A_WORD
        return is_varied and self.graphics.has_outlines

    def _add_all(self, items: Iterable[Handle], matrix: Matrix) -> None:
        """Browsers paint each letter as an object, so text costs as few calls as it can."""
        font_of, orders, known = raw.FPDFTextObj_GetFont, self.text_orders, self._is_embedded
        for item in items:
            self._order += 1
            if not (font := font_of(item)):
                self._add_graphic(item, matrix)
                continue
            orders[bytes(item)], self.texts[self._order] = self._order, item
            if (is_embedded := known.get(key := bytes(font))) is None:
                is_embedded = known[key] = raw.FPDFFont_GetIsEmbedded(font)
            if not is_embedded and (box := objects.bounds(item)) and box[2] - box[0] < 0.01:
                self.glyphless.add(self._order)
                _give_width(item)

    def _add_graphic(self, item: Handle, matrix: Matrix) -> None:
        kind, box = raw.FPDFPageObj_GetType(item), objects.bounds(item)
        if box is None:
            return
        box = moved_box(box, matrix)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            self._add_path(item, box, matrix)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            self._add_all(objects.objects_in_form(item), placed(item, matrix))
        else:
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.graphics.add_picture(box)
            elif kind == raw.FPDF_PAGEOBJ_SHADING:
                self.shapes.append(Shape(box, "box", [], _GRADIENT, False))
            if kind == raw.FPDF_PAGEOBJ_IMAGE and _is_thin(box):
                self._add_line(box)  # some printer drivers draw rules so
            else:
                self.patches.append(Patch(self._order, box, None))

    def _add_path(self, path: Handle, box: Box, matrix: Matrix) -> None:
        segments = raw.FPDFPath_CountSegments(path)
        if segments <= 5 and _is_thin(box):
            self._add_line(box)
            return
        is_new_shape = segments > 5 and segments not in self._letters
        if is_new_shape and box[3] - box[1] < _TALLEST_LETTER and objects.draw_mode(path)[0]:
            self._letters.add(segments)
        is_small = box[2] - box[0] < 8 and box[3] - box[1] < 8
        has_outlines = self.graphics.has_outlines
        if has_outlines and (is_small or segments > _LONGEST_GRID):
            return
        is_filled, is_stroked = objects.draw_mode(path)
        colour = objects.fill_colour(path) if is_filled else None
        darkest = min(colour[:3]) if colour else 255
        is_shaded = colour is not None and colour[3] > 0 and darkest < 250
        if is_filled:
            self.patches.append(Patch(self._order, box, colour))
        if has_outlines and segments > 5 and not is_stroked:
            return
        if not (is_stroked or is_shaded) and box[2] - box[0] > LARGEST_SIGN and segments <= 5:
            return  # paper on paper
        outlines = objects.outlines(path, min(segments, _LONGEST_GRID), placed(path, matrix))
        fill, drawn = _on_paper(colour) if colour and colour[3] else None, []
        for points in outlines:
            if _is_thin(extent := around(points)):
                if is_stroked or is_shaded:
                    self._add_line(extent)
                if not (is_stroked and _is_slanted_stroke(extent)):
                    drawn.append(points)
                    continue
            elif is_stroked or is_shaded:
                (self.lines if is_stroked else self.edges).extend(_straight_sides(points))
            shape = Shape(extent, form_of([points]), points, fill, bool(is_stroked))
            if self.shapes and len(outlines) == 2 and _is_hole(shape, self.shapes[-1]):
                shape = shape._replace(fill=None)
            self.shapes.append(shape)
            if not _may_be_sign(shape):
                drawn.append(points)
        self.graphics.add_path(box, drawn)

    def _add_sides(self) -> None:
        """Short lines may be the four sides of a check box."""
        short = [
            line
            for line in self.lines
            if line[2] - line[0] <= LARGEST_SIGN and line[3] - line[1] <= LARGEST_SIGN
        ]
        tops = {round(top) for _, bottom, _, top in short if top - bottom > RULE_WIDTH}
        if any(right - left > RULE_WIDTH and round(top) in tops for left, _, right, top in short):
            self.shapes += (Shape(line, "line", [], None, True) for line in short)

    def _add_line(self, box: Box) -> None:
        if box[2] - box[0] > RULE_WIDTH or box[3] - box[1] > RULE_WIDTH:
            self.lines.append(box)


def _on_paper(colour: Colour) -> Colour:
    red, green, blue = (255 - (255 - channel) * colour[3] // 255 for channel in colour[:3])
    return red, green, blue, 255


def _is_slanted_stroke(extent: Box) -> bool:
    """Such as the short arm of a tick."""
    short, long = sorted((extent[2] - extent[0], extent[3] - extent[1]))
    return short > 1 and long < 2 * short


def _is_hole(shape: Shape, outer: Shape) -> bool:
    return shape.fill == outer.fill and union([shape.box, outer.box]) == outer.box


def _may_be_sign(shape: Shape) -> bool:
    """Many of these make a form or a checklist, and not a plot or lettering."""
    if shape.size > LARGEST_SIGN:
        return False
    is_hollow = shape.form in ("box", "round") and not shape.is_dark
    return is_hollow or shape.form in ("tick", "cross") or len(shape.points) == 2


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


def _straight_sides(points: list[Point]) -> Iterable[Box]:
    for (x, y), (u, v) in pairwise(points):
        left, right = (x, u) if x < u else (u, x)
        bottom, top = (y, v) if y < v else (v, y)
        across, up = right - left, top - bottom
        if (across < 0.5 and up > RULE_WIDTH) or (up < 0.5 and across > RULE_WIDTH):
            yield left, bottom, right, top
