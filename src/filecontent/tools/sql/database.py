"""The caller's side of a query: which files it names, and which tables stay loaded."""

from __future__ import annotations

import pickle
import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from threading import Lock
from typing import Any, NamedTuple

from ... import limits, workers
from ...cancelling import Threads
from ...data.payload import Payload
from ...document.losses import sentences
from ...errors import InvalidInputError, InvalidTypeError, LimitError, MissingExtraError
from ..collection import Collection, File
from ..datasets import Dataset
from ..file_tables import file_tables
from ..results import Result
from ..table_names import stem_in, stems, tables_of
from . import advice
from .result_text import result_text, spelled
from .values import Failure, Rows, Statement

_FIRST_TABLE = re.compile(r'\bfrom\s+"?(\w+)', re.IGNORECASE)
_KEPT_BYTES = 128 * 1024**2
"""Of tables that earlier queries used. Those used longest ago make room."""


@dataclass(frozen=True, slots=True)
class QueryResult:
    """All that a query gave."""

    columns: list[str]
    """Their names."""
    rows: list[tuple[Any, ...]]
    """Python's own values, such as `Decimal` and `date`. NULL is None."""
    notes: tuple[str, ...] = ()
    """What was set aside, ambiguous or lost in the tables that were queried."""

    def __repr__(self) -> str:
        return (
            f"<QueryResult of {len(self.rows):,} × {len(self.columns)}, notes: {len(self.notes)}>"
        )


class _Table(NamedTuple):
    file: File
    dataset: Dataset


def has_sql() -> bool:
    return find_spec("duckdb") is not None


class Database:
    """Threads can share one."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._kept: dict[str, tuple[Dataset, Payload]] = {}
        self._lock = Lock()

    def query(self, sql: str) -> QueryResult:
        rows, tables = self._run(sql, most := limits.MAX_QUERY_ROWS)
        if rows.total > most:
            raise LimitError(
                f"The query gives {rows.total:,} rows, over {most:,} (limits.MAX_QUERY_ROWS).",
                limit="MAX_QUERY_ROWS",
                needed=rows.total,
                allowed=most,
            )
        return QueryResult(rows.columns, rows.first, self._notes(tables))

    def result(self, sql: str, size: int) -> Result:
        try:
            rows, tables = self._run(sql, size // 2)  # a row takes two bytes at the least
        except InvalidInputError as error:
            if len(str(error).encode(errors="replace")) <= size:
                raise
            raise InvalidInputError(advice.shortened(str(error), size)) from None
        names = advice.file_names(table.dataset for table in tables.values())
        places = tuple(table.dataset.place for table in tables.values())
        text = result_text(rows, self._notes(tables), names, size)
        cells = (value for row in rows.first[: text.count("\n")] for value in row)
        given = dict.fromkeys(spelled(value) for value in cells if value is not None)
        return Result(text, places, query=sql, cells=tuple(given))

    def _run(self, sql: str, most: int) -> tuple[Rows, dict[str, _Table]]:
        if not has_sql():
            raise MissingExtraError.of("sql", "Running SQL")
        if not isinstance(sql, str):
            raise InvalidTypeError(f"The query must be a str, not {type(sql).__name__}.")
        if "\0" in sql or sql.encode(errors="replace").decode() != sql:
            raise InvalidInputError("The query has characters that are not text.")
        statement = self._parsed(sql)
        tables = dict(map(self._table, statement.tables))
        datasets = {name: table.dataset for name, table in tables.items()}
        advice.check_quotes(statement.misplaced_texts, datasets)
        rows: Rows | Failure = _in_worker("select", sql, self._keep(datasets), [*tables], most)
        if isinstance(rows, Failure):
            files = (tables_of(self._collection, table.file) for table in tables.values())
            raise advice.failed(sql, rows, datasets, statement.texts, dict(ChainMap(*files)))
        return rows, tables

    def _parsed(self, sql: str) -> Statement:
        """While DuckDB starts, the file that the query seems to name first is already read."""
        calls: list[Callable[[], Any]] = [partial(_in_worker, "parse", sql, self._keep({}))]
        if guess := _FIRST_TABLE.search(sql):
            files = stems(self._collection)
            if (stem := stem_in(guess[1].lower(), files)) and not files[stem].is_read:
                calls.append(partial(file_tables, self._collection, files[stem]))
        threads: Threads[Any] = Threads()
        try:
            outcomes = threads.outcomes(calls, lambda: len(calls))
            parsed = next(outcome for index, outcome in outcomes if index == 0)
            if isinstance(parsed, Statement) and guess and guess[1] in parsed.tables:
                list(outcomes)  # if the reading fails, looking up the table says so
        finally:
            threads.cancel()
        if isinstance(parsed, Statement):
            return parsed
        raise advice.failed(sql, parsed, {}, [], {}) if isinstance(parsed, Failure) else parsed

    def _table(self, spelled: str) -> tuple[str, _Table]:
        files = stems(self._collection)
        name = spelled.encode().lower().decode()  # DuckDB ignores the case of ASCII only
        stem = stem_in(name, files)
        if stem and (dataset := tables_of(self._collection, files[stem]).get(name)):
            return name, _Table(files[stem], dataset)
        raise advice.no_table(self._collection, spelled)

    def _keep(self, used: dict[str, Dataset]) -> dict[str, Payload]:
        """A worker drops the tables that a job does not name, so each names all that may stay."""
        with self._lock:
            for name, dataset in used.items():
                known = self._kept.pop(name, None)
                if not known or known[0] is not dataset:
                    known = dataset, Payload(pickle.dumps(dataset))
                self._kept[name] = known
            size = sum(payload.size for _, payload in self._kept.values())
            for name in list(self._kept):
                if used and name not in used and size > _KEPT_BYTES:
                    size -= self._kept.pop(name)[1].size
            return {name: payload for name, (_, payload) in self._kept.items()}

    def _notes(self, tables: dict[str, _Table]) -> tuple[str, ...]:
        notes = []
        for name, (file, dataset) in tables.items():
            notes += [f"{name}: {note}" for note in dataset.notes]
            if lost := sentences(file_tables(self._collection, file).lost_from(dataset)):
                notes.append(f"{name}: Not read from its file: {'; '.join(lost)}.")
        return tuple(notes)


def _in_worker(function: str, *arguments: object) -> Any:
    job: Callable[[], Any] = partial(_call_engine, function, *arguments)
    return workers.run_query(job)


def _call_engine(function: str, *arguments: object) -> Any:
    """By name, so that the caller never imports DuckDB."""
    return getattr(import_module(".engine", __package__), function)(*arguments)
