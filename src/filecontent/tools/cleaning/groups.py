"""Labels that stand only in the first row of their group."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ..datasets import SEPARATOR, Column
from .runs import cells_of

_BLANK_SHARE = 0.2
_SAMPLED_ROWS = 2000


def filled_labels(columns: Sequence[Column]) -> Iterator[tuple[Column, str]]:
    """A copy of each leading column of such labels, filled downwards, and a note on it.

    The column itself stays as it is, since a blank may also mean that a value is missing.
    """
    outer: list[str] = []  # a new label to the left ends the groups inside it
    for column in columns[:-1]:
        if not _has_groups(column, is_inner=bool(outer)):
            return
        cells = list(cells_of(column.values))
        outer = outer or [""] * len(cells)
        labels = _filled(cells, outer)
        values = tuple(
            SEPARATOR.join(islice(labels, run.count(SEPARATOR) + 1)) for run in column.values
        )
        name = f"{column.name} filled"
        note = (
            f'"{column.name}" has blanks under its labels. If a blank means "as above", '
            f'group and filter by "{name}", which repeats them.'
        )
        yield replace(column, name=name, values=values), note
        outer = [left or cell for left, cell in zip(outer, cells, strict=True)]


def _has_groups(column: Column, *, is_inner: bool) -> bool:
    """A whole number in the first column may be a year. Further right, it is a count."""
    if column.type not in ("text", "date") and (is_inner or column.type != "integer"):
        return False
    cells = list(islice(cells_of(column.values), _SAMPLED_ROWS))
    return any(cells[:1]) and cells.count("") >= _BLANK_SHARE * len(cells)


def _filled(cells: list[str], outer: list[str]) -> Iterator[str]:
    label = ""
    for cell, left in zip(cells, outer, strict=True):
        if cell or left:
            label = cell
        yield label
