"""A query's rows as a model gets them: CSV, as much as fits."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ...document.markers import enclosed
from .advice import shortened
from .values import Rows

_OUR_WORDS = 420
"""Bytes for what is said around the rows, and for the hashes that markers may need."""


def result_text(rows: Rows, notes: Sequence[str], files: str, size: int) -> str:
    header = _line(rows.columns)
    room = size - len(enclosed("", files).encode()) - _OUR_WORDS
    wanted = len("\n".join([header, *map(_line, rows.first[:50])]).encode())
    said = _notes(notes, files, room - min(max(2 * len(header.encode()), wanted), room // 3))
    room -= len(said.encode())
    lines = [shortened(header, room // 2)]
    is_cut = lines[0] != header
    room -= len(lines[0].encode())
    for line in map(_line, rows.first):
        if (needed := len(line.encode()) + 1) > room:
            if len(lines) == 1:
                lines.append(shortened(line, room - 1))
                is_cut = True
            break
        lines.append(line)
        room -= needed
    shown = len(lines) - 1
    table = enclosed("\n".join(lines), files) if files else "\n".join(lines)
    # Above a count, a small model takes "1 row" for the answer.
    parts = ["Result:" if rows.total == 1 else f"{rows.total:,} rows:", table]
    if is_cut:
        parts.append(
            "A line was too long, and is cut at the …. Select fewer columns, or part of a long "
            "text with substr(text, start, length)."
        )
    if shown < rows.total:
        parts.append(
            f"Only the first {shown:,} of {rows.total:,} rows are shown. Aggregate or filter or, "
            f"for the next rows, keep one ORDER BY and add OFFSET {shown} (or raise yours by that)."
        )
    return "\n".join([*parts, said] if said else parts)


def _notes(notes: Sequence[str], files: str, room: int) -> str:
    if not notes:
        return ""
    end = ""
    if len((text := "\n".join(notes)).encode()) > (room := room - 160 - len(files.encode())):
        each = max(room // len(notes) - 1, 120)
        text = shortened("\n".join(shortened(note, each) for note in notes), room)
        end = "\nThe notes are cut short. An outline of the file has them."
    return f"Notes on these tables:\n{enclosed(text, files)}{end}"


def _line(values: Iterable[object]) -> str:
    return ",".join(map(_field, values))


def _field(value: object) -> str:
    if value is None:
        return "NULL"
    text = spelled(value)
    if text in ("", "NULL") or text != text.strip() or any(sign in text for sign in ',"\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def spelled(value: object) -> str:
    """A value of a row that is not NULL."""
    if isinstance(value, list | tuple | dict):
        return json.dumps(_plain(value), ensure_ascii=False)
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {spelled(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if isinstance(value, int | float | None) else spelled(value)
