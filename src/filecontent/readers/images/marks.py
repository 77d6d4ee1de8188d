"""Pages with marks on them, as a highlighter pen leaves them."""

from __future__ import annotations

import io
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

from ...data.blob import Blob
from ...data.media_types import names
from ...data.payload import Payload
from ...document.model import Page
from ...document.places import Box, union
from . import frames
from .jobs import image_of
from .values import ImageLimits

_LIMITS = ImageLimits(frozenset({names.PNG}), max_side=8000, max_patches=3000)
_INK = (255, 236, 110)  # multiplied, so that black stays black
_EDGE = (230, 130, 0)  # which shows on dark paper too
_PAD = 3  # pixels, like the next
_GAP = 16
_CROP_SIZE = (560, 240)
_CROP_COLOURS = 16
_CROP_QUALITY = 55
_BESIDE, _ABOVE = 0.2, 0.025  # of the page's shorter side: what a crop shows around its marks


def marked_pages(pages: Sequence[tuple[Blob, Page, int, Sequence[Box]]]) -> Blob:
    """A PNG of pages, one under another. Each comes with its turn and its boxes."""
    images = []
    for blob, page, turn, boxes in pages:
        image = _pixels(blob, page)
        marks = [_in_pixels(box, image) for box in boxes]
        images.append(_marked(image, marks).rotate(turn, expand=True))
    height = sum(image.height + _GAP for image in images) - _GAP
    whole, top = Image.new("RGB", (max(image.width for image in images), height), "grey"), 0
    for image in images:
        whole.paste(image, (0, top))
        top += image.height + _GAP
    return Blob(Payload(_saved(whole, "PNG", compress_level=3)), names.PNG)


def crops(blob: Blob, page: Page, turn: int, groups: Sequence[Sequence[Box]]) -> list[Blob]:
    """A small picture for each group of boxes."""
    image = _pixels(blob, page)
    return [_crop(image, turn, [_in_pixels(box, image) for box in boxes]) for boxes in groups]


def _crop(page: Image.Image, turn: int, marks: list[Box]) -> Blob:
    across, down = (_ABOVE, _BESIDE) if turn % 180 else (_BESIDE, _ABOVE)
    across, down = across * min(page.size), down * min(page.size)
    left, top, right, bottom = marks[0]
    for mark in marks[1:]:  # the lines that follow, and not the same words far away
        if max(mark[0] - right, left - mark[2]) < 4 * across and (
            max(mark[1] - bottom, top - mark[3]) < 4 * down
        ):
            left, top, right, bottom = union([(left, top, right, bottom), mark])
    x, y = round(max(left - across, 0)), round(max(top - down, 0))
    u, v = round(min(right + across, page.width)), round(min(bottom + down, page.height))
    moved = [(one[0] - x, one[1] - y, one[2] - x, one[3] - y) for one in marks]
    image = _marked(page.crop((x, y, max(u, x + 1), max(v, y + 1))), moved)
    image = image.rotate(turn, expand=True)
    # A long line or a tall block stays legible, at half of its size.
    image.thumbnail((max(_CROP_SIZE[0], image.width // 2), max(_CROP_SIZE[1], image.height // 2)))
    png = _saved(image.quantize(_CROP_COLOURS, Image.Quantize.MAXCOVERAGE), "PNG")
    jpeg = _saved(image, "JPEG", quality=_CROP_QUALITY, optimize=True)
    if len(png) <= 1.2 * len(jpeg):
        return Blob(Payload(png), names.PNG)
    return Blob(Payload(jpeg), names.JPEG)


def _pixels(blob: Blob, page: Page) -> Image.Image:
    return frames.pixels(image_of(blob, page), _LIMITS).convert("RGB")


def _in_pixels(box: Box, image: Image.Image) -> Box:
    (left, top, right, bottom), (width, height) = box, image.size
    return left * width - _PAD, top * height - _PAD, right * width + _PAD, bottom * height + _PAD


def _marked(image: Image.Image, marks: Sequence[Box]) -> Image.Image:
    ink = Image.new("RGB", image.size, "white")
    for mark in marks:
        ImageDraw.Draw(ink).rectangle(mark, fill=_INK)
    marked = ImageChops.multiply(image, ink)
    for mark in marks:
        ImageDraw.Draw(marked).rectangle(mark, outline=_EDGE)
    return marked


def _saved(image: Image.Image, kind: str, **options: int) -> bytes:
    output = io.BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()
