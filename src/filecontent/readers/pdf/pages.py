"""A PDF as text, page by page, with a picture of each page that its text cannot carry."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from pypdfium2 import PdfiumError, PdfPage

from ... import limits
from ...data.blob import Blob
from ...document.layout.page import Flow, Placing, flow_of, unranked
from ...document.layout.wording import Wording, wording_of
from ...document.layout.words import place_at
from ...document.losses import Loss
from ...document.model import Document, Figure, Note, Page, Paragraph, Styled
from ...document.places import NOWHERE, Box, Place
from ...errors import DamagedFileError
from ..budget import Budget
from ..damage import damage
from . import streams
from .annotations import read_annotations
from .attachments import Attachments
from .directions import Paper, Upright, View
from .drawing import Drawing
from .facts import page_numbers
from .figures import Graphics
from .glyphs import UNKNOWN
from .ink import explained
from .joining import PageRange, ReadPage, joined
from .opening import Pdf, opened
from .rasters import pictured_stamps
from .text_layer import TextLayer
from .words import PageText, page_text

# A scan may carry a stamp or a watermark as text; more than this in the body is a real text layer.
_STAMP_CHARACTERS = 30
_WHOLE_PAGE = place_at((0.0, 0.0, 1.0, 1.0))


class _Content(NamedTuple):
    """What a page holds, as far as that can be told without the others."""

    flows: list[Flow]
    """One for each direction in which text runs."""
    placings: list[Placing]
    uprights: list[Upright]
    rest: list[Paragraph | Note]
    characters: int
    is_picture: bool
    is_worth_seeing: bool
    may_picture_words: bool
    has_unknown_glyphs: bool
    has_telling_logos: bool


def read(blob: Blob, budget: Budget) -> Document:
    return joined([read_pages(blob, replace(budget), slice(None))], blob, budget)


@damage(PdfiumError, of="a PDF")
def check(blob: Blob, budget: Budget) -> streams.Damage:
    """It comes before any page is read."""
    key = ("checked", budget.bytes, limits.MAX_EXPANDED_BYTES)
    return blob.payload.remember(key, lambda: streams.check(opened(blob), budget))


@damage(PdfiumError, of="a PDF")
def read_pages(blob: Blob, budget: Budget, pages: slice) -> PageRange:
    """With the first page comes word of the file's damage, and with the last its attachments."""
    pdf = opened(blob)
    indices, numbers = range(pdf.page_count)[pages], page_numbers(pdf.data, pdf.page_count)
    harm = check(blob, budget) if 0 in indices else streams.Damage()
    attachments = Attachments(budget)
    with closing(_loaded(pdf, indices)) as loaded:
        contents = [_content(pdf, page, index, attachments) for index, page in loaded]
    if any(harm) and len(indices) == pdf.page_count and all(map(_is_blank, contents)):
        raise DamagedFileError("it is damaged: its content cannot be unpacked")
    flows = [flow for content in contents for flow in content.flows]
    texts = iter(unranked(flows, [one for content in contents for one in content.placings]))
    found, lost = [], _lost_to(harm, numbers)
    for index, content in zip(indices, contents, strict=True):
        number, its_texts = numbers[index], list(islice(texts, len(content.flows)))
        figures = _figures(index, number, content, any(text.is_doubtful for text in its_texts))
        found.append(ReadPage(number, its_texts, (*content.rest, *figures)))
        if content.has_unknown_glyphs and not content.is_picture:
            what = f"unreadable characters (marked {UNKNOWN})"
            lost.append(Loss("characters", what, Place(page=number)))
        if content.has_telling_logos and not figures:
            lost.append(Loss("pictures", "logos or icons", Place(page=number)))
    if pdf.page_count - 1 in indices:
        attachments.add_those_of(pdf)
    return PageRange(found, lost, attachments.files(), sum(one.characters for one in contents))


@damage(PdfiumError, of="a PDF")
def wordings(blob: Blob, indices: Sequence[int]) -> list[Wording]:
    """The very words that `read_pages` lays out, for each of these pages."""
    pdf, attachments = opened(blob), Attachments(Budget())
    with closing(_loaded(pdf, indices)) as loaded:
        return [
            _wording(_content(pdf, page, index, attachments), page.get_rotation())
            for index, page in loaded
        ]


def _wording(content: _Content, rotation: int) -> Wording:
    def on_page(placing: Placing, box: Box) -> Box | None:
        return placing(box).box

    if not content.uprights:
        return Wording()
    pairs = zip(content.uprights, content.placings, strict=True)
    runs = [(upright.words, partial(on_page, placing)) for upright, placing in pairs]
    return wording_of(runs, rotation - content.uprights[0].view.angle)


def _is_blank(content: _Content) -> bool:
    return not (content.flows or content.rest or content.is_picture)


def _lost_to(harm: streams.Damage, numbers: Sequence[int]) -> list[Loss]:
    what = "whatever damage has cut or garbled"
    lost = [Loss("damage", what, Place(page=numbers[at])) for at in harm.pages]
    if harm.is_elsewhere:
        lost.append(Loss("damage", "whatever a damaged part of the file held"))
    return lost


def _loaded(pdf: Pdf, indices: Sequence[int]) -> Generator[tuple[int, PdfPage], None, None]:
    """PDFium forgets a font that no open page uses, so a page stays open until the next one is."""
    with ExitStack() as last:
        for index in indices:
            with last.pop_all():
                page = last.enter_context(pdf.page(index))
            yield index, page


def _content(pdf: Pdf, page: PdfPage, index: int, attachments: Attachments) -> _Content:
    drawing = Drawing(page)
    paper = Paper(drawing.box, drawing.rotation)
    layer, graphics = TextLayer(page, drawing), drawing.graphics
    text = page_text(page, drawing, layer)
    annotations = read_annotations(pdf, page, paper, layer, attachments)
    has_drawing, placed = annotations.has_drawing, set[Box]()
    has_odd_ink = any(shape.is_dark or shape.is_stroked for shape in drawing.shapes)
    if text.uprights:
        main, *others = text.uprights
        main, has_odd_ink, placed = explained(
            main, drawing, annotations.fields, annotations.highlights
        )
        text = text._replace(uprights=[main, *others])
    notes = annotations.notes_beside(placed)
    place = paper.place(text.hidden_box) if text.hidden_box else NOWHERE
    hidden = [Paragraph(Styled("hidden", text.hidden), place=place)] if text.hidden else []
    has_stamps = has_drawing and bool(pictured_stamps(page))
    characters = len(text.hidden) + sum(
        len(word.text) for one in text.uprights for word in one.words
    )
    characters += sum(
        len(one.text)
        for note in notes
        for one in note.blocks
        if isinstance(one, Paragraph) and isinstance(one.text, str)
    )
    return _Content(
        [flow_of(one.words, one.rules) for one in text.uprights],
        [partial(_place, paper, one.view, one.is_mirrored) for one in text.uprights],
        text.uprights,
        [*hidden, *notes],
        characters,
        is_picture=text.is_garbled or _is_all_graphics(graphics, layer, text),
        is_worth_seeing=has_odd_ink
        or graphics.has_icons
        or graphics.has_figure
        or has_drawing
        or text.is_doubtful,
        may_picture_words=graphics.has_rasters or drawing.has_lettering or has_stamps,
        has_unknown_glyphs=text.has_unknown_glyphs,
        # A letterhead may be all that names the sender.
        has_telling_logos=index == 0 and graphics.has_wordmark,
    )


def _place(paper: Paper, view: View, is_mirrored: bool, box: Box) -> Place:
    return paper.place(view.on_page(box, is_mirrored))


def _figures(index: int, number: int, content: _Content, is_doubtful: bool) -> list[Figure]:
    """The page's picture, unless its text says all."""
    is_picture = content.is_picture
    if not (is_picture or is_doubtful or content.is_worth_seeing or content.has_unknown_glyphs):
        return []
    figure = Figure(
        Page(index),
        label=f"page {number}",
        is_page=is_picture,
        is_transcribed=not (is_picture or content.may_picture_words),
        place=_WHOLE_PAGE,
    )
    return [figure]


def _is_all_graphics(graphics: Graphics, layer: TextLayer, text: PageText) -> bool:
    if not text.uprights:
        return graphics.has_figure or graphics.has_small_pictures
    return graphics.may_be_writing and len(layer.within(graphics.body)) < _STAMP_CHARACTERS
