"""Texts and queries as the words that SQLite's FTS5 compares, in any script."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from operator import add
from typing import NamedTuple
from unicodedata import normalize

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
"""Marks count as letters, or words in the scripts of India would fall apart at each vowel."""
MOST_WORDS = 100
"""Of a query."""

_FOREIGN = re.compile(r"[^\0-\x7f]+")
# Accents, Hebrew and Arabic vowel points, and what only stretches, joins or hyphenates a word.
_OPTIONAL = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"
    "\u200c\u200d\u2060\ufe00-\ufe0f]"
)
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where no space marks the end of a word's stem.
_UNSPACED = (
    "[\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096"
    "\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]"
)
_RUN = re.compile(f"{_UNSPACED}+")
_LAST_OF_RUN = re.compile(rf"(?<={_UNSPACED})({_UNSPACED}) \1(?= )")
_ARABIC_ARTICLE = re.compile(r"\b(?:[وفبك]?ال|لل)(?=\w\w)")
_VARIANTS = str.maketrans("ıłøđىیکة٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ilodييكه" + "0123456789" * 2)
_LETTER = r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff\u0e01-\u0ecd\u1000-\u103f\u1780-\u17d3])"
_WORD = re.compile(f"{_LETTER}+")
_COMPOUND = re.compile(f"{_LETTER}+(?:[-_.,:/@&]{_LETTER}+)*")
_PART = re.compile(r"\d+|\D+")
_NUMBER = re.compile(r"([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,20})(?:\.(\d+))?")
_YEAR = re.compile(r"[a-z]{0,2}(19|20)\d\d([-/q]\d{1,4})?")
_ACRONYM = re.compile(r"\([\"“]?([A-Z][A-Z&]{1,6})s?[\"”]?\)")
_STOP_WORDS = frozenset(
    """a about an and any are as at be been being between but by can could did do does during
    each for from had has have he her his how i if in into is it its many me much my no not of on
    or our please s she should so such than that the their them then there these they this those
    to was we were what when where whether which who whom whose why will with would you your
    """.split()
)


def folded(text: str) -> str:
    """Without the differences that a searcher does not type. FTS5 sees to ASCII's."""
    return text if text.isascii() else _FOREIGN.sub(_folded_run, text)


def _folded_run(found: re.Match[str]) -> str:
    # "²" and "™" would become part of the word before them.
    text = re.sub("[²³¹⁰-⁹™¼-¾\ud800-\udfff]", " ", found[0])
    text = normalize("NFC", _OPTIONAL.sub("", normalize("NFKD", text).casefold()))
    return _RUN.sub(_pairs, _ARABIC_ARTICLE.sub("", text).translate(_VARIANTS))


def _pairs(found: re.Match[str]) -> str:
    """With the last character alone, so that each one begins a word."""
    run = found[0]
    return f" {' '.join(map(add, run, run[1:]))} {run[-1]} "


def acronyms_in(text: str) -> Iterator[tuple[str, str]]:
    """Those that it defines, as in "net asset value (NAV)", with their words."""
    for found in _ACRONYM.finditer(text):
        letters = found[1].replace("&", "").lower()
        before = _WORD.findall(folded(text[max(found.start() - 120, 0) : found.start()]).lower())
        for count in range(len(letters), len(letters) + 3):
            words = before[-count:]
            initials = ("".join(w[0] for w in some) for some in (words, _telling(words)))
            if letters in initials:
                yield letters, " ".join(words)
                break


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in _STOP_WORDS]


class Query(NamedTuple):
    """In FTS5's syntax. It quotes only letters and digits, so any text is safe."""

    terms: list[str]
    """Any of them makes a match."""
    phrase: str
    """All of its words in order, if they are a code or too many to stand so by chance."""
    names_year: bool
    is_cut: bool


def query_of(query: str, acronyms: Mapping[str, str]) -> Query:
    compounds = _COMPOUND.findall(_LAST_OF_RUN.sub(r"\1", folded(query).lower()))
    words = [word for compound in compounds for word in _WORD.findall(compound)]
    is_cut, words = len(words) > MOST_WORDS, words[:MOST_WORDS]
    telling = _telling(words) or words
    terms = []
    for compound in compounds[:MOST_WORDS]:
        parts = _WORD.findall(compound)[:MOST_WORDS]
        if number := _NUMBER.fullmatch(compound):
            terms += _spellings(number[1].replace(",", ""), number[2] or "")
            continue
        if parts[1:]:
            terms += [_phrase(*parts), _phrase("".join(parts))]
        if meaning := acronyms.get("".join(parts)):
            terms += [_phrase(meaning), *map(_phrase, _telling(meaning.split()))]
        terms += (term for word in parts if word in telling for term in _forms(word))
    for pair in pairwise(words):
        if _STOP_WORDS.isdisjoint(pair) and not _RUN.match(pair[0]):
            terms.append(_phrase(*pair))
            if pair[1].isdecimal() and pair[0].isalpha():
                terms.append(_phrase("".join(pair)))
    phrase = _phrase(*words) if words[2:] or (words[1:] and not compounds[1:]) else ""
    terms += [phrase] * bool(phrase)
    names_year = any(map(_YEAR.fullmatch, compounds))
    return Query(list(dict.fromkeys(terms)), phrase, names_year, is_cut)


def _phrase(*words: str) -> str:
    return f'"{" ".join(words)}"'


def _forms(word: str) -> list[str]:
    if _RUN.match(word):
        return [_phrase(word) + "*" * (len(word) == 1)]
    if (parts := _PART.findall(word))[1:]:  # "FY2022" is also written "FY 2022" and "2022"
        return [_phrase(word), _phrase(*parts), *(_phrase(it) for it in parts if len(it) > 2)]
    if len(word) > 5 and not word.isascii():  # the stemmer knows only English endings
        return [_phrase(word), f"{_phrase(word[:-2])}*"]
    return [_phrase(word)]


def _spellings(whole: str, fraction: str) -> list[str]:
    """1,284.50 is also 1284.5 and 1.284,50. To FTS5, all signs within a number are spaces."""
    short = fraction.rstrip("0")
    fractions = (fraction, short, short.ljust(2, "0")) if fraction else ("",)
    wholes = (whole, f"{int(whole):,}".replace(",", " "))
    return [_phrase(f"{one} {other}".strip()) for one in wholes for other in fractions]


def stems_of(terms: list[str]) -> set[str]:
    """How their words begin: enough to tell which part of a passage matched."""
    words = _telling(_WORD.findall(" ".join(terms)))
    return {word[: max(len(word) - 3, 4)] if word.isalpha() else word for word in words}
