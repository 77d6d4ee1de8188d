"""The tables on one sheet, below and beside one another."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise

from .addresses import area
from .model import Grid, Lines
from .tables import (
    MISSING,
    grid_area,
    grid_cells,
    is_amount,
    is_figure,
    lines_of,
)

_SAMPLED_ROWS = 200
_NEAR_ROWS = 12
_REMARK = re.compile(r"pending|unknown|tb[acd]|\?+|#[A-Z/0]+[!?]", re.IGNORECASE)

_DIGIT = re.compile(r"\d")
_WITHOUT_DIGITS = re.compile(r"\n[^\d\n]++\n")

_Row = dict[int, str]


def tables_in(grid: Grid) -> list[Grid]:
    """Each with its titles, its notes and its own `place.cells`. Cells stay where they are."""
    found: list[Grid] = []
    for band in stacked(grid):
        sides = _beside(band)
        found += sides if len(sides) == 1 else chain.from_iterable(map(stacked, sides))
    return found


class GridRows:
    """A grid's rows by their positions."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._firsts = list(accumulate((len(lines.lengths) for lines in grid.lines), initial=0))
        self._offsets: dict[int, array[int]] = {}
        self.count = self._firsts[-1]

    def take(self, first: int, stop: int) -> Grid:
        taken = []
        stop = min(stop, self.count)
        for at in range(bisect_right(self._firsts, first) - 1, bisect_left(self._firsts, stop)):
            lines, base = self._grid.lines[at], self._firsts[at]
            low, high = max(first - base, 0), min(stop - base, len(lines.lengths))
            if low >= high:
                continue
            if low == 0:
                start, end = 0, sum(lines.lengths[:high])
            else:
                if at not in self._offsets:
                    self._offsets = {at: array("q", accumulate(lines.lengths, initial=0))}
                start, end = self._offsets[at][low], self._offsets[at][high]
            text = lines.text[start + low : end + high - 1]
            taken.append(Lines(lines.indices[low:high], lines.lengths[low:high], text))
        return replace(self._grid, lines=tuple(taken))

    def cells(self, first: int, stop: int) -> list[_Row]:
        return list(grid_cells(self.take(first, stop)))


def table_starts(grid: Grid) -> list[int]:
    """The positions of the rows where a table begins, with its title. The first is 0."""
    rows, starts = GridRows(grid), [0]
    known: list[_Row] = []  # the first rows of the present table
    title: int | None = None
    for run, is_wordy in _runs(grid):
        if len(known) >= _NEAR_ROWS and not is_wordy:
            title = None
            continue
        stop = min(run.stop, run.start + _NEAR_ROWS)
        cells = rows.cells(run.start, stop)
        if all(len(row) < 2 for row in cells):
            title = run.start
            continue
        above = next(at for at, row in enumerate(cells) if len(row) > 1)
        if _is_another(cells[above:], known, has_title=bool(above) or title is not None):
            starts.append(run.start if above or title is None else title)
            known = []
        if len(known) < _NEAR_ROWS:
            known += (row for row in cells if len(row) > 1)
        title = None
    return sorted({*starts, *_touching_starts(grid, rows, starts)})


def _touching_starts(grid: Grid, rows: GridRows, starts: list[int]) -> Iterator[int]:
    """Of tables that have no empty row above them."""
    top, first_rows = 0, rows.cells(0, _NEAR_ROWS)
    for at in _among_figures(grid):
        top = max(top, starts[bisect_right(starts, at.start) - 1])
        above = rows.cells(max(top + 1, at.start - _NEAR_ROWS), at.start)
        *titles, names = rows.cells(at.start, at.stop)
        if names in first_rows[: at.start] or names in rows.cells(top, top + 3)[: at.start - top]:
            continue  # the same header again
        if all(len(title) == 1 for title in titles) and _is_header_between(
            _with_figures(above), names, _with_figures(rows.cells(at.stop, at.stop + _NEAR_ROWS))
        ):
            yield (top := at.start)


def _among_figures(grid: Grid) -> list[range]:
    """One or two rows without a digit, between rows that have one. Many of them are data."""
    wordy: list[range] = []
    position = 0
    for lines in grid.lines:
        if _WITHOUT_DIGITS.search(f"\n{lines.text}\n"):
            for at, (_, row) in enumerate(lines, position):
                if not _DIGIT.search(row):
                    start = wordy.pop().start if wordy and wordy[-1].stop == at else at
                    wordy.append(range(start, at + 1))
        if len(wordy) > _SAMPLED_ROWS:
            return []
        position += len(lines.lengths)
    return [at for at in wordy if at.start and len(at) <= 2]


def _with_figures(rows: list[_Row]) -> list[_Row]:
    return [row for row in rows if any(is_figure(cell.strip()) for cell in row.values())]


def _is_header_between(above: list[_Row], names: _Row, below: list[_Row]) -> bool:
    """A row such as "Bob, refunded" looks the same, so the rows on its sides must differ."""
    words = {name.strip() for name in names.values()}
    if min(len(above), len(below), len(words)) < 2 or len(words) < len(names):
        return False
    if any(_is_missing(word) or _REMARK.fullmatch(word) for word in words):
        return False
    before, after = (
        {at for at in set(chain.from_iterable(side)) if _holds_figures(side, at)}
        for side in (above, below)
    )
    if not (before and after) or not names.keys() >= below[0].keys():
        return False
    return before != after or any(_differ_in_size(above, below, at) for at in after)


def _differ_in_size(above: list[_Row], below: list[_Row], column: int) -> bool:
    """Whether all figures of one side have at least two digits more than any of the other."""
    small, large = sorted(
        sorted(len(_DIGIT.findall(row[column])) for row in side if column in row)
        for side in (above, below)
    )
    return small[-1] + 1 < large[0]


def _runs(grid: Grid) -> Iterator[tuple[range, bool]]:
    """The rows between empty ones, and whether the first of them has no amount."""
    blank = f' \t\r"{grid.separator}'
    has_blank = re.compile(rf"\n[{re.escape(blank)}]*+\n").search
    sign = re.escape(grid.separator)
    has_amount = re.compile(rf"{sign}(?!(?:19|20)\d\d\b)-?\d[\d.]*+(?:{sign}|$)").search
    start, position, expected, is_wordy = 0, 0, -1, True
    for lines in grid.lines:
        count = len(lines.lengths)
        is_whole = count and lines.indices[-1] - lines.indices[0] == count - 1
        is_whole = is_whole and not has_blank("\n" + lines.text.removesuffix("\n") + "\n")
        for at, (index, row) in enumerate(islice(lines, 1 if is_whole else None), position):
            if row.strip(blank):
                if index != expected:
                    if at:
                        yield range(start, at), is_wordy
                    start, is_wordy = at, not has_amount(row)
                expected = index + (count if is_whole else 1)
        position += count
    yield range(start, position), is_wordy


def _is_another(rows: list[_Row], known: list[_Row], *, has_title: bool) -> bool:
    """Whether these rows have a header of their own, or go on with the table that is known."""
    names, below = rows[0], [row for row in rows[1:] if row]
    if not known or not below or any(is_amount(name.strip()) for name in names.values()):
        return False
    if names == known[0]:
        return has_title
    if len(known) == 1 and not any(map(is_amount, known[0].values())):
        return False  # a header that stands apart from its rows
    words = [at for at, name in names.items() if not is_figure(name) and not _is_missing(name)]
    if len(words) < len(names):  # years may be names, but not where years are the data
        years = [at for at in names if _is_year(names[at])]
        if any(_is_year(row.get(at, "")) for at in years for row in (*known[1:], *below)):
            return False
        steps = {int(names[b]) - int(names[a]) for a, b in pairwise(years)}
        if steps in ({1}, {-1}):
            return True
    if not has_title:
        words = [at for at in words if not _is_remark(names[at], known[0].get(at, ""))]
    is_elsewhere = len(names.keys() - set(chain.from_iterable(known))) * 2 >= len(names)
    return is_elsewhere or any(
        _holds_figures(body, at) for body in (known[1:], below) for at in words
    )


def _is_remark(cell: str, name: str) -> bool:
    """Such as "pending" in place of a figure, under a name that has a capital."""
    return bool(_REMARK.fullmatch(cell)) or (cell.islower() and name[:1].isupper())


def _is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def _is_year(cell: str) -> bool:
    return cell.isdecimal() and is_figure(cell) and not is_amount(cell)


def _holds_figures(rows: list[_Row], column: int) -> bool:
    cells = [row[column].strip() for row in rows if not _is_missing(row.get(column, ""))]
    return bool(cells) and all(map(is_figure, cells))


def stacked(grid: Grid) -> list[Grid]:
    """Its tables from top to bottom, each at the whole width."""
    rows = GridRows(grid)
    if not rows.count:
        return []
    starts = table_starts(grid)
    if len(starts) == 1:
        return [grid]
    return [_with_area(rows.take(*ends)) for ends in pairwise([*starts, rows.count])]


def _with_area(grid: Grid) -> Grid:
    top, bottom = grid.lines[0].indices[0], grid.lines[-1].indices[-1]
    if bottom - top > _SAMPLED_ROWS:
        cells = grid_area(grid, top, bottom)
    else:
        columns = set(chain.from_iterable(grid_cells(grid))) or {0}
        cells = area(top, bottom, min(columns), max(columns))
    return replace(grid, place=replace(grid.place, cells=cells))


def _beside(grid: Grid) -> list[Grid]:
    """An empty column parts two tables, unless it only spaces out the columns of one."""
    sample = list(islice(grid_cells(grid), _SAMPLED_ROWS))
    columns = sorted({at for row in sample if len(row) > 1 for at in row})
    gaps = [right for left, right in pairwise(columns) if right > left + 1]
    edges = [0]
    for gap, end in pairwise([*gaps, columns[-1] + 1] if gaps else []):
        left, right = (
            [{at: text for at, text in row.items() if low <= at < high} for row in sample]
            for low, high in ((edges[-1], gap), (gap, end))
        )
        if _are_two(left, right):
            edges.append(gap)
    if len(edges) == 1:
        return [grid]
    indices = chain.from_iterable(lines.indices for lines in grid.lines)
    sides: list[dict[int, _Row]] = [{} for _ in edges]
    for index, row in zip(indices, grid_cells(grid), strict=True):
        for at, text in row.items():
            sides[bisect_right(edges, at) - 1].setdefault(index, {})[at] = text
    return [_side(grid, rows) for rows in sides]


def _side(grid: Grid, rows: dict[int, _Row]) -> Grid:
    columns = set(chain.from_iterable(rows.values()))
    width = range(max(columns) + 1)
    listed = ([row.get(at, "") for at in width] for row in rows.values())
    place = replace(grid.place, cells=area(min(rows), max(rows), min(columns), max(columns)))
    return replace(grid, lines=(lines_of(rows, listed, grid.separator),), place=place)


def _are_two(left: list[_Row], right: list[_Row]) -> bool:
    ours, theirs = ([at for at, row in enumerate(side) if len(row) > 1] for side in (left, right))
    if len(ours) < 2 or len(theirs) < 2:
        return False
    names, body = right[theirs[0]], [right[at] for at in theirs[1:]]
    if any(map(is_amount, names.values())):
        return False
    first = min(chain(names, *body))
    labels = [row[first] for row in body if not _is_missing(row.get(first, ""))]
    if labels and not any(is_figure(label.strip()) for label in labels):
        has_figures = any(_holds_figures(body, at) for at in names)
        return has_figures or (ours[0], ours[-1]) != (theirs[0], theirs[-1])
    is_lower = any(map(is_amount, left[theirs[0]].values()))
    has_same_start = names.get(first) == next(iter(left[ours[0]].values()))
    return is_lower or has_same_start or not any(left[at] for at in theirs[-1:])
