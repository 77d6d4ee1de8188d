"""In the worker: DuckDB, shut off from everything but the tables that it is handed."""

from __future__ import annotations

import pickle
from datetime import UTC, datetime
from functools import cache
from typing import Any

import duckdb

from ...data.payload import Payload
from ..datasets import SEPARATOR, Column, Dataset
from ..stored_tables import ParquetTable, SqliteTable
from .statement import parsed
from .values import Failure, Rows, Statement, identifier

_SETTINGS: dict[str, Any] = {
    "temp_directory": "",  # nothing spills to disk
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_TYPES = {"text": "VARCHAR", "integer": "BIGINT", "float": "DOUBLE"}
_ZONED = "TIMESTAMP WITH TIME ZONE"
_loaded: dict[str, Payload] = {}


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config=_SETTINGS)
    for setting in (
        "TimeZone = 'UTC'",
        "enable_external_access = false",
        "lock_configuration = true",
    ):
        connection.execute(f"SET GLOBAL {setting}")
    return connection


def parse(query: str, kept: dict[str, Payload]) -> Statement | Failure:
    _keep_only(kept)
    try:
        return parsed(_connection(), query)
    except duckdb.Error as error:
        return Failure(str(error), is_about_names=True)


def select(query: str, kept: dict[str, Payload], used: list[str], most: int) -> Rows | Failure:
    """The first `most` rows of a query that `parse` has passed. Each payload is a `Dataset`."""
    _keep_only(kept)
    try:
        for name in used:
            if name not in _loaded:
                _load(identifier(name), pickle.loads(kept[name].data))
                _loaded[name] = kept[name]
        return _rows(_connection().sql(_without_ending(query)), most)
    except duckdb.Error as error:
        return Failure(str(error), isinstance(error, duckdb.BinderException))


def _without_ending(query: str) -> str:
    """A relation cannot be built on a query that has a comment after its semicolon."""
    data = bytearray(query.encode())
    for at, _ in duckdb.tokenize(query):
        if data[at : at + 1] == b";":
            data[at : at + 1] = b" "
    return data.decode()


def _keep_only(kept: dict[str, Payload]) -> None:
    for name in [name for name, payload in _loaded.items() if kept.get(name) is not payload]:
        _connection().execute(f"DROP TABLE {identifier(name)}")
        del _loaded[name]


def _load(table: str, dataset: Dataset) -> None:
    connection = _connection()
    if isinstance(dataset, ParquetTable):
        connection.register("parquet file", dataset.arrow())
        try:
            connection.execute(f'CREATE OR REPLACE TABLE {table} AS FROM "parquet file"')
        finally:
            connection.unregister("parquet file")
        return
    values, lists = [], []
    for at, column in enumerate(dataset.columns):
        if isinstance(dataset, SqliteTable):
            value = f"unhex(c{at})" if column.name in dataset.binary else f"c{at}::{_type(column)}"
            lists.append(f"""unnest(from_json(?, '["VARCHAR"]')) AS c{at}""")
        else:
            value = f"nullif(c{at}, '')::{_type(column)}"
            lists.append(f"unnest(string_split(?, '{SEPARATOR}')) AS c{at}")
        values.append(f"{value} AS {identifier(column.name)}")
    rows = f"SELECT {', '.join(values)} FROM (SELECT {', '.join(lists)})"
    empty = "[]" if isinstance(dataset, SqliteTable) else ""
    connection.execute(f"CREATE OR REPLACE TABLE {table} AS {rows} LIMIT 0", [empty] * len(lists))
    if dataset.row_count:
        for run in zip(*(column.values for column in dataset.columns), strict=True):
            connection.execute(f"INSERT INTO {table} {rows}", run)


def _type(column: Column) -> str:
    if column.type == "decimal":  # the widest, so that no product overflows
        return f"DECIMAL(38, {column.scale})"
    return _TYPES.get(column.type, column.type)


def _rows(relation: duckdb.DuckDBPyRelation, most: int) -> Rows:
    kinds = list(map(str, relation.types))
    fetched = ", ".join(_fetchable(f"#{at}", kind) for at, kind in enumerate(kinds, 1))
    rows = relation.project(fetched).limit(most + 1).fetchall()
    total = len(rows) if len(rows) <= most else relation.count("*").fetchall()[0][0]
    del rows[most:]
    if _ZONED in kinds or "TIMESTAMP_NS" in kinds:
        rows = [tuple(map(_restored, row, kinds)) for row in rows]
    return Rows(relation.columns, rows, total)


def _fetchable(column: str, kind: str) -> str:
    """DuckDB needs pytz for zones, drops nanoseconds, and gives 30 days for a month."""
    if kind == _ZONED:
        return f"{column}::TIMESTAMP"
    if kind in ("INTERVAL", "TIMESTAMP_NS"):
        return f"{column}::VARCHAR"
    if kind == "FLOAT":  # or 0.1 would get a tail
        return f"{column}::VARCHAR::DOUBLE"
    return f"{column}::{kind.replace(_ZONED, 'VARCHAR')}" if _ZONED in kind else column


def _restored(value: Any, kind: str) -> Any:
    if kind == _ZONED and isinstance(value, datetime):
        return value.replace(tzinfo=UTC)
    if kind == "TIMESTAMP_NS" and value and value[0].isdigit():
        return value if len(value.partition(".")[2]) > 6 else datetime.fromisoformat(value)
    return value
