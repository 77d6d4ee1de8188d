"""Taking out of a page's recognised text what its text layer already says."""

from __future__ import annotations

import re
from unicodedata import normalize

_SHORTEST_MISREAD_WORD = 4


def without_doubles(recognised: str, known: str) -> str:
    """The lines that have a word or a number that `known` lacks."""
    from difflib import get_close_matches

    if not (in_order := _words(known)):
        return recognised
    words, unspaced = set(in_order), "".join(in_order)

    def is_known(word: str) -> bool:
        if word in words or len(word) < _SHORTEST_MISREAD_WORD or not word.isalpha():
            return word in words
        return word in unspaced or bool(get_close_matches(word, words, n=1, cutoff=0.8))

    kept: list[str] = []
    is_new = False
    for line in recognised.splitlines():
        if own := _words(line):  # a blank line or a table's rule shares the fate of the line above
            is_respaced = len(own) > 1 and "".join(own) in unspaced
            is_new = not (is_respaced or all(map(is_known, own)))
        if is_new:
            kept.append(line)
    return "\n".join(kept)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalize("NFKC", text).casefold())
