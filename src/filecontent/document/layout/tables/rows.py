"""Which lines of a table are one row, where no rules say so. Their columns are known."""

from __future__ import annotations

import re
from itertools import pairwise

from .phrases import Line, Phrase, Slot, gap_between
from .strokes import Strokes

_YEAR = re.compile(r"(19|20)\d\d([-–/]\d+)?\W?")
_MOST_HEADER_LINES = 8


def has_values(line: Line) -> bool:
    return any(phrase.first and phrase.is_number for phrase in line)


def is_ruled_off(above: Line, below: Line, across: Strokes) -> bool:
    left, right = min(above[0].x, below[0].x), max(above[-1].x, below[-1].x)
    return across.part(above[0].y, below[0].y, left, right)


def header_height(lines: list[Line], across: Strokes) -> int:
    """In lines: those above the first rule across the table, or else above the first values."""
    left, right = min(line[0].x for line in lines), max(line[-1].x for line in lines)
    for height, line in enumerate(lines[:_MOST_HEADER_LINES]):
        has_headings = any(len(above) > 1 for above in lines[:height])
        if has_headings and across.part(lines[height - 1][0].y, line[0].y, left, right):
            return height
        values = [p for p in line if p.first and p.is_number and not _YEAR.fullmatch(p.text)]
        is_underlined = height + 1 < len(lines) and across.part(
            line[0].y, lines[height + 1][0].y, left, right
        )
        if values and line[0].first == 0 and not (is_underlined and len(lines) > height + 2):
            while height > 1 and lines[height - 1][-1].first == 0:
                height -= 1
            return height
    return 1


def header_slots(lines: list[Line], across: Strokes) -> list[Slot]:
    """Phrases that stand above one another over the same columns are one heading."""
    slots: list[Slot] = []
    lowest: dict[int, tuple[Slot, Phrase]] = {}
    for phrase in (phrase for line in lines for phrase in line):
        columns = range(phrase.first, phrase.last + 1)
        above = [lowest[column] for column in columns if column in lowest]
        slot, before = above[0] if above else (None, phrase)
        if (
            slot
            and (before.first, before.last) == (phrase.first, phrase.last)
            and all(other is slot for other, _ in above)
            and not across.part(before.y, phrase.y, phrase.x, phrase.x)
        ):
            slot.indexes += phrase.indexes
        else:
            row = max((other.row + 1 for other, _ in above), default=0)
            slot = Slot([*phrase.indexes], row, phrase.first, columns=len(columns))
            slots.append(slot)
        lowest.update(dict.fromkeys(columns, (slot, phrase)))
    return slots


def rows_of(lines: list[Line], across: Strokes) -> list[Line]:
    ruled = [is_ruled_off(above, below, across) for above, below in pairwise(lines)]
    gaps = [gap_between(above, below) for above, below in pairwise(lines)]
    full = [gap for gap, line in zip(gaps, lines[1:], strict=True) if _is_full(line)]
    row_gap = sorted(full)[len(full) // 2] if full else 0
    is_each_ruled = sum(ruled) >= max(2, 0.7 * len(full))
    edge = max((line[0].right for line in lines if line[0].last == 0), default=0)
    rows = [[*line] for line in lines[:1]]
    for (above, line), is_ruled, gap in zip(pairwise(lines), ruled, gaps, strict=True):
        is_close = is_each_ruled or gap < min(0.82 * row_gap, 1.5) or gap < 0.8
        if not is_ruled and gap < 1.9 and _goes_on(rows[-1], above, line, is_close, edge):
            rows[-1] += line
        else:
            rows.append([*line])
    return rows


def _is_full(line: Line) -> bool:
    return line[0].first == 0 and len(line) > 1


def _goes_on(row: Line, above: Line, line: Line, is_close: bool, edge: float) -> bool:
    """Whether a line is more of the row above. `edge` is where the first column ends."""
    if len(row) > 200:
        return False
    numbered = {phrase.first for phrase in row if phrase.is_number}
    if any(phrase.first in numbered and (phrase.first or phrase.is_number) for phrase in line):
        return False
    start = line[0]
    if start.first:
        is_beside = not {p.first for p in row} & {p.first for p in line}
        return is_close or is_beside or not (has_values(line) or start.last > start.first)
    if has_values(row) and has_values(line):
        return False
    is_mid_sentence = start.text[:1].islower() or start.text[:1] == "("
    is_mid_sentence &= not row[0].text[:1].islower()
    if is_close and not (len(above) == 1 and above[0].is_bold and not start.is_bold):
        return True
    if len(line) > 1 and any(phrase.first for phrase in row):
        return is_mid_sentence and not has_values(line)
    had_no_room = above[0].right + 3 * start.size > edge and above[0].is_long
    is_hanging = len(line) == 1 and start.left > row[0].left + 1
    return is_mid_sentence or (had_no_room and is_hanging)


def row_slots(row: Line, number: int) -> list[Slot]:
    """Phrases whose columns overlap share a slot."""
    slots: list[Slot] = []
    owners: dict[Phrase, Slot] = {}
    for phrase in sorted(row, key=lambda phrase: phrase.first):
        if not slots or phrase.first >= slots[-1].column + slots[-1].columns:
            slots.append(Slot([], number, phrase.first))
        owners[phrase] = slot = slots[-1]
        slot.columns = max(slot.columns, phrase.last - slot.column + 1)
    for phrase in row:
        owners[phrase].indexes += phrase.indexes
    return slots
