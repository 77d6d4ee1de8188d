"""From ranges of pages to their document. It needs no PDFium, so the caller's process can do it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ...data.blob import Blob
from ...document.layout.page import Unranked, aside, ranked
from ...document.losses import Loss
from ...document.model import Blocks, Document, InnerFile, Location, Section
from ..budget import Budget


class ReadPage(NamedTuple):
    number: int
    texts: list[Unranked]
    """One for each direction in which text runs."""
    rest: Blocks
    """Its hidden text, its annotations and its picture."""


class PageRange(NamedTuple):
    """What comes back from a worker."""

    pages: list[ReadPage]
    lost: list[Loss]
    files: tuple[InnerFile, ...]
    characters: int
    """At least so many will be written."""

    @property
    def size(self) -> int:
        return self.characters + sum(file.blob.payload.size for file in self.files)


def joined(ranges: Iterable[PageRange], blob: Blob, budget: Budget) -> Document:
    """It spends for the attachments. The text is checked against the budget, but not spent."""
    pages: list[ReadPage] = []
    lost: list[Loss] = []
    files: dict[tuple[str, str], InnerFile] = {}
    characters = -blob.payload.size
    for one in ranges:
        pages += one.pages
        lost += one.lost
        for file in one.files:
            budget.spend(size=file.blob.payload.size, members=1)
            files[file.blob.name, file.blob.payload.sha256] = file
        characters += one.characters
        replace(budget).spend(characters=characters)
    texts = [aside(text) if at else text for page in pages for at, text in enumerate(page.texts)]
    layouts = iter(ranked(texts))
    sections = []
    for page in pages:
        blocks = [block for layout in islice(layouts, len(page.texts)) for block in layout.blocks]
        sections.append(Section(Location("page", str(page.number)), (*blocks, *page.rest)))
    if files:
        sections.append(Section(None, tuple(files.values())))
    return Document(tuple(sections), tuple(lost))
