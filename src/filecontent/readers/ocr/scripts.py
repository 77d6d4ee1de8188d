"""Which engine's reading of each line to believe, if any.

The bundled model is confident even about a script that it cannot read. It gives itself away by
finding few characters in a long line.
"""

from __future__ import annotations

import re
from statistics import fmean

from ...document.layout.lines import is_unspaced
from . import tesseract
from .strips import Strip, longest

_SHORT = 2.5  # heights
_LONG = 4
_MIN_DENSITY = 0.9  # Latin letters to a height; print has about 2.5
_MIN_CONFIDENCE = 0.8
_MIN_CONFIDENCE_AMONG_FOREIGN = 0.97
_MIN_TESSERACT_LINE = 0.6
_MIN_TESSERACT_SAMPLE = 0.78
_CONVINCING = 0.93
_CLEARLY_BETTER = 0.04
_VIETNAMESE = re.compile("[ơưƠƯ\u1ea0-\u1ef9]")
_NOT_BUNDLED = re.compile("[\u0370-\u1dff\uac00-\ud7af]")


def believed(strips: list[Strip], language: str | None) -> list[tuple[Strip, str | None]]:
    """Each line with its text, or with None if it is unread. Specks are left out."""
    stated = tesseract.PACKS.get(language or "")
    foreign = _foreign(strips)
    is_mixed = _is_much(foreign, strips)
    is_strict = bool(stated) or is_mixed
    if strips and stated in tesseract.installed():
        sample = longest(foreign)
        is_inverted = bool(sample) and _score(_inverted(sample), stated) > _score(sample, stated)
        return _with_tesseract(_inverted(strips) if is_inverted else strips, stated)
    if not stated and shows_another_script(strips):
        if pack := _best_pack(longest(foreign)):
            return _with_tesseract(strips, pack)
        if is_mixed and (pack := _best_pack(_inverted(longest(foreign)))):
            return _with_tesseract(_inverted(strips), pack)
    return _without_specks([(strip, _bundled(strip, is_strict=is_strict)) for strip in strips])


def shows_another_script(strips: list[Strip]) -> bool:
    """Whether there is writing that Tesseract may read. A blurred label or two is no evidence."""
    foreign = _foreign(strips)
    return _is_much(foreign, strips) or any(strip.length > 2 * _LONG for strip in foreign)


def _foreign(strips: list[Strip]) -> list[Strip]:
    return [strip for strip in strips if _is_foreign(strip) and strip.looks_written]


def _is_much(some: list[Strip], strips: list[Strip]) -> bool:
    return sum(strip.length for strip in some) > 0.15 * sum(strip.length for strip in strips)


def _density(strip: Strip) -> float:
    letters = strip.guess.text.replace(" ", "")
    return sum(2 if is_unspaced(letter) else 1 for letter in letters) / strip.length


def _is_foreign(strip: Strip) -> bool:
    text, confidence = strip.guess
    if _VIETNAMESE.search(text) or len(_NOT_BUNDLED.findall(text)) > 0.3 * len(text) > 1:
        return True
    if strip.length > _LONG and confidence < _MIN_CONFIDENCE:
        return True
    is_sparse = strip.length > _SHORT and _density(strip) < _MIN_DENSITY
    if strip.length > _LONG and confidence < _MIN_CONFIDENCE_AMONG_FOREIGN:
        return is_sparse
    return is_sparse and len(text) < 2 * _inked_length(strip)


def _inked_length(strip: Strip) -> float:
    """In heights, without blanks and the dots that lead to a price."""
    height = len(strip.ink)
    return float(strip.ink[height // 4 : height // 2 + 1].any(axis=0).sum() / height)


def _bundled(strip: Strip, *, is_strict: bool) -> str | None:
    """Beside another script it is strict: "Москва" could pass as "MockBa"."""
    text, confidence = strip.guess
    if not text or confidence < _MIN_CONFIDENCE or _is_foreign(strip):
        return None
    if is_strict:
        has_accents = any(c.isalpha() and not c.isascii() and not is_unspaced(c) for c in text)
        is_sparse = strip.length > 2 and _density(strip) < 1.3
        if has_accents or is_sparse or confidence < _MIN_CONFIDENCE_AMONG_FOREIGN:
            return None
    return text


def _with_tesseract(strips: list[Strip], pack: str) -> list[tuple[Strip, str | None]]:
    images = [strip.image for strip in strips]
    guesses = tesseract.read_lines(images, pack)
    if "eng" in tesseract.installed():
        # English is for the odd name or address. Offered freely, it takes words that are not its.
        mixed = tesseract.read_lines(images, f"{pack}+eng")
        guesses = [
            both if both.confidence > alone.confidence + _CLEARLY_BETTER else alone
            for alone, both in zip(guesses, mixed, strict=True)
        ]
    lines = []
    for strip, (text, confidence) in zip(strips, guesses, strict=True):
        theirs = text if text and confidence >= _MIN_TESSERACT_LINE else None
        ours = _bundled(strip, is_strict=True)
        is_theirs = confidence >= _MIN_TESSERACT_SAMPLE and not text.isascii()
        if ours and strip.length > 2 * _LONG and pack != "vie":
            is_theirs = False  # so long a line would have given another script away
        lines.append((strip, theirs if is_theirs else ours or theirs))
    return _without_specks(lines)


def _best_pack(sample: list[Strip]) -> str | None:
    scores: dict[str, float] = {}
    for pack in tesseract.PACKS.values():
        if pack in tesseract.installed():
            scores[pack] = _score(sample, pack)
            if scores[pack] >= _CONVINCING:
                break
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _MIN_TESSERACT_SAMPLE else None


def _score(sample: list[Strip], pack: str) -> float:
    guesses = tesseract.read_lines([strip.image for strip in sample], pack)
    return fmean(guess.confidence for guess in guesses)


def _inverted(strips: list[Strip]) -> list[Strip]:
    return [strip.turned(2) for strip in strips]


def _without_specks(lines: list[tuple[Strip, str | None]]) -> list[tuple[Strip, str | None]]:
    return [(strip, text) for strip, text in lines if text or strip.length > 1.5]
