"""A table that goes on over a page keeps its columns, and gets its header again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model import Cell, Paragraph, Table, Verbatim
from ..places import Place
from ..tables import header_height
from .lines import Line
from .tables import FoundTable
from .words import Word

_Extent = tuple[float, float]
_Row = tuple[Cell | str, ...]
_MAX_HEADER = 4  # rows
_SAMPLE = 40  # rows


class Columns(NamedTuple):
    """How a table stands on its page."""

    extents: tuple[_Extent, ...]
    size: float
    has_bold_header: bool
    """Its first line is bold, and most of the rest is not."""


class Piece(NamedTuple):
    """Words with no wide gap between them, which may turn out to be a cell."""

    text: str
    left: float
    top: float
    right: float


def columns_of(table: FoundTable, words: Sequence[Word]) -> Columns:
    inside = [
        word
        for word in words[table.first_word : table.first_word + 200]
        if table.top <= word.top <= table.bottom and table.left <= word.left <= table.right
    ] or [words[table.first_word]]
    size = inside[0].size
    first = [word.is_bold for word in inside if word.top < table.top + size / 2]
    rest = [word.is_bold for word in inside if word.top >= table.top + size / 2]
    return Columns(table.columns, size, any(first) and all(first) and 2 * sum(rest) < len(rest))


def pieces_of(lines: Sequence[Line]) -> Iterator[Piece]:
    for line in lines:
        start, words = 0, line.words
        for end, word in enumerate(words, 1):
            if end == len(words) or words[end].left - word.right > 0.6 * line.size:
                text = "".join(" " * (not one.is_joined) + one.text for one in words[start:end])
                yield Piece(text.strip(), words[start].left, line.top, word.right)
                start = end


class OpenTable:
    """A table that ends a page."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self.columns = columns
        rows = table.rows()
        height = header_height(table)
        self._header = table.cells[:height]
        self._titles = rows[0]
        self._header_shapes = _shapes(rows[:1])
        self._body_shapes = _shapes(rows[1:][-_SAMPLE:])
        # A first row like any other is no header, and to repeat it would count it twice.
        self._has_header = columns.has_bold_header or any(
            _names_figures(title, body, is_corner_empty=not rows[0][0])
            for title, *body in zip(*rows[:_SAMPLE], strict=True)
        )
        self._has_header &= height <= _MAX_HEADER and len(rows[0]) == len(columns.extents)

    def with_table(self, table: Table, columns: Columns) -> Table | None:
        """The later table under this header, if it is the rest of this one."""
        rows = table.rows()
        if not (self._has_header and columns.extents) or columns.has_bold_header:
            return None
        # Facing pages have different margins.
        shift = self.columns.extents[-1][1] - columns.extents[-1][1]
        for by in (0, shift):
            found = [self._column(left + by, right + by) for left, right in columns.extents]
            places = [at for at in found if at is not None]
            is_whole = len(places) == len(found) == len(rows[0]) and (not by or places[0] == 0)
            if is_whole and places == sorted(set(places)):
                if not self._is_body(dict(zip(places, rows[0], strict=True))):
                    return None
                body = _spread(table.cells, places, len(self.columns.extents))
                return replace(table, cells=(*self._header, *body))
        return None

    def with_lines(
        self, blocks: Sequence[Paragraph | Table | Verbatim], pieces: Sequence[list[Piece]]
    ) -> tuple[Table, int] | None:
        """Rows too few to be found as a table, and how many of the blocks they were."""
        size, cells, count = self.columns.size, list[tuple[Piece, int]](), 0
        for block in pieces if self._has_header else ():
            own = [(p, at) for p in block if (at := self._column(p.left, p.right)) is not None]
            if not block or len(own) < len(block):
                break
            below = block[0].top - max((one.top for one, _ in cells), default=block[0].top)
            if below > (3.5 if any(at for _, at in own) else 1.5) * size:
                break
            cells += own
            count += 1
        rows = _rows(cells, size)
        if not rows or min(map(len, rows)) < 2 or not self._is_body(rows[0]):
            return None
        width = range(len(self.columns.extents))
        body = [tuple(row.get(at, "") for at in width) for row in rows]
        boxes = [box for block in blocks[:count] if (box := block.place.box)]
        if not boxes:
            return None
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        place = Place(box=(min(lefts), min(tops), max(rights), max(bottoms)))
        return Table((*self._header, *body), place=place), count

    def is_rest_of_a_cell(self, pieces: Sequence[Piece]) -> bool:
        """Whether they finish a row that the page's end has cut. A title starts at the left."""
        places = [self._column(piece.left, piece.right) for piece in pieces]
        return bool(pieces) and None not in places and (all(places) or pieces[0].text.islower())

    def _column(self, left: float, right: float) -> int | None:
        """The only one that the text is in, if they share an edge or their middle."""
        extents = self.columns.extents
        under = [at for at, (start, end) in enumerate(extents) if start < right and left < end]
        if len(under) != 1:
            return None
        start, end = extents[under[0]]
        off = min(abs(left - start), abs(right - end), abs(left + right - start - end) / 2)
        return under[0] if off < self.columns.size or start < left < right < end else None

    def _is_body(self, row: dict[int, str]) -> bool:
        """Whether it is more like the rows so far than like a header of its own."""
        votes = 0
        for at, text in row.items():
            if not text:
                continue
            if text == self._titles[at]:
                votes -= 2
            shape, body = _shape(text), self._body_shapes[at] if self._body_shapes else set()
            if shape in self._header_shapes[at]:
                votes -= bool(body) and shape not in body
            elif shape in body:
                votes += 1
            elif body and "a" in shape and not any("a" in one for one in body):
                votes -= 1
        return votes >= 0


def _names_figures(title: str, cells: list[str], *, is_corner_empty: bool) -> bool:
    shapes = [_shape(text) for text in cells if text]
    are_figures = sum("9" in shape for shape in shapes) > 0.8 * len(shapes)
    is_name = _shape(title) not in shapes and (is_corner_empty or _shape(title).startswith("a"))
    return bool(title) and are_figures and is_name


def _shape(text: str) -> str:
    """Words become "a" and each digit "9". The signs between them stay."""
    return re.sub(r"\d", "9", re.sub(r"[^\W\d]+(?:\W+[^\W\d]+)*\W*", "a", text))


def _shapes(rows: list[list[str]]) -> list[set[str]]:
    return [{_shape(text) for text in column if text} for column in zip(*rows, strict=True)]


def _rows(cells: list[tuple[Piece, int]], size: float) -> list[dict[int, str]]:
    """A line that fills the first column and another opens a row."""
    lines: list[dict[int, str]] = []
    top = float("-inf")
    for piece, at in sorted(cells, key=lambda cell: cell[0].top):
        if piece.top - top > size / 2:
            lines.append({})
            top = piece.top
        lines[-1][at] = f"{lines[-1].get(at, '')} {piece.text}".lstrip()
    rows: list[dict[int, str]] = []
    for line in lines:
        has_figure = any(at and not any(map(str.isalpha, text)) for at, text in line.items())
        if not rows or (len(line) > 1 and 0 in line) or has_figure:
            rows.append({})
        for at, text in line.items():
            rows[-1][at] = f"{rows[-1].get(at, '')} {text}".lstrip()
    return rows


def _spread(rows: Sequence[_Row], places: list[int], width: int) -> Iterator[_Row]:
    """Each column at its place among more, with empty cells between."""
    covered_until = [0] * width
    for number, row in enumerate(rows):
        spread: list[Cell | str] = []
        cells, at = iter(row), 0
        while at < width:
            span = 1
            if covered_until[at] <= number:
                cell = next(cells, "") if at in places else ""
                if isinstance(cell, Cell):
                    last = min(places.index(at) + cell.columns, len(places)) - 1
                    span = places[last] - at + 1
                    covered_until[at : at + span] = [number + cell.rows] * span
                    cell = replace(cell, columns=span)
                spread.append(cell)
            at += span
        yield tuple(spread)
