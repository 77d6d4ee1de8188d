"""The results of a batch as a CSV file for a spreadsheet."""

from __future__ import annotations

import codecs
import csv
import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any

from .citations import Cited, evidence_of, pages, to_check
from .columns import Layout, Path
from .results import Result, replacing

_OWN_COLUMNS = ("source", "error", "same_as", "lost")
_CITED_COLUMNS = ("source_pages", "fields_to_check")
# A spreadsheet that saves the table again drops the quotes.
_HEADER = rb'(?s)\xef\xbb\xbf"?source"?,[^\r]*,"?error"?,[^\r]*lost( \(\d+\))?"?\r\n'
_LONGEST_HEADER = 1024**2


def is_table(path: str) -> bool:
    """Whether `write_table` wrote this file."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:  # reported where it is read or written
            if b"source" in file.peek()[:10]:
                return bool(re.match(_HEADER, file.read(_LONGEST_HEADER)))
    return False


def write_table(
    path: str,
    results: Iterable[Result],
    schema: dict[str, Any] | None,
    rest: Sequence[Result] = (),
    *,
    cite: bool = False,
) -> None:
    """The results are read several times, so that they need not all be in memory."""
    layout = Layout(schema, (result.get("answer") for result in results))
    notes = ["error", "same_as"] if any("same_as" in result for result in results) else ["error"]
    notes = [*_CITED_COLUMNS, *notes] if cite else notes
    names = ["source", *_names(layout.columns, {*_OWN_COLUMNS, *notes}), *notes, "lost"]
    widths = [1] * len(names)
    for row in _rows(chain(results, rest), layout, notes):
        widths = [max(width, len(cells)) for width, cells in zip(widths, row, strict=True)]
    with replacing(path) as file:
        # Quotes also hold for a program that takes a semicolon or a tab for a separator.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(
            as_text(_numbered(name, number))
            for name, width in zip(names, widths, strict=True)
            for number in range(1, width + 1)
        )
        for row in _rows(chain(results, rest), layout, notes):
            padded = (it + [""] * (width - len(it)) for it, width in zip(row, widths, strict=True))
            writer.writerow(cell for cells in padded for cell in cells)


def _rows(
    results: Iterable[Result], layout: Layout, notes: list[str]
) -> Iterator[list[list[Cell]]]:
    for result in results:
        lost = "\n".join(result.get("lost", ()))
        by_row = _evidence_by_row(result, layout)
        for number, row in enumerate(layout.rows(result.get("answer"))):
            evidence = by_row[None] + by_row[number]
            cited = pages(evidence, result.get("name", "")), to_check(evidence)
            said = result | dict(zip(_CITED_COLUMNS, cited, strict=True))
            last = *(said.get(note, "") for note in notes), lost
            fields = (row.get(column, "") for column in layout.columns)
            yield [cells_of(value) for value in (result["source"], *fields, *last)]


def _evidence_by_row(result: Result, layout: Layout) -> defaultdict[int | None, list[Cited]]:
    """Under None, that of the fields which all its rows have."""
    by_row: defaultdict[int | None, list[Cited]] = defaultdict(list)
    for cited in evidence_of(result):
        row, field = layout.item_of(cited.get("field") or "")
        by_row[row].append(cited | {"field": field})
    return by_row


def _names(columns: list[Path], own: set[str]) -> list[str]:
    names: dict[str, None] = {}
    for column in columns:
        name = ".".join(key for key in column if key is not None) or "answer"
        name = name.encode(errors="backslashreplace").decode().replace("\r", "")
        name = f"answer.{name}" if name.lower() in own else name
        names[next(it for n in count(1) if (it := _numbered(name, n)) not in names)] = None
    return list(names)


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"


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
