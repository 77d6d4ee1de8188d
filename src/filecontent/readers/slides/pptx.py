"""PowerPoint presentations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lxml.etree import Element

from ...data.blob import Blob
from ...document.colours import name_of_fill
from ...document.decoration import without_decoration
from ...document.losses import placing
from ...document.model import Block, Document, Field, Location, Note, Section, plain
from ...document.places import Place
from ..budget import Budget
from ..damage import damage
from ..office.drawings import CLIPS, A, drawn, shape_text
from ..office.package import DAMAGE, Member, Package, R, chosen, local_name
from ..office.slide_text import layout_text
from ..runs import as_title
from .fills import with_fills
from .pptx_connectors import joined_shapes
from .slide_order import Box, Shape, in_reading_order

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_TITLES = {"title", "ctrTitle"}
_SHAPES = {"sp", "pic", "cxnSp", "graphicFrame"}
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
    templates = _Templates()
    sections = []
    for number, slide in enumerate(slides, start=1):
        template = templates.of_slide(slide, number)
        with placing(presentation.lost, Place(page=number, is_slide=True)):
            sections.append(_slide(slide, number, authors, template))
    sections.append(Section(None, (templates.fixed_text(),)))
    return without_decoration(Document(tuple(sections), tuple(presentation.lost)))


class _Template:
    """A layout or a master: placeholders have their places and bullets from them."""

    def __init__(self, member: Member, masters: Sequence[_Template] = ()) -> None:
        self.masters = masters
        self.theme: dict[str, str] = masters[0].theme if masters else member.theme_colours()
        self.slides: list[int] = []
        self.fixed: list[Block] = []
        self._by_index: dict[str, list[Element]] = {}
        self._by_role: dict[str, list[Element]] = {}
        on_master = {role: line for master in masters for role, line in master._by_role.items()}
        for shape in member.xml().iter(f"{P}sp"):
            if (placeholder := _placeholder(shape)) is None:
                for body in shape.iterchildren(f"{P}txBody"):
                    self.fixed += shape_text(body, member)
                continue
            role = placeholder.get("type", "body")
            above = on_master.get(role) or on_master.get("title" if role in _TITLES else "body", [])
            self._by_index[placeholder.get("idx", "0")] = self._by_role[role] = [shape, *above]

    def ancestors(self, placeholder: Element) -> list[Element]:
        by_role = self._by_role.get(placeholder.get("type", "body"), [])
        return self._by_index.get(placeholder.get("idx", "0"), by_role)


class _Templates:
    """Those that the slides use, each read once."""

    def __init__(self) -> None:
        self._layouts: dict[str, _Template] = {}
        self._masters: dict[str, _Template] = {}

    def of_slide(self, slide: Member, number: int) -> _Template | None:
        if not (member := next(iter(slide.related("slideLayout")), None)):
            return None
        if member.path not in self._layouts:
            masters = list(map(self._master, member.related("slideMaster")))
            self._layouts[member.path] = _Template(member, masters)
        layout = self._layouts[member.path]
        for template in (layout, *layout.masters):
            template.slides.append(number)
        return layout

    def fixed_text(self) -> Field:
        used = (self._layouts | self._masters).values()
        return layout_text((template.fixed, template.slides) for template in used)

    def _master(self, member: Member) -> _Template:
        if member.path not in self._masters:
            self._masters[member.path] = _Template(member)
        return self._masters[member.path]


def _slide(
    slide: Member, number: int, authors: dict[str | None, str], template: _Template | None
) -> Section:
    root = slide.xml()
    trees = root.findall(f"{P}cSld/{P}spTree")
    shapes = [shape for tree in trees for shape in _shapes(tree, slide, template)]
    for other in root.iterfind(f"{P}cSld/*"):  # the background and controls
        if other.tag != f"{P}spTree":
            shapes.append(Shape(None, tuple(drawn(other, slide))))
    if any(item.kind in ("audio", "video", "media") for item in slide.relationships.values()):
        slide.lost.append(CLIPS)
    location = Location("slide", str(number), is_hidden=root.get("show") in ("0", "false"))
    blocks = in_reading_order(with_fills(shapes, slide.lost))
    blocks += tuple(one for tree in trees for one in joined_shapes(tree))
    return Section(location, (*blocks, *_notes(slide), *_comments(slide, authors)))


def _shapes(group: Element, slide: Member, template: _Template | None) -> Iterator[Shape]:
    for element in group:
        name = local_name(element.tag)
        if name == "AlternateContent":
            yield from _shapes(chosen(element), slide, template)
        elif name == "grpSp":
            yield Shape(_box(element), (), members=tuple(_shapes(element, slide, template)))
        elif name not in _SHAPES:
            yield Shape(None, tuple(drawn(element, slide)))
        elif (role := _role(placeholder := _placeholder(element))) != "sldNum":
            above = template.ancestors(placeholder) if template and placeholder is not None else []
            styles = [style for one in above for style in one.iter(f"{A}lstStyle")]
            blocks = tuple(drawn(element, slide, inherited=styles))
            fill, is_themed = _fill(element, template.theme if template else {})
            if blocks or fill:
                box = next(filter(None, map(_box, (element, *above))), None)
                is_title = role in _TITLES and bool(blocks)
                blocks = as_title(blocks) if is_title else blocks
                yield Shape(box, blocks, is_title, fill, is_themed=is_themed)


def _fill(shape: Element, theme: dict[str, str]) -> tuple[str, bool]:
    """Its name, and whether it is the theme's. Free forms are the pieces of a drawing."""
    own = {local_name(look.tag): look for look in shape.iterfind(f"{P}spPr/*")}
    fill = own.get("solidFill")
    if not any(name.endswith("Fill") for name in own) and shape.tag == f"{P}sp":
        fill = next((one for one in shape.iter(f"{A}fillRef") if one.get("idx") != "0"), None)
    if fill is None or not len(fill) or "custGeom" in own:
        return "", False
    if fill.find(f"*/{A}alpha[@val='0']") is not None:
        return "", False
    stated, is_themed = fill[0].get("val", ""), fill[0].tag == f"{A}schemeClr"
    return name_of_fill(theme.get(stated, "") if is_themed else stated) or "", is_themed


def _box(shape: Element) -> Box | None:
    frame = next(shape.iter(f"{A}xfrm", f"{P}xfrm"), None)
    if frame is None or len(frame) < 2:
        return None
    corner, size = frame[0], frame[1]
    try:
        left, top = float(corner.get("x", 0)), float(corner.get("y", 0))
        return Box.sized(left, top, float(size.get("cx", 0)), float(size.get("cy", 0)))
    except ValueError:  # a length with a unit, which the standard allows and Office never writes
        return None


def _notes(slide: Member) -> Iterator[Field]:
    for notes in slide.related("notesSlide"):
        shapes = notes.xml().iterfind(f"{P}cSld/{P}spTree/*")
        said = (one for one in shapes if _role(_placeholder(one)) not in _NOTES_FURNITURE)
        yield Field("Speaker notes", tuple(block for one in said for block in drawn(one, notes)))


def _comments(slide: Member, authors: dict[str | None, str]) -> Iterator[Note]:
    for member in slide.related("comments"):
        for item in member.xml().iter("{*}cm", "{*}reply"):
            body = item.find("{*}txBody")
            said = plain(item.findtext("{*}text", "")) if body is None else shape_text(body, member)
            yield Note("comment", said, author=authors.get(item.get("authorId"), ""))


def _placeholder(shape: Element) -> Element | None:
    return next(shape[0].iter(f"{P}ph"), None) if len(shape) else None


def _role(placeholder: Element | None) -> str | None:
    return None if placeholder is None else placeholder.get("type", "body")
