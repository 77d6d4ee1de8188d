"""OpenDocument texts and presentations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...data.blob import Blob
from ...document.losses import placing
from ...document.model import Document, Field, Location, Section, plain
from ...document.places import Place
from ..budget import Budget
from ..damage import damage
from ..runs import as_title
from ..slides.slide_order import Box, Shape, in_reading_order
from .opendocument import DAMAGE, DRAW, OFFICE, PRESENTATION, STYLE, OpenDocument
from .package import Package, local_name

_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


@damage(*DAMAGE, of="an OpenDocument file")
def read(blob: Blob, budget: Budget) -> Document:
    document = OpenDocument(Package(blob.payload.data, budget))
    pages = document.master_pages()
    content = document.parse("content.xml")
    body = Section(None, document.blocks(content.findall(f"{OFFICE}body/{OFFICE}text")))
    slides = list(_slides(content, document))
    margins = list(_margins(pages, content, document))
    end = Section(None, (*document.notes, *margins))
    return Document((body, *slides, end), tuple(document.package.lost))


def _slides(content: Element, document: OpenDocument) -> Iterator[Section]:
    hidden_styles = {
        style.get(f"{STYLE}name")
        for style in content.iter(f"{STYLE}style")
        if any(look.get(f"{PRESENTATION}visibility") == "hidden" for look in style)
    }
    is_drawing = content.find(f"{OFFICE}body/{OFFICE}drawing") is not None
    for number, page in enumerate(content.iter(f"{DRAW}page"), start=1):
        with placing(document.package.lost, Place(page=number, is_slide=not is_drawing)):
            blocks = list(in_reading_order(_shapes(page, document)))
            for notes in page.findall(f"{PRESENTATION}notes"):
                blocks.append(Field("Speaker notes", document.blocks(notes)))
        is_hidden = page.get(f"{DRAW}style-name") in hidden_styles
        yield Section(
            Location("page" if is_drawing else "slide", str(number), is_hidden), (*blocks,)
        )


def _shapes(group: Element, document: OpenDocument) -> Iterator[Shape]:
    for element in group:
        if element.tag in (f"{DRAW}g", f"{DRAW}a"):
            members = list(_shapes(element, document))
            boxes = [member.box for member in members if member.box]
            yield Shape(Box.around(boxes) if boxes else None, in_reading_order(members))
        elif element.get(f"{PRESENTATION}class") == "title":
            yield Shape(None, as_title(document.blocks([element])), is_title=True)
        else:
            yield Shape(_box(element), document.blocks([element]))


def _box(shape: Element) -> Box | None:
    """A turned shape has its corner in the translation that ends its transform."""
    x, y, width, height = (shape.get(_SVG + name, "") for name in ("x", "y", "width", "height"))
    corner = f"{x} {y}" if x else shape.get(f"{DRAW}transform", "")
    found = _LENGTH.findall(f"{corner} {width} {height}")
    lengths = [float(number) * _POINTS[unit] for number, unit in found]
    return Box.sized(*lengths) if len(lengths) == 4 else None


def _margins(pages: list[Element], content: Element, document: OpenDocument) -> Iterator[Field]:
    for kind in ("header", "footer"):
        for item in (item for page in pages for item in page):
            if local_name(item.tag).startswith(kind):
                yield Field(kind.title(), document.blocks(item), is_margin=True)
        for item in content.iter(f"{PRESENTATION}{kind}-decl"):
            yield Field(kind.title(), plain(item.text or ""), is_margin=True)
