"""What goes between the caller and the worker that has DuckDB."""

from __future__ import annotations

from typing import Any, NamedTuple


class Statement(NamedTuple):
    tables: list[str]
    """As the query spells them."""
    texts: list[str]
    """All that stands in single quotes."""
    misplaced_texts: list[str]
    """Those that stand where only a column makes sense."""


class Rows(NamedTuple):
    columns: list[str]
    first: list[tuple[Any, ...]]
    total: int


class Failure(NamedTuple):
    message: str
    """DuckDB's own. It may quote the file."""
    is_about_names: bool = False


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
