"""Mends PDFium's logical order for Arabic and Hebrew, from where the glyphs are on the page.

It reverses such text letter by letter, which also reverses the letters within a ligature; it
leaves many words in their visual order where a browser has spelled out each glyph; and in a line
that is mostly left-to-right it does the same to the order of the words.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ...document.layout.words import Rule, Word
from .directions import Upright, View
from .spacing import from_left_to_right, lines_of, words_of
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
) -> Upright:
    """A page that is mostly right-to-left is mirrored, so that its first column is at the left."""
    is_mirrored = _is_mostly_rtl(pieces)
    words: list[Word] = []
    lines = lines_of(pieces, 0.7)
    gutters = [gap for line in lines if _has_rtl(line) for gap in _gaps(line)]
    for has_rtl, group in groupby(lines, _has_rtl):
        block = list(group)
        if not has_rtl and not is_mirrored:
            for line in block:
                words += words_of(from_left_to_right(line), layer.text)
        elif not has_rtl and _stands_apart(block, gutters):
            words += _moved_across(block, view, layer)
        else:
            for line in block:
                words += _line_words(line, is_mirrored, view, layer)
    if is_mirrored:
        width = view.width
        rules = [Rule(width - one.right, one.top, width - one.left, one.bottom) for one in rules]
    return Upright(words, rules, view, is_mirrored)


def _line_words(
    line: list[Piece], is_mirrored: bool, view: View, layer: TextLayer
) -> Iterator[Word]:
    is_rtl = is_mirrored or _is_mostly_rtl(line)
    for phrase in _phrases(line)[:: -1 if is_mirrored else 1]:
        left, right = _extent(phrase)
        if is_mirrored:
            left, right = view.width - right, view.width - left
        yield from _spread(_in_logical_order(phrase, is_rtl), left, right, view, layer)


def _stands_apart(block: list[list[Piece]], gutters: list[tuple[float, float]]) -> bool:
    """Whether these lines have words and wide gaps, and are no rows of a right-to-left table."""
    gaps = [gap for line in block for gap in _gaps(line)]
    if not gaps or not any(_kind(piece.text) == "ltr" for line in block for piece in line):
        return False
    return not any(left < end and start < right for left, right in gaps for start, end in gutters)


def _moved_across(block: list[list[Piece]], view: View, layer: TextLayer) -> Iterator[Word]:
    """Its words where the mirror puts the block, but still from left to right."""
    shift = view.width - sum(_extent([piece for line in block for piece in line]))
    for line in block:
        for word in words_of(from_left_to_right(line), layer.text):
            yield word._replace(left=word.left + shift, right=word.right + shift)


def _extent(pieces: list[Piece]) -> tuple[float, float]:
    return min(one.left for one in pieces), max(one.right for one in pieces)


def _gaps(line: list[Piece]) -> list[tuple[float, float]]:
    return [(one[1], two[0]) for one, two in pairwise(map(_extent, _phrases(line)))]


def _has_rtl(line: list[Piece]) -> bool:
    return any(has_letters(piece.text) for piece in line)


def _is_mostly_rtl(pieces: list[Piece]) -> bool:
    text = "".join(piece.text for piece in pieces)
    return len(re.findall(_LETTER, text)) > sum(map(str.isalpha, text)) / 2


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


class _Token(NamedTuple):
    """Pieces of one kind that PDFium gives without a space."""

    pieces: list[Piece]
    kind: str
    left: float
    right: float


def _kind(text: str) -> str:
    if has_letters(text) or re.match(_VOWEL, text):
        return "rtl"
    if any(map(str.isalpha, text)):
        return "ltr"
    return "number" if any(map(str.isdigit, text)) else "sign"


def _tokens(phrase: list[Piece]) -> list[_Token]:
    """From left to right."""
    runs: list[tuple[list[Piece], str]] = []
    for piece in phrase:
        kind = _kind(piece.text)
        if (
            runs
            and runs[-1][1] == kind != "sign"
            and (not piece.before or re.match(_VOWEL, piece.text))
        ):
            runs[-1][0].append(piece)
        else:
            runs.append(([piece], kind))
    tokens = (
        _Token(run, kind, min(one.left for one in run), max(one.right for one in run))
        for run, kind in runs
    )
    return sorted(tokens, key=lambda token: token.left + token.right)


def _in_logical_order(phrase: list[Piece], is_rtl: bool) -> list[Piece]:
    """Runs that go against the direction of their line are read from their other end."""
    tokens = _tokens(phrase)
    if is_rtl and any(token.kind == "rtl" for token in tokens):
        tokens.reverse()
        against = "l(?:s*[ln])+|n(?:s?n)+"
    else:
        against = "r[rns]*r"
    # Each token is its kind's initial, and a run of them is a match.
    for run in re.finditer(against, "".join(token.kind[0] for token in tokens)):
        span = tokens[run.start() : run.end()]
        is_parted = any(_are_parted(*pair) for pair in pairwise(span))
        if run[0][0] != "n" or not is_parted:  # two numbers are not one
            tokens[run.start() : run.end()] = reversed(span)
    tokens[0].pieces[0].before = ""
    for previous, token in pairwise(tokens):
        first = token.pieces[0]
        is_close = first.is_joined and token.kind == previous.kind != "rtl"
        touches = not _are_parted(previous, token)
        first.before = "" if touches or (is_close and previous.left < token.left) else " "
    return [piece for token in tokens for piece in token.pieces]


def _are_parted(one: _Token, other: _Token) -> bool:
    return max(one.left - other.right, other.left - one.right) > 0.12 * one.pieces[0].look.size


def _spread(
    phrase: list[Piece], left: float, right: float, view: View, layer: TextLayer
) -> Iterator[Word]:
    """Its words, sharing its width from left to right."""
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
