"""The rows that sum up others, which a sum must not count again."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import sqrt
from typing import NamedTuple

from ..datasets import SEPARATOR, Column
from .runs import Runs, cells_of

_SUMS = (
    "total|totals|totale|totales|totali|totaal|totalt|totaux|totais|subtotal|subtotale|subtotaal"
    "|sum|summe|summa|suma|somme|soma|somma|zwischensumme|gesamtsumme|gesamt|insgesamt"
    "|gesamtergebnis|gesamtbetrag|razem|ogółem|celkem|összesen|yhteensä|toplam|jumlah|i alt"
    "|итого|всего|разом|σύνολο|المجموع|الإجمالي|कुल|รวม|tổng"
)
_UNSPACED = "合計|合计|小計|小计|総計|总计|總計|합계|소계|총계"
_MEANS = "average|mean|durchschnitt|mittelwert|moyenne|promedio"
_WORDS = f"{_SUMS}|{_UNSPACED}|{_MEANS}".split("|")
_STEMS = [word for word in _WORDS if not any(one != word and one in word for one in _WORDS)]
_LABEL = re.compile(rf"\b(?:{_SUMS})\b|{_UNSPACED}|^(?:{_MEANS})\W*$")
_ONLY_LABEL = re.compile(
    rf"\W*(?:grand |sub[- ]|sous-|genel )?(?:{_SUMS}|{_UNSPACED})(?: g[eé]n[eé]ral| geral)?\W*"
)
_MEAN = re.compile(rf"\W*(?:{_MEANS})\W*")
_NAMES = {"total", "sum", "soma", "suma", "summa", "somme"}
"""Also those of companies and places."""
_NUMBERS = ("integer", "decimal", "float")
_LABEL_COLUMNS, _LONGEST_LABEL = 4, 80
_NEAR_ROWS, _FEW_ROWS = 40, 20_000


class Totals(NamedTuple):
    """Positions among the rows."""

    confirmed: list[int]
    by_label: list[int]
    """Nothing but totals by their looks, though the rows do not add up to them."""
    doubtful: dict[int, str]
    """The labels of rows that only sound like totals."""


class _Figures:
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
        cells = SEPARATOR.join(self._column.values[-2:]).rsplit(SEPARATOR, _NEAR_ROWS)[1:]
        *others, last = (abs(float(cell or 0)) for cell in cells)
        return last > 2 * max(others)

    def adds_up(self, row: int, rows: range, less: float, *, is_rounded: bool) -> bool:
        value, total = self.values[row], self._sums[rows.stop] - self._sums[rows.start] - less
        slack = min(self.step * sqrt(len(rows)), abs(value) / 200) if is_rounded else 0
        if is_rounded and self.step < 1 and value.is_integer() and abs(value) >= 10:
            slack = max(slack, 0.5)  # the total alone is rounded
        return abs(total - value) <= slack + 1e-11 * (abs(value) + abs(self._sums[rows.stop]))


def totals_of(raw: Sequence[Runs], columns: Sequence[Sequence[Column]], count: int) -> Totals:
    """`columns` has, for each raw one, those that it became."""
    numeric = [next((one for one in some if one.type in _NUMBERS), None) for some in columns]
    found = Totals([], [], {})
    if count < 2 or not any(numeric):
        return found
    wordy = [at for at, some in enumerate(columns) if any(one.type == "text" for one in some)]
    last = max(at for at, one in enumerate(numeric) if one)
    wordy = [at for at in wordy if at <= last] or wordy[:1]
    labels = dict(label for at in wordy[:_LABEL_COLUMNS][::-1] for label in _labels(raw[at]))
    # What says which row this is: texts, dates, or the first column.
    keys = [runs for runs, one in zip(raw, numeric, strict=True) if not one] or raw[:1]
    blanks = [set(_blanks(runs, count)) for runs in keys]
    unnamed = blanks[0].intersection(*blanks[1:])
    figures = [_Figures(one) for one in numeric if one]
    finder = _Finder(figures, count)
    may_end_in_sum = count <= _FEW_ROWS or any(one.ends_high() for one in figures)
    candidates = sorted({*labels, *unnamed, *[count - 1] * may_end_in_sum})
    for row, following in pairwise([*candidates, count]):
        label = labels.get(row, "")
        is_sparse = any(row in some for some in blanks)
        words = label.lower()
        if not label:
            is_total = finder.is_plain_sum(row, is_unnamed=row in unnamed)
        elif _MEAN.fullmatch(words):
            is_total = finder.is_mean(row)
        else:
            is_full = len(keys) > 1 and not is_sparse
            is_total = finder.is_sum(row, following, is_full=is_full)
        if is_total:
            found.confirmed.append(row)
        elif _ONLY_LABEL.fullmatch(words) and (is_sparse or words not in _NAMES):
            found.by_label.append(row)
        else:
            found.doubtful.update({row: label} if label else {})
            continue
        finder.set_aside(row)
    return found


class _Finder:
    """Goes down the rows, and remembers the totals that it has met."""

    def __init__(self, figures: list[_Figures], count: int) -> None:
        self._figures, self._count = figures, count
        self._starts = [0]
        self._aside = [[0.0] * len(figures)]
        """For each start: the sums of the totals before it."""

    def set_aside(self, row: int) -> None:
        self._starts.append(row + 1)
        pairs = zip(self._aside[-1], self._figures, strict=True)
        self._aside.append([before + one.values[row] for before, one in pairs])

    def _above(self, row: int) -> Iterator[tuple[range, int, list[float]]]:
        """The rows since each earlier total, how many are data, and the totals among them."""
        last = len(self._starts) - 1
        for at in {0, *range(max(last - _NEAR_ROWS, 0), last + 1)}:
            less = [now - then for now, then in zip(self._aside[-1], self._aside[at], strict=True)]
            yield range(self._starts[at], row), row - self._starts[at] - (last - at), less

    def _matches(self, row: int, rows: range, less: list[float], *, is_rounded: bool) -> list[bool]:
        return [
            one.adds_up(row, rows, totals, is_rounded=is_rounded)
            for one, totals in zip(self._figures, less, strict=True)
            if one.values[row]
        ]

    def is_sum(self, row: int, following: int, *, is_full: bool) -> bool:
        """Of a row with a label. One that is as full as the others needs more proof."""
        none = [0.0] * len(self._figures)
        near = range(max(self._starts[-1], row - _NEAR_ROWS), row - 1)
        choices = [(rows, less) for rows, size, less in self._above(row) if size > is_full]
        choices += [(range(start, row), none) for start in near if not is_full]
        choices += [(range(row + 1, stop), none) for stop in (following, self._count)]
        for rows, less in choices:
            if matches := len(rows) and self._matches(row, rows, less, is_rounded=True):
                is_weak = is_full or len(rows) == 1
                if sum(matches) * (2 if is_weak else 4) > len(matches) - (not is_weak):
                    return True
        return False

    def is_plain_sum(self, row: int, *, is_unnamed: bool) -> bool:
        """Of a row without a label that we know. Small numbers add up by chance: 1, 2, 3."""
        for rows, size, less in self._above(row):
            matches = self._matches(row, rows, less, is_rounded=False)
            if size < (2 if is_unnamed else 3) or sum(matches) * 2 <= len(matches):
                continue
            digits = sum(len(f"{abs(one.values[row]) / one.step:.0f}") for one in self._figures)
            if is_unnamed or sum(matches) > 1 or (digits > 2 and size > 3):
                return True
        return False

    def is_mean(self, row: int) -> bool:
        size = row - (len(self._starts) - 1)
        return size > 1 and any(
            abs((sum(one.values[:row]) - less) / size - one.values[row]) <= one.step / 2 + 1e-9
            for one, less in zip(self._figures, self._aside[-1], strict=True)
            if one.values[row] and row >= self._count - _NEAR_ROWS
        )


def _labels(runs: Runs) -> Iterator[tuple[int, str]]:
    start = 0
    for run in runs:
        lower = run.lower()
        if any(stem in lower for stem in _STEMS):
            cells = run.split(SEPARATOR)
            short = (cell for cell in set(cells) if len(cell) <= _LONGEST_LABEL)
            labels = {cell for cell in short if _LABEL.search(cell.lower())}
            yield from ((row, cell) for row, cell in enumerate(cells, start) if cell in labels)
        start += run.count(SEPARATOR) + 1


def _blanks(runs: Runs, count: int) -> list[int]:
    """The rows without a value, in a column where that is the exception."""
    if not any(SEPARATOR * 2 in f"{SEPARATOR}{run}{SEPARATOR}" for run in runs):
        return []
    rows = [row for row, cell in enumerate(cells_of(runs)) if not cell]
    return rows if len(rows) * 2 <= count else []
