"""Mends PDFium's logical order for Arabic and Hebrew, from where the glyphs are on the page.

It reverses such text letter by letter, which also reverses the letters within a ligature, and
in a line that is mostly left-to-right it leaves the words in their visual order.
"""

from __future__ import annotations

import re
from collections.abc import Callable

Origin = Callable[[int], complex]
"""Where on the page the character at an index of the text is."""

_LETTER = "[\u05d0-\u05f2\u0621-\u064a\u066e-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]"
_VOWEL = "[\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]"
_WORD = f"{_LETTER}(?:{_LETTER}|{_VOWEL})*+"
_LAM = "\u0644"  # nearly every Arabic ligature has one
_MIRRORED_BRACKETS = re.compile(r"(?<!\S)\)(?=\w)([^()\n]+)\(")

has_letters = re.compile(_LETTER).search


def mended(text: str, origin: Origin) -> str:
    text = re.sub(_WORD, lambda word: _with_ligatures_in_order(word, origin), text)
    text = re.sub(f"{_WORD}(?: {_WORD})*+", lambda run: _with_words_in_order(run, origin), text)
    text = _MIRRORED_BRACKETS.sub(r"(\1)", text)
    # A space goes astray after each Latin word, and appears before each vowel sign.
    text = re.sub(f"(?<=[A-Za-z])(?={_LETTER})", " ", text)
    return re.sub(f"(?<={_LETTER}) (?={_VOWEL})", "", text)


def _with_ligatures_in_order(word: re.Match[str], origin: Origin) -> str:
    if _LAM not in word[0]:
        return word[0]
    glyphs: list[str] = []
    previous = None
    for at, letter in enumerate(word[0], word.start()):
        here = origin(at)
        glyphs.append(letter + glyphs.pop() if here == previous else letter)
        previous = here
    return "".join(glyphs)


def _with_words_in_order(run: re.Match[str], origin: Origin) -> str:
    """The words should advance the way the letters do, however the page is turned."""
    words = run[0].split(" ")
    if len(words) == 1:
        return run[0]
    longest = max(words, key=len)
    start = run.start() + run[0].index(longest)
    letters_advance = origin(start + len(longest) - 1) - origin(start)
    words_advance = origin(run.end() - len(words[-1])) - origin(run.start())
    is_backwards = (letters_advance.conjugate() * words_advance).real < 0
    return " ".join(reversed(words)) if is_backwards else run[0]
