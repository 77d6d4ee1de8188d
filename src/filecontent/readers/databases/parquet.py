"""Parquet: one table, with lists and structures as JSON."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from ...data.blob import Blob
from ...data.payload import Payload
from ...document.losses import Loss
from ...document.model import Document
from ...errors import MissingExtraError
from ..budget import Budget
from ..damage import damage
from ..sheets.sheet import Tally
from . import records

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise MissingExtraError.of("formats", "Reading Parquet") from None

_BATCH_ROWS = 1024


@damage(pa.ArrowInvalid, OSError, UnicodeDecodeError, of="a Parquet file")
def read(blob: Blob, budget: Budget) -> Document:
    file = pq.ParquetFile(pa.BufferReader(blob.payload.data))
    about, tally = file.metadata, Tally(len(blob.payload.data))
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    tally.check(group.column(at).num_values for group in groups for at in range(group.num_columns))
    budget.spend(size=sum(group.total_byte_size for group in groups))
    lost: list[Loss] = []
    name = PurePosixPath(blob.name).stem or "table"
    section = records.section(name, file.schema_arrow.names, _rows(file), tally, lost)
    return Document((section,), tuple(lost))


@damage(pa.ArrowInvalid, OSError, UnicodeDecodeError, of="a Parquet file")
def summary(blob: Blob, most: int) -> tuple[Any, int, list[tuple[object, ...]]]:
    """Its schema, how many rows it has, and the first of them."""
    file = pq.ParquetFile(pa.BufferReader(blob.payload.data))
    return file.schema_arrow, file.metadata.num_rows, list(islice(_rows(file), most))


@damage(pa.ArrowInvalid, OSError, UnicodeDecodeError, of="a Parquet file")
def whole_table(payload: Payload) -> Any:
    return pq.ParquetFile(pa.BufferReader(payload.data)).read()


def _rows(file: Any) -> Iterator[tuple[object, ...]]:
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: Any) -> list[object]:
    if sys.platform == "win32":  # where Arrow may have no database of time zones
        column = column.cast(_changed(column.type, _in_utc))
    values: list[object] = column.cast(_changed(column.type, _printable)).to_pylist()
    if pa.types.is_duration(column.type):
        return [value and f"{value} {column.type.unit}" for value in values]
    return values


def _printable(kind: Any) -> Any:
    """Python's times lack nanoseconds and far years, and its floats give 0.1 of 32 bits a tail."""
    return pa.string() if pa.types.is_temporal(kind) or pa.types.is_float32(kind) else kind


def _in_utc(kind: Any) -> Any:
    return pa.timestamp(kind.unit, "+00:00") if pa.types.is_timestamp(kind) and kind.tz else kind


def _changed(kind: Any, change: Callable[[Any], Any]) -> Any:
    """At any depth."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_changed(field.type, change)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(kind.value_field.with_type(_changed(kind.value_type, change)))
    if pa.types.is_map(kind):
        return pa.map_(_changed(kind.key_type, change), _changed(kind.item_type, change))
    return change(kind)
