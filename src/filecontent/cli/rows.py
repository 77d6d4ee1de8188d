"""Rows of values as an aligned table, CSV or JSON."""

from __future__ import annotations

import csv
import json
import math
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import count
from typing import Any

from ..batch.table import as_text
from . import terminal

Row = Sequence[Any]

_WIDEST = 60
"""A longer cell sticks out of its column, and is not cut."""


def print_table(columns: Sequence[str], rows: Sequence[Row]) -> None:
    lines = [[terminal.one_line(name) for name in columns]]
    lines += [[_shown(value) for value in row] for row in rows]
    indexes = range(len(columns))
    widths = [min(max(_width(line[i]) for line in lines), _WIDEST) for i in indexes]
    numeric = [all(row[i] is None or _is_number(row[i]) for row in rows) for i in indexes]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("  ".join(map(_padded, line, widths, numeric)).rstrip())


def print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Text is quoted, which also holds where a semicolon or a tab is taken for a separator."""
    writer = csv.writer(_Output(), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)


def print_json(columns: Sequence[str], rows: Iterable[Row]) -> None:
    """A list of objects, one to a line. Of columns with one name, the later ones are numbered."""
    keys: dict[str, None] = {}
    for name in columns:
        numbered = (f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in columns)
        keys[next(key for key in numbered if key not in keys) if name in keys else name] = None
    objects = ",".join(f"\n  {_json(dict(zip(keys, row, strict=True)))}" for row in rows)
    print(f"[{objects}\n]" if objects else "[]")


class _Output:
    """A pipe gets the values as they are."""

    def __init__(self) -> None:
        self.write = terminal.write if terminal.is_terminal(sys.stdout) else sys.stdout.write


class _Digits(Decimal):
    """A number to `csv`, which is written without a power of ten."""

    def __str__(self) -> str:
        return f"{self:f}"


def _is_number(value: object) -> bool:
    if isinstance(value, float | Decimal):
        return math.isfinite(value)
    return type(value) is int


def _cell(value: Any) -> object:
    if _is_number(value):
        return _Digits(value) if isinstance(value, Decimal) else value
    return (
        "" if value is None else as_text(_spelled(value).replace("\r\n", "\n").replace("\r", "\n"))
    )


def _spelled(value: Any) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return _json(value, is_ascii=False)
    if isinstance(value, bytes):
        return value.hex()
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _json(value: Any, is_ascii: bool = True) -> str:
    """`json` cannot write a decimal with all its digits."""
    if isinstance(value, dict):
        pairs = (f"{_json(_spelled(k), is_ascii)}: {_json(v, is_ascii)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_json(item, is_ascii) for item in value)}]"
    if _is_number(value):
        return _spelled(value)
    is_plain = value is None or isinstance(value, bool)
    return json.dumps(value if is_plain else _spelled(value), ensure_ascii=is_ascii)


def _shown(value: object) -> str:
    return "NULL" if value is None else terminal.one_line(_spelled(value)).replace("\t", " ")


def _padded(text: str, width: int, is_right: bool) -> str:
    space = " " * (width - _width(text))
    return space + text if is_right else text + space


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    composed = unicodedata.normalize("NFC", text)
    seen = (c for c in composed if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in seen)
