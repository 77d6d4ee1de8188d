"""Finds the tables that have no grid: runs of lines whose wide gaps line up."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median_low

from ..words import Word
from .aligned import aligned_plan
from .lookalikes import has_many_values, is_justified, is_prose, is_table
from .phrases import (
    Line,
    Phrase,
    Plan,
    count_aligned,
    counts_on,
    gap_between,
    lines_of,
    with_signs_joined,
)
from .strokes import Strokes

_CAPTION = re.compile(r"(table|tab\.|figure|fig\.|exhibit)\s+\S{0,3}\d|(source|note)s?:", re.I)
_MARKER = re.compile(r"\(?(\d{1,3}|[a-z]|[ivx]+)[.)]|\[\w+\]|\d+(\.\d+)+\.|[^\w\s]{1,3}|o", re.I)
_MOST_COLUMNS = 60


def unruled_plans(words: Sequence[Word], phrases: list[Phrase], across: Strokes) -> Iterator[Plan]:
    for flow in _flows(phrases):
        for lines in _runs([with_signs_joined(line) for line in lines_of(flow)], across):
            if not (is_prose(lines) or is_justified(lines)):
                plan = aligned_plan(words, lines, across)
                if is_table(plan, lines, across):
                    yield plan
                elif has_many_values(lines):
                    yield plan._replace(is_doubtful=True)


def _flows(phrases: list[Phrase]) -> list[list[Phrase]]:
    """The page's columns, so that prose beside a table is not taken for a part of it."""
    pieces: list[list[Phrase]] = []
    for phrase in phrases:
        if not pieces or phrase.bottom < pieces[-1][-1].top - 4 * phrase.size:
            pieces.append([])
        pieces[-1].append(phrase)
    flows = [[*piece] for piece in pieces[:1]]
    for before, after in pairwise(pieces):
        top, bottom = after[0].top, before[-1].bottom
        has_prose = _has_prose(before, after, top, bottom) or _has_prose(after, before, top, bottom)
        is_apart = has_prose or _is_out_of_step(before, after, top, bottom)
        if is_apart and not _is_next_cell(flows[-1], after[0]):
            flows.append([])
        flows[-1] += after
    return flows


def _is_next_cell(flow: list[Phrase], phrase: Phrase) -> bool:
    """Whether what was drawn at its height is a row so far: cell after cell, the first short."""
    row = [*takewhile(lambda p: p.bottom > phrase.top, reversed(flow))][::-1]
    steps = [b.left - a.left for a, b in pairwise([*row, phrase])]
    is_level = bool(row) and abs(row[0].y - phrase.y) < 0.2 * phrase.size and not row[0].is_long
    wide = sum(a.right < b.left for a, b in pairwise([*row, phrase]))
    return is_level and wide > 1 and min(steps) > -phrase.size


def _has_prose(piece: list[Phrase], other: list[Phrase], top: float, bottom: float) -> bool:
    """Beside the other piece. Notes under a table may be drawn before some of its rows."""
    ys = sorted(phrase.y for phrase in other)
    wrapped = [
        a for a, b in pairwise(piece) if a.is_long and top <= a.y <= bottom and b.y > a.bottom
    ]
    beside = (
        bisect_right(ys, a.y - 2 * a.size) < bisect_right(ys, a.y + 2 * a.size) for a in wrapped
    )
    return len(wrapped) >= 5 and sum(beside) >= 3


def _is_out_of_step(before: list[Phrase], after: list[Phrase], top: float, bottom: float) -> bool:
    """Whether two pieces stand side by side and share few lines, as a sidebar and a text do."""
    one, other = ([p for p in piece if top <= p.y <= bottom] for piece in (before, after))
    if min(len(one), len(other)) < 5 or bottom - top < 10 * one[0].size:
        return False
    if min(max(p.right for p in side) for side in (one, other)) > max(
        min(p.left for p in side) for side in (one, other)
    ):
        return False
    ys, others = ({round(p.bottom / 2) for p in side} for side in (one, other))
    return len(ys & others) < 0.5 * min(len(ys), len(others))


def _is_split(line: Line) -> bool:
    """Into cells, and not into a list's marker and its text."""
    if len(line) == 2:
        return line[1].is_number or not _MARKER.fullmatch(line[0].text)
    return 2 < len(line) <= _MOST_COLUMNS


def _bridges(line: Line, other: Line) -> int:
    """How many of the other line's gaps this one covers."""
    lefts = [phrase.left for phrase in line]
    return sum(
        (at := bisect_right(lefts, a.right)) > 0 and line[at - 1].right > b.left
        for a, b in pairwise(other)
    )


def _runs(lines: list[Line], across: Strokes) -> Iterator[list[Line]]:
    split = [at for at, line in enumerate(lines) if _is_split(line)]
    gaps = [gap_between(lines[a], lines[b]) for a, b in pairwise(split) if a + 1 == b]
    pitch = min(median_low(gaps or [1]), 3)
    groups: list[list[int]] = []
    for at, ahead in pairwise([*split, *split[-1:]]):
        group = groups[-1] if groups else []
        if (
            group
            and _is_one_table(lines[group[-1] : at + 1], len(group), pitch)
            and not _starts_anew(lines, group, at, ahead, pitch)
        ):
            groups[-1].append(at)
        else:
            groups.append([at])
    floor = 0
    for group in groups:
        if len(group) < 2:
            continue
        start, end = group[0], group[-1] + 1
        fullest = max(lines[start:end], key=len)
        while start > floor and _is_heading(lines[start - 1], lines[start], fullest):
            if start > 1 and _ends_caption(lines[start - 1], lines[start - 2]):
                break
            start -= 1
        while end < len(lines) and _is_tail(lines[end], lines[end - 1], fullest, across):
            end += 1
        floor = end
        yield lines[start:end]


def _is_one_table(lines: list[Line], height: int, pitch: float) -> bool:
    """For two split lines and those between. The first ends a run of `height` split lines."""
    above, *between, below = lines
    if any(_CAPTION.match(line[0].text) for line in lines):
        return False
    gaps = [gap_between(*pair) for pair in pairwise(lines)]
    widest = max(gaps)
    is_set_off = between and min(gaps[0], gaps[-1]) > 1.3 * max(pitch, 1.2) and height > 1
    # Values that stand at the same places go on, whatever room a subheading takes.
    goes_on = count_aligned(above, below) > 1 and not counts_on(below)
    if is_set_off and not goes_on and any(line[-1].text[-1] in ".:" for line in between):
        return False  # a sentence between two tables
    clashes = _bridges(above, below) + _bridges(below, above)
    room = 2.4 if clashes else 5 if goes_on and between else 3.6
    in_first_column = sum(line[0].left < above[0].right for line in between)
    if widest > max(room, pitch * (2.3 if goes_on else 1.2)) or in_first_column > 8:
        return False
    if height > 3 and clashes >= max(2, min(len(above), len(below)) - 1) and widest > 1.6:
        return False
    crossing = [line for line in between if _bridges(line, above) and _bridges(line, below)]
    left, right = min(above[0].left, below[0].left), max(above[-1].right, below[-1].right)
    return len(crossing) <= 2 and not any(
        line[-1].right - line[0].left > 0.75 * (right - left) for line in crossing
    )


def _starts_anew(lines: list[Line], group: list[int], at: int, ahead: int, pitch: float) -> bool:
    """Whether, after a break, the header comes again or the values stand elsewhere."""
    above, line = lines[group[-1]], lines[at]
    if len(group) < 2 or gap_between(above, line) < 1.5 * pitch:
        return False
    if counts_on(line) and len(line[-1].text) > 2 and above[-1].is_number and not counts_on(above):
        return True
    if len(group) < 3 or (count_aligned(above, line) > 1 and not counts_on(line)):
        return False
    names = [phrase.text for phrase in line[-2:]]
    if any(names == [phrase.text for phrase in lines[one][-2:]] for one in group[:2]):
        return gap_between(above, line) > 1.8 * pitch
    counts = [sum(p.is_number for p in one[1:]) for one in (above, lines[ahead])]
    flush = max(count_aligned(lines[one], lines[ahead]) for one in group[-3:])
    return min(counts) > 1 and flush < 0.6 * min(counts)


def _is_heading(line: Line, below: Line, fullest: Line) -> bool:
    """A lone phrase over the columns of values."""
    return (
        len(line) == 1
        and gap_between(line, below) < 2
        and fullest[0].right < line[0].left < fullest[-1].right
        and line[0].size < 1.15 * below[0].size
        and not (line[0].is_long and _bridges(line, fullest) > len(fullest) - 3)
        and not _CAPTION.match(line[0].text)
    )


def _ends_caption(line: Line, above: Line) -> bool:
    return line[0].text[:1].islower() and _CAPTION.match(above[0].text) is not None


def _is_tail(line: Line, above: Line, fullest: Line, across: Strokes) -> bool:
    """The rest of a wrapped cell in the last row."""
    phrase = line[0]
    return (
        len(line) == 1
        and gap_between(above, line) < 1.45
        and not _bridges(line, fullest)
        and phrase.left < fullest[-1].right
        and (phrase.left > fullest[0].right or phrase.text[:1].islower())
        and not across.part(above[0].y, phrase.y, phrase.x, phrase.x)
    )
