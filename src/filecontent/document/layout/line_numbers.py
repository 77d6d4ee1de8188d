"""Numbers in the margin, which count the lines of a manuscript, a bill or a transcript."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from .lines import Line
from .words import Word, box_around

_FEWEST = {1: 4, 5: 2, 10: 3}
"""For each step in which lines are counted."""
_MAX_COLUMNS = 4
_MIN_MEASURE = 16  # ems
_QUOTED_WORDS = 3


def without_line_numbers(words: list[Word]) -> tuple[list[Word], str]:
    """The other words, and a remark that says where each numbered line begins."""
    starts: list[str] = []
    for numbers in sorted(_counts(words), key=len, reverse=True)[:_MAX_COLUMNS]:
        taken = set(numbers)
        others = [word for word in words if word not in taken]
        if len(others) + len(taken) != len(words) or not (lines := _counted(numbers, others)):
            continue
        for number, line in lines.items():
            quoted = " ".join(word.text for word in line.words[:_QUOTED_WORDS])
            starts.append(f"{number.text} at “{quoted}”")
        words = others
    return words, f"Lines are numbered in the margin: {', '.join(starts)}" if starts else ""


def _counts(words: list[Word]) -> Iterator[list[Word]]:
    """Numbers that go up in even steps, one under another."""
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 6]
    numbers.sort(key=attrgetter("top"))
    for step, fewest in _FEWEST.items():
        awaiting: dict[int, list[list[Word]]] = {}
        for word in numbers:
            if (value := int(word.text)) % step:
                continue
            counts = awaiting.get(value, [])
            count = next((one for one in counts[-8:] if _is_under(word, one[-1], step)), [])
            if count:
                counts.remove(count)
            count.append(word)
            awaiting.setdefault(value + step, []).append(count)
        yield from (one for counts in awaiting.values() for one in counts if len(one) >= fewest)


def _is_under(word: Word, last: Word, step: int) -> bool:
    is_aligned = min(abs(word.left - last.left), abs(word.right - last.right)) < 0.4 * word.size
    return is_aligned and word.top - last.top > 0.8 * step * word.size


def _counted(numbers: list[Word], others: list[Word]) -> dict[Word, Line]:
    """The line of each number, if sentences run on past them, as past no item's or row's."""
    left, top, right, bottom = box_around(numbers)
    band = [word for word in others if top - 3 * word.size < word.top < bottom]
    if any(word.left < right and left < word.right and word.bottom > top for word in band):
        return {}
    is_every_line = int(numbers[1].text) - int(numbers[0].text) == 1
    for side in ([w for w in band if w.left >= right], [w for w in band if w.right <= left]):
        rows = _rows(side)
        bottoms = [row.bottom for row in rows]
        found = {}
        for number in numbers:
            middle = (number.top + number.bottom) / 2
            if (at := bisect_left(bottoms, middle)) < len(rows) and rows[at].top < middle:
                found[number] = at
        numbered = set(found.values())
        ends = [_end_of(row) for row in rows]
        edge = max(ends, default=0)
        run_on = sum(
            (at - 1 in numbered) == is_every_line and _runs_on(*pair, edge - ends[at - 1])
            for at, pair in enumerate(pairwise(rows), 1)
            if at in numbered
        )
        # In a transcript most lines are short sentences.
        is_talk = sum(row.text.endswith((".", "?")) for row in rows) >= max(6, len(rows) / 2)
        if run_on >= (1 if is_talk and is_every_line else max(2, len(found) / 5)):
            return {number: rows[at] for number, at in found.items()}
    return {}


def _rows(words: list[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=attrgetter("bottom")):
        if not rows or word.bottom - rows[-1][0].bottom > 0.6 * word.size:
            rows.append([])
        rows[-1].append(word)
    return [Line(sorted(row, key=attrgetter("left"))) for row in rows]


def _end_of(row: Line) -> float:
    """Of the text up to a wide gap, since another column may follow."""
    return next((left for left, _ in row.gaps(1.5) if left > row.words[0].right), row.right)


def _runs_on(last: Line, line: Line, room: float) -> bool:
    first = line.words[0]
    is_full = room < first.right - first.left + 2 * line.size
    is_long = _end_of(last) - last.left > _MIN_MEASURE * last.size
    is_open = not last.text.endswith((".", ";", ":", "?", "!"))
    is_row = line.words[-1].text[-1:].isdigit() and bool(line.gaps(1.5))
    return is_full and is_long and is_open and first.text[:1].islower() and not is_row
