"""From the words of pages to their blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from .. import inline
from ..model import Block, Blocks, Heading, Item, List, Note, Paragraph, Table, Text, Verbatim
from ..places import WHOLE_PAGE, Box, Place
from .continued import Columns, OpenTable, Piece, columns_of, pieces_of
from .headings import Element, Typography, levels_of, typography_of
from .hyphens import HYPHENS, Hyphenation
from .line_numbers import without_line_numbers
from .lines import Line, lines_of, text_of, text_of_lines, without_leaders
from .listings import Listing, with_listings
from .lists import BULLETS, Marker, Nesting
from .order import in_columns, with_addresses_apart, with_late_text_placed, with_tabbed_text_placed
from .paragraphs import Passage, Spacing, passages_of, spacing_of
from .sidebars import regions_of
from .tables import FoundTable, find_tables
from .words import Rule, Word, box_around, place_at

_Other = TypeVar("_Other")
Placing = Callable[[Box], Place]
"""From a box in the words' coordinates to its place on the upright page."""
_OPENING_BLOCKS = 16
_MAX_LOOSE_LINES = 6
_MAX_CELL_WORDS = 12
_MAX_MARGIN_BLOCKS = 4
_TAKEN = Table(())
"""In place of a block that went into a table, so that the others keep their indexes."""
_MAX_STAMP = 300  # characters


class Flow(NamedTuple):
    """A page before its lines are joined."""

    parts: list[Line | FoundTable]
    """In reading order."""
    columns: list[Columns]
    """Of each table among them."""
    words: list[Word]
    remark: str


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
    columns: dict[int, Columns]
    """Of each table, by its index among the blocks."""
    pieces: list[list[Piece]]
    """Of each of its first blocks, which may be the last rows of a table on the page before."""
    remark: str
    is_aside: bool = False
    """It runs in another direction than most of its page."""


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
    spacing = spacing_of([one for flow in flows for one in flow.parts if isinstance(one, Line)])
    hyphenation = Hyphenation(*(flow.words for flow in flows))
    pages = zip(flows, placings, strict=True)
    return [_unranked(flow, spacing, hyphenation, place) for flow, place in pages]


def aside(text: Unranked) -> Unranked:
    """Text in another direction than most of its page. A little is a stamp, and has no headings."""
    if text.typography.sizes.total() <= _MAX_STAMP:
        text = text._replace(typography=text.typography._replace(candidates={}))
    return text._replace(is_aside=True)


def ranked(pages: Sequence[Unranked]) -> list[Layout]:
    """The one pass over a whole document, which tells headings and follows tables."""
    levels = levels_of([page.typography for page in pages])
    layouts = []
    last: tuple[Unranked, OpenTable | None] | None = None
    for page, its_levels in zip(pages, levels, strict=True):
        if not page.is_aside:
            if last and last[1]:
                page = _continued(page, last[1], last[0], its_levels)
            last = page, _open_table(page)
        layouts.append(Layout(tuple(_blocks(page, its_levels)), page.is_doubtful))
    return layouts


def _open_table(page: Unranked) -> OpenTable | None:
    """The one that reaches the foot of the page."""
    if not page.columns or len(page.blocks) - (at := max(page.columns)) > _MAX_MARGIN_BLOCKS + 1:
        return None
    table = page.blocks[at]
    below = [block.place.box for block in page.blocks[at:]]
    is_last = all(box and box[3] > 0.72 for box in below if not box or box[3] > 0.15)
    return OpenTable(table, page.columns[at]) if is_last and isinstance(table, Table) else None


def _continued(
    page: Unranked, table: OpenTable, before: Unranked, levels: dict[int, int]
) -> Unranked:
    """Only a running head or the end of a cut row may stand above the rest of a table."""
    seen = {_unnumbered(block) for block in before.blocks if isinstance(block, Paragraph)}
    for at, block in enumerate(page.blocks[: 2 * _MAX_MARGIN_BLOCKS]):
        _, top, _, bottom = block.place.box or (0, 1, 0, 1)
        if top > 0.85:  # a footer may be drawn first
            continue
        if top > 0.35:
            break
        blocks, columns = [*page.blocks], page.columns
        if isinstance(block, Table):
            if not (whole := table.with_table(block, columns[at])):
                break
            blocks[at] = whole
            return page._replace(blocks=blocks, columns={**columns, at: table.columns})
        if found := table.with_lines(blocks[at:], page.pieces[at:]):
            whole, count = found
            blocks[at : at + count] = [whole, *[_TAKEN] * (count - 1)]
            return page._replace(blocks=blocks)
        text = _unnumbered(block)
        is_loose = bottom < 0.09 or table.is_rest_of_a_cell(page.pieces[at])
        if not (text in seen or "continued" in text or (is_loose and at not in levels)):
            break
    return page


def _unnumbered(block: Paragraph | Verbatim) -> str:
    return re.sub(r"\d+", "", inline.line(block.text)).lower()


def flow_of(words: list[Word], rules: list[Rule]) -> Flow:
    """Most of the work."""
    words, remark = without_line_numbers(words)
    hyphenation, lines = Hyphenation(words), lines_of(words)
    parts: list[Line | FoundTable] = []
    columns = []
    for region in regions_of(lines, rules) or [words]:
        tables, others = find_tables(region, rules, partial(_cell_text, hyphenation))
        its_lines = lines if len(others) == len(words) else lines_of(others)
        for one in _in_order(its_lines, tables, region):
            parts.append(one)
            if isinstance(one, FoundTable):
                columns.append(columns_of(one, region))
    return Flow(parts, columns, words, remark)


def _cell_text(hyphenation: Hyphenation, words: Sequence[Word]) -> Text:
    """Dots alone may stand for a missing value, and stay."""
    if len(words) == 1:
        return text_of(words)
    return without_leaders(text_of(hyphenation.mended(words)))


def _in_order(
    lines: list[Line], tables: list[FoundTable], words: list[Word]
) -> Sequence[Line | FoundTable]:
    lines = in_columns(with_tabbed_text_placed(with_late_text_placed(lines)))
    lines = with_addresses_apart(lines)
    if not tables:
        return lines
    drawn_at = {word[:5]: at for at, word in enumerate(words)}
    turns = [drawn_at[line.words[0][:5]] for line in lines]
    # A letterhead that is drawn after a table, and stands above all else, is read first.
    first = min(tables, key=lambda table: table.first_word)
    early = (line.top for line, turn in zip(lines, turns, strict=True) if turn < first.first_word)
    top = min([*early, *(table.top for table in tables)])
    is_head = [
        line.bottom <= top and line.left < first.right and first.left < line.right for line in lines
    ]
    places = [(-1 if is_head[at] else at, 1, line.top) for at, line in enumerate(lines)]
    places += [(_lines_before(table, lines, turns), 0, table.first_word) for table in tables]
    parts: list[Line | FoundTable] = [*lines, *tables]
    return [parts[at] for at in sorted(range(len(parts)), key=places.__getitem__)]


def _lines_before(table: FoundTable, lines: list[Line], turns: list[int]) -> int:
    """`turns` says when each line was drawn."""
    earlier = [at for at, turn in enumerate(turns) if turn < table.first_word]
    if len(earlier) == len(lines) or not earlier or earlier[-1] + 1 == len(earlier):
        return len(earlier)
    # Columns were taken apart around it: it follows the nearest line above it in its own.
    above = [at for at in earlier if lines[at].left < table.right and table.left < lines[at].right]
    return max(above or earlier, key=turns.__getitem__) + 1


def _unranked(flow: Flow, spacing: Spacing, hyphenation: Hyphenation, place: Placing) -> Unranked:
    elements = list(_elements(flow.parts, spacing))
    blocks: list[Paragraph | Table | Verbatim] = []
    markers = {}
    for at, one in enumerate(elements):
        if isinstance(one, FoundTable):
            box = one.left, one.top, one.right, one.bottom
            blocks.append(Table(one.table.cells, place=place(box)))
        elif isinstance(one, Listing):
            blocks.append(Verbatim(one.text, "", place=place(one.box)))
        else:
            if any(line.text.endswith(HYPHENS) for line in one.lines):
                one.runs = [hyphenation.mended(run) for run in one.runs]
            runs = one.runs
            box = box_around(chain.from_iterable(runs))
            if one.marker:
                (marker, *first), *others = runs
                markers[at] = Marker(marker.text, marker.left, marker.right, one.lines[0].size)
                runs = [first, *others]
            blocks.append(Paragraph(without_leaders(text_of_lines(runs)), place=place(box)))
    lines = (one for one in flow.parts if isinstance(one, Line))
    tables = {at: one for at, one in enumerate(elements) if isinstance(one, FoundTable)}
    boxes = [block.place.box for block in blocks]
    return Unranked(
        blocks,
        markers,
        typography_of(elements, boxes, lines, spacing.tolerance),
        any(table.is_doubtful for table in tables.values()),
        dict(zip(tables, flow.columns, strict=True)),
        [_pieces(one) for one in elements[:_OPENING_BLOCKS]],
        flow.remark,
    )


def _pieces(one: Element) -> list[Piece]:
    if not isinstance(one, Passage) or len(one.lines) > _MAX_LOOSE_LINES:
        return []
    is_prose = any(len(line.words) > _MAX_CELL_WORDS and not line.gaps(1) for line in one.lines)
    return [] if is_prose else list(pieces_of(one.lines))


def _elements(flow: list[Line | FoundTable], spacing: Spacing) -> Iterator[Element]:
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
        if isinstance(block, Table):
            yield from [block] if block.cells else []
        elif at in levels:
            yield Heading(levels[at], page.typography.candidates[at].text, place=block.place)
        elif marker := page.markers.get(at):
            number = None if marker.text in BULLETS else marker.text
            yield List((Item((block,), number, nesting.depth_of(marker)),), place=block.place)
            continue
        else:
            yield block
        nesting.end()
    if page.remark:
        yield Note("remark", (Paragraph(page.remark),), place=place_at(WHOLE_PAGE))
