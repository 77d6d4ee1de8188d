"""From the words of pages to their blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from ..model import Block, Blocks, Heading, Item, List, Paragraph, Table, Verbatim
from ..places import Box, Place
from .headings import Element, Typography, levels_of, typography_of
from .lines import Line, lines_of, text_of, text_of_lines
from .listings import Listing, with_listings
from .lists import BULLETS, Marker, Nesting
from .order import in_columns, with_late_text_placed
from .paragraphs import Spacing, passages_of, spacing_of
from .tables import FoundTable, find_tables
from .words import Rule, Word, box_around, place_at

_Other = TypeVar("_Other")
Flow = list[Line | FoundTable]
"""A page's lines and tables in reading order."""
Placing = Callable[[Box], Place]
"""From a box in the words' coordinates to its place on the upright page."""


class Layout(NamedTuple):
    blocks: Blocks
    is_doubtful: bool = False
    """A table may have been misread, so the page is worth seeing."""


class Unranked(NamedTuple):
    """A page whose headings and items are still paragraphs. It has no words, so it is small."""

    blocks: list[Paragraph | Table | Verbatim]
    markers: dict[int, Marker]
    """What opens each item, by its index among the blocks."""
    typography: Typography
    is_doubtful: bool


def laid_out(
    pages: Sequence[tuple[list[Word], list[Rule]]], sizes: Sequence[tuple[float, float]]
) -> list[Layout]:
    """The pages of one document. `sizes` has the width and height of each, in its words' unit."""
    flows = [flow_of(words, rules) for words, rules in pages]
    return ranked(unranked(flows, [partial(_place_on, *size) for size in sizes]))


def _place_on(width: float, height: float, box: Box) -> Place:
    return place_at((box[0] / width, box[1] / height, box[2] / width, box[3] / height))


def unranked(flows: Sequence[Flow], placings: Sequence[Placing]) -> list[Unranked]:
    """Neighbouring pages, which together tell how far apart the lines of a paragraph are."""
    spacing = spacing_of([one for flow in flows for one in flow if isinstance(one, Line)])
    return [_unranked(flow, spacing, place) for flow, place in zip(flows, placings, strict=True)]


def ranked(pages: Sequence[Unranked]) -> list[Layout]:
    """The one pass over a whole document, which tells body text from headings."""
    levels = levels_of([page.typography for page in pages])
    return [
        Layout(tuple(_blocks(page, its_levels)), page.is_doubtful)
        for page, its_levels in zip(pages, levels, strict=True)
    ]


def flow_of(words: list[Word], rules: list[Rule]) -> Flow:
    """Most of the work."""
    tables, others = find_tables(words, rules, text_of)
    lines = in_columns(with_late_text_placed(lines_of(others)))
    if not tables:
        return [*lines]
    drawn_at = {word[:5]: at for at, word in enumerate(words)}
    turns = [drawn_at[line.words[0][:5]] for line in lines]
    places = [(at, 1, line.top) for at, line in enumerate(lines)]
    places += [(_lines_before(table, lines, turns), 0, table.first_word) for table in tables]
    flow: Flow = [*lines, *tables]
    return [flow[at] for at in sorted(range(len(flow)), key=places.__getitem__)]


def _lines_before(table: FoundTable, lines: list[Line], turns: list[int]) -> int:
    """`turns` says when each line was drawn."""
    earlier = [at for at, turn in enumerate(turns) if turn < table.first_word]
    if len(earlier) == len(lines) or not earlier or earlier[-1] + 1 == len(earlier):
        return len(earlier)
    # Columns were taken apart around it: it follows the nearest line above it in its own.
    above = [at for at in earlier if lines[at].left < table.right and table.left < lines[at].right]
    return max(above or earlier, key=turns.__getitem__) + 1


def _unranked(flow: Flow, spacing: Spacing, place: Placing) -> Unranked:
    elements = list(_elements(flow, spacing))
    blocks: list[Paragraph | Table | Verbatim] = []
    markers = {}
    for at, one in enumerate(elements):
        if isinstance(one, FoundTable):
            box = one.left, one.top, one.right, one.bottom
            blocks.append(Table(one.table.cells, place=place(box)))
        elif isinstance(one, Listing):
            blocks.append(Verbatim(one.text, "", place=place(one.box)))
        else:
            runs, box = one.runs, box_around(word for run in one.runs for word in run)
            if one.marker:
                (marker, *first), *others = runs
                markers[at] = Marker(marker.text, marker.left, marker.right, one.lines[0].size)
                runs = [first, *others]
            blocks.append(Paragraph(text_of_lines(runs), place=place(box)))
    lines = (one for one in flow if isinstance(one, Line))
    is_doubtful = any(isinstance(one, FoundTable) and one.is_doubtful for one in flow)
    return Unranked(blocks, markers, typography_of(elements, lines, spacing.tolerance), is_doubtful)


def _elements(flow: Flow, spacing: Spacing) -> Iterator[Element]:
    mixed: list[Line | FoundTable | Listing] = []
    for run in _runs(flow):
        mixed += with_listings(run) if isinstance(run, list) else [run]
    for one in _runs(mixed):
        yield from passages_of(one, spacing) if isinstance(one, list) else [one]


def _runs(flow: Sequence[Line | _Other]) -> Iterator[list[Line] | _Other]:
    """Lines that follow one another, and each thing between them."""
    lines: list[Line] = []
    for one in flow:
        if isinstance(one, Line):
            lines.append(one)
        else:
            yield lines
            yield one
            lines = []
    yield lines


def _blocks(page: Unranked, levels: dict[int, int]) -> Iterator[Block]:
    nesting = Nesting()
    for at, block in enumerate(page.blocks):
        if at in levels:
            yield Heading(levels[at], page.typography.candidates[at].text, place=block.place)
        elif marker := page.markers.get(at):
            number = None if marker.text in BULLETS else marker.text
            yield List((Item((block,), number, nesting.depth_of(marker)),), place=block.place)
            continue
        else:
            yield block
        nesting.end()
