"""A document's headings, and the stretch under one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..document.inline import line
from ..document.model import Block, Document, Grid, Heading, Section

Position = tuple[int, int]
"""The index of a section, and of a block in it."""


@dataclass(slots=True)
class Headed:
    """A heading and what is under it."""

    title: str
    level: int
    page: int | None
    start: Position
    end: Position
    blocks: int = 0
    """How many are under it."""


def headings_of(document: Document) -> list[Headed]:
    found: list[Headed] = []
    above: list[Headed] = []
    for at, block in _positioned(document):
        location = document.sections[at[0]].location
        title = " ".join(line(block.text).split()) if isinstance(block, Heading) else ""
        level = block.level if isinstance(block, Heading) else 0
        while above and title and above[-1].level >= level:
            above.pop().end = at
        while above and above[-1].end <= at:
            above.pop()
        for one in above:
            one.blocks += 1
        if title:
            stands_alone = location and location.kind in ("slide", "sheet")
            end = at[0] + 1 if stands_alone else len(document.sections)
            found.append(Headed(title, level, block.place.page, at, (end, 0)))
            above.append(found[-1])
    return found


def matching(document: Document, wanted: str) -> list[Headed]:
    """The headings that are these words, or else begin with them, or else hold them.

    In "Costs > Staff", the first says which of the second is meant.
    """
    every = headings_of(document)
    keys = [_key(one.title) for one in every]

    def alike(words: str) -> list[Headed]:
        key = _key(words)
        tests = (str.__eq__, str.startswith, str.__contains__) if key.strip() else ()
        found = ([h for h, its in zip(every, keys, strict=True) if t(its, key)] for t in tests)
        return [one for one in every if one.title == words] or next(filter(None, found), [])

    if found := alike(wanted):
        return found
    for words in re.split(r" [>›] ", wanted):
        named = alike(words)
        found = [h for h in named if any(o.start < h.start < o.end for o in found)] or named
    return found


def holding(document: Document, words: str) -> list[Position]:
    """The blocks that have these words in a row."""
    key = _key(words)
    blocks = ((at, one) for at, one in _positioned(document) if not isinstance(one, Grid))
    return [at for at, block in blocks if key in _key(block.markdown())] if key.strip() else []


def between(document: Document, start: Position, end: Position) -> Document:
    sections: list[Section] = []
    for at, section in enumerate(document.sections[start[0] : end[0] + bool(end[1])], start[0]):
        first, stop = start[1] if at == start[0] else 0, end[1] if at == end[0] else None
        sections.append(replace(section, blocks=section.blocks[first:stop]))
    return replace(document, sections=tuple(sections))


def _positioned(document: Document) -> Iterator[tuple[Position, Block]]:
    for at, section in enumerate(document.sections):
        for index, block in enumerate(section.blocks):
            yield (at, index), block


def _key(words: str) -> str:
    """Its letters and digits. The spaces around numbers keep "Item 1" from matching "Item 15"."""
    return re.sub(r"(\d+)", r" \1 ", re.sub(r"[\W_]+", "", words.casefold()))
