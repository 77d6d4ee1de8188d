"""A PDF as text, page by page, with a picture of each page that its text cannot carry."""

from __future__ import annotations

from pypdfium2 import PdfiumError

from ...blob import Blob
from ...document.model import Block, Document, Figure, Location, Page, Section, Verbatim
from ..budget import Budget
from ..damage import damage
from . import streams
from .attachments import Attachments
from .facts import lost_logos
from .figures import Graphics, graphics_of
from .markup import read_annotations
from .opening import opened
from .text_layer import Legibility, TextLayer

# A scan may carry a stamp or a watermark as text; more than this in the body is a real text layer.
_STAMP_CHARACTERS = 30


def read(blob: Blob, budget: Budget) -> Document:
    sections, pages_with_logos = read_pages(blob, budget, slice(None))
    return Document(sections, lost_logos(pages_with_logos))


@damage(PdfiumError, of="a PDF")
def read_pages(blob: Blob, budget: Budget, pages: slice) -> tuple[tuple[Section, ...], list[int]]:
    """These pages, and the numbers of those whose logos are not shown.

    With the first page the whole file is checked, and with the last come its attachments.
    """
    pdf = opened(blob)
    indices = range(pdf.page_count)[pages]
    if 0 in indices:
        streams.check(pdf, budget)
    attachments = Attachments(budget)
    sections, pages_with_logos = [], []
    for index in indices:
        with pdf.page(index) as page:
            layer = TextLayer(page)
            text, legibility = layer.read()
            notes, has_drawing = read_annotations(pdf, page, layer, text, attachments)
            graphics = graphics_of(page)
            is_page = legibility is Legibility.GARBLED or _is_all_graphics(graphics, layer, text)
        blocks: list[Block] = [Verbatim(text), *notes]
        if is_page or legibility is Legibility.DOUBTFUL or graphics.has_figure or has_drawing:
            blocks.append(Figure(Page(index), label=f"page {index + 1}", is_page=is_page))
        elif graphics.has_small_pictures:
            pages_with_logos.append(index + 1)
        sections.append(Section(Location("page", str(index + 1)), tuple(blocks)))
    if pdf.page_count - 1 in indices:
        attachments.add_those_of(pdf)
    if files := attachments.files():
        sections.append(Section(None, files))
    return tuple(sections), pages_with_logos


def _is_all_graphics(graphics: Graphics, layer: TextLayer, text: str) -> bool:
    if not text:
        return graphics.has_figure or graphics.has_small_pictures
    return graphics.may_be_writing and len(layer.within(graphics.body)) < _STAMP_CHARACTERS
