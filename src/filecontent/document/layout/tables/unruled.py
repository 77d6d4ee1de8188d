"""Finds the tables that have no grid: runs of lines whose wide gaps line up."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median_low

from ..words import Word
from .aligned import aligned_plan
from .phrases import Line, Phrase, Plan, counts_on, gap_between, lines_of, with_signs_joined
from .strokes import Strokes

_CAPTION = re.compile(r"(table|tab\.|figure|fig\.|exhibit)\s+\S{0,3}\d|(source|note)s?:", re.I)
_MARKER = re.compile(r"\(?(\d{1,3}|[a-z]|[ivx]+)[.)]|\[\w+\]|\d+(\.\d+)+\.|[^\w\s]{1,3}|o", re.I)
_MOST_COLUMNS = 60


def unruled_plans(words: Sequence[Word], phrases: list[Phrase], across: Strokes) -> Iterator[Plan]:
    for flow in _flows(phrases):
        for lines in _runs([with_signs_joined(line) for line in lines_of(flow)], across):
            if not (_is_prose(lines) or _is_justified(lines)):
                plan = aligned_plan(words, lines, across)
                if _is_table(plan, lines, across):
                    yield plan
                elif _has_many_values(lines):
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
    goes_on = _flush(above, below) > 1 and not counts_on(below)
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


def _flush(line: Line, other: Line) -> int:
    """How many of a line's numbers are aligned with one of the other's."""
    others = [phrase for phrase in other[1:] if phrase.is_number]
    return sum(p.is_number and any(_are_aligned(p, o) for o in others) for p in line[1:])


def _are_aligned(a: Phrase, b: Phrase) -> bool:
    return min(abs(a.left - b.left), abs(a.right - b.right), abs(a.x - b.x)) < 0.6 * a.size


def _starts_anew(lines: list[Line], group: list[int], at: int, ahead: int, pitch: float) -> bool:
    """Whether, after a break, the header comes again or the values stand elsewhere."""
    above, line = lines[group[-1]], lines[at]
    if len(group) < 3 or gap_between(above, line) < 1.5 * pitch:
        return False
    names = [phrase.text for phrase in line[-2:]]
    if any(names == [phrase.text for phrase in lines[one][-2:]] for one in group[:2]):
        return gap_between(above, line) > 1.8 * pitch
    if _flush(above, line) > 1 and not counts_on(line):
        return False
    counts = [sum(p.is_number for p in one[1:]) for one in (above, lines[ahead])]
    flush = max(_flush(lines[one], lines[ahead]) for one in group[-3:])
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


def _is_prose(lines: list[Line]) -> bool:
    phrases = [phrase for line in lines for phrase in line]
    has_cells = sum(sum(not p.is_long for p in line) > 2 for line in lines) > 1
    return not has_cells and sum(phrase.is_long for phrase in phrases) > 0.6 * len(phrases)


def _is_justified(lines: list[Line]) -> bool:
    """Words of a sentence, spread evenly over each line."""
    split = [line for line in lines if len(line) > 1]
    phrases = [phrase for line in split for phrase in line]
    if 2 * sum(phrase.text[:1].islower() for phrase in phrases) <= len(phrases):
        return False
    spaces = [[b.left - a.right for a, b in pairwise(line)] for line in split]
    even = sum(len(gaps) > 2 and max(gaps) - min(gaps) < 0.3 * phrases[0].size for gaps in spaces)
    return even > 0.6 * len(split)


def _is_table(plan: Plan, lines: list[Line], across: Strokes) -> bool:
    height = 1 + max(slot.row for slot in plan.slots)
    split = [line for line in lines if len(line) > 1]
    columns: dict[int, list[Phrase]] = {}
    for phrase in (phrase for line in split for phrase in line):
        columns.setdefault(phrase.first, []).append(phrase)
    full = [
        column for _, column in sorted(columns.items()) if len(column) >= max(2, len(split) / 2)
    ]
    if height < 2 or len(full) < 2 or len(plan.slots) < 0.3 * height * len(columns):
        return False
    if not all(map(_is_straight, full)) and plan.is_doubtful:
        return False
    if _is_contents(split) or _is_chart(lines, full[0]) or sum(map(_is_straight, full)) < 2:
        return False
    has_numbers = any(2 * sum(p.is_number for p in column) >= len(column) for column in full[1:])
    margin = 1.5 * lines[0][0].size
    rules = across.between(lines[0][0].top - margin, lines[-1][0].bottom + margin)
    is_ruled = sum(s.start <= full[0][0].x and full[-1][0].x <= s.end for s in rules) >= 2
    if height == 2:
        return len(full) >= 3 and (has_numbers or is_ruled) and not plan.is_doubtful
    if not is_ruled and _is_text(lines, len(full)):
        return False
    if has_numbers or is_ruled:
        return True
    return len(full) >= 3 and not plan.is_doubtful


def _has_many_values(lines: list[Line]) -> bool:
    """Named rows of aligned figures are a table, even one whose columns we fail to tell."""
    named = [line for line in lines if not line[0].is_number]
    return sum(_flush(above, line) > 1 for above, line in pairwise(named)) > 3


def _is_text(lines: list[Line], width: int) -> bool:
    """Headings and paragraphs, with a date or a sidebar beside some of their lines."""
    lone = [line[0] for line in lines if len(line) == 1]
    sizes = [phrase.size for line in lines for phrase in line]
    usual = median_low(sizes)
    if 2 * len(lone) > len(lines) and sum(size > 1.3 * usual for size in sizes) > 1:
        return True
    texts = sum(phrase.is_long and not phrase.first for phrase in lone)
    return width == 2 and (2 * len(lone) > len(lines) or 2 * texts + 1 >= len(lines))


def _is_straight(column: list[Phrase]) -> bool:
    """The gaps of justified prose and the labels of a chart are not."""
    steps = [_are_aligned(a, b) for a, b in pairwise(column)]
    return 2 * sum(steps) >= len(steps) or (len(column) == 2 and column[1].is_number)


def _is_contents(lines: list[Line]) -> bool:
    """Titles, perhaps numbered, before page numbers that rise."""
    pages = [int(t) for line in lines if (t := line[-1].text).isdecimal() and len(t) < 4]
    titles = [line[-2].text for line in lines if len(line) <= 3 and not line[-2].is_number]
    return (
        min(len(pages), len(titles)) >= 0.8 * len(lines)
        and pages == sorted(pages)
        and sum(map(len, titles)) > 12 * len(titles)
    )


def _is_chart(lines: list[Line], first: list[Phrase]) -> bool:
    """It has an axis, or is a few numbers here and there."""
    is_bare = all(phrase.is_number for line in lines for phrase in line)
    return (
        _is_axis(first)
        or _is_axis([line[0] for line in lines if not line[0].first])
        or (is_bare and len(lines) < 6 and len(set(map(len, lines))) > 1)
    )


def _is_axis(column: list[Phrase]) -> bool:
    """Numbers that fall by equal steps, other than years or a countdown."""
    texts = [re.sub(r"[,%$ ]", "", phrase.text).replace("−", "-") for phrase in column]
    values = [float(text) for text in texts if re.fullmatch(r"-?\d{1,12}(\.\d+)?", text)]
    steps = {round(a - b, 6) for a, b in pairwise(values)}
    if len(values) < max(3, 0.7 * len(column)) or len(steps) > 1:
        return False
    return min(steps) > 0 and (0 in values or (steps != {1} and not 1900 < values[0] < 2100))
