"""The pixels of a PDF page that its text layer does not account for: pictures and outlines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PIL import Image, ImageStat
from pypdfium2 import PdfPage, PdfPosConv, raw

from ...data.blob import Blob
from .annotations import annotation_at, annotation_box
from .drawing import SCAN_SHARE, UNPAINTED, Drawing
from .geometry import IDENTITY, Box, Matrix, area, around, holds_middle, moved_box, overlap, union
from .objects import bounds, fill_colour, objects_in_form, objects_in_page, placed
from .opening import Handle, opened
from .rendering import drawn, pixel_size

_MARGIN = 8  # pixels; the line finder misses what touches the edge
_OVERHANG = 0.25  # of a word's height: how far a scan's ink may reach past its recognised text

_Pixels = tuple[int, int, int, int]


class _Item(NamedTuple):
    handle: Handle
    kind: int
    box: Box


def render_pictures(blob: Blob, index: int) -> tuple[Image.Image, Box] | None:
    """The part of a page that has pictures, drawn without the words that the text layer gives.

    With it comes where it lies, in shares of the page.
    """
    pdf = opened(blob, to_draw=True)
    with pdf.page(index) as page:
        items = list(_items(objects_in_page(page), IDENTITY))
        stamps, whole = pictured_stamps(page), page.get_bbox()
        boxes = [item.box for item in items if item.kind == raw.FPDF_PAGEOBJ_IMAGE]
        boxes += [whole] if Drawing(page).has_lettering else []
        if not (boxes := [box for box in boxes + stamps if overlap(box, whole)]):
            return None
        for item in items:
            if item.kind == raw.FPDF_PAGEOBJ_TEXT:
                raw.FPDFPageObj_SetIsActive(item.handle, False)  # in the loaded page only
        size = pixel_size(*page.get_size())
        image = drawn(pdf, page, *size, with_annotations=bool(stamps))
        for box in _transcribed(items, whole):
            reach = _OVERHANG * min(box[2] - box[0], box[3] - box[1])
            wider = box[0] - reach, box[1] - reach, box[2] + reach, box[3] + reach
            _erase(image, _in_pixels(wider, page, size, 0))
        x, y, u, v = cut = _in_pixels(union(boxes), page, size, _MARGIN)
        return image.crop(cut), (x / size[0], y / size[1], u / size[0], v / size[1])


def pictured_stamps(page: PdfPage) -> list[Box]:
    """Where pictures were pasted on the page as annotations."""
    boxes = []
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        with annotation_at(page, at) as annotation:
            if raw.FPDFAnnot_GetSubtype(annotation) != raw.FPDF_ANNOT_STAMP:
                continue
            count = raw.FPDFAnnot_GetObjectCount(annotation)
            objects = (raw.FPDFAnnot_GetObject(annotation, n) for n in range(count))
            items = _items(filter(None, objects), IDENTITY)
            if any(item.kind == raw.FPDF_PAGEOBJ_IMAGE for item in items):
                boxes.append(annotation_box(annotation))
    return boxes


def _items(handles: Iterable[Handle], matrix: Matrix) -> Iterator[_Item]:
    """In the order in which they are painted."""
    for handle in handles:
        if (kind := raw.FPDFPageObj_GetType(handle)) == raw.FPDF_PAGEOBJ_FORM:
            yield from _items(objects_in_form(handle), placed(handle, matrix))
        elif box := bounds(handle):
            yield _Item(handle, kind, moved_box(box, matrix))


def _transcribed(items: list[_Item], page: Box) -> Iterator[Box]:
    """Where text stands for words in a scan: it is not painted, or the scan is painted over it."""
    scan = None
    for handle, kind, box in reversed(items):
        if kind == raw.FPDF_PAGEOBJ_IMAGE and area(box) >= SCAN_SHARE * area(page):
            scan = box
        elif kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(handle)
            is_clear = (colour := fill_colour(handle)) is not None and not colour[3]
            if mode in UNPAINTED or is_clear or (scan and holds_middle(scan, box)):
                yield box


def _in_pixels(box: Box, page: PdfPage, size: tuple[int, int], margin: int) -> _Pixels:
    """On the picture of the page, which may be turned, and within its edges."""
    convert = PdfPosConv(page, (0, 0, *size, 0))
    left, top, right, bottom = around([convert.to_bitmap(*box[:2]), convert.to_bitmap(*box[2:])])
    x, u = (int(min(max(edge, 0), size[0])) for edge in (left - margin, right + margin))
    y, v = (int(min(max(edge, 0), size[1])) for edge in (top - margin, bottom + margin))
    return x, y, u, v


def _erase(image: Image.Image, box: _Pixels) -> None:
    """With the colour of the paper there."""
    if area(box):
        image.paste(tuple(ImageStat.Stat(image.crop(box)).median), box)
