"""A table of a database as a sheet."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from itertools import chain

from ...document.model import Grid, Lines, Location, Section
from ..sheets.sheet import Tally
from ..sheets.values import quoted, truth

_MAX_SHOWN_BYTES = 32  # an identifier or a hash


def section(
    name: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    tally: Tally,
    lost: list[str],
) -> Section:
    def spelled(value: object) -> str:
        if isinstance(value, list | dict):
            return json.dumps(value, ensure_ascii=False, default=spelled)
        if isinstance(value, bool):
            return truth(value)
        if not isinstance(value, bytes):
            return str(value)
        if len(value) <= _MAX_SHOWN_BYTES:
            return f"0x{value.hex()}"
        if phrase not in lost:
            lost.append(phrase)
        return f"[{len(value)} bytes]"

    phrase = f"binary values in the table {name}"
    lines = []
    for row in chain([columns], rows):
        # An empty text is told from a missing value, as databases export them.
        fields = ["" if value is None else quoted(spelled(value)) or '""' for value in row]
        tally.add(len(fields), sum(map(len, fields)))
        lines.append(",".join(fields))
    return Section(Location("sheet", name), (Grid((Lines.of(range(len(lines)), lines),)),))
