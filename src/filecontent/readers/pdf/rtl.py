"""Mends PDFium's logical order for Arabic and Hebrew, from where the glyphs are on the page.

It reverses such text letter by letter, which also reverses the letters within a ligature; it
leaves many words in their visual order where a browser has spelled out each glyph; and in a line
that is mostly left-to-right it does the same to the order of the words.
"""

from __future__ import annotations

import re
from collections.abc import Callable

Position = Callable[[int], float]
"""How far to the right the character at an index of the text is, with its line held upright."""

_LETTER = "[\u05d0-\u05f2\u0621-\u064a\u066e-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]"
_VOWEL = "[\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]"
_WORD = f"{_LETTER}(?:{_LETTER}|{_VOWEL})*+"
_LAM = "\u0644"  # nearly every Arabic ligature has one
_MIRRORED_BRACKETS = re.compile(r"(?<!\S)\)(?=\w)([^()\n]+)\(")

has_letters = re.compile(_LETTER).search


def mended(text: str, position: Position) -> str:
    text = re.sub(_WORD, lambda word: _with_letters_in_order(word, position), text)
    text = re.sub(f"{_WORD}(?: {_WORD})++", lambda run: _with_words_in_order(run, position), text)
    text = _MIRRORED_BRACKETS.sub(r"(\1)", text)
    # A space goes astray after each Latin word, and appears before each vowel sign.
    text = re.sub(f"(?<=[A-Za-z])(?={_LETTER})", " ", text)
    return re.sub(f"(?<={_LETTER}) (?={_VOWEL})", "", text)


def _with_letters_in_order(word: re.Match[str], position: Position) -> str:
    last_letter = word.start() + len(re.sub(f"{_VOWEL}+$", "", word[0])) - 1
    if position(word.start()) < position(last_letter):
        return word[0][::-1]
    if _LAM not in word[0]:
        return word[0]
    glyphs: list[str] = []
    previous = None
    for at, letter in enumerate(word[0], word.start()):
        here = position(at)
        glyphs.append(letter + glyphs.pop() if here == previous else letter)
        previous = here
    return "".join(glyphs)


def _with_words_in_order(run: re.Match[str], position: Position) -> str:
    words = run[0].split(" ")
    is_backwards = position(run.start()) < position(run.end() - len(words[-1]))
    return " ".join(reversed(words)) if is_backwards else run[0]
