"""Where cells without padding touch. Only a new text object, at a column's edge, shows it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from ...document.layout.tables.strokes import across_and_down
from ...document.layout.words import Rule
from .text_layer import BREAK, Fragment

_FLUSH = 0.06  # points
_REACH = 25  # font sizes, up and down a column
_MOST_WITNESSES = 100
# Figures are aligned by setting their signs, brackets and decimals apart.
_leads_on = re.compile(f"[-–−/±(\\[$€£¥{BREAK}]$|\\d\\.$").search
_may_open = re.compile(r"[\w$€£¥(\"“]|%.").match

_Seam = tuple[Fragment, Fragment]


def part_cells(fragments: list[Fragment], rules: list[Rule]) -> None:
    seams = [pair for pair in pairwise(fragments) if pair[1].is_joined and _is_seam(*pair)]
    if not seams:
        return
    seams.sort(key=_x)
    starts = [pair for pair in pairwise(fragments) if _is_clear_start(*pair)]
    starts.sort(key=_x)
    _, down = across_and_down(rules)
    ruled, flush = [], []
    for seam in seams:
        one, two = seam
        if down.part(one.right - 0.6, two.left + 0.6, two.base - 0.7 * two.look.size, two.base):
            ruled.append(two)
        elif len(_flush_with(seam, starts)) > 1 or _are_unlike(_flush_with(seam, seams)):
            flush.append(two)
    # A program that starts objects in the middle of words does so at an edge by chance.
    for fragment in ruled + flush if 2 * len(ruled + flush) > len(seams) else ruled:
        fragment.is_joined, fragment.opens_cell = False, True


def _is_seam(one: Fragment, two: Fragment) -> bool:
    """Whether a new text object goes on in the same type: no change of style explains it."""
    return (
        one.look is not two.look
        and (one.look.font, one.look.size) == (two.look.font, two.look.size)
        and abs(one.base - two.base) < 0.1
        and not _leads_on(one.text)
        and bool(_may_open(two.text) or (two.text == "%" and one.text[-1].isalpha()))
    )


def _is_clear_start(one: Fragment, two: Fragment) -> bool:
    size = two.look.size
    return two.left - one.right > 0.6 * size or abs(two.base - one.base) > size


def _x(pair: _Seam) -> float:
    return pair[1].left


def _flush_with(seam: _Seam, pairs: list[_Seam]) -> list[_Seam]:
    first = bisect_left(pairs, _x(seam) - _FLUSH, key=_x)
    end = min(bisect_right(pairs, _x(seam) + _FLUSH, key=_x), first + _MOST_WITNESSES)
    base, reach = seam[1].base, _REACH * seam[1].look.size
    return [pair for pair in pairs[first:end] if abs(pair[1].base - base) < reach]


def _are_unlike(seams: list[_Seam]) -> bool:
    """Words that are alike, as a column of years, may all be cut at the same letter."""
    lefts, rights = {round(one.left) for one, _ in seams}, {round(two.right) for _, two in seams}
    return len(seams) > 2 and len(lefts) > 1 and len(rights) > 1
