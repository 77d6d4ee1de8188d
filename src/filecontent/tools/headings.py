"""A document's headings, and the stretch under one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..document.inline import line
from ..document.model import Block, Document, Grid, Heading, Paragraph, Section

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff"  # Thai to Chinese
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")

_ESCAPE = re.compile(r"\\(?:[tnr]|x[\da-f]{2}|u[\da-f]{4})|&(?:quot|lt|gt);")  # from a marker
_DIVISIONS = {"part": 1, "exhibit": 1, "appendix": 1, "item": 2, "chapter": 2, "note": 3}
_DIVISION = re.compile(  # a line of the contents ends in its page's number
    rf"(?i:{'|'.join(_DIVISIONS)}) (?:\d{{1,2}}[A-Z]?|[IVX]{{1,4}}|[A-Z])"
    r"(?:\.?|\.\d+|[.:]? [-–— ]*[A-Z\[].{0,130}\D)"
)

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
    """With the lines such as "Item 7. Results" that a PDF sets no differently from its text."""
    blocks = list(_positioned(document))
    marked = {at: (b.level, _title(b)) for at, b in blocks if isinstance(b, Heading)}
    lines = {at: _title(block) for at, block in blocks if isinstance(block, Heading | Paragraph)}
    lines = {
        at: lines[at] for at, b in blocks if b.place.box and _DIVISION.fullmatch(lines.get(at, ""))
    }
    counts = Counter(lines.values())  # one that stands on many pages is their header
    divisions = {
        at: (_DIVISIONS[title.split()[0].lower()], title)
        for at, title in lines.items()
        if counts[title] < 3
    }
    unmarked = [one for one in _nested(document, divisions) if one.start not in marked]
    return sorted([*_nested(document, marked), *unmarked], key=lambda one: one.start)


def _title(block: Heading | Paragraph) -> str:
    return " ".join(line(block.text).split())


def _nested(document: Document, titles: dict[Position, tuple[int, str]]) -> list[Headed]:
    found: list[Headed] = []
    above: list[Headed] = []
    for at, block in _positioned(document):
        level, title = titles.get(at, (0, ""))
        while above and above[-1].end <= at:
            above.pop()
        while above and title and above[-1].level >= level:
            above.pop().end = at
        for one in above:
            one.blocks += 1
        if title:
            location = document.sections[at[0]].location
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
    keys = [key_of(one.title) for one in every]

    def alike(words: str) -> list[Headed]:
        key = key_of(words)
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
    """The blocks that have these words in a row. Those that could be their heading come first."""
    key, found = key_of(words), []
    for at, block in _positioned(document) if key.strip() else ():
        if not isinstance(block, Grid) and key in (text := key_of(block.markdown())):
            is_in_contents = text.split()[-1].isdecimal() and not text.endswith(key)
            found.append((not text.startswith(key) or is_in_contents, at))
    return [at for _, at in sorted(found)]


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


def key_of(words: str) -> str:
    """Its words between spaces, so that "Item 1" is not in "Item 15". An ellipsis ends it open."""
    words = _ESCAPE.sub(" ", words)
    return f" {' '.join(_WORD.findall(words.casefold()))}{' ' * ('…' not in words[-2:])}"
