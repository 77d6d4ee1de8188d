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
from .text_layer import BREAK, Fragment, TextLayer

Position = Callable[[int], float]
"""How far to the right the character at an index of the text is, with its line held upright."""

_LETTER = "[\u05d0-\u05f2\u0621-\u064a\u066e-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]"
_VOWEL = "[\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]"
_WORD = f"{_LETTER}(?:{_LETTER}|{_VOWEL})*+"
_LAM = "\u0644"  # nearly every Arabic ligature has one
_MIRRORED_BRACKETS = re.compile(r"(?<!\S)\)(?=\w)([^()\n]+)\(")

has_letters = re.compile(_LETTER).search


def in_reading_order(
    fragments: list[Fragment], rules: list[Rule], view: View, layer: TextLayer
) -> Upright:
    """A page that is mostly right-to-left is mirrored, so that its first column is at the left."""
    is_mirrored = _is_mostly_rtl(fragments)
    words: list[Word] = []
    lines = lines_of(fragments, 0.7)
    gutters = [gap for line in lines if _has_rtl(line) for gap in _gaps(line)]
    for has_rtl, group in groupby(lines, _has_rtl):
        block = list(group)
        if not has_rtl and not is_mirrored:
            for line in block:
                words += words_of(from_left_to_right(line))
        elif not has_rtl and _stands_apart(block, gutters):
            words += _moved_across(block, view)
        else:
            for line in block:
                words += _line_words(line, is_mirrored, view, layer)
    if is_mirrored:
        width = view.width
        rules = [Rule(width - one.right, one.top, width - one.left, one.bottom) for one in rules]
    return Upright(words, rules, view, is_mirrored)


def _line_words(
    line: list[Fragment], is_mirrored: bool, view: View, layer: TextLayer
) -> Iterator[Word]:
    is_rtl = is_mirrored or _is_mostly_rtl(line)
    for phrase in _phrases(line)[:: -1 if is_mirrored else 1]:
        left, right = _extent(phrase)
        if is_mirrored:
            left, right = view.width - right, view.width - left
        yield from _spread(_in_logical_order(phrase, is_rtl), left, right, view, layer)


def _stands_apart(block: list[list[Fragment]], gutters: list[tuple[float, float]]) -> bool:
    """Whether these lines have words and wide gaps, and are no rows of a right-to-left table."""
    gaps = [gap for line in block for gap in _gaps(line)]
    if not gaps or not any(_kind(fragment.text) == "ltr" for line in block for fragment in line):
        return False
    return not any(left < end and start < right for left, right in gaps for start, end in gutters)


def _moved_across(block: list[list[Fragment]], view: View) -> Iterator[Word]:
    """Its words where the mirror puts the block, but still from left to right."""
    shift = view.width - sum(_extent([fragment for line in block for fragment in line]))
    for line in block:
        for word in words_of(from_left_to_right(line)):
            yield word._replace(left=word.left + shift, right=word.right + shift)


def _extent(fragments: list[Fragment]) -> tuple[float, float]:
    return min(one.left for one in fragments), max(one.right for one in fragments)


def _gaps(line: list[Fragment]) -> list[tuple[float, float]]:
    return [(one[1], two[0]) for one, two in pairwise(map(_extent, _phrases(line)))]


def _has_rtl(line: list[Fragment]) -> bool:
    return any(has_letters(fragment.text) for fragment in line)


def _is_mostly_rtl(fragments: list[Fragment]) -> bool:
    text = "".join(fragment.text for fragment in fragments)
    return len(re.findall(_LETTER, text)) > sum(map(str.isalpha, text)) / 2


def _phrases(line: list[Fragment]) -> list[list[Fragment]]:
    """What wide gaps part, from left to right, each in PDFium's order."""
    phrases: list[list[Fragment]] = []
    edge = 0.0
    for fragment in sorted(line, key=lambda fragment: fragment.left):
        if not phrases or fragment.left - edge > fragment.look.size:
            phrases.append([])
            edge = fragment.right
        phrases[-1].append(fragment)
        edge = max(edge, fragment.right)
    return [sorted(phrase, key=lambda fragment: fragment.start) for phrase in phrases]


class _Token(NamedTuple):
    """Fragments of one kind that PDFium gives without a space."""

    fragments: list[Fragment]
    kind: str
    left: float
    right: float


def _kind(text: str) -> str:
    if has_letters(text) or re.match(_VOWEL, text):
        return "rtl"
    if any(map(str.isalpha, text)):
        return "ltr"
    return "number" if any(map(str.isdigit, text)) else "sign"


def _tokens(phrase: list[Fragment]) -> list[_Token]:
    """From left to right."""
    runs: list[tuple[list[Fragment], str]] = []
    for fragment in phrase:
        kind = _kind(fragment.text)
        if (
            runs
            and runs[-1][1] == kind != "sign"
            and (not fragment.before or re.match(_VOWEL, fragment.text))
        ):
            runs[-1][0].append(fragment)
        else:
            runs.append(([fragment], kind))
    tokens = (
        _Token(run, kind, min(one.left for one in run), max(one.right for one in run))
        for run, kind in runs
    )
    return sorted(tokens, key=lambda token: token.left + token.right)


def _in_logical_order(phrase: list[Fragment], is_rtl: bool) -> list[Fragment]:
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
    tokens[0].fragments[0].before = ""
    for previous, token in pairwise(tokens):
        first = token.fragments[0]
        is_close = first.is_joined and token.kind == previous.kind != "rtl"
        touches = not _are_parted(previous, token)
        first.before = "" if touches or (is_close and previous.left < token.left) else " "
    return [fragment for token in tokens for fragment in token.fragments]


def _are_parted(one: _Token, other: _Token) -> bool:
    return max(one.left - other.right, other.left - one.right) > 0.12 * one.fragments[0].look.size


def _spread(
    phrase: list[Fragment], left: float, right: float, view: View, layer: TextLayer
) -> Iterator[Word]:
    """Its words, sharing its width from left to right."""
    runs = [
        (styles, _logical_text(list(alike), view, layer).split())
        for styles, alike in groupby(phrase, lambda fragment: fragment.styles)
    ]
    step = (right - left) / max(sum(len(text) + 0.3 for _, texts in runs for text in texts), 1)
    main = max(phrase, key=lambda fragment: fragment.look.size)
    size, is_bold = main.look.size, main.look.font.is_bold
    top, bottom = main.base - 0.85 * size, main.base + 0.25 * size
    for styles, texts in runs:
        for text in texts:
            yield Word(text, left, top, left + step * len(text), bottom, size, is_bold, styles)
            left += step * (len(text) + 0.3)


def _logical_text(fragments: list[Fragment], view: View, layer: TextLayer) -> str:
    text, indices = "", []
    for fragment in fragments:
        space = " " * bool(fragment.before and text)
        text += space + fragment.text.replace(BREAK, "-")
        places = range(fragment.start - len(space), fragment.start + len(fragment.text))
        indices += [min(at, fragment.end - 1) for at in places]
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
