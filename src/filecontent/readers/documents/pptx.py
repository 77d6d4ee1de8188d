"""PowerPoint presentations."""

from __future__ import annotations

from collections.abc import Iterator

from ...blob import Blob
from ...document.reading import Reading
from ..budget import Budget
from ..draft import comment, joined, labelled, slide_heading
from ..office.drawings import drawn, shape_text
from ..office.package import Element, Package, Part, R

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_PLACEHOLDER = f"{P}nvSpPr/{P}nvPr/{P}ph"
_NOTES_FURNITURE = {"sldImg", "sldNum", "hdr", "ftr", "dt"}


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    presentation = Package(data, budget).main_part()
    authors = {
        author.get("id"): author.get("name")
        for kind in ("commentAuthors", "authors")
        for part in presentation.related(kind)
        for author in part.xml()
    }
    listed = presentation.xml().iterfind(f"{P}sldIdLst/{P}sldId")
    slides = [presentation.part(item.get(f"{R}id")) for item in listed]
    body = joined(
        joined([*_slide(slide, number), *_notes(slide), *_comments(slide, authors)])
        for number, slide in enumerate(slides, start=1)
    )
    return presentation.draft.reading(body, labelled("On the slide layouts", _layout_text(slides)))


def _slide(slide: Part, number: int) -> Iterator[str]:
    root = slide.xml()
    yield slide_heading(number, is_hidden=root.get("show") in ("0", "false"))
    for shape in root.findall(f"{P}cSld/{P}spTree/{P}sp"):
        role = _role(shape)
        if role in ("title", "ctrTitle"):
            title = joined(drawn(shape, slide))
            yield title and f"### {title}"
        if role in ("title", "ctrTitle", "sldNum"):
            shape.clear()
    for content in root.iterchildren(f"{P}cSld"):
        yield from drawn(content, slide)


def _notes(slide: Part) -> Iterator[str]:
    for notes in slide.related("notesSlide"):
        shapes = (shape for shape in notes.xml().iter(f"{P}sp"))
        texts = (joined(drawn(s, notes)) for s in shapes if _role(s) not in _NOTES_FURNITURE)
        yield labelled("Speaker notes", joined(texts, "\n"))


def _comments(slide: Part, authors: dict[str | None, str | None]) -> Iterator[str]:
    for part in slide.related("comments"):
        for item in part.xml().iter("{*}cm", "{*}reply"):
            body = item.find("{*}txBody")
            text = item.findtext("{*}text") if body is None else shape_text(body, part)
            yield comment(authors.get(item.get("authorId")), text or "")


def _layout_text(slides: list[Part]) -> str:
    """Fixed text that shows on the slides without being in them, such as a legal notice."""
    layouts = {part.path: part for slide in slides for part in slide.related("slideLayout")}
    masters = {part.path: part for one in layouts.values() for part in one.related("slideMaster")}
    texts = (
        shape_text(body, part)
        for part in (layouts | masters).values()
        for shape in part.xml().iter(f"{P}sp")
        if _role(shape) is None
        for body in shape.iterchildren(f"{P}txBody")
    )
    return joined(dict.fromkeys(texts), "\n")


def _role(shape: Element) -> str | None:
    placeholder = shape.find(_PLACEHOLDER)
    return None if placeholder is None else placeholder.get("type", "body")
