"""Which lines of a table are one row, where no rules say so. Their columns are known."""

from __future__ import annotations

from itertools import accumulate, pairwise, takewhile
from statistics import median_high, median_low

from .phrases import Line, Phrase, Slot, gap_between
from .strokes import Strokes


def has_values(line: Line) -> bool:
    return any(phrase.first and phrase.is_number for phrase in line)


def is_ruled_off(above: Line, below: Line, across: Strokes) -> bool:
    left, right = min(above[0].x, below[0].x), max(above[-1].x, below[-1].x)
    return across.part(above[0].y, below[0].y, left, right)


def bonds_of(lines: list[Line]) -> list[bool | None]:
    """Whether each line is of one row with the next, where the order of drawing tells.

    Most programs finish a cell before they begin the next, so the lines of a row interleave.
    """
    turns = [[phrase.indexes[0] for phrase in line] for line in lines]
    latest = list(accumulate(map(max, turns), max))
    earliest = list(accumulate(map(min, reversed(turns)), min))[::-1]
    ends = [at for at in range(1, len(lines)) if latest[at - 1] < earliest[at]]
    bonds: list[bool | None] = [None] * (len(lines) - 1)
    if len(ends) < 2:
        return bonds
    columns = {phrase.indexes[0]: phrase.first for line in lines for phrase in line}
    for start, end in pairwise([0, *ends, len(lines)]):
        order = [columns[turn] for turn in sorted(t for line in turns[start:end] for t in line)]
        if order == sorted(order):
            bonds[start : end - 1] = [True] * (end - start - 1)
    if sum(map(bool, bonds)) > 1:
        for at in ends:
            if columns[earliest[at]] < columns[latest[at - 1]]:
                bonds[at - 1] = False
    return bonds


def rows_of(lines: list[Line], across: Strokes) -> list[Line]:
    ruled = [is_ruled_off(above, below, across) for above, below in pairwise(lines)]
    gaps = [gap_between(above, below) for above, below in pairwise(lines)]
    full = [gap for gap, line in zip(gaps, lines[1:], strict=True) if _is_full(line)]
    row_gap = _row_gap(lines, gaps) or (median_high(full) if full else 0)
    is_each_ruled = sum(ruled) >= max(2, 0.7 * len(full))
    edge = max((line[0].right for line in lines if line[0].last == 0), default=0)
    rows = [[*line] for line in lines[:1]]
    bonds = [*bonds_of(lines), None]
    for at, (above, line) in enumerate(pairwise(lines)):
        is_ruled, gap, bond = ruled[at], gaps[at], bonds[at]
        is_close = is_each_ruled or gap < min(0.86 * row_gap, 1.6) or gap < 0.8
        if bond is None:
            # A tall cell begins above its row's name, if cells are centred.
            bound = takewhile(lambda one: bonds[one - 1], range(at + 2, len(lines)))
            named = next((lines[one] for one in bound if not lines[one][0].first), line)
            start = named if line[0].first else line
            bond = gap < 1.9 and _goes_on(rows[-1], above, start, is_close, edge)
        elif bond and has_values(line) and _is_full(line) and _is_full(above):
            bond = _goes_on(rows[-1], above, line, is_close, edge)
        if bond and not is_ruled:
            rows[-1] += line
        else:
            rows.append([*line])
    return rows


def _row_gap(lines: list[Line], gaps: list[float]) -> float:
    """The usual gap between lines that cannot be one row, as both have a value in one column."""
    valued = [{p.first for p in line if p.first and p.is_number} for line in lines]
    sure = [gap for gap, (a, b) in zip(gaps, pairwise(valued), strict=True) if a & b]
    leading = min((gap for gap in gaps if gap > 0.9), default=0)
    wide = [gap for gap in gaps if gap > 1.18 * leading]
    return median_low(sure) if sure else median_low(wide) if len(wide) > 1 else 0


def _is_full(line: Line) -> bool:
    return line[0].first == 0 and len(line) > 1


def _goes_on(row: Line, above: Line, line: Line, is_close: bool, edge: float) -> bool:
    """Whether a line is more of the row above. `edge` is where the first column ends."""
    if len(row) > 200:
        return False
    numbered = {phrase.first for phrase in row if phrase.is_number}
    is_figure_again = any(phrase.is_number and phrase.first in numbered for phrase in line)
    if line[0].first and not is_figure_again and _is_drawn_within(above, line[0]):
        return True
    if any(phrase.first in numbered and (phrase.first or phrase.is_number) for phrase in line):
        return False
    start = line[0]
    if start.first:
        is_beside = not {p.first for p in row} & {p.first for p in line}
        if is_close or is_beside:
            return True
        # A cell does not wrap while its next word has room before the next cell.
        over = next((phrase for phrase in above if phrase.first == start.first), None)
        if over and line[1:] and start.text[0].isupper() and line[1].text[0].isupper():
            has_room = over.right + _first_word(start) + start.size < line[1].left
            return not (has_room or has_values(line))
        return not (has_values(line) or start.last > start.first)
    if has_values(row) and has_values(line):
        return False
    is_mid_sentence = start.text[:1].islower() or start.text[:1] == "("
    is_mid_sentence &= not row[0].text[:1].islower()
    if len(row) == 1 and not row[0].first:
        # A subheading, unless the next word had no room beside it.
        is_apart = row[0].is_bold > start.is_bold or row[0].text.endswith(":")
        if is_apart or (
            len(line) > 1 and row[0].right + _first_word(start) < edge and not is_mid_sentence
        ):
            return False
    if is_close:
        return True
    if len(line) > 1 and any(phrase.first for phrase in row):
        return is_mid_sentence and not has_values(line)
    had_no_room = above[0].right + 3 * start.size > edge and above[0].is_long
    is_hanging = len(line) == 1 and start.left > row[0].left + 1
    return is_mid_sentence or (had_no_room and is_hanging)


def _is_drawn_within(above: Line, phrase: Phrase) -> bool:
    """Right after the phrase over it, and so before the rest of that line."""
    return any(
        over.first == phrase.first and over.indexes[-1] + 1 == phrase.indexes[0]
        for over in above[:-1]
    )


def _first_word(phrase: Phrase) -> float:
    """About how wide it is."""
    return (phrase.right - phrase.left) * len(phrase.text.split(" ")[0]) / max(len(phrase.text), 1)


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
