"""Where a table's header ends, and which columns each heading is over."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise, product

from .columns import Column, overlapped
from .phrases import Line, Phrase, Slot, are_aligned, counts_on, gap_between
from .rows import bonds_of, has_values
from .strokes import Strokes

_MOST_LINES = 9
_DIGIT = re.compile(r"\d")


def header_height(lines: list[Line], across: Strokes) -> int:
    """In lines: those above the first rule across the table, or else above the first values."""
    left, right = min(line[0].x for line in lines), max(line[-1].x for line in lines)
    ruled = [across.part(a[0].y, b[0].y, left, right) for a, b in pairwise(lines[:_MOST_LINES])]
    bonds = bonds_of(lines)
    named = next((at for at, line in enumerate(lines[:-2]) if len(line) > 1), 0)
    for height, is_ruled in enumerate(ruled):
        line = lines[height]
        is_labelled = line[0].first == 0 and has_values(line)
        if is_labelled and not _names_columns(lines, height, is_ruled):
            break
        is_free = height > named and not bonds[height - 1]
        if is_free and _is_next_row(line, lines[:height], bonds[height - 1], any(ruled[height:])):
            break
        if is_ruled and height >= named and not _subdivides(lines[height + 1], lines[: height + 1]):
            height += 1
            break
    else:
        height = min(named, _MOST_LINES - 2) + 1
        # Two lines of headings over a single line of words are more likely three rows.
        least_body = 1 if has_values(lines[-1]) or any(ruled) else 2
        height += height + least_body < len(lines) and _subdivides(lines[height], lines[:height])
    while 0 < height < len(ruled) and bonds[height - 1] and not ruled[height - 1]:
        height += 1
    # What stands alone in the first column under the headings is a subheading.
    while height > 1 and lines[height - 1][-1].first == 0:
        above, line = lines[height - 2 : height]
        is_bound = ruled[height - 1] or bonds[height - 2]
        if is_bound and not ruled[height - 2] and gap_between(above, line) < 1.45:
            break
        height -= 1
    return height


def _is_next_row(line: Line, header: list[Line], bond: bool | None, is_ruled_below: bool) -> bool:
    """Whether a line has a name in the first column, though the header has given its own."""
    named = [above for above in header if above[0].first == 0 and len(above) > 1]
    if line[0].first or not named or _subdivides(line, header):
        return False
    is_plainer = named[-1][-1].is_bold > line[-1].is_bold and not has_values(line)
    is_alike = line[-1].is_bold or is_ruled_below or line[0].text[0].islower()
    return bond is False or (line[0].text[0].isupper() and (is_plainer or not is_alike))


def _subdivides(line: Line, header: list[Line]) -> bool:
    """Whether a line has more headings than any above, and no row's name before figures."""
    count, *others = (sum(phrase.first > 0 for phrase in one) for one in (line, *header))
    return count > max(others) > 0 and not (line[0].first == 0 and has_values(line))


def _names_columns(lines: list[Line], at: int, is_ruled: bool) -> bool:
    """Whether a line's numbers are headings, by how they differ from the values under them."""
    numbers = [p for p in lines[at] if p.first and p.is_number]
    below = [p for line in lines[at + 1 : at + 12] for p in line if p.first and p.is_number]
    shapes = Counter(_DIGIT.sub("0", phrase.text) for phrase in below)
    own = {_DIGIT.sub("0", phrase.text) for phrase in numbers}
    named = {p.first for line in lines[:at] for p in line}
    evidence = (
        2 * (len(own) == 1 and counts_on(lines[at]))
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
    below: Line = []
    for line in reversed(lines):
        for phrase in line:
            spans[phrase] = _under(phrase, line, columns, names)
        _widen(line, spans, columns, names, across, floor, _wraps(line, below, across))
        for start, rest in product(line, below):
            if _is_first_line(start, rest, across):
                others = {c for one in line + below if one not in (start, rest) for c in spans[one]}
                for span in spans[start], max(spans[start], spans[rest], key=len):
                    if others.isdisjoint(span):
                        spans[start] = spans[rest] = span
        for phrase in line:
            for column in spans[phrase]:
                names[column] = phrase.text + names.get(column, "")
            first, end = overlapped(phrase, columns)
            if len(spans[phrase]) == 1 and end - first < 2 and spans[phrase][0] is not columns[0]:
                spans[phrase][0].take(phrase)
        floor, below = line[0].y, line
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
    wraps: bool,
) -> None:
    """To the columns over its underline, or whose names recur, or about whose middle it stands."""
    groups = [phrase for phrase in line if spans[phrase][0] is not columns[0]]
    if not groups or not names:
        return
    are_alike = len({phrase.text for phrase in groups}) == 1
    shares = [] if are_alike and wraps else _recurring(columns, names, len(groups))
    if not (shares or wraps) and all(column in names for column in columns[1:]):
        shares = _shared_out(groups, columns, 1)
        # Figures keep to the right of their cells, so one heading over all stands to their left.
        is_left = groups[0].x < (columns[1].left + columns[-1].right) / 2
        if len(groups) == 1 and is_left and abs(groups[0].x - spans[groups[0]][0].x) > 1:
            shares = shares or [columns[1:]]
    for number, phrase in enumerate(groups):
        taken = {column for other in line if other is not phrase for column in spans[other]}
        options = [
            [column for column in columns if stroke.start < column.x < stroke.end]
            for stroke in across.between(phrase.y, floor)
            if stroke.start <= phrase.x <= stroke.end
        ]
        if not shares and [*map(len, options)] == [1] and len(spans[phrase]) == 1:
            continue
        options += shares[number : number + 1]
        if len(spans[phrase]) > 1 or (len(line) == 1 and phrase.is_long):
            first, last = columns.index(spans[phrase][0]), columns.index(spans[phrase][-1])
            runs = product(range(1, first + 1), range(last + 1, len(columns) + 1))
            fits = [columns[a:b] for a, b in runs if _is_centred(phrase, columns, a, b, 0)]
            options += sorted(fits, key=len, reverse=True)
        for option in options:
            is_free = taken.isdisjoint(option) and columns[0] not in option
            if is_free and len(option) > 1 and not set(option).isdisjoint(spans[phrase]):
                spans[phrase] = option
                break


def _wraps(line: Line, below: Line, across: Strokes) -> bool:
    """Whether a heading goes on in the line below: it is drawn next, or flush with it."""
    reach = (3 if len(line) == 1 else 10) * line[0].size  # a far wider one is flush by chance
    return any(
        (a.indexes[-1] + 1 == b.indexes[0] and b is not below[0] and b.left < a.right)
        or (min(abs(a.left - b.left), abs(a.right - b.right)) < 0.5 < abs(a.x - b.x) < reach)
        or (b.text[0].islower() and b.left < a.x < b.right)
        for a, b in product(line, below)
        if a.first and not across.part(a.y, b.y, a.x, a.x)
    )


def _is_first_line(phrase: Phrase, rest: Phrase, across: Strokes) -> bool:
    """Whether two phrases are one wrapped heading, and so over the same columns."""
    return (
        phrase.indexes[-1] + 1 == rest.indexes[0]
        and are_aligned(phrase, rest, 0.3)
        and rest.y - phrase.y < 1.45 * phrase.size
        and not across.part(phrase.y, rest.y, phrase.x, phrase.x)
    )


def _recurring(columns: list[Column], names: dict[Column, str], count: int) -> list[list[Column]]:
    """The last columns in `count` groups, if each group has the same names."""
    texts = [names.get(column, "") for column in columns]
    for size in range((len(texts) - 1) // count if count > 1 else 0, 1, -1):
        if all(texts[-size:]) and texts[-size * count :] == texts[-size:] * count:
            starts = range(len(texts) - size * count, len(texts), size)
            return [columns[start : start + size] for start in starts]
    return []


def _shared_out(headings: Line, columns: list[Column], start: int) -> list[list[Column]]:
    """All columns from `start` on, several to each heading, if each is then at their middle."""
    gaps = [b.left - a.right for a, b in pairwise(columns[1:])]
    ends = {start: list[list[Column]]()}
    for heading in headings if gaps else ():
        ends = {
            end: [*shares, columns[first:end]]
            for first, shares in ends.items()
            for end in range(first + 2, len(columns) + 1)
            if _is_centred(heading, columns, first, end, max(gaps))
        }
    return ends.get(len(columns), [])


def _is_centred(phrase: Phrase, columns: list[Column], first: int, end: int, room: float) -> bool:
    """Cells may be wider than their text by up to `room`, on either side."""
    middle = (columns[first].left + columns[end - 1].right) / 2
    return abs(middle - phrase.x) < room / 2 + 1.5 * phrase.size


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
