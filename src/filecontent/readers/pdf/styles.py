"""Raised, lowered and struck text, told from where it stands on an upright page."""

from __future__ import annotations

from bisect import bisect
from itertools import pairwise

from ...document.layout.words import Rule
from ...document.model import Style
from .directions import View
from .text_layer import Fragment, TextLayer


def mark_scripts(fragments: list[Fragment]) -> None:
    anchor = None  # the last fragment on the line itself
    for previous, fragment in pairwise(fragments):
        if anchor is None:
            anchor = previous
        if fragment.base != anchor.base:
            size, gap = anchor.look.size, fragment.left - previous.right
            # An index may stand under an exponent, and so begin before that ends.
            is_near = fragment.left > anchor.right - 0.4 * size and gap < 0.4 * size
            if is_near and (style := _script(fragment, anchor)):
                fragment.styles += (style,)
                fragment.is_joined |= gap < 0.12 * size and (
                    previous is anchor or not fragment.before
                )
                continue
            leads = previous is anchor and len(previous.text) <= 3 and -size < gap < size
            if (
                leads
                and size < 0.9 * fragment.look.size
                and _script(previous, fragment) == "raised"
            ):
                previous.styles += ("raised",)  # a footnote's number, or an isotope's
        anchor = fragment


def _script(fragment: Fragment, anchor: Fragment) -> Style | None:
    scale = fragment.look.size / anchor.look.size
    rise = (anchor.base - fragment.base) / anchor.look.size
    if 0.42 < scale < 0.92:
        least_rise, least_fall = 0.17, 0.07
    elif 0.92 <= scale < 1.02 and len(fragment.text) <= 3 and fragment.is_joined:
        least_rise, least_fall = 0.25, 0.18
    else:
        return None
    if least_rise < rise < 0.7:
        return "raised"
    return "lowered" if least_fall < -rise < 0.5 else None


def mark_strikes(
    fragments: list[Fragment], lines: list[Rule], view: View, layer: TextLayer
) -> list[Rule]:
    """Gives the lines that strike nothing. A fragment that is struck in part is cut up."""
    if not lines:
        return lines
    by_height = sorted(fragments, key=lambda fragment: fragment.base)
    bases = [fragment.base for fragment in by_height]
    reach = max(fragment.look.size for fragment in fragments) / 2
    strikes: dict[Fragment, list[Rule]] = {}
    rules = []
    for line in lines:
        y = (line.top + line.bottom) / 2
        is_level = line.bottom - line.top < line.right - line.left
        near = by_height[bisect(bases, y) : bisect(bases, y + reach)] if is_level else []
        crossed = [
            fragment
            for fragment in near
            if fragment.left < line.right - 1
            and fragment.right > line.left + 1
            and 0.14 < (fragment.base - y) / fragment.look.size < 0.48
        ]
        if crossed and _fits(line, crossed):
            for fragment in crossed:
                strikes.setdefault(fragment, []).append(line)
        else:
            rules.append(line)
    if strikes:
        fragments[:] = [
            part
            for fragment in fragments
            for part in (
                _struck(fragment, strikes[fragment], view, layer)
                if fragment in strikes
                else [fragment]
            )
        ]
    return rules


def _fits(line: Rule, crossed: list[Fragment]) -> bool:
    """A strike ends with its words; a table's rule or a chart's runs on."""
    size = crossed[0].look.size
    return (
        line.left > min(fragment.left for fragment in crossed) - size
        and line.right < max(fragment.right for fragment in crossed) + size
        and sum(fragment.right - fragment.left for fragment in crossed)
        > (line.right - line.left) / 2
    )


def _struck(
    fragment: Fragment, strikes: list[Rule], view: View, layer: TextLayer
) -> list[Fragment]:
    letters = list(layer.letters(fragment))
    view.place(letters)
    for letter in letters:
        if any(line.left < (letter.left + letter.right) / 2 < line.right for line in strikes):
            letter.styles += ("struck",)
    return letters
