"""Fractions and roots, found by their bars and written on one line."""

from __future__ import annotations

import re
from bisect import bisect, insort
from itertools import pairwise
from operator import attrgetter

from ...document import inline
from ...document.layout.lines import text_of
from ...document.layout.words import Rule
from ...document.model import Styled
from .geometry import overlap, union
from .spacing import mark_joins, words_of
from .styles import mark_scripts
from .text_layer import Fragment, TextLayer

_LONGEST_BAR = 350  # points
_BAND = 40  # points above and below a bar, within which its parts have their baselines
_AXIS = 0.25  # ems above the baseline, where a fraction has its bar

_base, _left = attrgetter("base"), attrgetter("left")
# TeX keeps its large signs in a font of their own, at the codes of letters.
_is_of_large_signs = re.compile(r"(?i)cmex|mathextension|^[tp]xex|mtex").search
_LARGE_ROOTS = "pqrs"
_is_of_variables = re.compile(r"(?i)cmmi|math|[tp]xmi").search
_has_hard_sign = re.compile("[∏∐∑∫-∳⋀-⋃⌠⌡⎛-⎷]").search
_BRACKETS = frozenset("([{")
_is_factor = re.compile(r"[\d.,]+|[^\W\d][⁰¹²³⁴-⁹₀-₉]*|√?\([^()]*\)").fullmatch
_is_product = re.compile(r"[\w.,√]+|√?\([^()]*\)").fullmatch


def resolve(
    fragments: list[Fragment], lines: list[Rule], layer: TextLayer
) -> tuple[list[Rule], bool]:
    """Makes one fragment of each formula. Gives the other lines, and whether any is unresolved."""
    bars = [one for one in lines if one.bottom - one.top < 2 < one.right - one.left < _LONGEST_BAR]
    if not bars:
        return lines, _has_hard_mathematics(fragments)
    formulas = _Formulas(fragments, lines, layer)
    bars.sort(key=lambda bar: bar.right - bar.left)  # a formula is wider than those within it
    used = {bar for bar in bars if formulas.take(bar)}
    if used:
        fragments[:] = sorted(formulas.by_base, key=formulas.order.__getitem__)
    rest = [line for line in lines if line not in used]
    return rest, formulas.is_doubtful or _has_hard_mathematics(fragments)


class _Formulas:
    def __init__(self, fragments: list[Fragment], lines: list[Rule], layer: TextLayer) -> None:
        self.by_base = sorted(fragments, key=_base)
        self.order = {fragment: at for at, fragment in enumerate(fragments)}
        self.is_doubtful = False
        self._lines, self._layer = lines, layer
        self._has_roots = "√" in layer.text or any(
            _is_of_large_signs(one.name) for one in layer.fonts
        )
        self._heights: dict[Fragment, tuple[float, float]] = {}  # each formula's top and bottom

    def take(self, bar: Rule) -> bool:
        """Whether the bar is a formula's, whose parts are then one fragment."""
        y = (bar.top + bar.bottom) / 2
        left, right = bar.left, bar.right
        below = [
            one for one in self._between(y, y + _BAND) if left < one.right and one.left < right
        ]
        if not (under := self._touching(below, bar, 1)):
            return False
        if self._has_roots and self._take_root(bar, under):
            return True
        above = [
            one for one in self._between(y - _BAND, y) if left < one.right and one.left < right
        ]
        over = self._touching(above, bar, -1)
        if not over:
            return False
        if not _is_stack(over, bar, under):
            level = self._between(y, y + under[0].look.size / 2)
            self.is_doubtful |= any(
                one.text == "=" and _is_beside(one, bar, _BAND) for one in level
            )
            return False
        if any(_are_joined(bar, line) for line in self._lines):  # as those of a grid are
            return False
        parts = over + under
        size = max(one.look.size for one in parts)
        level = self._between(y, max(map(_base, under)) - size / 4)
        beside = [one for one in level if _is_beside(one, bar, size)]
        # A column of figures goes on above the rule of its total.
        reach = (
            min(one.base for one in over) - 1.6 * size,
            max(one.base for one in under) + 1.6 * size,
        )
        is_alone = not any(reach[0] < one.base < reach[1] for one in {*above, *below} - {*parts})
        if not (beside or self._is_fraction_by_itself(over, y, under, is_alone)):
            return False
        if max(map(self._top, under)) > min(map(self._bottom, under)) + size / 4:
            self.is_doubtful = True  # it has a stack without a bar
            return False
        self._take_fraction(over, bar, under, beside)
        return True

    def _take_root(self, bar: Rule, under: list[Fragment]) -> bool:
        main = max(under, key=lambda one: one.look.size)
        size = main.look.size
        near = self._between(bar.top - size, max(map(self._bottom, under)) + size)
        signs = [one for one in near if abs(one.right - bar.left) < size / 3 and self._is_root(one)]
        if not signs:
            return False
        sign = signs[0]
        index = [
            one
            for one in near
            if one.look.size < 0.75 * size
            and sign.left + 0.1 * size < one.right < bar.left + 0.1 * size
            and bar.top - size / 2 < one.base < main.base
            and one is not sign
        ]
        degree = inline.line(Styled("raised", self._spelled(index))) if index else ""
        radicand = self._spelled(under)
        text = f"{sign.text[:-1]}{degree}√{_bracketed(radicand, not _is_factor(radicand))}"
        parts = [sign, *index, *under]
        root = self._merged(parts, text, main, main.base, min(sign.left, bar.left), bar.right)
        self._heights[root] = bar.top, max(map(self._bottom, under))
        return True

    def _take_fraction(
        self, over: list[Fragment], bar: Rule, under: list[Fragment], beside: list[Fragment]
    ) -> None:
        parts, left = over + under, bar.left
        main = max(beside or parts, key=lambda one: one.look.size)
        size = main.look.size
        numerator, denominator = self._spelled(over), self._spelled(under)
        text = _bracketed(numerator, not _is_product(numerator))
        text += "/" + _bracketed(denominator, not _is_factor(denominator))
        before = [one for one in beside if abs(left - one.right) < 0.3 * size]
        after = [one for one in beside if abs(one.left - bar.right) < 0.25 * size]
        if before and before[0].text[-1].isdigit() and (numerator + denominator).isdigit():
            whole = before.pop(0)  # of a mixed number
            text, left = f"{whole.text} {text}", whole.left
            parts.append(whole)
        is_multiplied = any(
            one.text[-1].isalnum() or one.text[-1] in ")/" for one in before
        ) or any(one.text[0].isalnum() or one.text[0] in "(√" for one in after)
        heights = min(map(self._top, over)), max(map(self._bottom, under))
        base = main.base if beside else bar.top + _AXIS * size
        text = _bracketed(text, is_multiplied)
        self._heights[self._merged(parts, text, main, base, left, bar.right)] = heights

    def _is_fraction_by_itself(
        self, over: list[Fragment], y: float, under: list[Fragment], is_alone: bool
    ) -> bool:
        """With nothing beside its bar, it could be a total or an underlined heading."""
        parts = over + under
        if any(one in self._heights or self._is_variable(one) for one in parts):
            return True
        places = [self.order[one] for one in parts]
        is_underlined = y - over[0].base < 0.17 * over[0].look.size
        if is_underlined or max(places) - min(places) >= len(parts):  # as are a table's rows
            return False
        return is_alone and all(re.fullmatch(r"\d+|[^\W\d]|[-+−×·]", one.text) for one in parts)

    def _merged(
        self,
        parts: list[Fragment],
        text: str,
        main: Fragment,
        base: float,
        left: float,
        right: float,
    ) -> Fragment:
        first = min(parts, key=self.order.__getitem__)
        box, look = union(one.box for one in parts), main.look
        # It has no characters of PDFium's, so nothing cuts it into letters again.
        formula = Fragment(
            text, first.start, first.start, look, box, "\n", False, left, right, base
        )
        for part in parts:
            self.by_base.remove(part)
        insort(self.by_base, formula, key=_base)
        self.order[formula] = self.order[first]
        return formula

    def _touching(self, near: list[Fragment], bar: Rule, side: int) -> list[Fragment]:
        """The line right under the bar (side 1) or right over it (side -1), with its scripts."""
        near = [one for one in near if bar.left < (one.left + one.right) / 2 < bar.right]
        if side > 0:
            close = [one for one in near if self._top(one) - bar.bottom < 0.5 * one.look.size]
            edge = max(map(self._bottom, close), default=bar.top)
            return [one for one in near if one.base < edge + 0.3 * one.look.size]
        close = [one for one in near if bar.top - self._bottom(one) < 0.75 * one.look.size]
        edge = min(map(self._top, close), default=bar.bottom)
        return [one for one in near if one.base > edge]

    def _between(self, top: float, bottom: float) -> list[Fragment]:
        by_base = self.by_base
        return by_base[bisect(by_base, top, key=_base) : bisect(by_base, bottom, key=_base)]

    def _top(self, one: Fragment) -> float:
        return self._heights[one][0] if one in self._heights else one.base - 0.75 * one.look.size

    def _bottom(self, one: Fragment) -> float:
        return self._heights[one][1] if one in self._heights else one.base

    def _is_root(self, one: Fragment) -> bool:
        is_large = one.end - one.start == 1 and self._layer.text[one.start] in _LARGE_ROOTS
        return one.text[-1] == "√" or (is_large and bool(_is_of_large_signs(one.look.font.name)))

    def _is_variable(self, one: Fragment) -> bool:
        is_mathematical = (
            self._layer.text[one.start] == "\ud835"
        )  # the first half of an italic letter
        return is_mathematical or (
            one.text.isalpha() and bool(_is_of_variables(one.look.font.name))
        )

    def _spelled(self, parts: list[Fragment]) -> str:
        line = sorted(parts, key=_left)
        self.is_doubtful |= _has_hard_mathematics(line)
        mark_joins(line, self._layer)
        mark_scripts(line)
        return inline.line(text_of(words_of(line)))


def _is_stack(over: list[Fragment], bar: Rule, under: list[Fragment]) -> bool:
    """Both lines are centred on the bar and unbroken, and the bar is as long as the longer."""
    size = max(one.look.size for one in over + under)
    margins = []
    for line in over, under:
        before = min(one.left for one in line) - bar.left
        after = bar.right - max(one.right for one in line)
        if abs(before - after) > 0.45 * size or min(before, after) < -0.2 * size:
            return False
        if any(two.left - one.right > size for one, two in pairwise(sorted(line, key=_left))):
            return False
        margins.append(before)
    return min(margins) < 0.45 * size


def _are_joined(bar: Rule, line: Rule) -> bool:
    is_upright = line.bottom - line.top > line.right - line.left
    return is_upright and overlap(line[:4], (bar.left - 0.3, bar.top, bar.right + 0.3, bar.bottom))


def _is_beside(one: Fragment, bar: Rule, size: float) -> bool:
    """Whether it is of a line that has the bar at the height of a minus sign."""
    gap = max(bar.left - one.right, one.left - bar.right) / one.look.size
    is_near = gap < 1.2 or size < 0.85 * one.look.size or (gap < 3 and one.text == "=")
    return gap > -0.2 and is_near and 0.12 < (one.base - bar.top) / one.look.size < 0.5


def _bracketed(text: str, is_needed: bool) -> str:
    return f"({text})" if is_needed else text


def _has_hard_mathematics(fragments: list[Fragment]) -> bool:
    """Sums, integrals, and brackets that span several lines, as those of a matrix do."""
    if _has_hard_sign("".join([one.text for one in fragments])):
        return True
    if any(map(_is_of_large_signs, {one.look.font.name for one in fragments})):
        return True
    return any(
        one.box[3] - one.box[1] > 1.9 * max(inner.box[3] - inner.box[1], inner.look.size)
        and abs(inner.left - one.right) < inner.look.size
        for one, inner in pairwise(fragments)
        if one.text in _BRACKETS
    )
