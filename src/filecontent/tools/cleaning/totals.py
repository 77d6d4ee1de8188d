"""The rows that sum up others, which a sum must not count again."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from ..datasets import SEPARATOR, Column
from .figures import NEAR_ROWS, Figures, group_sums, last_cells, matches
from .runs import Runs, cells_of

_SUMS = (
    "total|totals|totale|totales|totali|totaal|totalt|totaux|totais|subtotal|subtotale|subtotaal"
    "|sum|summe|summa|suma|somme|soma|somma|zwischensumme|gesamtsumme|gesamt|insgesamt"
    "|ergebnis|gesamtergebnis|gesamtbetrag|razem|ogółem|celkem|összesen|yhteensä|toplam|jumlah"
    "|i alt|итого|всего|разом|σύνολο|المجموع|الإجمالي|कुल|รวม|tổng"
)
_UNSPACED = "合計|合计|小計|小计|総計|总计|總計|합계|소계|총계"
_MEANS = "average|mean|durchschnitt|mittelwert|moyenne|promedio"
_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    _MEANS: fmean,
    "median": median,
    "min|minimum": min,
    "max|maximum": max,
    "count|rows|records|anzahl": len,
}
_WORDS = f"{_SUMS}|{_UNSPACED}|{_MEANS}".split("|")
_STEMS = [word for word in _WORDS if not any(one != word and one in word for one in _WORDS)]
_STEMS += [f"{SEPARATOR}all", "overall"]
_LABEL = re.compile(rf"\b(?:{_SUMS})\b|{_UNSPACED}|^(?:{_MEANS}|(?:over)?all(?: \w+s)?)\W*$")
_ONLY_LABEL = re.compile(
    rf"\W*(?:grand |sub[- ]|sous-|genel )?(?:{_SUMS}|{_UNSPACED})(?: g[eé]n[eé]ral| geral)?\W*"
)
_STATISTIC = re.compile(rf"\W*(?:({')|('.join(_STATISTICS)}))\W*")
_NAMES = {"total", "sum", "soma", "suma", "summa", "somme"}
"""Also those of companies and places."""
_NUMBERS = ("integer", "decimal", "float")
_LABEL_COLUMNS, _LONGEST_LABEL = 4, 80
_FEW_ROWS = 20_000


class Totals(NamedTuple):
    """Positions among the rows."""

    confirmed: list[int]
    by_label: list[int]
    """Nothing but totals by their looks, though the rows do not add up to them."""
    doubtful: dict[int, str]
    """The labels of rows that only sound like totals."""
    heads: list[int]
    """Those of the confirmed that stand over their groups, and so name them."""


def totals_of(raw: Sequence[Runs], columns: Sequence[Sequence[Column]], count: int) -> Totals:
    """`columns` has, for each raw one, those that it became."""
    numeric = [next((one for one in some if one.type in _NUMBERS), None) for some in columns]
    found = Totals([], [], {}, [])
    if count < 2:
        return found
    is_dated = any(some[0].type in ("date", "timestamp") for some in columns)
    if not any(numeric):
        found.by_label.extend([count - 1] * (not is_dated and _ends_in_total(raw)))
        return found
    wordy = [at for at, some in enumerate(columns) if any(one.type == "text" for one in some)]
    last = max(at for at, one in enumerate(numeric) if one)
    wordy = [at for at in wordy if at <= last] or wordy[:1]
    labels = dict(label for at in wordy[:_LABEL_COLUMNS][::-1] for label in _labels(raw[at]))
    tails = (enumerate(cells := last_cells(raw[at]), count - len(cells)) for at in wordy)
    ending = {
        row: cell for tail in tails for row, cell in tail if _STATISTIC.fullmatch(cell.lower())
    }
    # What says which row this is: texts, dates, or the first column.
    keys = [runs for runs, one in zip(raw, numeric, strict=True) if not one] or raw[:1]
    blanks = [set(_blanks(runs, count)) for runs in keys]
    unnamed = blanks[0].intersection(*blanks[1:])
    figures = [Figures(one) for one in numeric if one]
    finder = _Finder(figures, count)
    summing = _sparse_sums(figures, blanks, labels, count)
    found.heads.extend(row for row, rows in summing.items() if rows.start > row)
    ends = (
        [0, count - 1] if count <= _FEW_ROWS else [count - 1] * any(map(Figures.ends_high, figures))
    )
    bounds = sorted({*labels, *unnamed, *summing, *ends, count})
    following = dict(pairwise(bounds))
    for row in sorted({*following, *ending}):
        label = labels.get(row, "")
        is_sparse = any(row in some for some in blanks)
        is_full = len(keys) > 1 and not is_sparse
        words = label.lower()
        if row in summing or (row in ending and finder.is_statistic(row, ending[row])):
            is_total = True
        elif row not in following or _STATISTIC.fullmatch(words):
            is_total = False
        elif label:
            is_total = finder.is_sum(row, following[row], is_full=is_full)
        else:
            is_entry = is_full and is_dated
            is_total = not is_entry and finder.is_plain_sum(row, is_unnamed=row in unnamed)
        if is_total:
            found.confirmed.append(row)
        elif _ONLY_LABEL.fullmatch(words) and (
            is_sparse or words not in _NAMES or (not is_full and finder.is_last_and_highest(row))
        ):
            found.by_label.append(row)
        else:
            found.doubtful.update({row: label} if label else {})
            continue
        finder.set_aside(row)
    return found


def _ends_in_total(raw: Sequence[Runs]) -> bool:
    """Of a table without numbers, whose total may be a count, a duration or a formula."""
    cells = [last_cells(runs)[-1] for runs in raw]
    label, *others = [cell for cell in cells if cell] or [""]
    return bool(_ONLY_LABEL.fullmatch(label.lower()) and re.search(r"\d", "".join(others)))


def _sparse_sums(
    figures: list[Figures], blanks: list[set[int]], labels: dict[int, str], count: int
) -> dict[int, range]:
    """The sums that show by a blank where other rows have a name, whatever they are called."""
    bare = {row for row, label in labels.items() if _ONLY_LABEL.fullmatch(label.lower())}
    summing: dict[int, range] = {}
    for rows in filter(None, blanks):
        sums = group_sums(figures, sorted(rows | bare), count)
        found = {row: group for row, group in sums.items() if row not in bare}
        # One alone may be chance, unless it has at most one name and sums up several rows.
        if len(found) > 1 or all(
            len(group) > 2 and sum(row not in one for one in blanks) < 2
            for row, group in found.items()
        ):
            summing |= found
    return summing


class _Finder:
    """Goes down the rows, and remembers the totals that it has met."""

    def __init__(self, figures: list[Figures], count: int) -> None:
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
        for at in {0, *range(max(last - NEAR_ROWS, 0), last + 1)}:
            less = [now - then for now, then in zip(self._aside[-1], self._aside[at], strict=True)]
            yield range(self._starts[at], row), row - self._starts[at] - (last - at), less

    def is_sum(self, row: int, following: int, *, is_full: bool) -> bool:
        """Of a row with a label. One that is as full as the others needs more proof."""
        none = [0.0] * len(self._figures)
        near = range(max(self._starts[-1], row - NEAR_ROWS), row - 1)
        choices = [(rows, less) for rows, size, less in self._above(row) if size > is_full]
        choices += [(range(start, row), none) for start in near if not is_full]
        choices += [(range(row + 1, stop), none) for stop in (following, self._count)]
        for rows, less in choices:
            if found := len(rows) and matches(self._figures, row, rows, less, is_rounded=True):
                is_weak = is_full or len(rows) == 1
                if sum(found) * (2 if is_weak else 4) > len(found) - (not is_weak):
                    return True
        return False

    def is_plain_sum(self, row: int, *, is_unnamed: bool) -> bool:
        """Of a row without a label that we know. Small numbers add up by chance: 1, 2, 3."""
        below = range(1, self._count), self._count - 1, self._aside[0]
        for rows, size, less in self._above(row) if row else [below]:
            found = matches(self._figures, row, rows, less, is_rounded=False)
            if size < (2 if is_unnamed else 3) or sum(found) * 2 <= len(found):
                continue
            texts = [f"{abs(one.values[row]) / one.step:.0f}" for one in self._figures]
            if not (row or is_unnamed) and all(len(text.rstrip("0")) < 3 for text in texts):
                continue  # the largest of some round shares is often half of the whole
            digits = sum(map(len, texts))
            if is_unnamed or sum(found) > 1 or (digits > 2 and size > 3):
                return True
        return False

    def is_statistic(self, row: int, label: str) -> bool:
        found = _STATISTIC.fullmatch(label.lower())
        assert found and found.lastindex
        compute = [*_STATISTICS.values()][found.lastindex - 1]
        data = self._data(row)
        return len(data) > 1 and any(
            abs(compute([one.values[at] for at in data]) - one.values[row]) <= one.step / 2 + 1e-9
            for one in self._figures
            if one.values[row]
        )

    def is_last_and_highest(self, row: int) -> bool:
        """As a total is that is out of date, or leaves out rows such as "of which"."""
        given = [one.values for one in self._figures if one.values[row]]
        data = self._data(row) if given and row == self._count - 1 else []
        return len(data) > 1 and all(one[row] > max(one[at] for at in data) for one in given)

    def _data(self, row: int) -> list[int]:
        """The rows above it that are not set aside."""
        aside = set(self._starts)
        return [at for at in range(row) if at + 1 not in aside]


def _labels(runs: Runs) -> Iterator[tuple[int, str]]:
    start = 0
    for run in runs:
        lower = SEPARATOR + run.lower()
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
