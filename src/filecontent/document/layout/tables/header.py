"""Where a table's header ends, and which columns each heading is over."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from .columns import Column, overlapped
from .phrases import Line, Phrase, Slot, gap_between
from .rows import has_values
from .strokes import Strokes

_MOST_LINES = 9
_DIGIT = re.compile(r"\d")


def header_height(lines: list[Line], across: Strokes) -> int:
    """In lines: those above the first rule across the table, or else above the first values."""
    left, right = min(line[0].x for line in lines), max(line[-1].x for line in lines)
    ruled = [across.part(a[0].y, b[0].y, left, right) for a, b in pairwise(lines[:_MOST_LINES])]
    for height, is_ruled in enumerate(ruled):
        line = lines[height]
        is_labelled = line[0].first == 0 and has_values(line)
        if is_labelled and not _names_columns(lines, height, is_ruled):
            break
        if is_ruled and len(line) == 1 and line[0].first:
            continue  # one heading over all the others
        is_named = any(len(above) > 1 for above in lines[: height + 1])
        if is_ruled and is_named and not _subdivides(lines[height + 1], line):
            height += 1
            break
    else:
        height = 1 + (len(lines) > 2 and _subdivides(lines[1], lines[0]))
    # What stands alone in the first column under the headings is a subheading.
    while height > 1 and lines[height - 1][-1].first == 0:
        above, line = lines[height - 2 : height]
        if ruled[height - 1] and not ruled[height - 2] and gap_between(above, line) < 1.45:
            break
        height -= 1
    return height


def _subdivides(line: Line, above: Line) -> bool:
    """Whether a line has more headings than the one above, and no row's name before figures."""
    counts = [sum(phrase.first > 0 for phrase in one) for one in (line, above)]
    return counts[0] > counts[1] > 0 and not (line[0].first == 0 and has_values(line))


def _names_columns(lines: list[Line], at: int, is_ruled: bool) -> bool:
    """Whether a line's numbers are headings, by how they differ from the values under them."""
    numbers = [p for p in lines[at] if p.first and p.is_number]
    below = [p for line in lines[at + 1 : at + 12] for p in line if p.first and p.is_number]
    shapes = Counter(_DIGIT.sub("0", phrase.text) for phrase in below)
    own = {_DIGIT.sub("0", phrase.text) for phrase in numbers}
    values = sorted({int(p.text) for p in numbers if p.text.isdecimal()})
    steps = {b - a for a, b in pairwise(values)}
    named = {p.first for line in lines[:at] for p in line}
    evidence = (
        2 * (len(own) == 1 and steps == {1})
        + (len(own) == 1 and sum(shapes[shape] for shape in own) <= 0.2 * len(below))
        + (numbers[0].is_bold and 2 * sum(p.is_bold for p in below) < len(below) * 1.2)
        + is_ruled
        + any(p.first not in named for p in numbers)
        - 2 * any(not p.text[0].isdecimal() or "," in p.text for p in numbers)
    )
    return evidence >= 3


def place_headings(lines: list[Line], columns: list[Column], floor: float, across: Strokes) -> None:
    """From the lowest up, since a heading is over those under it. `floor` is the first row's y."""
    names: dict[Column, str] = {}
    spans: dict[Phrase, list[Column]] = {}
    for line in reversed(lines):
        for phrase in line:
            spans[phrase] = _under(phrase, line, columns, names)
        _widen(line, spans, columns, names, across, floor)
        for phrase in line:
            for column in spans[phrase]:
                names[column] = phrase.text + names.get(column, "")
            if len(spans[phrase]) == 1 and spans[phrase][0] is not columns[0]:
                spans[phrase][0].take(phrase)
        floor = line[0].y
    index = {column: at for at, column in enumerate(columns)}
    for phrase, span in spans.items():
        phrase.first, phrase.last = index[span[0]], index[span[-1]]


def _under(
    phrase: Phrase, line: Line, columns: list[Column], names: dict[Column, str]
) -> list[Column]:
    """The columns that it touches, else those beside it, else a new one without values."""
    first, end = overlapped(phrase, columns)
    if first < end:
        return columns[first:end]
    others = [other for other in line if other is not phrase]
    beside = [
        column
        for column in columns[max(first - 1, 0) : first + 1]
        if not any(other.left < column.right and column.left < other.right for other in others)
    ]
    if len(beside) == 2 and first > 1 and all(column in names for column in beside):
        return beside
    if beside := [column for column in beside if column is not columns[0] or not first] or beside:
        return [min(beside, key=lambda c: max(c.left - phrase.right, phrase.left - c.right))]
    columns.insert(first, Column(phrase.left, phrase.right))
    return [columns[first]]


def _widen(
    line: Line,
    spans: dict[Phrase, list[Column]],
    columns: list[Column],
    names: dict[Column, str],
    across: Strokes,
    floor: float,
) -> None:
    """To the columns over its underline, or whose names recur, or about whose middle it stands."""
    groups = [phrase for phrase in line if spans[phrase][0] is not columns[0]]
    if not groups or not names:
        return
    period = _period([names.get(column, "") for column in columns], len(groups))
    for number, phrase in enumerate(groups):
        taken = {column for other in line if other is not phrase for column in spans[other]}
        options = [
            [column for column in columns if stroke.start < column.x < stroke.end]
            for stroke in across.between(phrase.y, floor)
            if stroke.start <= phrase.x <= stroke.end
        ]
        if period:
            start = len(columns) - period * (len(groups) - number)
            options.append(columns[start : start + period])
        if len(spans[phrase]) > 1 or (len(line) == 1 and phrase.is_long):
            options += _centred(phrase, spans[phrase], columns)
        for option in options:
            is_free = taken.isdisjoint(option) and columns[0] not in option
            if is_free and not set(option).isdisjoint(spans[phrase]):
                spans[phrase] = option
                break


def _period(names: list[str], count: int) -> int:
    """How many names there are in each of `count` like groups at the end, or 0."""
    for period in range((len(names) - 1) // count if count > 1 else 0, 1, -1):
        if all(names[-period:]) and names[-period * count :] == names[-period:] * count:
            return period
    return 0


def _centred(phrase: Phrase, span: list[Column], columns: list[Column]) -> list[list[Column]]:
    """The runs of columns that have it at their middle, the widest first."""
    first, last = columns.index(span[0]), columns.index(span[-1])
    runs = [
        columns[start : end + 1]
        for start in range(first + 1)
        for end in range(last, len(columns))
        if abs((columns[start].left + columns[end].right) / 2 - phrase.x) < 1.5 * phrase.size
    ]
    return sorted(runs, key=len, reverse=True)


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
