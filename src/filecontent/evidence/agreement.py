"""Whether a stretch of a file that has a quote's key also says what the quote says."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import NamedTuple

from .quotes import Quote
from .tokens import (
    CELL,
    CURRENCY,
    HIDDEN,
    IN_NUMERAL,
    MONEY,
    RAISED,
    SCALE_SIGN,
    UNSPACED,
    Token,
    is_within,
)

_NEAR = 12
_LETTER = rf"[^\W_{UNSPACED}]"
_NEGATIONS = frozenset({"no", "not", "non", "nicht"})
_NEGATING = tuple("不没沒未非无無")
_BEGUN = re.compile(rf"{_LETTER}-?\Z|\d{RAISED[0]}\Z|{_LETTER}-\n\Z")
_QUALIFIED = re.compile(rf"[<>≤≥±▲△] ?{CURRENCY}?\Z")
_TAG = re.compile(rf"<[/\w][^<>]*> ?{CURRENCY}?\Z")
_LONGEST_TAG = 300
_GOES_ON = re.compile(rf"-?{_LETTER}|-\n|'t\b")
_NUMBER_GOES_ON = re.compile(rf" *[%‰]|[ {CELL}]+%(?:{CELL}|\n|\Z)|{RAISED[0]}[-+]?\d")
_SCALE_WORD = (
    "(?:[mb]|tr)illion(?:s|en)?|milliard(?:s|en)?|thousand|lakhs?|crores?|mio|mrd|tsd|[mb]n"
)
_CREDIT = r"CR|DR|Cr|Dr(?!\.? [A-Z][a-z])"  # but not a doctor
_CHANGES_AMOUNT = re.compile(
    rf"\)?(?: ?{MONEY})?[ \n]?(?:(?:(?i:{_SCALE_WORD})|{_CREDIT})\b|{SCALE_SIGN})"
    r"| [Mk](?![\w.&/-])"
)
_MONEY_BEFORE = re.compile(rf"(?<!{_LETTER}){MONEY}\Z")
_MONEY_AFTER = re.compile(rf"{MONEY}(?!{_LETTER})")
_LOOSE_MINUS = re.compile(rf"(?:\A|[{CELL}:]|{CURRENCY}) *- *(?:{CURRENCY} *)?\Z")
_DASH_AFTER = re.compile(rf"( ?(?:{MONEY}|[A-Z]{{3}}))?-")
_NO_SIGN = re.compile(rf"[\w-]|[ \n]*{CURRENCY}?\d")  # after a dash: a compound or a range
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
        _is_whole(found, said)
        and _negations(said) == _negations(found)
        and _has_same_gaps(said, found)
        and (quote.says_hidden or _hidden(said) == _hidden(found))
    )


def whole_ends(said: Stretch) -> list[re.Pattern[str]]:
    """What the `words_of` a passage must hold if the quote begins and ends whole in it.

    This rules out "pen" in "open", or "2024" in a date, at a fraction of the cost of tokens.
    """
    ends = []
    if said.tokens and (first := re.match("[a-z0-9]+", said.tokens[0].bare[:_NEAR])):
        joined = "0-9" if said.tokens[0].is_number else "a-z0-9"  # a currency may touch a number
        ends.append(f"(?<![{joined}])(?<![a-z0-9]-){'[ -]*'.join(first[0])}")
    if said.tokens and (last := re.search("[a-z0-9]+$", said.tokens[-1].bare[-_NEAR:])):
        joined = "0-9" if said.tokens[-1].is_number else "a-z0-9"
        ends.append(f"{'[ -]*'.join(last[0])}(?![{joined}]|-[a-z0-9])")
    return list(map(re.compile, ends))


def _is_whole(found: Stretch, said: Stretch) -> bool:
    """Whether it neither begins nor ends inside a word or a number."""
    text, first, last = found.text, found.tokens[0], found.tokens[-1]
    before = text[max(first.start - _NEAR, 0) : first.start]
    if first.is_number:
        before = _MONEY_BEFORE.sub("$", before)  # the letters of "EUR36.50" begin no word
    if re.match(rf"[-.]|{_LETTER}", text[first.start]) and _BEGUN.search(before):
        return False
    is_qualified = first.is_number and _QUALIFIED.search(before)
    if is_qualified and not _TAG.search(text, max(first.start - _LONGEST_TAG, 0), first.start):
        return False
    if before.endswith(_NEGATING):
        return False
    goes_on = re.match(_LETTER, text[last.end - 1]) and _GOES_ON.match(text, last.end)
    has_minus = said.text.endswith("-") and text.startswith("-\n", last.end)  # as in "1,200-"
    if goes_on and not (last.is_number and (has_minus or _MONEY_AFTER.match(text, last.end))):
        return False
    if last.is_number and any(
        rest.match(text, last.end) for rest in (_NUMBER_GOES_ON, _CHANGES_AMOUNT)
    ):
        return False
    if any(IN_NUMERAL.match(text, at) for at in (first.start, last.end)):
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
        if not _has_same_end(said.text, token, found.text, found.tokens[other]):
            return False
        if not _currencies(said, at, ours) <= _currencies(found, other, theirs):
            return False
    return True


def _has_same_end(quote: str, said: Token, text: str, found: Token) -> bool:
    """A minus may follow its number, as in "36.50 €-". It is neither added nor left out."""
    ours, theirs = _DASH_AFTER.match(quote, said.end), _DASH_AFTER.match(text, found.end)
    if ours and not theirs:
        return bool(_NO_SIGN.match(quote, ours.end()))
    if theirs and theirs[1] and not ours:
        return bool(_NO_SIGN.match(text, theirs.end()))
    return True


def _currencies(stretch: Stretch, at: int, gaps: list[str]) -> set[str]:
    token = stretch.tokens[at]
    number = stretch.text[token.start : token.end]
    signs = re.findall(CURRENCY, gaps[at] + number + gaps[at + 1])
    return {*signs, *re.findall("[A-Z]{3}", number)}  # a code after a minus is not in the key
