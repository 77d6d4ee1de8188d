"""PowerPoint presentations."""

from __future__ import annotations

from collections.abc import Iterator

from lxml.etree import Element

from ...blob import Blob
from ...document.model import Block, Document, Field, Location, Note, Section, plain
from ..budget import Budget
from ..damage import damage
from ..office.drawings import drawn, shape_text
from ..office.package import DAMAGE, Member, Package, R
from ..runs import as_title

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_PLACEHOLDER = f"{P}nvSpPr/{P}nvPr/{P}ph"
_NOTES_FURNITURE = {"sldImg", "sldNum", "hdr", "ftr", "dt"}


@damage(*DAMAGE, of="a PowerPoint presentation")
def read(blob: Blob, budget: Budget) -> Document:
    presentation = Package(blob.payload.data, budget).main()
    authors = {
        author.get("id"): author.get("name", "")
        for kind in ("commentAuthors", "authors")
        for member in presentation.related(kind)
        for author in member.xml()
    }
    listed = presentation.xml().iterfind(f"{P}sldIdLst/{P}sldId")
    slides = [presentation.required(item.get(f"{R}id")) for item in listed]
    sections = [_slide(slide, number, authors) for number, slide in enumerate(slides, start=1)]
    sections.append(Section(None, (_layout_text(slides),)))
    return Document(tuple(sections), tuple(presentation.lost))


def _slide(slide: Member, number: int, authors: dict[str | None, str]) -> Section:
    root = slide.xml()
    blocks: list[Block] = []
    for shape in root.findall(f"{P}cSld/{P}spTree/{P}sp"):
        role = _role(shape)
        if role in ("title", "ctrTitle"):
            blocks += as_title(drawn(shape, slide))
        if role in ("title", "ctrTitle", "sldNum"):
            shape.clear()
    for content in root.iterchildren(f"{P}cSld"):
        blocks += drawn(content, slide)
    location = Location("slide", str(number), is_hidden=root.get("show") in ("0", "false"))
    return Section(location, (*blocks, *_notes(slide), *_comments(slide, authors)))


def _notes(slide: Member) -> Iterator[Field]:
    for notes in slide.related("notesSlide"):
        shapes = (one for one in notes.xml().iter(f"{P}sp") if _role(one) not in _NOTES_FURNITURE)
        yield Field("Speaker notes", tuple(block for one in shapes for block in drawn(one, notes)))


def _comments(slide: Member, authors: dict[str | None, str]) -> Iterator[Note]:
    for member in slide.related("comments"):
        for item in member.xml().iter("{*}cm", "{*}reply"):
            body = item.find("{*}txBody")
            said = plain(item.findtext("{*}text", "")) if body is None else shape_text(body, member)
            yield Note("comment", said, author=authors.get(item.get("authorId"), ""))


def _layout_text(slides: list[Member]) -> Field:
    """Fixed text that shows on the slides without being in them, such as a legal notice."""
    layouts = {one.path: one for slide in slides for one in slide.related("slideLayout")}
    masters = {
        one.path: one for layout in layouts.values() for one in layout.related("slideMaster")
    }
    blocks = (
        block
        for member in (layouts | masters).values()
        for shape in member.xml().iter(f"{P}sp")
        if _role(shape) is None
        for body in shape.iterchildren(f"{P}txBody")
        for block in shape_text(body, member)
    )
    return Field("On the slide layouts", tuple(dict.fromkeys(blocks)), is_margin=True)


def _role(shape: Element) -> str | None:
    placeholder = shape.find(_PLACEHOLDER)
    return None if placeholder is None else placeholder.get("type", "body")
