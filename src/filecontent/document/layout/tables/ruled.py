"""Reads a table from a mesh of lines. A missing border makes a span."""

from __future__ import annotations

from bisect import bisect_right
from itertools import groupby, pairwise

from .phrases import Line, Phrase, Plan, Slot, lines_of, with_signs_joined
from .rows import has_values, row_slots, rows_of
from .strokes import TOUCH, Strokes

_PADDING = 7
"""Lines closer than this many points are one border: a double one, or the shading of a cell."""
_MOST_PLACES = 20_000

_Border = tuple[float, float]


def ruled_plan(phrases: list[Phrase], across: Strokes, down: Strokes) -> Plan | None:
    """None for a frame around a text, for a chart, and where the lines part only some cells."""
    xs, ys = _borders(down, across), _borders(across, down)
    places = (len(xs) - 1) * (len(ys) - 1)
    if len(xs) < 3 or len(ys) < 2 or not 0 < places <= min(_MOST_PLACES, 30 * len(phrases)):
        return None
    slots = _slots(xs, ys, across, down)
    lefts, tops = ([(low + high) / 2 for low, high in borders[1:-1]] for borders in (xs, ys))
    spots = {p: (bisect_right(tops, p.y), bisect_right(lefts, p.x)) for p in phrases}
    _part_false_spans(slots, spots)
    cells: dict[tuple[int, int], list[Phrase]] = {}
    for phrase in phrases:
        slot = slots[spots[phrase]]
        phrase.first, phrase.last = slot.column, slot.column + slot.columns - 1
        cells.setdefault((slot.row, slot.column), []).append(phrase)
    rows, columns = ({place[axis] for place in cells} for axis in (0, 1))
    if len(columns) < 2 or len(cells) < 0.25 * len(rows) * len(columns):
        return None
    if len(cells) < 0.15 * len({id(slot) for slot in slots.values()}):
        return None
    lines = {place: lines_of(cell) for place, cell in cells.items()}
    if _hides_columns([line for cell in lines.values() for line in cell], down):
        return None
    for place, cell in lines.items():
        slots[place].indexes = [i for line in cell for phrase in line for i in phrase.indexes]
    plan = _with_hidden_rows([slots[place] for place in sorted(cells)], cells, len(rows))
    in_rows = [slot.row for slot in plan.slots]
    full_rows = {a for a, b in pairwise(sorted(in_rows)) if a == b}
    # The panels of a chart are a grid too, with a label here and there.
    is_airy = sum(line[0].size for line in lines_of(phrases)) < 0.2 * (ys[-1][0] - ys[0][1])
    return Plan(plan.slots, is_airy) if len(full_rows) > 1 else None


def _borders(strokes: Strokes, crossing: Strokes) -> list[_Border]:
    """The ends of the crossing lines count too, since a table's sides may be open."""
    ends = min(s.start for s in crossing.all), max(s.end for s in crossing.all)
    borders: list[_Border] = []
    for at in sorted({*ends, *(stroke.at for stroke in strokes.all)}):
        if borders and at - borders[-1][1] < _PADDING and at - borders[-1][0] < 2 * _PADDING:
            borders[-1] = borders[-1][0], at
        else:
            borders.append((at, at))
    return borders


def _slots(
    xs: list[_Border], ys: list[_Border], across: Strokes, down: Strokes
) -> dict[tuple[int, int], Slot]:
    """The slot that covers each place."""
    width, height = len(xs) - 1, len(ys) - 1

    def has_left(row: int, column: int) -> bool:
        middle = (ys[row][1] + ys[row + 1][0]) / 2
        return down.part(*xs[column], middle, middle)

    def has_top(row: int, column: int) -> bool:
        # The shading behind one line of a cell stops short of the cell's sides.
        start, end = sum(xs[column]) / 2, sum(xs[column + 1]) / 2
        return across.part(*ys[row], start + TOUCH, end - TOUCH)

    slots: dict[tuple[int, int], Slot] = {}
    for row in range(height):
        for column in range(width):
            if (row, column) in slots:
                continue
            right, bottom = column + 1, row + 1
            while right < width and (row, right) not in slots and not has_left(row, right):
                right += 1
            columns = range(column, right)
            while (
                bottom < height
                and not any(has_top(bottom, c) for c in columns)
                and not any(has_left(bottom, c) for c in columns[1:])
            ):
                bottom += 1
            slot = Slot([], row, column, bottom - row, right - column)
            slots.update({(r, c): slot for r in range(row, bottom) for c in columns})
    return slots


def _part_false_spans(
    slots: dict[tuple[int, int], Slot], spots: dict[Phrase, tuple[int, int]]
) -> None:
    """A column without rules is no span if each row of values has its own entry there."""
    starts: dict[tuple[int, int], dict[int, Phrase]] = {}
    for phrase, (row, column) in spots.items():
        slot = slots[row, column]
        starts.setdefault((slot.row, slot.column), {}).setdefault(row, phrase)
    valued = {row for phrase, (row, _) in spots.items() if phrase.is_number}
    for (top, left), entries in starts.items():
        span = slots[top, left]
        fresh = sum(row in valued and not p.text[:1].islower() for row, p in entries.items())
        # Three lines may well be one wrapped name.
        if fresh >= max(4, 0.75 * span.rows):
            for row in range(top, top + span.rows):
                slot = Slot([], row, left, columns=span.columns)
                slots.update({(row, c): slot for c in range(left, left + span.columns)})


def _hides_columns(lines: list[Line], down: Strokes) -> bool:
    """Whether many lines of cells have a gap before a value, or where other rows have a border."""
    apart = sum(
        any(b.is_number or down.between(a.right, b.left) for a, b in pairwise(joined))
        for line in lines
        if len(joined := with_signs_joined(line)) > 1
    )
    return apart >= max(1, 0.06 * len(lines))


def _with_hidden_rows(
    slots: list[Slot], cells: dict[tuple[int, int], list[Phrase]], height: int
) -> Plan:
    """Cells that hold several lines of values, side by side, are several rows."""
    placed: list[Slot] = []
    added = 0
    spanned_to = 0
    for row, group in groupby(slots, key=lambda slot: slot.row):
        band = list(group)
        lines = lines_of(phrase for slot in band for phrase in cells[row, slot.column])
        is_flat = row >= spanned_to and len({slot.rows for slot in band}) == 1
        spanned_to = max(spanned_to, *(row + slot.rows for slot in band))
        if is_flat and _holds_rows(lines, height):
            rows = rows_of(lines, Strokes(()))
            for number, phrases in enumerate(rows, row + added):
                placed += row_slots(phrases, number)
            added += len(rows) - 1
        else:
            placed += [Slot(s.indexes, row + added, s.column, s.rows, s.columns) for s in band]
    return Plan(placed)


def _holds_rows(lines: list[Line], height: int) -> bool:
    labelled = [line for line in lines if line[0].first == 0 and len(line) > 1]
    if sum(map(has_values, labelled)) >= 2:
        return True
    starts = sum(not any(p.text[:1].islower() for p in line) for line in labelled)
    return height <= 3 and starts >= max(4, len(lines) / 2)
