"""A PDF page as an image."""

from __future__ import annotations

import math
from contextlib import closing

from PIL import Image, ImageChops
from pypdfium2 import PdfBitmap, PdfiumError, PdfPage, raw

from ...data.blob import Blob
from ...errors import DamagedFileError, InvalidInputError
from ..damage import damage
from ..images import encoders
from .opening import Pdf, opened

_SCALE = 150 / 72
_MIN_LONG_SIDE = 1200  # a label or a receipt is small in points, but not in detail
_MAX_LONG_SIDE = 8000
_MAX_PIXELS = 5_000_000  # A3 at 150 dpi
_WHITE = (255, 255, 255, 255)


def render(blob: Blob, index: int) -> Blob:
    """The page at `index`, counted from 0, as a PNG or JPEG."""
    pdf = opened(blob, to_draw=True)
    if not 0 <= index < pdf.page_count:
        count = pdf.page_count
        raise InvalidInputError(f"There is no page {index + 1}: the PDF has pages 1-{count}")
    with pdf.page(index) as page:
        image = drawn(pdf, page, *pixel_size(*page.get_size()))
    red, green, blue = image.split()
    if not any(ImageChops.difference(red, other).getbbox() for other in (green, blue)):
        image = red
    return encoders.compact(image, f"page {index + 1}")


@damage(PdfiumError, of="a PDF")
def sizes(blob: Blob) -> list[tuple[int, int]]:
    """The pixels that `render` gives each page."""
    pdf = opened(blob)
    return [pixel_size(*pdf.document.get_page_size(index)) for index in range(pdf.page_count)]


def pixel_size(width: float, height: float) -> tuple[int, int]:
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise DamagedFileError("it is damaged: a page has no size")
    long_side = max(width, height)
    scale = min(
        max(_SCALE, _MIN_LONG_SIDE / long_side),
        _MAX_LONG_SIDE / long_side,
        math.sqrt(_MAX_PIXELS / (width * height)),
    )
    return max(round(width * scale), 1), max(round(height * scale), 1)


def drawn(
    pdf: Pdf, page: PdfPage, width: int, height: int, *, with_annotations: bool = True
) -> Image.Image:
    """`page.render` would leave out the form, and round the size up past the limits."""
    with closing(PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
        bitmap.fill_rect(_WHITE, 0, 0, width, height)
        placement = (0, 0, width, height, 0, raw.FPDF_ANNOT if with_annotations else 0)
        raw.FPDF_RenderPageBitmap(bitmap, page, *placement)
        if with_annotations:
            raw.FPDF_FFLDraw(pdf.form, bitmap, page, *placement)
        image: Image.Image = bitmap.to_pil()
    return image
