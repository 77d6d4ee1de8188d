"""A document as the small passages that are ranked: paragraphs, rows and lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from ...document.inline import line
from ...document.model import Block, Document, Grid, Heading, InnerFile, Paragraph, Table, Verbatim
from ...document.places import Place
from ...document.regions import stacked
from ...document.tables import grid_area, header_height, header_of

LONGEST = 1200
"""Characters of running text in a passage."""
_LONGEST_TITLE = 100
_CUTS = (
    re.compile(r"(?<=\n\n)(?!\n)"),
    re.compile(r"(?<=\n)(?!\n)"),
)
_STRETCH = re.compile(
    rf".{{1,{LONGEST}}}\Z|.{{1,{LONGEST}}}(?:[.!?]\s|[。！？])|.{{1,{LONGEST}}}[\s,]|.{{1,{LONGEST}}}",
    re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Passages:
    """Those of one block. Joined, they are its text under `header`."""

    texts: Sequence[str]
    place: Place
    headings: tuple[str, ...]
    header: str = ""
    """Of a table: the lines that name its columns."""
    grid: Grid | None = None
    rows: Sequence[int] = ()
    """Of a grid: the index of each passage's row."""
    line: int | None = None
    """The first one in a text file, from 1."""
    titles: str = ""
    following: Sequence[Passages] = ()
    """What a heading or a label stands over."""

    @property
    def is_short(self) -> bool:
        is_text = not (self.header or self.grid)
        return is_text and len(self.texts) == 1 and len(self.texts[0]) < _LONGEST_TITLE

    @property
    def is_table(self) -> bool:
        return bool(self.header) and not self.grid

    def place_of(self, at: int) -> Place:
        if not self.grid:
            return self.place
        return replace(self.place, cells=grid_area(self.grid, self.rows[at], self.rows[at]))


def passages_of(document: Document) -> Iterator[Passages]:
    """In reading order, those of inner files too."""
    above: list[tuple[int, str]] = []
    headings: tuple[str, ...] = ()
    number: int | None = 1
    for section in document.sections:
        if section.location and section.location.kind in ("slide", "sheet"):
            above, headings = [], ()
        found: list[Passages] = []
        number = None if section.location else number
        for block in section.blocks:
            if isinstance(block, Heading) and (title := line(block.text).partition("\n")[0]):
                above = [*(one for one in above if one[0] < block.level), (block.level, title)]
                headings = tuple(title for _, title in above)
            if isinstance(block, InnerFile) and block.document:
                yield from _titled(found)
                yield from passages_of(block.document)
                found = []
            elif isinstance(block, Grid):
                found += (one for table in stacked(block) for one in _of_grid(table, headings))
            elif block.spelling is not None and not isinstance(block, Table):
                found.append(Passages(_cut(block.spelling), block.place, headings, line=number))
            elif isinstance(block, Verbatim):
                first = number if block.language is None else None
                found.append(Passages(_cut(block.text), block.place, headings, line=first))
            else:
                found.append(_of_block(block, headings))
            # Only a file's own characters have lines that can be counted.
            number = number + block.spelling.count("\n") if number and block.spelling else None
        yield from _titled(found)


def _titled(blocks: list[Passages]) -> Iterator[Passages]:
    """Short lines above a table are its title, whether or not they are marked as headings."""
    blocks = [one for one in blocks if one.texts]
    for at, one in enumerate(blocks):
        titles = list(one.headings[-1:])
        if one.header:
            titles += (
                it.texts[0].strip("# \n") for it in blocks[max(at - 3, 0) : at] if it.is_short
            )
        following = blocks[at + 1 : at + 4] if one.is_short else ()
        yield replace(one, titles="\n".join(dict.fromkeys(titles)), following=following)


def _of_block(block: Block, headings: tuple[str, ...]) -> Passages:
    text = line(block.text) if isinstance(block, Paragraph) else block.markdown()
    if isinstance(block, Table) and max(map(len, block.cells), default=0) > 1:
        lines = text.splitlines(keepends=True)
        height = header_height(block) + 1  # with the rule
        if lines[height:] and len(header := "".join(lines[:height])) <= LONGEST:
            return Passages(lines[height:], block.place, headings, header)
    return Passages(_cut(text), block.place, headings)


def _cut(text: str, depth: int = 0) -> list[str]:
    if len(text) <= LONGEST:
        return [text] if text else []
    if depth == len(_CUTS):
        return _STRETCH.findall(text)
    return [one for part in _CUTS[depth].split(text) for one in _cut(part, depth + 1)]


def _of_grid(grid: Grid, headings: tuple[str, ...]) -> Iterator[Passages]:
    """The header is ranked once, not with each row, which it would say nothing about."""
    texts = [row for _, row in chain.from_iterable(grid.lines)]
    rows = list(chain.from_iterable(lines.indices for lines in grid.lines))
    if not rows:
        return
    place = replace(grid.place, cells=grid_area(grid, rows[0], rows[-1]))  # finds its width once
    grid, names = replace(grid, place=place), header_of(grid)
    header = "".join(f"{row}\n" for row in islice(texts, names.start, names.stop))
    yield Passages(texts[: names.stop], place, headings, "", grid, rows[: names.stop])
    yield Passages(texts[names.stop :], place, headings, header, grid, rows[names.stop :])
