"""Values as cells that a spreadsheet neither runs, rounds nor cuts."""

from __future__ import annotations

import json
import math
import re
from typing import Any

Cell = str | int | float

_LONGEST = 32_766
"""In UTF-16 units: Excel's limit, less one for an apostrophe."""
_EXACT_DIGITS = 15
_AMOUNT = re.compile(r"-?(0|[1-9][0-9]{0,10}|[1-9][0-9]{0,2}(,[0-9]{3}){1,3})(\.[0-9]{1,4})?")
_MISREAD = re.compile(
    r"""[\t\n] | [\s\0-\x1f\u200b\ufeff]* [-=+@\uff0d\uff1d\uff0b\uff20]  # as a formula
    | \s* ( 0\d+ (\.\d+)?                 # without its leading zeros
          | \d{12,} | (?=[\d.]{17}) \d+\.\d+  # rounded
          | \d+ (\.\d+)? [eE] [-+]? \d+   # as a power of ten
          | \d{1,4} [-/] \d{1,4}          # as a day or a month
          ) \s* \Z""",
    re.VERBOSE,
)


def cells_of(value: Any) -> list[Cell]:
    """One, unless the value is too long for a cell."""
    if isinstance(value, float) and math.isfinite(value):
        return [value]
    if type(value) is int and abs(value) < 10**_EXACT_DIGITS:
        return [value]
    text = re.sub(r"\r\n?", "\n", _spelled(value)).encode(errors="backslashreplace").decode()
    pieces = []
    while len(units := text[: _LONGEST + 1].encode("utf-16-le")) > 2 * _LONGEST:
        pieces.append(units[: 2 * _LONGEST].decode("utf-16-le", errors="ignore"))
        text = text[len(pieces[-1]) :]
    return [as_text(piece) for piece in (*pieces, text)]


def as_text(text: str) -> str:
    """With an apostrophe before what would be misread. An amount may become a number."""
    return f"'{text}" if _MISREAD.match(text) and not _AMOUNT.fullmatch(text) else text


def _spelled(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, list) and all(_is_simple(item) for item in value):
        return "; ".join(map(_spelled, value))
    return json.dumps(value, ensure_ascii=False)


def _is_simple(item: Any) -> bool:
    return isinstance(item, int | float) or (isinstance(item, str) and ";" not in item)
