"""A document's plain words, as one passage for each paragraph, row or line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from ..document import model
from ..document.addresses import column_index
from ..document.model import Block, Cell, Document, Grid, Link, NoteMark, Section, Styled, Table
from ..document.places import Place
from ..document.tables import grid_cells, placed
from .tokens import CELL, HIDDEN, RAISED, REPEATED, gathered, prepared, within

_EDGE_BLOCKS = 3
_ROWS_OF_AN_ADDRESS = 7
_LONGEST_MARGIN = 200
# A long line is cut between two words or values, so that a search looks at little of it.
_PLAIN = rf"[^\n~{HIDDEN}{RAISED}]"
_LINE = re.compile(rf'{_PLAIN}{{2000,4000}}?(?:[a-z] (?=[a-z])|,(?=["{{])|。)|[^\n]+')
_DIGITS = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"\W*(page\W*)?(\d{1,4}|[ivx]{1,5})(\s*(of|/)\s*\d+)?\W*", re.IGNORECASE)


class Passage(NamedTuple):
    text: str
    """With the signs of `tokens` between its cells, and around what is hidden or raised."""
    place: Place
    row: int | None = None
    """Its index in a sheet."""
    goes_on: bool = False
    """Whether the passage before it is of the same block."""
    is_margin: bool = False
    """A running header, a page number or a footnote, which may interrupt a sentence."""


def passages_of(document: Document) -> Iterator[Passage]:
    edges = [_edges(section) for section in document.sections]
    counts = Counter(chain.from_iterable(set(one.values()) for one in edges))
    for section, edge in zip(document.sections, edges, strict=True):
        is_hidden = bool(section.location and section.location.is_hidden)
        for at, block in enumerate(section.blocks):
            found = _passages(block)
            if at in edge and (counts[edge[at]] > 1 or _PAGE_NUMBER.fullmatch(edge[at])):
                found = (one._replace(is_margin=True) for one in found)
            for one in found:
                yield one._replace(text=within(HIDDEN, one.text)) if is_hidden else one


def under_labels(passages: list[Passage]) -> Iterator[Passage]:
    """Each cell of a table's first row with the next below it, as a form or an address is read."""
    for at, head in enumerate(passages):
        if head.goes_on or head.row is not None or CELL not in head.text:
            continue
        rows = [head.text.split(CELL)]
        for row in passages[at + 1 : at + _ROWS_OF_AN_ADDRESS]:
            if not row.goes_on or row.text.count(CELL) != head.text.count(CELL):
                break
            rows.append(row.text.split(CELL))
        for cells in zip(*rows, strict=True) if rows[1:] else ():
            yield Passage(CELL.join(cells), head.place)


def _edges(section: Section) -> dict[int, str]:
    """The short texts at the top and the foot of a page, by position, with all numbers alike."""
    if not section.location or section.location.kind != "page":
        return {}
    positions = range(len(section.blocks))
    texts = {
        at: _spelled(block.text)
        for at in (*positions[:_EDGE_BLOCKS], *positions[-_EDGE_BLOCKS:])
        if isinstance(block := section.blocks[at], model.Paragraph | model.Heading)
    }
    return {at: _DIGITS.sub("0", text) for at, text in texts.items() if len(text) < _LONGEST_MARGIN}


def _passages(block: Block) -> Iterator[Passage]:
    match block:
        case model.Paragraph() | model.Heading():
            yield from _of_block(_LINE.findall(_spelled(block.text)), block)
        case model.Verbatim():
            yield from _of_block(map(prepared, _LINE.findall(block.text)), block)
        case Table():
            yield from _of_block(_table_rows(block), block)
        case Grid():
            yield from _grid_rows(block)
        case model.List(items):
            for item in items:
                marker = "•" if item.number is None else prepared(item.number)
                yield from _labelled(marker, item.blocks, block)
        case model.Field(label, blocks, is_margin):
            for one in _labelled(prepared(label) + ":", blocks, block):
                yield one._replace(is_margin=is_margin)
        case model.Note(kind, blocks, about):
            is_note = kind in ("footnote", "endnote")
            for one in _labelled(within(RAISED, about) if is_note else "", blocks, block):
                yield one._replace(is_margin=True) if is_note or kind == "comment" else one
        case model.InnerFile(document=Document() as inner):
            yield from passages_of(inner)


def _of_block(texts: Iterable[str], block: Block) -> Iterator[Passage]:
    return (Passage(text, block.place, goes_on=at > 0) for at, text in enumerate(texts))


def _labelled(label: str, blocks: Iterable[Block], outer: Block) -> Iterator[Passage]:
    """The blocks inside another. They have its place, unless theirs is as exact."""
    for one in chain.from_iterable(map(_passages, blocks)):
        own = one.place
        is_exact = own.box or own.cells or own.seconds is not None or own.file != outer.place.file
        text = f"{label} {one.text}" if label and one.row is None else one.text
        yield one._replace(text=text, place=own if is_exact else outer.place)
        label = ""


def _table_rows(table: Table) -> Iterator[str]:
    repeated: dict[int, dict[int, str]] = {}
    for at, row in enumerate(placed(table)):
        texts = repeated.pop(at, {})
        for column, cell in row.items():
            if not isinstance(cell, Cell):
                texts[column] = prepared(cell)
                continue
            inner = chain.from_iterable(map(_passages, cell.blocks))
            texts[column] = text = "\n".join(one.text for one in inner)
            for below in range(at + 1, min(at + cell.rows, len(table.cells))):
                repeated.setdefault(below, {})[column] = within(REPEATED, text)
        yield CELL.join(texts[column] for column in sorted(texts))


def _grid_rows(grid: Grid) -> Iterator[Passage]:
    hidden = set(map(column_index, grid.hidden_columns))
    indices = chain.from_iterable(lines.indices for lines in grid.lines)
    for index, cells in zip(indices, grid_cells(grid), strict=True):
        texts = [""] * (max(cells, default=0) + 1)
        for column, text in cells.items():
            is_plain = text.isascii() and text.isprintable() and "~" not in text  # spares time
            texts[column] = text if is_plain else prepared(text)
        for column in cells if index in grid.hidden_rows else hidden and hidden & cells.keys():
            texts[column] = within(HIDDEN, texts[column])
        yield Passage(CELL.join(texts), grid.place, index)


def _spelled(text: model.Text) -> str:
    match text:
        case str():
            return prepared(text)
        case tuple():
            groups = groupby(text, _style)
            return gathered("".join(_joined(style, list(runs)) for style, runs in groups))
        case NoteMark():
            return within(RAISED, f" {text.number}")  # apart, since it is no exponent
        case Link():
            return _spelled(text.text)
    return _joined(text.style, [text])


def _style(run: model.Text) -> str:
    return run.style if isinstance(run, Styled) else ""


def _joined(style: str, runs: list[model.Text]) -> str:
    """Editors cut a word into runs at will, so neighbours of one style are marked together."""
    words = "".join(_spelled(run.text if isinstance(run, Styled) else run) for run in runs)
    if style in ("struck", "deleted", "hidden"):
        return within(HIDDEN, words.replace("\n", " "))
    return within(RAISED, words.replace("\n", " ")) if style == "raised" else words
