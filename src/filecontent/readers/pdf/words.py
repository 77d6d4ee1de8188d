"""A PDF page's words and rules, turned upright for the layout step."""

from __future__ import annotations

from itertools import groupby
from statistics import median
from typing import NamedTuple

from pypdfium2 import PdfPage

from ...document.layout.words import Word
from . import formulas, glyphs, rtl
from .accents import with_accents_on
from .colours import mark_colours
from .directions import Upright, View, by_direction
from .doubled import restore_second_f
from .drawing import Drawing
from .geometry import Box, holds_middle, overlap, union
from .seams import part_cells
from .spacing import from_left_to_right, mark_joins, words_of
from .styles import mark_scripts, mark_strikes
from .text_layer import Fragment, TextLayer
from .visibility import hidden_among

_LONGEST_LABEL = 150  # points


class PageText(NamedTuple):
    uprights: list[Upright]
    """One for each direction in which text runs, the main one first."""
    hidden: str
    hidden_box: Box | None
    has_unknown_glyphs: bool
    is_doubtful: bool
    """A font does not say which characters its glyphs stand for, or a formula is unresolved."""
    is_garbled: bool
    """Most of its glyphs are unknown."""


def page_text(page: PdfPage, drawing: Drawing, layer: TextLayer) -> PageText:
    fragments = with_accents_on(layer.fragments(), layer)
    restore_second_f(fragments, layer, drawing)
    is_doubtful = glyphs.decode(fragments)
    _size_type_3(fragments)
    hidden = hidden_among(fragments, page, drawing, layer)
    shown = [fragment for fragment in fragments if fragment not in hidden]
    text = "".join([fragment.text for fragment in shown])
    unknown = text.count(glyphs.UNKNOWN)
    is_garbled = unknown > len(text) / 2
    if is_garbled:
        shown = [fragment for fragment in shown if fragment.text.strip(glyphs.UNKNOWN)]
    uprights, has_hard_mathematics = _uprights(shown, page, drawing, layer)
    unseen, _ = _uprights([one for one in fragments if one in hidden], page, drawing, layer)
    return PageText(
        uprights,
        " ".join(_spelled(upright.words) for upright in unseen),
        union(fragment.box for fragment in hidden) if hidden else None,
        unknown > 0,
        is_doubtful or has_hard_mathematics,
        is_garbled,
    )


def _uprights(
    fragments: list[Fragment], page: PdfPage, drawing: Drawing, layer: TextLayer
) -> tuple[list[Upright], bool]:
    """And whether they have mathematics that no line of text can hold."""
    uprights: list[Upright] = []
    has_hard_mathematics = False
    groups = by_direction(fragments, drawing.rotation)
    views = [View(angle, drawing.box) for angle in groups]
    for view, group in zip(views, groups.values(), strict=True):
        view.place(group)
        rules, is_unresolved = formulas.resolve(group, view.rules(drawing.lines), layer)
        has_hard_mathematics |= is_unresolved
        rules = mark_strikes(group, rules, view, layer)
        has_rtl = rtl.has_letters("".join([fragment.text for fragment in group]))
        if not has_rtl:
            group = from_left_to_right(group)
        mark_joins(group, layer)
        if not has_rtl:
            part_cells(group, rules)
        rules += view.rules(drawing.edges)
        mark_scripts(group)
        if uprights and _are_in_cells(group, uprights[0]):
            _insert_lines(group, views[0], uprights[0].words)
        elif has_rtl:
            uprights.append(rtl.in_reading_order(group, rules, view, layer))
        else:
            mark_colours(group, page)
            uprights.append(Upright(words_of(group), rules, view))
    return uprights, has_hard_mathematics


def _are_in_cells(turned: list[Fragment], main: Upright) -> bool:
    """Whether turned text labels the columns or rows of an upright table, and so belongs in it."""
    words, rules, view, _ = main
    extent = left, top, right, bottom = view.box(union(fragment.box for fragment in turned))
    reach = 2 * turned[0].look.size
    surroundings = left - reach, top - reach, right + reach, bottom + reach
    near = [rule for rule in rules if overlap(rule, surroundings)]
    if len(near) < 3 or min(right - left, bottom - top) > _LONGEST_LABEL:
        return False
    if not holds_middle(grid := union(near), extent):
        return False
    return sum(holds_middle(grid, word[1:5]) for word in words) >= len(turned)


def _insert_lines(turned: list[Fragment], view: View, words: list[Word]) -> None:
    """Each line becomes one word, at its place on the page and in the order of its neighbours."""
    lines: list[list[Fragment]] = []
    for fragment in turned:
        last, size = lines[-1][-1] if lines else None, fragment.look.size
        if (
            last
            and abs(fragment.base - last.base) < size / 2
            and abs(fragment.left - last.right) < size
        ):
            lines[-1].append(fragment)
        else:
            lines.append([fragment])
    for line in lines:
        left, top, right, bottom = view.box(union(fragment.box for fragment in line))
        size, middle = line[0].look.size, (top + bottom) / 2
        text = _spelled(words_of(line))
        later = (
            at
            for at, word in enumerate(words)
            if not word.is_joined
            and (word.top > bottom or (word.bottom > top and word.left > left))
        )
        label = Word(text, left, middle - size / 2, right, middle + size / 2, size)
        words.insert(next(later, len(words)), label)


def _spelled(words: list[Word]) -> str:
    return "".join(word.text if word.is_joined else f" {word.text}" for word in words).strip()


def _size_type_3(fragments: list[Fragment]) -> None:
    """Such a font has a scale of its own, which only the width of its letters gives away."""
    drawn = sorted(
        (one for one in fragments if one.look.font.is_type_3), key=lambda one: one.look.font
    )
    for _, group in groupby(drawn, lambda fragment: fragment.look.font):
        alike = list(group)
        width = median(_length(one) / len(one.text) / one.look.size for one in alike)
        if width > 0 and not 0.15 < width < 1.5:
            for look in {fragment.look for fragment in alike}:
                look.size *= 2 * width


def _length(fragment: Fragment) -> float:
    left, bottom, right, top = fragment.box
    return top - bottom if fragment.look.angle % 180 == 90 else right - left
