"""In a worker: the tables of Parquet and SQLite files, with their own types and NULLs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..document.losses import Loss
from ..document.places import Place
from ..errors import shown
from .datasets import Column, ColumnType, Dataset

_SAMPLE_ROWS = 5
_RUN_ROWS = 50_000
_DAY = r"\d{4}-\d\d-\d\d"
_MOMENT = rf"{_DAY}([T ]\d\d:\d\d(:\d\d(\.\d{{1,6}})?)?)?"
_ARROW_TYPES: dict[str, ColumnType] = {
    "u?int": "integer",
    "decimal": "decimal",
    "float|double|halffloat": "float",
    "date": "date",
    "timestamp": "timestamp",
    "time": "time",
    "bool": "boolean",
    "(large_)?string|dictionary<values=string|null": "text",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ParquetTable(Dataset):
    """Its columns have no `values`: they are taken from the file when a query needs them."""

    file: Payload

    def arrow(self) -> Any:
        from ..readers.databases import parquet

        return parquet.whole_table(self.file).rename_columns([one.name for one in self.columns])


@dataclass(frozen=True, slots=True, kw_only=True)
class SqliteTable(Dataset):
    """Each run of `values` is a JSON list, which tells an empty text from NULL."""

    binary: frozenset[str]
    """The columns whose values are bytes, in hexadecimal."""

    def _cells(self, run: str) -> Iterable[str | None]:
        cells: list[str | None] = json.loads(run)
        return cells


def stored_tables(blob: Blob) -> tuple[list[Dataset], tuple[Loss, ...]]:
    if blob.mime_type == names.PARQUET:
        return [_parquet_table(blob)], ()
    from ..readers.databases import sqlite

    lost: list[Loss] = []
    tables: list[Dataset] = [
        _sqlite_table(Place(blob.name, sheet=name), declared, rows)
        for name, declared, rows in sqlite.tables(blob, lost)
    ]
    return tables, tuple(lost)


def _parquet_table(blob: Blob) -> Dataset:
    from ..readers.databases import parquet

    schema, count, first = parquet.summary(blob, _SAMPLE_ROWS)
    columns, notes = [], []
    for name, kind in zip(_distinct(schema.names), schema.types, strict=True):
        known = next(
            (ours for start, ours in _ARROW_TYPES.items() if re.match(start, str(kind))), None
        )
        columns.append(Column(name, known or "text", (), getattr(kind, "scale", 0)))
        if not known:
            notes.append(f"The column {shown(name)} has the type {kind}.")
    place = Place(blob.name)
    return ParquetTable(
        place, "", tuple(columns), count, _sample(first), tuple(notes), file=blob.payload
    )


def _sqlite_table(place: Place, declared: dict[str, str], rows: list[tuple[Any, ...]]) -> Dataset:
    columns, notes, binary = [], [], set()
    for at, (name, said) in enumerate(zip(_distinct(declared), declared.values(), strict=True)):
        values = [row[at] for row in rows]
        present = [value for value in values if value is not None]
        kinds = set(map(type, present))
        kind, scale = _sqlite_type(said.upper(), kinds, present)
        if kinds == {bytes}:
            binary.add(name)
            notes.append(f"The column {shown(name)} holds bytes.")
        elif kind == "text" and len(kinds) > 1:
            odd = next((value for value in present if isinstance(value, str)), "bytes")
            notes.append(
                f"The column {shown(name)} mixes types, so it is text: one value is "
                f"{shown(odd[:40])}. TRY_CAST gives its numbers, and NULL for the rest."
            )
        texts = [None if value is None else _text(value) for value in values]
        runs = (texts[start : start + _RUN_ROWS] for start in range(0, len(texts), _RUN_ROWS))
        columns.append(Column(name, kind, tuple(map(json.dumps, runs)), scale))
    sample = _sample(rows[:_SAMPLE_ROWS])
    return SqliteTable(
        place, "", tuple(columns), len(rows), sample, tuple(notes), binary=frozenset(binary)
    )


def _sqlite_type(declared: str, kinds: set[type], values: list[Any]) -> tuple[ColumnType, int]:
    """SQLite lets any column hold anything, so a declared type counts only if the values agree."""
    if kinds == {str} and re.search("DATE|TIMESTAMP", declared):
        if all(_is_moment(value, _DAY) for value in values):
            return "date", 0
        if all(_is_moment(value, _MOMENT) for value in values):
            return "timestamp", 0
    if not kinds <= {int, float} or not (
        kinds or re.search("INT|REAL|FLOA|DOUB|DEC|NUM", declared)
    ):
        return "text", 0
    if float not in kinds:
        return "boolean" if "BOOL" in declared and set(values) <= {0, 1} else "integer", 0
    if not re.search("REAL|FLOA|DOUB", declared) and all(abs(value) < 1e19 for value in values):
        scale = max(-int(Decimal(repr(value)).as_tuple().exponent) for value in set(values))
        if scale <= 12:
            return "decimal", max(scale, 0)
    return "float", 0


def _is_moment(text: str, pattern: str) -> bool:
    try:
        return bool(re.fullmatch(pattern, text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def _text(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)


def _sample(rows: Iterable[Sequence[object]]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple("" if value is None else _text(value) for value in row) for row in rows)


def _distinct(headings: Iterable[str]) -> list[str]:
    found: dict[str, str] = {}
    for at, heading in enumerate(headings, 1):
        name = heading or f"column {at}"
        while name.casefold() in found:
            name = f"{name} {at}"
        found[name.casefold()] = name
    return list(found.values())
