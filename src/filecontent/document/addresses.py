"""The names of cells, such as "B7". Rows and columns count from 0."""

from __future__ import annotations

from functools import lru_cache

MAX_COLUMNS = 16_384


def column_name(column: int) -> str:
    higher, letter = divmod(column, 26)
    return (column_name(higher - 1) if higher else "") + chr(ord("A") + letter)


@lru_cache(MAX_COLUMNS)
def column_index(name: str) -> int:
    index = 0
    for letter in name.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def address(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


def area(top: int, bottom: int, left: int, right: int) -> str:
    return ":".join(dict.fromkeys([address(top, left), address(bottom, right)]))
