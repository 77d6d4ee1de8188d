"""A document's text, made once, in which quotes are looked for."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from ..document.addresses import area
from ..document.model import Document
from ..document.places import Place
from .agreement import Stretch, agrees, whole_ends
from .conventions import Convention, convention_of
from .passages import Passage, passages_of, under_labels
from .quotes import Quote, readings
from .tokens import (
    CELL,
    HIDDEN,
    RAISED,
    REPEATED,
    Token,
    key_of,
    plain,
    spelled,
    tokens_of,
    without,
    words_of,
)
from .values import Setting

MAX_MATCHES = 100
_AROUND = 16  # characters, enough for a sign, a currency or a negation
_PASSAGES_BEFORE = 200  # more than a page holds


class Piece(NamedTuple):
    """The part of a match that lies in one block, or in one row of a sheet."""

    place: Place
    """The block's. In a sheet it has only the cells that matched."""
    text: str
    """The plain words that matched."""
    before: str
    """The block's plain words before them."""


class Match(NamedTuple):
    """One occurrence of a quote."""

    pieces: tuple[Piece, ...]
    stretch: Stretch


class _Omitted(NamedTuple):
    """What a quote may pass over."""

    spans: tuple[str, ...]
    margins: bool


class Text:
    """Finds quotes in a document. It holds only strings and places, and nothing of the file."""

    def __init__(self, document: Document) -> None:
        self._passages = list(passages_of(document))
        self._keys = [key_of(one.text) for one in self._passages]
        whole = "".join(one.text for one in self._passages)
        self._spans = [signs for signs in (HIDDEN, RAISED, REPEATED) if signs[0] in whole]
        self._has_margins = any(one.is_margin for one in self._passages)
        self._views: dict[_Omitted, _View] = {}
        self._conventions: dict[Place, Convention] = {}

    def find(self, quote: str) -> list[Match]:
        """Its first `MAX_MATCHES` occurrences, in reading order."""
        for reading in (each := dict.fromkeys(readings(quote))):
            for omitted in self._omissions(reading):
                if found := list(islice(self._view(omitted).find(reading), MAX_MATCHES)):
                    return found
        below = (match for reading in each for match in self._columns.find(reading))
        matches = {match.pieces: match for match in below if len(match.pieces) == 1}
        return list(matches.values())[:MAX_MATCHES]

    @cached_property
    def _columns(self) -> _View:
        seen = self._view(_Omitted(tuple(it for it in self._spans if it != RAISED), False))
        passages = list(under_labels(seen.passages))
        return _View(passages, [key_of(one.text) for one in passages])

    def setting(self, match: Match) -> Setting:
        """The page's convention comes before its file's, since one PDF may hold many invoices."""
        (text, tokens), place = match.stretch, match.pieces[0].place
        start, end = tokens[0].start, tokens[-1].end
        file = Place(file=place.file, sheet=place.sheet)
        convention = self._convention(replace(file, page=place.page))
        return Setting(
            spelled(text[max(start - _AROUND, 0) : start]),
            spelled(text[start:end]),
            spelled(text[end : end + _AROUND]),
            convention.completed(self._convention(file)),
        )

    def _convention(self, scope: Place) -> Convention:
        if scope not in self._conventions:
            texts = (
                text
                for text, place, *_ in self._passages
                if (place.file, place.sheet) == (scope.file, scope.sheet)
                and scope.page in (None, place.page)
            )
            self._conventions[scope] = convention_of("\n".join(texts), bool(scope.sheet))
        return self._conventions[scope]

    def _omissions(self, quote: Quote) -> Iterator[_Omitted]:
        hidden = () if quote.says_hidden or HIDDEN[0] in quote.text else (HIDDEN,)
        for margins in (False, self._has_margins)[: 1 + self._has_margins]:
            choices = ((REPEATED,), (REPEATED, RAISED), (), (RAISED,))
            present = (tuple(s for s in self._spans if s in hidden + more) for more in choices)
            yield from (_Omitted(spans, margins) for spans in dict.fromkeys(present))

    def _view(self, omitted: _Omitted) -> _View:
        if omitted not in self._views:
            passages, keys = [], []
            for one, key in zip(self._passages, self._keys, strict=True):
                if omitted.margins and one.is_margin:
                    continue
                text = one.text
                for signs in omitted.spans:
                    text = without(signs, text)
                passages.append(one if text == one.text else one._replace(text=text))
                keys.append(key if text == one.text else key_of(text))
            self._views[omitted] = _View(passages, keys)
        return self._views[omitted]


class _View:
    """Passages with their keys in one string. Only those where a key is found become tokens."""

    def __init__(self, passages: list[Passage], keys: list[str]) -> None:
        self.passages = passages
        self._key = "".join(keys)
        self._starts = array("q", accumulate(map(len, keys), initial=0))

    def find(self, quote: Quote) -> Iterator[Match]:
        said = Stretch(quote.text, tokens_of(quote.text))
        key = "".join(token.key for token in said.tokens)
        tokenized: dict[int, tuple[list[Token], list[int]]] = {}
        ends = whole_ends(said)
        start = -1
        while key and (start := self._key.find(key, start + 1)) >= 0:
            end = start + len(key)
            span = range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))
            if ends and len(span) == 1:
                words = words_of(self.passages[span[0]].text)
                if not all(one.search(words) for one in ends):
                    start = max(start, self._starts[span.stop] - len(key))
                    continue
            if not _may_hold(self.passages[span[0]], self.passages[span[-1]], quote):
                continue
            tokenized = {at: tokenized.get(at) or self._tokens(at) for at in span}
            if start not in tokenized[span[0]][1] or end not in tokenized[span[-1]][1]:
                continue
            parts = {
                at: tokens[bisect_left(starts, start) : bisect_left(starts, end, hi=len(tokens))]
                for at, (tokens, starts) in tokenized.items()
            }
            if agrees(quote, said, stretch := self._stretch(parts)):
                yield Match(tuple(self._pieces(parts)), stretch)

    def _tokens(self, at: int) -> tuple[list[Token], list[int]]:
        """A passage's tokens, and the bounds of their keys."""
        tokens = tokens_of(self.passages[at].text)
        return tokens, list(accumulate((len(one.key) for one in tokens), initial=self._starts[at]))

    def _stretch(self, parts: dict[int, list[Token]]) -> Stretch:
        above = self.passages[min(parts) - 1]
        is_broken = min(parts) > 0 and above.row is None and above.text.endswith("-")
        text = f"{above.text[-2:]}\n" if is_broken else ""  # the word may begin in that line
        tokens: list[Token] = []
        for at, part in parts.items():
            tokens += [Token(key, start + len(text), end + len(text)) for key, start, end in part]
            text += self.passages[at].text + "\n"
        return Stretch(text, tokens)

    def _pieces(self, parts: dict[int, list[Token]]) -> list[Piece]:
        pieces: list[Piece] = []
        first, last = min(parts), max(parts)
        for at, tokens in parts.items():
            text, place, row, goes_on, _ = self.passages[at]
            if not tokens:
                continue
            start = tokens[0].start if at == first else 0
            end = tokens[-1].end if at == last else len(text)
            end += text[end : end + 1] == ")" and "(" in text[start:end]
            if row is not None:
                left, right = (
                    text.count(CELL, 0, one) for one in (tokens[0].start, tokens[-1].end)
                )
                place = replace(place, cells=area(row, row, left, right))
            words = plain(text[start:end])
            if goes_on and pieces and pieces[-1].place == place:
                above = pieces[-1]
                pieces[-1] = above._replace(text=f"{above.text} {words}")
            else:
                pieces.append(Piece(place, words, plain(self._before(at) + text[:start])))
        return pieces

    def _before(self, at: int) -> str:
        first = at
        while self.passages[first].goes_on and first > max(at - _PASSAGES_BEFORE, 0):
            first -= 1
        return "".join(f"{one.text} " for one in self.passages[first:at])


def _may_hold(first: Passage, last: Passage, quote: Quote) -> bool:
    """A quote stays in one file and one sheet, and in the row that it names."""
    if (first.place.file, first.place.sheet) != (last.place.file, last.place.sheet):
        return False
    return not quote.is_of_sheet or (first.row is not None and quote.row in (None, first.row))
