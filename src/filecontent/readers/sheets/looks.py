"""The fills, text colours and indents that set some of a sheet's cells apart.

They are listed under the grid, so that its values stay as they are.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby, islice
from typing import NamedTuple

from ...document.addresses import address, area
from ...document.colours import SIGNALS, name_of, name_of_fill
from ...document.losses import Loss
from ...document.model import Field, Grid, plain
from ...document.tables import fields, header_of
from .palette import Rgb

RULED_COLOURS = Loss(
    "formatting", "the colours and icons that rules give cells (conditional formatting)"
)
_FEW_CELLS, _FEW_INDENTS = 24, 100  # which are worth the name of their row
_LONGEST_NAME, _LONGEST_LIST = 30, 5
_PALE = 180
_FEWEST_STRIPES = 3

_Cells = dict[int, set[int]]
"""The rows, by column."""


class Mark(NamedTuple):
    kind: str
    name: str
    rgb: Rgb = (0, 0, 0)

    @property
    def is_signal(self) -> bool:
        return self.name.rpartition(" ")[2] in SIGNALS


Look = tuple[Mark, ...]
"""Most cells have none."""


def look_of(fill: Rgb | None, text: Rgb | None, indent: int = 0) -> Look:
    marks = []
    if fill and (name := name_of_fill(bytes(fill).hex())):
        marks.append(Mark("fill", name, fill))
    if text and (name := name_of(bytes(text).hex())):
        marks.append(Mark("text", name, text))
    if indent > 0:
        marks.append(Mark("indent", str(indent)))
    return tuple(marks)


def unless_link(text: Rgb | None, is_underlined: object) -> Rgb | None:
    """The colour of a font, or None if it only says that the text is a link."""
    is_link = text and is_underlined and name_of(bytes(text).hex()) in ("blue", "purple")
    return None if is_link else text


class Looks:
    def __init__(self) -> None:
        self._rows: defaultdict[tuple[Look, int, bool], list[int]] = defaultdict(list)
        self.linked: set[str] = set()
        """The cells whose blue text only says that they are links."""

    def add(self, look: Look, rows: Iterable[int], column: int, *, is_empty: bool = False) -> None:
        self._rows[look, column, is_empty] += rows

    def telling(self, grid: Grid) -> Iterator[Field]:
        marked: defaultdict[Mark, _Cells] = defaultdict(lambda: defaultdict(set))
        empty: defaultdict[Mark, _Cells] = defaultdict(lambda: defaultdict(set))
        for (look, column, is_empty), rows in self._rows.items():
            for mark in look if rows else ():
                if self.linked and not is_empty and mark[:2] == ("text", "blue"):
                    if unlinked := [one for one in rows if address(one, column) not in self.linked]:
                        marked[mark][column].update(unlinked)
                elif mark.kind == "fill" or not is_empty:
                    marked[mark][column].update(rows)
                    empty[mark][column].update(rows if is_empty else ())
        self._rows.clear()
        if not marked:
            return
        table = _Table(grid)
        told = {
            mark: kept
            for mark, cells in sorted(marked.items())
            if (kept := table.apart(mark, cells, empty[mark]))
        }
        shades = Counter(mark[:2] for mark in told)
        for mark, cells in told.items():
            if mark.kind == "indent":
                label, few = f"Indent {mark.name}", _FEW_INDENTS
            else:
                code = f" #{bytes(mark.rgb).hex().upper()}" if shades[mark[:2]] > 1 else ""
                label, few = f"{mark.name.capitalize()} {mark.kind}{code}", _FEW_CELLS
            is_few = sum(map(len, cells.values())) <= few
            yield Field(label, plain(", ".join(table.named(cells) if is_few else _areas(cells))))


class _Table:
    """Where a grid has its header and its body, to tell its design from its marks."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._rows = list(chain.from_iterable(lines.indices for lines in grid.lines))
        header = header_of(grid) or range(1)
        self._header = self._rows[header.start : header.stop]
        self._top = max(self._header, default=-1) if self._rows[header.stop :] else -1
        self._body = self._rows[header.stop :]

    @cached_property
    def _columns(self) -> set[int]:
        """Those that its first rows fill."""
        rows = (fields(row) for lines in self._grid.lines[:1] for _, row in islice(lines, 40))
        return {at for row in rows for at, text in enumerate(row) if text}

    @cached_property
    def _filled(self) -> set[int]:
        return set(self._rows)

    def apart(self, mark: Mark, cells: _Cells, empty: _Cells) -> _Cells:
        """Those that are no part of the header, of a band, of stripes or of a column's design."""
        if all(max(rows) <= self._top for rows in cells.values()):
            # What was taken for the header may be data, or one column's name may be marked.
            is_in_header = all(rows.issubset(self._header) for rows in cells.values())
            is_few = len(cells) * 2 <= len(self._columns)
            return cells if mark.is_signal and is_in_header and is_few else {}
        if mark.kind == "indent":
            return {at: rows for at, rows in cells.items() if not self._is_column(rows)}
        if sum(map(len, empty.values())) > len(self._rows) and all(
            self._filled <= cells.get(at, set()) for at in self._columns
        ):
            return {}  # the ground on which all else lies
        design = self._bands(mark, cells)
        kept = {
            at: rest
            for at, rows in cells.items()
            if len(empty[at]) * 2 > len(rows) or not self._is_column(rows)
            if (rest := rows - design)
        }
        # What is left above the header is a key, if there is anything for it to explain.
        return kept if any(max(rows) > self._top for rows in kept.values()) else {}

    def _is_column(self, rows: set[int]) -> bool:
        """All of the body, but perhaps for a total."""
        body = self._body[:-1] if len(self._body) > 5 else self._body
        return len(body) > 1 and rows.issuperset(body)

    def _bands(self, mark: Mark, cells: _Cells) -> set[int]:
        counts = Counter(chain.from_iterable(cells.get(at, ()) for at in self._columns))
        wide = {row for row, count in counts.items() if count * 3 > len(self._columns) * 2}
        # A bar of empty cells beside a name is data. A band begins in the first column.
        wide &= cells.get(min(self._columns, default=0), set())
        is_signal = mark.is_signal
        if not is_signal and len(self._columns) > 1 and not wide.isdisjoint(self._header):
            return wide  # subheadings and totals, in the header's colour
        below = {row for row in wide if row > self._top}
        is_quiet = mark.kind == "fill" and min(mark.rgb) >= _PALE
        fewest = _FEWEST_STRIPES if is_signal else 2
        for stripes in (self._body[::2], self._body[1::2]):
            is_all = len(below) >= max(fewest, len(stripes) * 0.8) and below.issubset(stripes)
            if is_quiet and is_all:
                return wide
        # After a gap, a band is the header of another table.
        opening = {row for row in below if row - 1 not in self._filled and row + 1 in self._filled}
        is_header = opening == below and len(self._columns) > 2 and not is_signal
        return wide if is_header else wide - below

    def named(self, cells: _Cells) -> Iterator[str]:
        """Each row's cells with its first words, which spare a reader the counting of lines."""
        places = sorted((row, at) for at, rows in cells.items() for row in rows)
        wanted = {row for row, _ in places}
        near = (lines for lines in self._grid.lines if not wanted.isdisjoint(lines.indices))
        texts = {row: text for lines in near for row, text in lines if row in wanted}
        for row, group in groupby(places, key=lambda place: place[0]):
            columns = [at for _, at in group]
            values = fields(texts.get(row, ""))
            listed = ", ".join(
                area(row, row, first, last)
                if last - first >= _LONGEST_LIST
                else ", ".join(address(row, at) for at in range(first, last + 1))
                for first, last in _stretches(columns)
            )
            name = " ".join(next(filter(None, values), "").split())
            cut = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"
            yield f"{listed} ({cut})" if name else listed


def _areas(cells: _Cells) -> Iterator[str]:
    columns: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for at in sorted(cells):
        for stretch in _stretches(sorted(cells[at])):
            columns[stretch].append(at)
    for rows, found in sorted(columns.items()):
        yield from (area(*rows, *stretch) for stretch in _stretches(found))


def _stretches(numbers: list[int]) -> Iterator[tuple[int, int]]:
    """The first and the last of each that has no gap."""
    first = last = numbers[0]
    for number in numbers:
        if number > last + 1:
            yield first, last
            first = number
        last = number
    yield first, last
