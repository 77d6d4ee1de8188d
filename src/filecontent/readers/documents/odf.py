"""OpenDocument texts and presentations."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...blob import Blob
from ...document.model import Block, Document, Field, Location, Section, plain
from ..budget import Budget
from ..damage import damage
from ..office.opendocument import DAMAGE, DRAW, OFFICE, PRESENTATION, STYLE, OpenDocument
from ..office.package import Package, local_name
from ..runs import as_title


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
    for number, page in enumerate(content.iter(f"{DRAW}page"), start=1):
        blocks: list[Block] = []
        for shape in page:
            shown = document.blocks([shape])
            blocks += as_title(shown) if shape.get(f"{PRESENTATION}class") == "title" else shown
        for notes in page.findall(f"{PRESENTATION}notes"):
            blocks.append(Field("Speaker notes", document.blocks(notes)))
        is_hidden = page.get(f"{DRAW}style-name") in hidden_styles
        yield Section(Location("slide", str(number), is_hidden), tuple(blocks))


def _margins(pages: list[Element], content: Element, document: OpenDocument) -> Iterator[Field]:
    for kind in ("header", "footer"):
        for item in (item for page in pages for item in page):
            if local_name(item.tag).startswith(kind):
                yield Field(kind.title(), document.blocks(item), is_margin=True)
        for item in content.iter(f"{PRESENTATION}{kind}-decl"):
            yield Field(kind.title(), plain(item.text or ""), is_margin=True)
