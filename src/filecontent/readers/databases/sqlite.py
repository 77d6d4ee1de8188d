"""SQLite: the rows that are stored. No view, trigger, virtual table or formula of the file runs."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from ...data.blob import Blob
from ...document.losses import Loss
from ...document.model import Document, Section, Verbatim
from ...document.places import Place
from ..budget import Budget
from ..damage import damage
from ..sheets.sheet import Tally
from ..text.plain_text import UNDECODED
from . import records

_VERSIONS, _WITH_LOG, _WITHOUT_LOG = slice(18, 20), b"\2\2", b"\1\1"
_COMPUTED_WHEN_READ = 2
_SCHEMA = r"""
    SELECT type, name, rootpage, sql FROM sqlite_master
    WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
"""


@damage(sqlite3.DatabaseError, UnicodeDecodeError, of="an SQLite database")
def read(blob: Blob, budget: Budget) -> Document:
    lost: list[Loss] = []
    with _opened(blob, lost) as database:
        schema = "".join(f"{sql};\n" for *_, sql in database.execute(_SCHEMA))
        sections = [Section(None, (Verbatim(schema, "sql"),))]
        tally = Tally(blob.payload.size)
        for name, columns, rows in _tables(database, tally, lost):
            sections.append(records.section(name, list(columns), rows, tally, lost))
    return Document(tuple(sections), tuple(lost))


@damage(sqlite3.DatabaseError, UnicodeDecodeError, of="an SQLite database")
def tables(blob: Blob, lost: list[Loss]) -> list[tuple[str, dict[str, str], list[Any]]]:
    """Each one's name, its columns with their declared types, and its rows."""
    with _opened(blob, lost) as database:
        found = _tables(database, Tally(blob.payload.size), lost)
        return [(name, columns, rows.fetchall()) for name, columns, rows in found]


@contextmanager
def _opened(blob: Blob, lost: list[Loss]) -> Iterator[sqlite3.Connection]:
    data = bytearray(blob.payload.data)
    if data[_VERSIONS] == _WITH_LOG:  # which a database in memory cannot have
        data[_VERSIONS] = _WITHOUT_LOG
        lost.append(Loss("data", "any changes that are still in its -wal file"))
    with closing(sqlite3.connect(":memory:")) as database:
        if data:
            database.deserialize(data)
        database.text_factory = lambda stored: _text(stored, lost)
        for setting in ("trusted_schema = OFF", "query_only = ON", "cell_size_check = ON"):
            database.execute(f"PRAGMA {setting}")
        yield database


def _tables(
    database: sqlite3.Connection, tally: Tally, lost: list[Loss]
) -> Iterator[tuple[str, dict[str, str], sqlite3.Cursor]]:
    schema = database.execute(_SCHEMA).fetchall()
    tables = []
    for kind, name, first_page, _ in schema:
        if kind == "table" and first_page:
            tables.append((name, _stored_columns(database, name, lost)))
        elif kind in ("table", "view"):
            what = f"the rows of the {kind.replace('table', 'virtual table')} {name}"
            lost.append(Loss("data", what, Place(sheet=name)))
    # Without NOT INDEXED, the rows could come by way of an index, in its order.
    counts = (
        database.execute(f"SELECT count(*) FROM {_quoted(name)} NOT INDEXED").fetchone()[0]
        * len(columns)
        for name, columns in tables
    )
    tally.check(counts)
    for name, columns in tables:
        listed = ", ".join(map(_quoted, columns))
        rows = database.execute(f"SELECT {listed} FROM {_quoted(name)} NOT INDEXED")
        yield name, columns, rows


def _stored_columns(database: sqlite3.Connection, table: str, lost: list[Loss]) -> dict[str, str]:
    columns = {}
    for _, name, declared, *_, hidden in database.execute(f"PRAGMA table_xinfo({_quoted(table)})"):
        if hidden == _COMPUTED_WHEN_READ:
            lost.append(
                Loss("data", f"the computed column {name} of the table {table}", Place(sheet=table))
            )
        else:
            columns[name] = declared
    return columns


def _text(stored: bytes, lost: list[Loss]) -> str:
    """SQLite keeps whatever bytes a program calls text."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        if UNDECODED not in lost:
            lost.append(UNDECODED)
        return stored.decode(errors="replace")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
