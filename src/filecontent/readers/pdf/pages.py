"""A PDF as text, page by page, with a picture of each page that its text cannot carry."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from pypdfium2 import PdfiumError

from ...blob import Blob
from ...document.layout.page import Layout, laid_out
from ...document.model import Document, Figure, Location, Note, Page, Paragraph, Section, Styled
from ..budget import Budget
from ..damage import damage
from . import streams
from .attachments import Attachments
from .drawing import Drawing
from .facts import Gap, first_page_number, lost_on_pages
from .figures import Graphics
from .glyphs import UNKNOWN
from .markup import read_annotations
from .opening import Pdf, opened
from .text_layer import TextLayer
from .words import PageText, page_text

# A scan may carry a stamp or a watermark as text; more than this in the body is a real text layer.
_STAMP_CHARACTERS = 30


class _Content(NamedTuple):
    """What a page holds, before it is laid out."""

    text: PageText
    notes: list[Note]
    is_picture: bool
    has_figure: bool
    has_telling_logos: bool


def read(blob: Blob, budget: Budget) -> Document:
    sections, gaps = read_pages(blob, budget, slice(None))
    return Document(sections, lost_on_pages(gaps))


@damage(PdfiumError, of="a PDF")
def read_pages(blob: Blob, budget: Budget, pages: slice) -> tuple[tuple[Section, ...], list[Gap]]:
    """These pages, and what their text leaves out.

    With the first page the whole file is checked, and with the last come its attachments.
    """
    pdf = opened(blob)
    indices = range(pdf.page_count)[pages]
    if 0 in indices:
        streams.check(pdf, budget)
    attachments = Attachments(budget)
    contents = [_content(pdf, index, attachments) for index in indices]
    layouts = iter(laid_out([upright for one in contents for upright in one.text.uprights]))
    sections, gaps = [], []
    for index, content in zip(indices, contents, strict=True):
        number = first_page_number(pdf.data) + index
        own_layouts = list(islice(layouts, len(content.text.uprights)))
        section = _section(index, number, content, own_layouts)
        sections.append(section)
        if content.text.has_unknown_glyphs and not content.is_picture:
            gaps.append(Gap(f"unreadable characters (marked {UNKNOWN})", number))
        if content.has_telling_logos and not any(isinstance(b, Figure) for b in section.blocks):
            gaps.append(Gap("logos or icons", number))
    if pdf.page_count - 1 in indices:
        attachments.add_those_of(pdf)
    if files := attachments.files():
        sections.append(Section(None, files))
    return tuple(sections), gaps


def _content(pdf: Pdf, index: int, attachments: Attachments) -> _Content:
    with pdf.page(index) as page:
        drawing = Drawing(page)
        layer, graphics = TextLayer(page, drawing), drawing.graphics
        text = page_text(page, drawing, layer)
        notes, has_drawing = read_annotations(pdf, page, layer, attachments)
        return _Content(
            text,
            notes,
            is_picture=text.is_garbled or _is_all_graphics(graphics, layer, text),
            has_figure=graphics.has_figure or has_drawing,
            # A letterhead may be all that names the sender.
            has_telling_logos=graphics.has_icons or (index == 0 and graphics.has_wordmark),
        )


def _section(index: int, number: int, content: _Content, layouts: list[Layout]) -> Section:
    text = content.text
    blocks = [block for layout in layouts for block in layout.blocks]
    if text.hidden:
        blocks.append(Paragraph(Styled("hidden", text.hidden)))
    blocks += content.notes
    is_doubtful = text.is_doubtful or any(layout.is_doubtful for layout in layouts)
    if content.is_picture or content.has_figure or text.has_unknown_glyphs or is_doubtful:
        blocks.append(Figure(Page(index), label=f"page {number}", is_page=content.is_picture))
    return Section(Location("page", str(number)), tuple(blocks))


def _is_all_graphics(graphics: Graphics, layer: TextLayer, text: PageText) -> bool:
    if not text.uprights:
        return graphics.has_figure or graphics.has_small_pictures
    return graphics.may_be_writing and len(layer.within(graphics.body)) < _STAMP_CHARACTERS
