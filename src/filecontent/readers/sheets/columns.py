"""The rows of a long XLSX sheet, taken apart into columns.

One pattern matches a whole row, so that no step is taken in Python for each cell.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ...document.addresses import column_name

_HAS_ENDED = "(?<=/>)"  # an empty element
_ROW_START, _ROW_END = '<row r="([0-9]++)"([^>]*+)>', f"(?:</row>|{_HAS_ENDED})"
# What may stand before a stored value in a cell, and that value with the cell's end.
FORMULA = f"<f[^>]*+>(?:{_HAS_ENDED}|[^<]*+</f>)"
BARE_TEXT = '<is(?<="inlineStr"><is)><t(?:>| xml:space="preserve">)'
STORED = "([^<]++)(?:</v></c>|</t></is></c>)"


class Column(NamedTuple):
    """Each list has an item for each row, which is None if the cell has no such thing."""

    settings: list[str]
    """The cell's attributes but for its name."""
    values: list[str | None]
    """As stored: a bare value or text, or the result of a formula."""
    contents: list[str | None]
    """The XML in any other cell."""


class Columns(NamedTuple):
    rows: list[int]
    row_settings: list[str]
    columns: list[Column]


def columns_of(xml: str, width: int, *, is_zero_a_result: bool) -> Columns | None:
    """None unless it is all rows whose cells are named, in order, and within the width."""
    pattern = _row_pattern(width, is_zero_a_result)
    found, step = pattern.split(xml), pattern.groups + 1
    between, names, settings, *cells = (found[at::step] for at in range(step))
    if not names or "".join(between).strip():
        return None
    columns = list(map(Column, cells[::3], cells[1::3], cells[2::3]))
    return Columns([int(name) - 1 for name in names], settings, columns)


@lru_cache(32)
def _row_pattern(width: int, is_zero_a_result: bool) -> re.Pattern[str]:
    """Its groups are the row's number and attributes, and three for each cell, as in `Column`."""
    result = "<v>" if is_zero_a_result else "<v>(?!0<)"
    value = f"(?:<v>|{BARE_TEXT}|{FORMULA}{result}){STORED}"
    # A ">" in an attribute ends no tag. What follows it is no "<", so such a row does not match.
    content = rf"{value}|{_HAS_ENDED}|(?=\s*+<)(.*?)</c\s*>"
    cells = (f'(?><c r="{column_name(at)}[0-9]++"([^>]*+)>(?:{content})|)' for at in range(width))
    return re.compile(_ROW_START + "".join(cells) + _ROW_END, re.DOTALL)
