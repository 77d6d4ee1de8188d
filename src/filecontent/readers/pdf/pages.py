"""A PDF as text, page by page, with a picture of each page that its text cannot carry."""

from __future__ import annotations

from ...blob import Blob
from ...document.model import Figure, Page
from ...document.reading import Reading
from ..pdfium import Document
from . import figures, markup, streams
from .copying import select_pages, unlock
from .text_layer import Legibility, TextLayer

__all__ = ["read", "render_page", "select_pages", "unlock"]

# A scan may carry a stamp or a watermark as text; more than this in the body is a real text layer.
_STAMP_CHARACTERS = 30


def read(blob: Blob, budget: object) -> Reading:
    parts: list[str | Figure | Blob] = []
    pages_with_logos = []
    with Document(blob.payload.data) as document:
        streams.check(document)
        files = markup.EmbeddedFiles(document)
        for index in range(document.page_count):
            with document.page(index) as page, TextLayer(page) as layer:
                text, legibility = layer.read()
                notes = markup.read(document, page, layer, text, files)
                graphics = figures.survey(page)
                is_page = legibility is Legibility.GARBLED or _is_all_graphics(
                    graphics, layer, text
                )
            lines = (f"[Page {index + 1}]", text, *notes.lines)
            parts.append("\n".join(line for line in lines if line))
            is_doubtful = legibility is Legibility.DOUBTFUL
            if is_page or is_doubtful or graphics.has_figure or notes.has_drawing:
                parts.append(Figure(Page(index), "", f"page {index + 1}", is_page))
            elif graphics.has_small_pictures:
                pages_with_logos.append(index + 1)
        parts += files.all()
    lost = (f"logos or icons on {_named(pages_with_logos)}",) if pages_with_logos else ()
    return Reading(tuple(parts), lost)


def render_page(blob: Blob, index: int) -> Blob:
    """The page at `index`, counted from 0, as a PNG or JPEG."""
    from .rendering import render  # text alone needs no Pillow

    return render(blob, index)


def _is_all_graphics(graphics: figures.Graphics, layer: TextLayer, text: str) -> bool:
    if not text:
        return graphics.has_figure or graphics.has_small_pictures
    return graphics.may_be_writing and len(layer.within(graphics.body)) < _STAMP_CHARACTERS


def _named(pages: list[int]) -> str:
    if len(pages) > 5:
        return f"{len(pages)} pages"
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}"
