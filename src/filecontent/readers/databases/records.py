"""A table of a database as a sheet."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from itertools import chain

from ...document.addresses import area
from ...document.losses import Loss
from ...document.model import Grid, Lines, Location, Section
from ...document.places import Place
from ..sheets.sheet import Tally
from ..sheets.values import quoted, truth

_MAX_SHOWN_BYTES = 32  # an identifier or a hash


def section(
    name: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    tally: Tally,
    lost: list[Loss],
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
        if binary not in lost:
            lost.append(binary)
        return f"[{len(value)} bytes]"

    binary = Loss("data", f"binary values in the table {name}", Place(sheet=name))
    lines = []
    for row in chain([columns], rows):
        # An empty text is told from a missing value, as databases export them.
        fields = ["" if value is None else quoted(spelled(value)) or '""' for value in row]
        tally.add(len(fields), sum(map(len, fields)))
        lines.append(",".join(fields))
    place = Place(cells=area(0, len(lines) - 1, 0, len(columns) - 1) if columns else None)
    grid = Grid((Lines.of(range(len(lines)), lines),), place=place)
    return Section(Location("sheet", name), (grid,))
