"""Words that stand side by side, and the text that they make."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from ..model import Styled, Text
from .words import Word

# Chinese and Japanese wrap anywhere, and have no space where they do. Korean has spaces.
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f]")
# A point right before a digit, and after a space, is that number's own.
_LEADER = re.compile(r"[.·․…](?:(?: (?!\.\d))?[.·․…]){4,} ?")


class Line:
    """Words at one height that were drawn one after another."""

    __slots__ = ("_gaps", "bottom", "is_bold", "left", "right", "size", "text", "top", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self._gaps: list[tuple[float, float]] | None = None
        texts, lefts, _, rights, *_ = zip(*words, strict=True)
        self.text = " ".join(texts)
        self.left: float = min(lefts)
        self.right: float = max(rights)
        # A long word is no raised mark, bullet or large initial.
        typical = words[texts.index(max(texts, key=len))]
        self.top, self.bottom, self.size = typical.top, typical.bottom, typical.size
        self.is_bold = typical.is_bold and all(
            word.is_bold or word.styles or not any(map(str.isalpha, word.text)) for word in words
        )

    def gaps(self, at_least: float) -> list[tuple[float, float]]:
        """Where each space of so many ems starts and ends. Half an em is the least."""
        if self._gaps is None:
            half = self.size / 2
            pairs = pairwise(self.words)
            self._gaps = [(a.right, b.left) for a, b in pairs if b.left - a.right > half]
        return [gap for gap in self._gaps if gap[1] - gap[0] > at_least * self.size]

    def is_under(self, other: Line, within: float, aside: float = 0) -> bool:
        """Whether its top is `within` so many ems below the other's, and at most `aside` off."""
        is_near = 0 < self.top - other.top <= within * max(self.size, other.size)
        return is_near and max(self.left - other.right, other.left - self.right) < aside * self.size


def lines_of(words: Iterable[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    last: Word | None = None
    for word in words:
        is_next = last is not None and word.top == last.top and word.left >= last.left
        if not is_next and (last is None or not _follows(word, last, rows[-1][0])):
            rows.append([])
        rows[-1].append(word)
        last = word
    return [Line(row) for row in rows]


def _follows(word: Word, last: Word, first: Word) -> bool:
    if word.right < first.left - 3 * word.size:  # as to the column before, at nearly one height
        return is_right_to_left(first.text + last.text + word.text) and is_level(last, word)
    return word.top == last.top or is_level(last, word)


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and not {"R", "AL"}.isdisjoint(map(unicodedata.bidirectional, text))


def is_level(one: Word | Line, other: Word | Line) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared >= 0.4 * min(one.bottom - one.top, other.bottom - other.top)


def is_unspaced(character: str) -> bool:
    return character >= "\u3000" and bool(_UNSPACED.match(character))


def text_of(words: Sequence[Word]) -> Text:
    """The words as running text, however many lines they are on."""
    return text_of_lines([words])


def text_of_lines(lines: Iterable[Sequence[Word]]) -> Text:
    """Running text with a line break between each two runs of words."""
    pieces: list[Text] = []
    last: Word | None = None
    for words in lines:
        if words and (text := _plain(words)) is not None:
            pieces.append(text if last is None else f"\n{text}")
            last = words[-1]
            continue
        for at, word in enumerate(words):
            if last is not None and (gap := _gap(last, word) if at else "\n"):
                # Struck words make one struck phrase, with their spaces.
                is_inside = at and word.styles and word.styles == last.styles
                pieces.append(_styled(gap, word) if is_inside else gap)
            pieces.append(_styled(word.text, word) if word.styles else word.text)
            last = word
    runs: list[Text] = []
    for kind, group in groupby(pieces, type):
        alike = list(group)
        runs += ["".join(map(str, alike))] if kind is str else alike
    return runs[0] if len(runs) == 1 else tuple(runs) or ""


def _plain(words: Sequence[Word]) -> str | None:
    """Most text needs no more than a space between each two words."""
    if [word for word in words if word.styles or word.is_joined]:
        return None
    text = " ".join([word.text for word in words])
    return None if "- " in text or (not text.isascii() and _UNSPACED.search(text)) else text


def without_leaders(text: Text) -> Text:
    """A row of dots becomes one ellipsis, which still parts an entry from its page or a blank."""
    if isinstance(text, tuple):
        return tuple(map(without_leaders, text))
    if not isinstance(text, str) or len(parts := _LEADER.split(text)) == 1:
        return text
    spaced = " … ".join([*(part.rstrip(" ") for part in parts[:-1]), parts[-1]])
    return spaced.replace(" \n", "\n").replace("\n ", "\n")


def _gap(last: Word, word: Word) -> str:
    if word.is_joined:
        return ""
    end = last.text[-1:]
    is_range = (last.text[-2:-1] + word.text[:1]).isdecimal() and len(last.text) > 1
    is_inside_a_word = (end == "-" and (last.text[-2:-1].isalpha() or is_range)) or (
        is_unspaced(end) and is_unspaced(word.text[:1])
    )
    return "" if is_inside_a_word and not is_level(last, word) else " "


def _styled(characters: str, word: Word) -> Text:
    text: Text = characters
    for style in word.styles:
        text = Styled(style, text, word.colour if style == "coloured" else "")
    return text
