"""Whether a hyphen at a line's end belongs to its word: "re-sign" is not "resign"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from .lines import is_level
from .words import Word

HYPHENS = ("-", "\u2010")
_PUNCTUATION = ".,;:!?()[]\"'“”‘’«»"
# No compound ends in one of these.
_ENDING = re.compile(
    r"(?:[^\Wkrw]?ing|[cstg]ion|[^\Wnr]ation|ment|ness|tive|i?ble|i?ty|[cg]ally|ly|ture|ous"
    r"|ful|[ae]nce|[bcgmnptvz]?ung(?:en)?|[hk]eit|lich|ción|zione|ção)s?"
)
_MANY_BREAKS = 8
_WORDS_PER_BREAK = 300


class Hyphenation:
    """Judges by how the given words are spelled and broken. In doubt, a hyphen stays."""

    def __init__(self, *pages: Sequence[Word]) -> None:
        self._pages = pages

    def mended(self, words: Sequence[Word]) -> list[Word]:
        """Without the hyphens that only break a word."""
        mended = [*words]
        for at, head, tail in _breaks(words):
            if not self._is_compound(head, tail):
                mended[at] = mended[at]._replace(text=words[at].text[:-1])
            mended[at + 1] = mended[at + 1]._replace(is_joined=True)
        return mended

    def _is_compound(self, head: str, tail: str) -> bool:
        if f"{head}-{tail}" in self._spellings:
            return True
        if self._is_one_word(head, tail):
            return False
        are_words = all(len(part) > 3 and part in self._spellings for part in (head, tail))
        return are_words or "-" in head + tail or not self._breaks_words

    def _is_one_word(self, head: str, tail: str) -> bool:
        return head + tail in self._spellings or bool(_ENDING.fullmatch(tail))

    @cached_property
    def _all_breaks(self) -> list[list[tuple[int, str, str]]]:
        return [_breaks(words) for words in self._pages]

    @cached_property
    def _spellings(self) -> set[str]:
        """Of the words that are not broken."""
        texts: set[str] = set()
        for words, breaks in zip(self._pages, self._all_breaks, strict=True):
            whole = [word.text for word in words]
            for at, _, _ in breaks:
                whole[at] = whole[at + 1] = ""
            texts.update(whole)
        return set(map(_bare, texts))

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether the text was set with hyphenation."""
        parts = [(head, tail) for breaks in self._all_breaks for _, head, tail in breaks]
        if len(parts) >= max(_MANY_BREAKS, sum(map(len, self._pages)) / _WORDS_PER_BREAK):
            return True
        return sum(self._is_one_word(*pair) for pair in parts) >= max(2, len(parts) / 3)


def _breaks(words: Sequence[Word]) -> list[tuple[int, str, str]]:
    """The index of each word that may be broken, and its two parts."""
    breaks = []
    for at in [at for at, word in enumerate(words[:-1]) if word.text.endswith(HYPHENS)]:
        head, tail = words[at].text[:-1], words[at + 1].text
        is_new_word = tail[:1].isupper() and not head.isupper()
        are_letters = head[-1:].isalpha() and tail[:1].isalpha()
        if are_letters and not is_new_word and not is_level(words[at], words[at + 1]):
            breaks.append((at, _bare(head), _bare(tail)))
    return breaks


def _bare(text: str) -> str:
    return text.strip(_PUNCTUATION).lower().replace("\u2010", "-")
