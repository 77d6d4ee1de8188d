"""A narrow column beside the main text, as in a CV. Together they would pass for a table."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from .lines import Line, is_level
from .order import is_prose
from .words import Rule, Word

_MAX_LINES = 150
_MAX_TURNS = 5
_MIN_LINES = 4
_MAX_TRIED = 4


def regions_of(lines: list[Line], rules: list[Rule]) -> list[list[Word]]:
    """What is above, the two sides and what is below; or nothing, if there is no sidebar."""
    jumps = [(a, b) for a, b in pairwise(lines) if b.top < a.top - 4 * a.size]
    if len(lines) > _MAX_LINES or len(jumps) > _MAX_TURNS:
        return []
    found = []
    for last, line in jumps:
        start, end = min(last.right, line.right), max(last.left, line.left)
        edges = Counter(one.left // 1 for one in lines if start < one.left <= end)
        for edge, _ in edges.most_common(_MAX_TRIED):
            parts = _parted(lines, edge - 0.7 * line.size, edge, line.top, last.top)
            if parts and _are_apart(parts[1], parts[2]) and not _is_ruled(parts[1], edge, rules):
                found.append(parts)
    if not found:
        return []
    # Dates at the main column's far side are level with its lines, and stay with them.
    above, left, right, below = min(found, key=lambda parts: len(_matched(*parts[1:3])))
    sides = sorted([left, right], key=lambda side: lines.index(side[len(side) // 2]))
    return [[word for one in part for word in one.words] for part in (above, *sides, below) if part]


def _parted(
    lines: list[Line], start: float, end: float, top: float, bottom: float
) -> list[list[Line]]:
    """At a gutter that is free from `top` to `bottom`, if its sides were drawn one by one."""
    crossing = [line.top for line in lines if line.left < end and line.right > start]
    *others, lowest = sorted(lines, key=lambda line: line.top)
    if lowest.top - others[-1].top > 4 * lowest.size and lowest.top > bottom:  # a footer
        crossing.append(lowest.top)
    if any(top <= at <= bottom for at in crossing):
        return []
    top = max((at for at in crossing if at < top), default=float("-inf"))
    bottom = min((at for at in crossing if at > bottom), default=float("inf"))
    homes = [
        0 if line.top <= top else 3 if line.top >= bottom else 1 + (line.left >= end)
        for line in lines
    ]
    if sum(home in (1, 2) for home in homes) < 0.7 * len(lines):  # cells or a table's header
        return []
    if sum(a != b for a, b in pairwise(home for home in homes if home in (1, 2))) > _MAX_TURNS:
        return []
    parts: list[list[Line]] = [[], [], [], []]
    for line, home in zip(lines, homes, strict=True):
        parts[home].append(line)
    return parts


def _are_apart(left: list[Line], right: list[Line]) -> bool:
    """Whether each side keeps its own rhythm, as labels and their values do not."""
    few, many = sorted([left, right], key=len)
    narrow, wide = sorted(
        max((line.right for line in side), default=0) - min((line.left for line in side), default=0)
        for side in (left, right)
    )
    if len(few) < _MIN_LINES or narrow > 0.8 * wide or not all(map(_is_wordy, (left, right))):
        return False
    if is_prose(left) and is_prose(right):  # the columns of an article
        return False
    if sum(len(line.gaps(1.5)) > 1 for line in left + right) > 2:  # the rows of a table
        return False
    matched = _matched(left, right)
    if all(len(_titles(side) - matched) >= 2 for side in (left, right)):
        return True
    level = sum(any(is_level(one, other) for other in many) for one in few)
    return len(matched.intersection(few)) < 0.5 * len(few) and level < 0.9 * len(few)


def _matched(left: list[Line], right: list[Line]) -> set[Line]:
    """Those that share a baseline with a line on the other side."""
    pairs = ((a, b) for a in left for b in right if abs(a.bottom - b.bottom) < 0.15 * a.size)
    return {line for pair in pairs for line in pair}


def _titles(lines: list[Line]) -> set[Line]:
    size, is_bold = Counter((line.size, line.is_bold) for line in lines).most_common(1)[0][0]
    return {line for line in lines if line.size > 1.1 * size or line.is_bold > is_bold}


def _is_wordy(lines: list[Line]) -> bool:
    return sum(sum(map(str.isalpha, line.text)) > len(line.text) / 2 for line in lines) > (
        len(lines) / 2
    )


def _is_ruled(side: list[Line], edge: float, rules: list[Rule]) -> bool:
    """Whether the lines between a table's rows cross the gutter."""
    top, bottom = min(line.top for line in side), max(line.bottom for line in side)
    reach = 2 * side[0].size
    level = [rule for rule in rules if top < rule.top < bottom]
    # Each cell may draw its own part of a line.
    before, after = (
        {round(rule.top) for rule in level if rule.left < x < rule.right}
        for x in (edge - reach, edge + reach)
    )
    return len(before & after) > 1
