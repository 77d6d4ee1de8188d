"""A PDF page as an image."""

from __future__ import annotations

import ctypes
import math

from PIL import Image, ImageChops

from ...blob import Blob
from ...errors import DamagedFileError, InvalidInputError
from ..images import encoders
from ..pdfium import Document
from ..pdfium.bindings import Handle, api

_SCALE = 150 / 72
_MIN_LONG_SIDE = 1200  # a label or a receipt is small in points, but not in detail
_MAX_LONG_SIDE = 8000
_MAX_PIXELS = 5_000_000  # A3 at 150 dpi
_THREE_BYTES_A_PIXEL = 2
_WITH_ANNOTATIONS = 0x01


def render(blob: Blob, index: int) -> Blob:
    with Document(blob.payload.data) as document:
        if not 0 <= index < document.page_count:
            count = document.page_count
            raise InvalidInputError(f"There is no page {index + 1}: the PDF has pages 1-{count}")
        with document.page(index, to_draw=True) as page:
            size = _size(api.FPDF_GetPageWidthF(page), api.FPDF_GetPageHeightF(page))
            pixels = _drawn(document, page, *size)
    image = Image.frombytes("RGB", size, pixels, "raw", "BGR")
    red, green, blue = image.split()
    if not any(ImageChops.difference(red, other).getbbox() for other in (green, blue)):
        image = red
    return encoders.compact(image, f"page {index + 1}")


def _size(width: float, height: float) -> tuple[int, int]:
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise DamagedFileError("it is damaged: a page has no size")
    long_side = max(width, height)
    scale = min(
        max(_SCALE, _MIN_LONG_SIDE / long_side),
        _MAX_LONG_SIDE / long_side,
        math.sqrt(_MAX_PIXELS / (width * height)),
    )
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _drawn(document: Document, page: Handle, width: int, height: int) -> bytearray:
    pixels = bytearray(b"\xff") * (3 * width * height)
    buffer = ctypes.byref(ctypes.c_char.from_buffer(pixels))
    bitmap = api.FPDFBitmap_CreateEx(width, height, _THREE_BYTES_A_PIXEL, buffer, 3 * width)
    try:
        placement = (0, 0, width, height, 0, _WITH_ANNOTATIONS)
        api.FPDF_RenderPageBitmap(bitmap, page, *placement)
        if document.form:
            api.FPDF_FFLDraw(document.form, bitmap, page, *placement)
    finally:
        api.FPDFBitmap_Destroy(bitmap)
    return pixels
