"""How much there is in a file, found without reading all of it."""

from __future__ import annotations

import io
from functools import partial

from .. import workers
from ..data.blob import Blob
from .blobs import naming
from .pdfs import pdf_facts
from .sound import can_hear, recording_facts

_SAMPLED_PAGES = 24


def sampled_pages(blob: Blob) -> list[str]:
    """The plain text of a PDF's pages, or of an even spread of them."""
    count = pdf_facts(blob).pages
    some = min(count, _SAMPLED_PAGES)
    # Uneven steps, so that a pattern such as blank backs does not fall in step with the sample.
    indices = [(n * count + n * n % some * count // some) // some for n in range(some)]
    job = partial(_texts, blob, indices)
    with naming(blob.name):
        return blob.payload.remember("sampled pages", lambda: workers.run(job))


def drawn_sizes(blob: Blob) -> list[tuple[int, int]]:
    """The pixels that each page of a PDF would have as an image."""
    with naming(blob.name):
        return blob.payload.remember("drawn sizes", lambda: workers.run(partial(_sizes, blob)))


def duration(blob: Blob) -> float | None:
    """A recording's seconds, if its header or the `speech` extra tells."""

    def find() -> float | None:
        stated = workers.run(partial(_stated_duration, blob))
        return stated or (recording_facts(blob).seconds if can_hear() else None)

    with naming(blob.name):
        return blob.payload.remember("duration", find)


def _texts(blob: Blob, indices: list[int]) -> list[str]:
    from ..readers.pdf.opening import opened

    pdf, texts = opened(blob), []
    for index in indices:
        with pdf.page(index) as page:
            texts.append(page.get_textpage().get_text_bounded().replace("\r\n", "\n"))
    return texts


def _sizes(blob: Blob) -> list[tuple[int, int]]:
    from ..readers.pdf.rendering import sizes

    return sizes(blob)


def _stated_duration(blob: Blob) -> float | None:
    from tinytag import TinyTag, TinyTagException

    try:
        return TinyTag.get(file_obj=io.BytesIO(blob.payload.data), tags=False).duration
    except TinyTagException:  # WebM, AVI and others that it does not know
        return None
