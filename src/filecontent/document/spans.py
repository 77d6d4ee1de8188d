"""A document measured out in characters, so that any stretch of it can be taken as blocks."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any, NamedTuple
from unicodedata import combining

from .model import Block, Grid, Lines
from .regions import GridRows, table_starts
from .tables import grid_area, header_of

_ENDS = (  # of paragraphs, lines, sentences, words, and the pieces of a word
    re.compile(r"\n\n+"),
    re.compile(r"\n"),
    re.compile(r"(?<!^\w)(?<!^\w\w)[.!?…؟।][\"'”’)\]]*\s+|[。！？]+[」』）”]*"),
    _WORD_END := re.compile(r"[^\S\u00a0\u202f]+"),
    re.compile(r"[;|&>}\])、，；]+|(?<!\d)[,:/]+|[,:/]+(?!\d)"),
)
_NEAR = 400
_FIELD = r'(?:"[^"]*+(?:""[^"]*+)*+"(?![^{0}])|[^{0}]*+){0}?'

Label = tuple[str, str]
"""A kind and a name: ("page", "3")."""


class Unit(NamedTuple):
    """Something that should not be cut, such as a page, a row or a word."""

    lead: int
    """Where the headings before it start, which should stay with it."""
    start: int
    end: int
    is_firm: bool = False
    """Whether to part it from its headings sooner than cut it."""


class Span:
    """Content of some length. This kind cannot be cut."""

    length = 1
    tail = 0
    """How much of its end is a heading or a header, and belongs to what follows."""
    is_firm = True
    is_unit = True
    """Whether its ends are better places for a cut than those within it."""
    label: Label | None = None
    headings: tuple[str, ...] | None = None
    """Of a block: those above it."""

    def __init__(self, *whole: Any) -> None:
        self.whole = list(whole)

    def take(self, start: int, end: int) -> list[Any]:
        """The blocks, or the sections, items or rows, that hold this stretch of it."""
        return self.whole if self.whole and end - start == self.length else self._some(start, end)

    def _some(self, start: int, end: int) -> list[Any]:
        return []

    def units(self, at: int, horizon: int) -> Iterator[Unit]:
        """Those around a position, the largest first. `horizon` is how far to look for ends."""
        return iter(())

    def trail(self, at: int) -> Iterator[Span]:
        """Itself, and the spans within it that hold a position."""
        yield self


class Words(Span):
    """A text, and how to make some of it into what `whole` is."""

    is_firm = False

    def __init__(self, text: str, make: Callable[[str], Any], *whole: Any) -> None:
        super().__init__(*whole)
        self._text, self._make, self.length = text, make, len(text) or 1

    def _some(self, start: int, end: int) -> list[Any]:
        return [self._make(self._text[start:end])]

    def units(self, at: int, horizon: int) -> Iterator[Unit]:
        text, low, high = self._text, max(at - horizon, 0), min(at + horizon, self.length)
        for pattern in _ENDS:
            for since in (max(low, at - _NEAR), low):
                if ends := [
                    e for m in pattern.finditer(text, since, at + 1) if (e := m.end()) <= at
                ]:
                    low = ends[-1]
                    break
            if following := pattern.search(text, at, high):
                high = following.end()
            yield Unit(low, low, high, pattern is _WORD_END)
        while low < at and combining(text[at]):
            at -= 1
        yield Unit(at, at, at + 1, is_firm=True)


class Series(Span):
    """Spans that follow one another, and how to join what is taken of them."""

    is_firm = False

    def __init__(
        self, spans: Sequence[Span], join: Callable[[list[Any]], list[Any]] = list, *whole: Any
    ) -> None:
        super().__init__(*whole)
        self._spans, self._join = spans or [Span()], join
        self._starts = array("q", accumulate((s.length for s in self._spans), initial=0))
        self.length = self._starts[-1]
        self._leads = array("q", [0])
        for span in self._spans:
            self._leads.append(span.tail + self._leads[-1] * (span.tail == span.length))
        self.tail = self._leads[-1]

    def _some(self, start: int, end: int) -> list[Any]:
        taken = []
        for index in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)):
            span, offset = self._spans[index], self._starts[index]
            taken += span.take(max(start - offset, 0), min(end - offset, span.length))
        return self._join(taken)

    def units(self, at: int, horizon: int) -> Iterator[Unit]:
        index = bisect_right(self._starts, at) - 1
        span, offset = self._spans[index], self._starts[index]
        own = [Unit(0, 0, span.length, span.is_firm)] * span.is_unit
        for lead, start, end, is_firm in chain(own, span.units(at - offset, horizon)):
            lead = lead or -self._leads[index]
            yield Unit(offset + lead, offset + start, offset + end, is_firm)

    def trail(self, at: int) -> Iterator[Span]:
        index = bisect_right(self._starts, at) - 1
        yield self
        yield from self._spans[index].trail(at - self._starts[index])


class _Head(NamedTuple):
    """Where a table and its body start among a grid's rows, and the lines to repeat above it."""

    top: int
    body: int
    lines: list[Lines]


class Rows(Span):
    """A grid, whose tables go on under their headers. A cut row goes on in the same column."""

    is_firm = False

    def __init__(self, grid: Grid, is_sheet: bool, is_modest: Callable[[Block], bool]) -> None:
        super().__init__()
        self._is_sheet = is_sheet
        lengths = (length + 1 for lines in grid.lines for length in lines.lengths)
        self._starts = array("q", accumulate(lengths, initial=0))
        self._firsts = list(accumulate((len(lines.lengths) for lines in grid.lines), initial=0))
        self.length = self._starts[-1]
        self._grid = replace(
            grid, place=replace(grid.place, cells=grid_area(grid, 0, 0))
        )  # its width
        self._tops, self._is_modest = table_starts(grid), is_modest
        self._heads: dict[int, _Head] = {}

    def _head(self, row: int) -> _Head:
        """Of the table that holds this row."""
        at = bisect_right(self._tops, row)
        if at not in self._heads:
            top, stop = self._tops[at - 1], (self._tops[at : at + 1] or self._firsts)[-1]
            header = header_of(GridRows(self._grid).take(top, stop))
            body = top + (header.stop if header else 0)
            choices = (self._lines(top + first, body) for first in (0, header.start) if header)
            lines = next((it for it in choices if self._is_modest(self._block([], it))), [])
            self._heads[at] = _Head(top, body, lines)
        return self._heads[at]

    def _row_at(self, at: int) -> int:
        return bisect_right(self._starts, at) - 1

    def _lines(self, first: int, stop: int) -> list[Lines]:
        taken = []
        for at in range(bisect_right(self._firsts, first) - 1, bisect_left(self._firsts, stop)):
            lines, base = self._grid.lines[at], self._firsts[at]
            low, high = max(first - base, 0), min(stop - base, len(lines.lengths))
            start, end = (self._starts[base + row] - self._starts[base] for row in (low, high))
            if low < high:
                text = lines.text[start : end - 1]
                taken.append(Lines(lines.indices[low:high], lines.lengths[low:high], text))
        return taken

    def _cells(self, row: int) -> Series:
        """With a separator after each, so that it is as long as the row with its line end."""
        [(index, line)], sign = self._lines(row, row + 1)[0], self._grid.separator
        fields = re.finditer(_FIELD.format(re.escape(sign)), line + sign)

        def cell(column: int, field: str) -> Span:
            is_quoted = len(field) > 2 and field[0] == field[-2] == '"'
            return _Field(field, column, is_quoted)

        def join(cells: list[tuple[int, str]]) -> list[Lines]:
            return [Lines.of([index], [sign * cells[0][0] + sign.join(text for _, text in cells)])]

        return Series([cell(n, found[0]) for n, found in enumerate(fields) if found[0]], join)

    def _some(self, start: int, end: int) -> list[Any]:
        first, last = self._row_at(start), self._row_at(end - 1)
        starts, before, after = self._starts, [], []
        head = self._head(first)
        header = head.lines if first >= head.body else []
        if start > starts[first]:
            stop = min(end, starts[first + 1])
            before = self._cells(first).take(start - starts[first], stop - starts[first])
            first += 1
        if first <= last and end < starts[last + 1]:
            after = self._cells(last).take(0, end - starts[last])
            last -= 1
        return [self._block(header, [*before, *self._lines(first, last + 1), *after])]

    def _block(self, header: list[Lines], body: list[Lines]) -> Grid:
        grid, lines = self._grid, (*header, *body)
        cells = grid_area(grid, body[0].indices[0], body[-1].indices[-1])
        hidden = grid.hidden_rows and grid.hidden_rows.intersection(
            chain.from_iterable(some.indices for some in lines)
        )
        return Grid(
            lines,
            hidden,
            separator=grid.separator,
            place=replace(grid.place, cells=cells),
            # Only a sheet has notes on the numbers of its rows.
            spelling=None if self._is_sheet else "\n".join(some.text for some in lines),
        )

    def units(self, at: int, horizon: int) -> Iterator[Unit]:
        row = self._row_at(at)
        offset = self._starts[row]
        head = self._head(row)
        above = self._starts[head.top] if row <= head.body and head.lines else offset
        yield Unit(above, offset, self._starts[row + 1], is_firm=True)
        for lead, start, end, is_firm in self._cells(row).units(at - offset, horizon):
            yield Unit(offset + lead if lead else above, offset + start, offset + end, is_firm)

    def trail(self, at: int) -> Iterator[Span]:
        row, span = self._row_at(at), Span()
        span.label = "row", str(self._lines(row, row + 1)[0].indices[0] + 1)
        return iter((self, span))


class _Field(Words):
    """A cell of CSV with its separator. What is taken of it has its column, and its own quotes."""

    def __init__(self, field: str, column: int, is_quoted: bool) -> None:
        super().__init__(field, str, (column, field[:-1]))
        self._column, self._is_quoted = column, is_quoted

    def _some(self, start: int, end: int) -> list[Any]:
        if not self._is_quoted:
            return [(self._column, self._text[start : min(end, self.length - 1)])]
        # A doubled quote goes with the stretch that holds its first half.
        low, high = (min(max(at, 1), self.length - 2) for at in (start, end))
        low, high = (at + self._text.count('"', 1, at) % 2 for at in (low, high))
        return [(self._column, f'"{self._text[low:high]}"')]
