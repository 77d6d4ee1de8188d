"""A document's tables as typed columns, which `outline` describes and `sql` queries."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..document.places import Place

SEPARATOR = "\x1f"
ColumnType = Literal["text", "integer", "decimal", "float", "date", "timestamp", "time", "boolean"]


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    """Its heading. It is not empty, and no other column has it in any letter case."""
    type: ColumnType
    values: tuple[str, ...]
    """Runs of rows, each joined by SEPARATOR, as a cast in SQL reads them. An empty one is NULL."""
    scale: int = 0
    """Of a decimal: the most digits after its point."""


@dataclass(frozen=True, slots=True)
class Dataset:
    place: Place
    title: str
    """What stands above its header, or the heading or caption before it."""
    columns: tuple[Column, ...]
    row_count: int
    sample: tuple[tuple[str, ...], ...]
    """Its first rows, as in `values`."""
    notes: tuple[str, ...] = ()
    """Sentences on what was set aside, was ambiguous or did not fit. They may quote the file."""

    def choices(self, column: Column, most: int) -> set[str]:
        """All the different texts in a column, or none if there are more than so many."""
        found: set[str] = set()
        for run in column.values:
            found.update(filter(None, self._cells(run)))
            if len(found) > most:
                return set()
        return found

    def _cells(self, run: str) -> Iterable[str | None]:
        return run.split(SEPARATOR)
