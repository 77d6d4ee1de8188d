"""OpenDocument texts and presentations."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...blob import Blob
from ...document.reading import Reading
from ..budget import Budget
from ..draft import each_labelled, joined, labelled, slide_heading
from ..office.opendocument import DRAW, OFFICE, PRESENTATION, STYLE, OpenDocument
from ..office.package import Package, local_name


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    document = OpenDocument(Package(data, budget))
    pages = [item for page in document.master_pages() for item in page]
    content = document.parse("content.xml")
    texts = map(document.text, content.findall(f"{OFFICE}body/{OFFICE}text"))
    body = joined([*texts, *_slides(content, document)])
    margins = [
        each_labelled(
            kind.title(),
            [document.text(item, "\n") for item in pages if local_name(item.tag).startswith(kind)]
            + [item.text or "" for item in content.iter(f"{PRESENTATION}{kind}-decl")],
        )
        for kind in ("header", "footer")
    ]
    return document.draft.reading(body, *document.notes, *margins)


def _slides(content: Element, document: OpenDocument) -> Iterator[str]:
    hidden_styles = {
        style.get(f"{STYLE}name")
        for style in content.iter(f"{STYLE}style")
        if any(look.get(f"{PRESENTATION}visibility") == "hidden" for look in style)
    }
    for number, page in enumerate(content.iter(f"{DRAW}page"), start=1):
        yield slide_heading(number, page.get(f"{DRAW}style-name") in hidden_styles)
        for shape in page:
            text = document.block(shape)
            is_title = shape.get(f"{PRESENTATION}class") == "title"
            yield f"### {text}" if is_title and text else text
        for notes in page.findall(f"{PRESENTATION}notes"):
            yield labelled("Speaker notes", document.text(notes, "\n"))
