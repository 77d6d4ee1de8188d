"""Where one word ends and the next begins. PDFium guesses the spaces that a file leaves out."""

from __future__ import annotations

from itertools import pairwise
from operator import attrgetter
from statistics import median

from ...document.layout.words import Word
from .text_layer import BREAK, Fragment, TextLayer

_FEWEST_SPACED_LETTERS = 5


def lines_of(fragments: list[Fragment], tolerance: float) -> list[list[Fragment]]:
    """Those in a row whose baselines differ by no more than this share of their size."""
    lines = [fragments[:1]]
    for last, fragment in pairwise(fragments):
        if (
            fragment.base != last.base
            and abs(fragment.base - last.base) > tolerance * fragment.look.size
        ):
            lines.append([])
        lines[-1].append(fragment)
    return lines


def from_left_to_right(fragments: list[Fragment]) -> list[Fragment]:
    """Some programs paint a line font by font, which parts a ticked box from its label."""
    ordered: list[Fragment] = []
    for line in lines_of(fragments, 0.1):
        by_place = sorted(line, key=attrgetter("left"))
        if by_place != line:
            gaps = [(two.left - one.right) / two.look.size for one, two in pairwise(by_place)]
            if min(gaps) > -0.2:  # else one text is printed over another
                for fragment, gap in zip(by_place, [1.0, *gaps], strict=True):
                    fragment.before = " " * (gap > 0.12)
                line = by_place
        ordered += line
    return ordered


def mark_joins(fragments: list[Fragment], layer: TextLayer) -> None:
    stubs: list[Fragment] = []
    for previous, fragment in pairwise(fragments):
        if fragment.before == " " and len(previous.text) > 3 and not stubs:
            continue  # most are plainly two words
        size = max(previous.look.size, fragment.look.size)
        gap = (fragment.left - previous.right) / size
        is_near = -0.8 < gap < 1 and abs(fragment.base - previous.base) < 0.7 * size
        if is_near and fragment.before != " ":
            # In turned text and around an exponent, PDFium sees line ends that are none.
            is_unbroken = gap < 0.7 and not fragment.before and fragment.start == previous.end
            fragment.is_joined = is_unbroken or (gap < 0.12 and " " not in fragment.before)
        if is_near and len(previous.text) <= 3 and layer.follows_guessed_space(fragment):
            stubs += (fragment,) if stubs else (previous, fragment)
        elif stubs:
            _close_up(stubs)
            stubs = []
    _close_up(stubs)


def _close_up(stubs: list[Fragment]) -> None:
    """Joins  l e t t e r s  that are set wide, and leaves the wider gaps between their words."""
    parted = [pair for pair in pairwise(stubs) if not pair[1].is_joined]
    if len(parted) < _FEWEST_SPACED_LETTERS - 1 or len(parted) < len(stubs) / 2:
        return
    singles = sum(len(one.text) == 1 and one.text.isalpha() for one in stubs)
    if singles < max(0.3 * len(stubs), 3):
        return
    gaps = [(after.left - before.right) / after.look.size for before, after in parted]
    usual = median(gaps)
    are_single = sum(len(one.text) == 1 for one in stubs) > 0.8 * len(stubs)
    is_in_one_font = len({one.look.font for one in stubs}) == 1  # as a formula is not
    if is_in_one_font and (usual < 0.18 or (usual < 0.55 and are_single)):
        for (_, fragment), gap in zip(parted, gaps, strict=True):
            fragment.is_joined = gap < usual + 0.12


def words_of(fragments: list[Fragment]) -> list[Word]:
    words: list[Word] = []
    for fragment in fragments:
        size, text, is_joined = fragment.look.size, fragment.text, fragment.is_joined
        is_bold = fragment.look.font.is_bold
        if words:
            last = words[-1]
            if last.text[-1] == BREAK:
                is_joined = fragment.base > last.bottom or fragment.base < last.top
                # Layout judges whether it belongs to the word.
                words[-1] = last._replace(text=last.text[:-1] + "-")
            elif is_joined and last.styles == fragment.styles and last.is_bold == is_bold:
                right, size = max(last.right, fragment.right), max(last.size, size)
                words[-1] = Word(
                    last.text + text, last.left, last.top, right, last.bottom, size, *last[6:]
                )
                continue
        top, bottom = fragment.base - 0.85 * size, fragment.base + 0.25 * size
        words.append(
            Word(
                text,
                fragment.left,
                top,
                fragment.right,
                bottom,
                size,
                is_bold,
                fragment.styles,
                is_joined,
                fragment.colour,
                fragment.opens_cell,
            )
        )
    if words:
        words[-1] = words[-1]._replace(text=words[-1].text.replace(BREAK, "-"))
    return words
