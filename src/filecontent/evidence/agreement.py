"""Whether a stretch of a file that has a quote's key also says what the quote says."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import NamedTuple

from .quotes import Quote
from .tokens import CELL, CURRENCY, HIDDEN, RAISED, UNSPACED, Token, is_within

_NEAR = 12
_LETTER = rf"[^\W_{UNSPACED}]"
_NEGATIONS = frozenset({"no", "not", "non", "nicht"})
_NEGATING = tuple("不没沒未非无無")
_BEGUN = re.compile(
    rf"{_LETTER}-?\Z|[<>≤≥±▲△] ?{CURRENCY}?\Z|\d{RAISED[0]}\Z|{_LETTER}-\n\Z",
)
_GOES_ON = re.compile(rf"-?{_LETTER}|-\n|'t\b")
_NUMBER_GOES_ON = re.compile(rf" *[%‰]|[ {CELL}]+%(?:{CELL}|\n|\Z)|{RAISED[0]}[-+]?\d")
_LOOSE_MINUS = re.compile(rf"(?:\A|[{CELL}:]|{CURRENCY}) *- *(?:{CURRENCY} *)?\Z")
_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}(?!\d))+")


class Stretch(NamedTuple):
    """Tokens, and the text that they stand in."""

    text: str
    tokens: list[Token]

    def gaps(self) -> list[str]:
        """What stands before each token, and after the last."""
        ends = [max(self.tokens[0].start - _NEAR, 0), *(one.end for one in self.tokens)]
        starts = [*(one.start for one in self.tokens), self.tokens[-1].end + _NEAR]
        return [self.text[end:start] for end, start in zip(ends, starts, strict=True)]

    def offsets(self) -> dict[int, int]:
        """The index of each token, by where it begins in the key."""
        starts = accumulate((len(one.key) for one in self.tokens[:-1]), initial=0)
        return {start: at for at, start in enumerate(starts)}


def agrees(quote: Quote, said: Stretch, found: Stretch) -> bool:
    return (
        _is_whole(found)
        and _negations(said) == _negations(found)
        and _has_same_gaps(said, found)
        and (quote.says_hidden or _hidden(said) == _hidden(found))
    )


def _is_whole(found: Stretch) -> bool:
    """Whether it neither begins nor ends inside a word or a number."""
    text, first, last = found.text, found.tokens[0], found.tokens[-1]
    before = text[max(first.start - _NEAR, 0) : first.start]
    if re.match(rf"[-.]|{_LETTER}", text[first.start]) and _BEGUN.search(before):
        return False
    if before.endswith(_NEGATING):
        return False
    if re.match(_LETTER, text[last.end - 1]) and _GOES_ON.match(text, last.end):
        return False
    if last.is_number and _NUMBER_GOES_ON.match(text, last.end):
        return False
    groups = _GROUPED.finditer(text, max(first.start - _NEAR, 0), last.end + _NEAR)
    return not any(one.start() < at < one.end() for one in groups for at in (first.start, last.end))


def _negations(stretch: Stretch) -> set[int]:
    """Spaces count for nothing in a key, but "notable" is not "not able"."""
    tokens = stretch.tokens
    return {
        start
        for start, at in stretch.offsets().items()
        if tokens[at].key in _NEGATIONS and not (at and tokens[at - 1].key == "can")
    }


def _hidden(stretch: Stretch) -> set[int]:
    return {
        start + letter
        for start, at in (stretch.offsets().items() if HIDDEN[0] in stretch.text else ())
        if is_within(HIDDEN, stretch.text, stretch.tokens[at].start)
        for letter in range(len(stretch.tokens[at].key))
    }


def _has_same_gaps(said: Stretch, found: Stretch) -> bool:
    """A dash before a number may be its sign. A currency may be left out, but not changed."""
    ours, theirs, offsets = said.gaps(), found.gaps(), found.offsets()
    for start, at in said.offsets().items():
        token, other = said.tokens[at], offsets.get(start)
        if other is None or not token.is_number:
            continue
        gap = theirs[other]
        has_dash = "-" in gap if at or "-" in ours[0] else bool(_LOOSE_MINUS.search(gap))
        if ("-" in ours[at]) != has_dash and (has_dash or "•" not in gap):
            return False
        if not _currencies(said, at, ours) <= _currencies(found, other, theirs):
            return False
    return True


def _currencies(stretch: Stretch, at: int, gaps: list[str]) -> set[str]:
    token = stretch.tokens[at]
    return set(
        re.findall(CURRENCY, gaps[at] + stretch.text[token.start : token.end] + gaps[at + 1])
    )
