"""`filecontent sql`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence

from ..errors import InvalidInputError, shown
from ..tools.collection import Collection
from ..tools.datasets import Dataset
from ..tools.sql import Database
from ..tools.table_names import tables_of
from . import terminal
from .collecting import collect, note_unread
from .rows import Row, print_csv, print_json, print_table


def run(arguments: Namespace) -> int:
    if arguments.tables:
        if arguments.query is not None:
            arguments.query, arguments.sources = None, [arguments.query, *arguments.sources]
        return _list_tables(collect(arguments), arguments)
    result = Database(collect(arguments)).query(arguments.query)
    _print(result.columns, result.rows, arguments)
    sys.stdout.flush()
    for note in result.notes:
        terminal.note(f"note: {note}")
    return 0


def _print(columns: Sequence[str], rows: Sequence[Row], arguments: Namespace) -> None:
    if arguments.json:
        print_json(columns, rows)
    elif arguments.csv or not terminal.is_terminal(sys.stdout):
        print_csv(columns, rows)
    else:
        print_table(columns, rows)


def _list_tables(collection: Collection, arguments: Namespace) -> int:
    readout = collection.read()
    tables: dict[str, Dataset] = {}
    for file in readout.documents:
        tables |= tables_of(collection, file)
    if arguments.json or arguments.csv:
        rows = [
            (name, column.name, column.type, table.row_count, str(table.place))
            for name, table in tables.items()
            for column in table.columns
        ]
        _print(("table", "column", "type", "rows", "place"), rows, arguments)
    else:
        terminal.write("\n".join(_described(name, table) for name, table in tables.items()))
    for name, table in tables.items():
        for note in table.notes:
            terminal.note(f"note: {name}: {note}")
    status = note_unread(readout)
    if not tables:
        raise InvalidInputError("There are no tables in these sources.")
    return status


def _described(name: str, table: Dataset) -> str:
    rows = f"{table.row_count:,} row{'s' * (table.row_count != 1)}"
    title = f", {shown(table.title)}" if table.title else ""
    lines = [f"{name}: {rows} ({table.place}{title})"]
    lines += [f"  {column.type:<9}  {column.name}" for column in table.columns]
    return "".join(f"{terminal.one_line(line)}\n" for line in lines)
