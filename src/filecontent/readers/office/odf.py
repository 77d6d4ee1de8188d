"""OpenDocument texts and presentations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import nan
from xml.etree.ElementTree import Element

from ...data.blob import Blob
from ...document.decoration import without_decoration
from ...document.losses import placing
from ...document.model import Blocks, Document, Field, Location, Section, plain
from ...document.places import Place
from ..budget import Budget
from ..damage import damage
from ..runs import as_title
from ..slides.connectors import Connector, End, Node, connections
from ..slides.fills import with_fills
from ..slides.slide_order import Box, Shape, in_reading_order
from .opendocument import DAMAGE, DRAW, OFFICE, PRESENTATION, STYLE, TEXT, OpenDocument
from .package import Package, local_name
from .slide_text import layout_text

_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_PLAIN_SHAPES = "circle", "custom-shape", "ellipse", "frame", "rect"
_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


@damage(*DAMAGE, of="an OpenDocument file")
def read(blob: Blob, budget: Budget) -> Document:
    document = OpenDocument(Package(blob.payload.data, budget), with_colours=True)
    pages = document.master_pages()
    fixed = {page.get(f"{STYLE}name"): _fixed_text(page, document) for page in pages}
    content = document.parse("content.xml")
    body = Section(None, document.blocks(content.findall(f"{OFFICE}body/{OFFICE}text")))
    slides = list(_slides(content, document))
    margins = list(_margins(pages, content, document))
    users: dict[str | None, list[int]] = {}
    for number, page in enumerate(content.iter(f"{DRAW}page"), start=1):
        users.setdefault(page.get(f"{DRAW}master-page-name"), []).append(number)
    on_masters = layout_text((fixed.get(name, ()), numbers) for name, numbers in users.items())
    end = Section(None, (*document.notes, *([on_masters] if on_masters.blocks else []), *margins))
    return without_decoration(Document((body, *slides, end), tuple(document.package.lost)))


def _fixed_text(master: Element, document: OpenDocument) -> Blocks:
    """Its placeholders hold only prompts, and its pictures are decoration."""
    shapes = (one for one in master if one.tag.startswith(DRAW))
    return document.blocks(
        text
        for shape in shapes
        for part in shape.iter()
        if part.tag != f"{DRAW}text-box" and part.tag.startswith(DRAW)
        if f"{PRESENTATION}class" not in part.attrib
        for text in part
        if text.tag in (f"{DRAW}text-box", f"{TEXT}p", f"{TEXT}list")
    )


def _slides(content: Element, document: OpenDocument) -> Iterator[Section]:
    hidden_styles = {
        style.get(f"{STYLE}name")
        for style in content.iter(f"{STYLE}style")
        if any(look.get(f"{PRESENTATION}visibility") == "hidden" for look in style)
    }
    is_drawing = content.find(f"{OFFICE}body/{OFFICE}drawing") is not None
    tips = {
        style.get(f"{STYLE}name"): look.attrib
        for style in content.iter(f"{STYLE}style")
        for look in style.findall(f"{STYLE}graphic-properties")
    }
    for number, page in enumerate(content.iter(f"{DRAW}page"), start=1):
        with placing(document.package.lost, Place(page=number, is_slide=not is_drawing)):
            blocks = list(
                in_reading_order(with_fills(_shapes(page, document), document.package.lost))
            )
            blocks += _connections(page, tips)
            for notes in page.findall(f"{PRESENTATION}notes"):
                blocks.append(Field("Speaker notes", document.blocks(notes)))
        is_hidden = page.get(f"{DRAW}style-name") in hidden_styles
        yield Section(
            Location("page" if is_drawing else "slide", str(number), is_hidden), (*blocks,)
        )


def _shapes(group: Element, document: OpenDocument) -> Iterator[Shape]:
    for element in group:
        if element.tag in (f"{DRAW}g", f"{DRAW}a"):
            members = tuple(_shapes(element, document))
            boxes = [member.box for member in members if member.box]
            yield Shape(Box.around(boxes) if boxes else None, (), members=members)
        elif element.get(f"{PRESENTATION}class") == "title":
            yield Shape(None, as_title(document.blocks([element])), is_title=True)
        else:
            is_plain = local_name(element.tag) in _PLAIN_SHAPES
            fill = document.fill("graphic", element.get(f"{DRAW}style-name")) if is_plain else ""
            yield Shape(_box(element), document.blocks([element]), fill=fill)


def _connections(page: Element, looks: dict[str | None, dict[str, str]]) -> Blocks:
    """`looks` are those of its shapes, by the name of their style."""
    lines = [one for one in page.iter() if one.tag in (f"{DRAW}connector", f"{DRAW}line")]
    connectors = []
    for line in lines:
        look, ends = looks.get(line.get(f"{DRAW}style-name"), {}), []
        for number, side in enumerate(("start", "end"), start=1):
            point = _lengths(" ".join(line.get(f"{_SVG}{axis}{number}", "") for axis in "xy"))
            x, y = point if len(point) == 2 else (nan, nan)
            is_arrow = bool(look.get(f"{DRAW}marker-{side}"))
            ends.append(End((x, y), line.get(f"{DRAW}{side}-shape"), is_arrow))
        connectors.append(Connector(ends[0], ends[1], _words(line)))
    shapes = (one for one in page.iter() if lines and f"{_SVG}width" in one.attrib)
    nodes = [Node(one.get(f"{DRAW}id") or one.get(_ID), _box(one), _words(one)) for one in shapes]
    return connections(nodes, connectors)


def _words(shape: Element) -> str:
    return " ".join(map(_spaced, shape.iter(f"{TEXT}p")))


def _spaced(text: Element) -> str:
    inner = ((_spaced(child) or " ") + (child.tail or "") for child in text)
    return (text.text or "") + "".join(inner)


def _lengths(stated: str) -> list[float]:
    return [float(number) * _POINTS[unit] for number, unit in _LENGTH.findall(stated)]


def _box(shape: Element) -> Box | None:
    """A turned shape has its corner in the translation that ends its transform."""
    x, y, width, height = (shape.get(_SVG + name, "") for name in ("x", "y", "width", "height"))
    corner = f"{x} {y}" if x else shape.get(f"{DRAW}transform", "")
    lengths = _lengths(f"{corner} {width} {height}")
    return Box.sized(*lengths) if len(lengths) == 4 else None


def _margins(pages: list[Element], content: Element, document: OpenDocument) -> Iterator[Field]:
    for kind in ("header", "footer"):
        for item in (item for page in pages for item in page):
            if local_name(item.tag).startswith(kind):
                yield Field(kind.title(), document.blocks(item), is_margin=True)
        for item in content.iter(f"{PRESENTATION}{kind}-decl"):
            yield Field(kind.title(), plain(item.text or ""), is_margin=True)
