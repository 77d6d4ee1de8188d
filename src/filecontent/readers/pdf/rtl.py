"""Mends PDFium's logical order for Arabic and Hebrew, from where the glyphs are on the page.

It reverses such text letter by letter, which also reverses the letters within a ligature; it
leaves many words in their visual order where a browser has spelled out each glyph; and in a line
that is mostly left-to-right it does the same to the order of the words.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from ...document.layout.words import Rule, Word
from .directions import View
from .spacing import words_of
from .text_layer import BREAK, Piece, TextLayer

Position = Callable[[int], float]
"""How far to the right the character at an index of the text is, with its line held upright."""

_LETTER = "[\u05d0-\u05f2\u0621-\u064a\u066e-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]"
_VOWEL = "[\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]"
_WORD = f"{_LETTER}(?:{_LETTER}|{_VOWEL})*+"
_LAM = "\u0644"  # nearly every Arabic ligature has one
_MIRRORED_BRACKETS = re.compile(r"(?<!\S)\)(?=\w)([^()\n]+)\(")

has_letters = re.compile(_LETTER).search


def in_reading_order(
    pieces: list[Piece], rules: list[Rule], view: View, layer: TextLayer
) -> tuple[list[Word], list[Rule]]:
    """A page that is mostly right-to-left is mirrored, so that its first column is at the left."""
    text = "".join(piece.text for piece in pieces)
    is_mirrored = len(re.findall(_LETTER, text)) > sum(map(str.isalpha, text)) / 2
    words: list[Word] = []
    for line in _lines(pieces):
        if not is_mirrored and not any(has_letters(piece.text) for piece in line):
            words += words_of(line, layer.text)
            continue
        for phrase in _phrases(line)[:: -1 if is_mirrored else 1]:
            left, right = min(one.left for one in phrase), max(one.right for one in phrase)
            if is_mirrored:
                left, right = view.width - right, view.width - left
            words += _spread(phrase, left, right, view, layer)
    if is_mirrored:
        width = view.width
        rules = [Rule(width - one.right, one.top, width - one.left, one.bottom) for one in rules]
    return words, rules


def _lines(pieces: list[Piece]) -> list[list[Piece]]:
    lines = [[pieces[0]]]
    for piece in pieces[1:]:
        last = lines[-1][-1]
        if abs(piece.base - last.base) > 0.7 * max(piece.look.size, last.look.size):
            lines.append([])
        lines[-1].append(piece)
    return lines


def _phrases(line: list[Piece]) -> list[list[Piece]]:
    """What wide gaps part, from left to right, each in PDFium's order."""
    phrases: list[list[Piece]] = []
    edge = 0.0
    for piece in sorted(line, key=lambda piece: piece.left):
        if not phrases or piece.left - edge > piece.look.size:
            phrases.append([])
            edge = piece.right
        phrases[-1].append(piece)
        edge = max(edge, piece.right)
    return [sorted(phrase, key=lambda piece: piece.start) for phrase in phrases]


def _spread(
    phrase: list[Piece], left: float, right: float, view: View, layer: TextLayer
) -> Iterator[Word]:
    """Its words in logical order, sharing its width from left to right."""
    runs = [
        (styles, _logical_text(list(alike), view, layer).split())
        for styles, alike in groupby(phrase, lambda piece: piece.styles)
    ]
    step = (right - left) / max(sum(len(text) + 0.3 for _, texts in runs for text in texts), 1)
    main = max(phrase, key=lambda piece: piece.look.size)
    size, is_bold = main.look.size, main.look.font.is_bold
    top, bottom = main.base - 0.85 * size, main.base + 0.25 * size
    for styles, texts in runs:
        for text in texts:
            yield Word(text, left, top, left + step * len(text), bottom, size, is_bold, styles)
            left += step * (len(text) + 0.3)


def _logical_text(pieces: list[Piece], view: View, layer: TextLayer) -> str:
    text, indices = "", []
    for piece in pieces:
        space = " " * bool(piece.before and text)
        text += space + piece.text.replace(BREAK, "-")
        places = range(piece.start - len(space), piece.start + len(piece.text))
        indices += [min(at, piece.end - 1) for at in places]
    return _mended(text, lambda at: view.x_of(layer.middle(indices[at])))


def _mended(text: str, position: Position) -> str:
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
