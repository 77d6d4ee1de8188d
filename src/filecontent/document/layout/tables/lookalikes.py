"""Tells a table from what else lines up: prose, a CV, a chart's labels, a page of contents."""

from __future__ import annotations

import re
from itertools import pairwise
from statistics import median_low

from .phrases import Line, Phrase, Plan, are_aligned, count_aligned
from .strokes import Strokes


def is_prose(lines: list[Line]) -> bool:
    phrases = [phrase for line in lines for phrase in line]
    has_cells = sum(sum(not p.is_long for p in line) > 2 for line in lines) > 1
    return not has_cells and sum(phrase.is_long for phrase in phrases) > 0.6 * len(phrases)


def is_justified(lines: list[Line]) -> bool:
    """Words of a sentence, spread evenly over each line."""
    split = [line for line in lines if len(line) > 1]
    phrases = [phrase for line in split for phrase in line]
    if 2 * sum(phrase.text[:1].islower() for phrase in phrases) <= len(phrases):
        return False
    spaces = [[b.left - a.right for a, b in pairwise(line)] for line in split]
    even = sum(len(gaps) > 2 and max(gaps) - min(gaps) < 0.3 * phrases[0].size for gaps in spaces)
    return even > 0.6 * len(split)


def is_table(plan: Plan, lines: list[Line], across: Strokes) -> bool:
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


def has_many_values(lines: list[Line]) -> bool:
    """Named rows of aligned figures are a table, even one whose columns we fail to tell."""
    named = [line for line in lines if not line[0].is_number]
    return sum(count_aligned(above, line) > 1 for above, line in pairwise(named)) > 3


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
    steps = [
        are_aligned(a, b, 1.25 if a.is_number and b.is_number else 0.6) for a, b in pairwise(column)
    ]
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
