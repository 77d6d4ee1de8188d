"""A PDF as text, page by page, with a picture of each page that its text cannot carry."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from typing import NamedTuple

from pypdfium2 import PdfiumError, PdfPage

from ... import limits
from ...data.blob import Blob
from ...document.layout.page import Flow, Layout, flow_of, layouts_of
from ...document.model import Document, Figure, Location, Note, Page, Paragraph, Section, Styled
from ...errors import DamagedFileError
from ..budget import Budget
from ..damage import damage
from . import streams
from .annotations import may_share_fields, read_annotations
from .attachments import Attachments
from .drawing import Drawing
from .facts import Gap, first_page_number, lost_on_pages
from .figures import Graphics
from .glyphs import UNKNOWN
from .opening import Pdf, opened
from .rasters import pictured_stamps
from .text_layer import TextLayer
from .words import PageText, page_text

# A scan may carry a stamp or a watermark as text; more than this in the body is a real text layer.
_STAMP_CHARACTERS = 30


Pages = tuple[tuple[Section, ...], list[Gap]]
"""Some pages, and what their text leaves out."""


class Draft(NamedTuple):
    """What a page holds, as far as that can be told without the others."""

    flows: list[Flow]
    """One for each direction in which text runs."""
    rest: list[Paragraph | Note]
    is_picture: bool
    is_worth_seeing: bool
    may_picture_words: bool
    has_unknown_glyphs: bool
    has_telling_logos: bool


def read(blob: Blob, budget: Budget) -> Document:
    sections, gaps = read_pages(blob, budget, slice(None))
    return Document(sections, lost_on_pages(gaps))


@damage(PdfiumError, of="a PDF")
def check(blob: Blob, budget: Budget) -> streams.Damage:
    """It comes before any page is read."""
    key = ("checked", budget.bytes, limits.MAX_EXPANDED_BYTES)
    return blob.payload.remember(key, lambda: streams.check(opened(blob), budget))


@damage(PdfiumError, of="a PDF")
def read_pages(
    blob: Blob, budget: Budget, pages: slice, drafts: Sequence[Draft] | None = None
) -> Pages:
    """With the first page comes word of the file's damage, and with the last its attachments.

    `drafts` spare most of the work.
    """
    pdf = opened(blob)
    indices = range(pdf.page_count)[pages]
    harm = check(blob, budget) if 0 in indices else streams.Damage()
    attachments = Attachments(budget)
    if drafts is None:
        with closing(_loaded(pdf, indices)) as loaded:
            drafts = [_draft(pdf, page, index, attachments) for index, page in loaded]
    if any(harm) and len(indices) == pdf.page_count and all(map(_is_blank, drafts)):
        raise DamagedFileError("it is damaged: its content cannot be unpacked")
    layouts = iter(layouts_of([flow for draft in drafts for flow in draft.flows]))
    sections, gaps = [], _gaps_from(harm, first_page_number(pdf.data))
    for index, draft in zip(indices, drafts, strict=True):
        number = first_page_number(pdf.data) + index
        section = _section(index, number, draft, list(islice(layouts, len(draft.flows))))
        sections.append(section)
        if draft.has_unknown_glyphs and not draft.is_picture:
            gaps.append(Gap(f"unreadable characters (marked {UNKNOWN})", number))
        if draft.has_telling_logos and not any(isinstance(b, Figure) for b in section.blocks):
            gaps.append(Gap("logos or icons", number))
    if pdf.page_count - 1 in indices:
        attachments.add_those_of(pdf)
    if files := attachments.files():
        sections.append(Section(None, files))
    return tuple(sections), gaps


@damage(PdfiumError, of="a PDF")
def drafts_of(blob: Blob, budget: Budget, pages: slice) -> list[Draft] | None:
    """None if there are form fields or pinned files, which pages may share with one another."""
    pdf = opened(blob)
    attachments, drafts = Attachments(budget), []
    with closing(_loaded(pdf, range(pdf.page_count)[pages])) as loaded:
        for index, page in loaded:
            if may_share_fields(pdf, page):
                return None
            drafts.append(_draft(pdf, page, index, attachments))
    return None if attachments.files() else drafts


def _is_blank(draft: Draft) -> bool:
    return not (draft.flows or draft.rest or draft.is_picture)


def _gaps_from(harm: streams.Damage, first_number: int) -> list[Gap]:
    gaps = [Gap("whatever damage has cut or garbled", first_number + at) for at in harm.pages]
    if harm.is_elsewhere:
        gaps.append(Gap("whatever a damaged part of the file held", None))
    return gaps


def _loaded(pdf: Pdf, indices: range) -> Generator[tuple[int, PdfPage], None, None]:
    """PDFium forgets a font that no open page uses, so a page stays open until the next one is."""
    with ExitStack() as last:
        for index in indices:
            with last.pop_all():
                page = last.enter_context(pdf.page(index))
            yield index, page


def _draft(pdf: Pdf, page: PdfPage, index: int, attachments: Attachments) -> Draft:
    drawing = Drawing(page)
    layer, graphics = TextLayer(page, drawing), drawing.graphics
    text = page_text(page, drawing, layer)
    notes, has_drawing = read_annotations(pdf, page, layer, attachments)
    hidden = [Paragraph(Styled("hidden", text.hidden))] if text.hidden else []
    has_stamps = has_drawing and bool(pictured_stamps(page))
    return Draft(
        [flow_of(words, rules) for words, rules in text.uprights],
        [*hidden, *notes],
        is_picture=text.is_garbled or _is_all_graphics(graphics, layer, text),
        is_worth_seeing=graphics.has_figure or has_drawing or text.is_doubtful,
        may_picture_words=graphics.has_rasters or drawing.has_lettering or has_stamps,
        has_unknown_glyphs=text.has_unknown_glyphs,
        # A letterhead may be all that names the sender.
        has_telling_logos=graphics.has_icons or (index == 0 and graphics.has_wordmark),
    )


def _section(index: int, number: int, draft: Draft, layouts: list[Layout]) -> Section:
    blocks = [*(block for layout in layouts for block in layout.blocks), *draft.rest]
    is_doubtful = draft.has_unknown_glyphs or any(layout.is_doubtful for layout in layouts)
    if draft.is_picture or draft.is_worth_seeing or is_doubtful:
        figure = Figure(
            Page(index),
            label=f"page {number}",
            is_page=draft.is_picture,
            is_transcribed=not (draft.is_picture or draft.may_picture_words),
        )
        blocks.append(figure)
    return Section(Location("page", str(number)), tuple(blocks))


def _is_all_graphics(graphics: Graphics, layer: TextLayer, text: PageText) -> bool:
    if not text.uprights:
        return graphics.has_figure or graphics.has_small_pictures
    return graphics.may_be_writing and len(layer.within(graphics.body)) < _STAMP_CHARACTERS
