"""From the words of pages to their blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..model import Block, Blocks, Heading, Item, List, Paragraph, Verbatim, plain
from .headings import Piece, levels_of
from .lines import Line, lines_of, text_of, text_of_lines
from .listings import with_listings
from .lists import BULLETS, Nesting
from .order import in_columns, with_late_text_placed
from .paragraphs import Body, Passage, body_of, passages_of
from .tables import FoundTable, find_tables
from .words import Rule, Word

_Other = TypeVar("_Other")
Flow = list[Line | FoundTable]
"""A page's lines and tables in reading order."""


class Layout(NamedTuple):
    blocks: Blocks
    is_doubtful: bool = False
    """A table may have been misread, so the page is worth seeing."""


def laid_out(pages: Sequence[tuple[list[Word], list[Rule]]]) -> list[Layout]:
    return layouts_of([flow_of(words, rules) for words, rules in pages])


def layouts_of(flows: Sequence[Flow]) -> list[Layout]:
    """The pages are of one document: together they tell body text from headings."""
    body = body_of([one for flow in flows for one in flow if isinstance(one, Line)])
    pieces = [list(_pieces(flow, body)) for flow in flows]
    return [
        Layout(
            tuple(_blocks(page, levels)),
            any(isinstance(piece, FoundTable) and piece.is_doubtful for piece in page),
        )
        for page, levels in zip(pieces, levels_of(pieces, body), strict=True)
    ]


def flow_of(words: list[Word], rules: list[Rule]) -> Flow:
    """Most of the work, and all that does not depend on the other pages."""
    tables, others = find_tables(words, rules, text_of)
    lines = in_columns(with_late_text_placed(lines_of(others)))
    if not tables:
        return [*lines]
    drawn_at = {word[:5]: at for at, word in enumerate(words)}
    turns = [drawn_at[line.words[0][:5]] for line in lines]
    places = [(at, 1, line.top) for at, line in enumerate(lines)]
    places += [(_place_of(table, lines, turns), 0, table.first_word) for table in tables]
    flow: Flow = [*lines, *tables]
    return [flow[at] for at in sorted(range(len(flow)), key=places.__getitem__)]


def _place_of(table: FoundTable, lines: list[Line], turns: list[int]) -> int:
    """How many lines come before the table. `turns` says when each line was drawn."""
    earlier = [at for at, turn in enumerate(turns) if turn < table.first_word]
    if len(earlier) == len(lines) or not earlier or earlier[-1] + 1 == len(earlier):
        return len(earlier)
    # Columns were taken apart around it: it follows the nearest line above it in its own.
    above = [at for at in earlier if lines[at].left < table.right and table.left < lines[at].right]
    return max(above or earlier, key=turns.__getitem__) + 1


def _pieces(flow: Flow, body: Body) -> Iterator[Piece]:
    parts: list[Line | FoundTable | Verbatim] = []
    for run in _runs(flow):
        parts += with_listings(run) if isinstance(run, list) else [run]
    for part in _runs(parts):
        yield from passages_of(part, body) if isinstance(part, list) else [part]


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


def _blocks(pieces: list[Piece], levels: dict[int, int]) -> Iterator[Block]:
    nesting = Nesting()
    for at, piece in enumerate(pieces):
        if isinstance(piece, FoundTable):
            yield piece.table
        elif isinstance(piece, Verbatim):
            yield piece
        elif at in levels:
            yield Heading(levels[at], text_of([word for run in piece.runs for word in run]))
        elif piece.marker:
            yield List((_item(piece, nesting),))
            continue
        else:
            yield Paragraph(text_of_lines(piece.runs))
        nesting.end()


def _item(passage: Passage, nesting: Nesting) -> Item:
    (marker, *first), *others = passage.runs
    return Item(
        plain(text_of_lines([first, *others])),
        None if marker.text in BULLETS else marker.text,
        nesting.depth_of(marker, passage.lines[0].size),
    )
