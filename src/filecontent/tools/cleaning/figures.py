"""Whether a row's figures are the sums of other rows."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from math import sqrt

from ..datasets import SEPARATOR, Column
from .runs import Runs, cells_of

NEAR_ROWS = 40
_MOST_MISSES = 50


class Figures:
    """Of one column."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self.step = 10.0**-column.scale

    @cached_property
    def values(self) -> array[float]:
        return array("d", [float(cell or 0) for cell in cells_of(self._column.values)])

    @cached_property
    def _sums(self) -> array[float]:
        return array("d", accumulate(self.values, initial=0))

    def ends_high(self) -> bool:
        """As a sum of many rows does. This spares a long table the reading of all its figures."""
        *others, last = (abs(float(cell or 0)) for cell in last_cells(self._column.values))
        return last > 2 * max(others)

    def adds_up(self, row: int, rows: range, less: float, *, is_rounded: bool) -> bool:
        value, total = self.values[row], self._sums[rows.stop] - self._sums[rows.start] - less
        slack = min(self.step * sqrt(len(rows)), abs(value) / 200) if is_rounded else 0
        if is_rounded and self.step < 1 and value.is_integer() and abs(value) >= 10:
            slack = max(slack, 0.5)  # the total alone is rounded
        return abs(total - value) <= slack + 1e-11 * (abs(value) + abs(self._sums[rows.stop]))


def last_cells(runs: Runs) -> list[str]:
    return SEPARATOR.join(runs[-2:]).rsplit(SEPARATOR, NEAR_ROWS)[-NEAR_ROWS:]


def matches(
    figures: Sequence[Figures], row: int, rows: range, less: Sequence[float], *, is_rounded: bool
) -> list[bool]:
    """For each of the row's figures: whether it is the sum of these rows, less other totals."""
    return [
        one.adds_up(row, rows, totals, is_rounded=is_rounded)
        for one, totals in zip(figures, less, strict=True)
        if one.values[row]
    ]


def group_sums(figures: Sequence[Figures], marked: list[int], count: int) -> dict[int, range]:
    """Those of the marked rows that sum up unmarked ones, and where the latter are.

    Among many rows some add up by chance, so there are none unless half of them do.
    """
    found: dict[int, range] = {}
    misses = proofs = 0
    for row, size, rows in _summed(figures, marked, count):
        found.update({row: rows} if size else {})
        misses += not size
        proofs += size > 1  # a figure that only repeats its neighbour proves little
        if misses > len(found) + _MOST_MISSES:
            break
    return found if len(found) >= misses and proofs * 3 >= len(found) + misses else {}


def _summed(
    figures: Sequence[Figures], marked: list[int], count: int
) -> Iterator[tuple[int, int, range]]:
    """Each row that has figures, with how many rows it sums up and where they are.

    A sum may stand over its group or under it, be carried forward, or be of all rows.
    """
    none = before = [0.0] * len(figures)
    whole = [sum(map(one.values.__getitem__, marked)) for one in figures]
    edges = [-1, *marked, count]
    for at, row in enumerate(marked):
        above, below = range(edges[at] + 1, row), range(row + 1, edges[at + 2])
        choices = [
            (row, size * (sum(found) * 2 > len(found)), rows)
            for rows, less, size in (
                (below, none, len(below)),
                (above, none, len(above)),
                (range(row), before, row - at),
                (range(count), whole, count - len(marked)),
            )
            if (found := matches(figures, row, rows, less, is_rounded=False))
        ]
        if choices:
            yield max(choices, key=lambda choice: choice[1])
        before = [total + one.values[row] for total, one in zip(before, figures, strict=True)]
