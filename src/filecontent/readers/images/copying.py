"""A new TIFF of some pages of another."""

from __future__ import annotations

from io import BytesIO

from PIL import Image

from ...data.blob import Blob
from ...document.page_lists import indices
from . import frames


def select_pages(blob: Blob, pages: str) -> bytes:
    """Each page is kept as a model is shown it: upright, and with square pixels."""
    numbers = frames.page_numbers(blob) or [1]
    chosen = indices(pages, numbers, file="TIFF")
    if len(numbers) == 1:
        return blob.payload.data
    first, *others = (Image.open(BytesIO(frames.page(blob, at).payload.data)) for at in chosen)
    note = frames.NUMBERS_NOTE + ",".join(str(numbers[at]) for at in chosen)
    output = BytesIO()
    first.save(
        output,
        "TIFF",
        save_all=True,
        append_images=others,
        compression="tiff_deflate",
        description=note,
    )
    return output.getvalue()
