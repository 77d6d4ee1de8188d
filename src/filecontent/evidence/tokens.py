"""What counts when a quote is compared with a file: its letters, and its numbers as wholes.

A text's key holds only that, so finding a quote begins as finding one string in another.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

# Control characters, which `prepared` takes out of every text, carry the structure.
CELL = "\x1f"
HIDDEN = "\x02\x03"
RAISED = "\x04\x05"
REPEATED = "\x06\x07"
"""Around a cell that spans rows, in the rows after its first."""
_EDGE = "\x01"

CURRENCY = "[$¢-¥֏؋৳฿₠-⃀]"
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff"
UNSPACED += "\uff66-\uff9f\U00020000-\U0003ffff"
"""The scripts in which a word may begin or end at any letter."""
_SYMBOLS = "%‰<>≤≥≠±+=×÷⁄☐☒☑✓✔✗✘▲△▼"
_CODES = "USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|RMB|SEK|NOK|DKK|PLN|CZK|HUF|RON|NZD|SGD|HKD|KRW|ZAR"
_CODES += "|BRL|MXN|AED|SAR|ILS|THB|MYR|IDR|TWD|RUB|UAH"
MONEY = rf"(?:[A-Z]{{0,2}}{CURRENCY}|{_CODES}|(?:[kK]r|Rs|S?Fr)\.?|zł|Kč)"
SCALE_SIGN = "[十百千万萬亿億兆천만억]"
_NUMERAL = "[〇零一二两兩三四五六七八九十百千万萬亿億兆壹贰貳叁參肆伍陆陸柒捌玖拾佰仟]"
IN_NUMERAL = re.compile(rf"(?<={_NUMERAL}){_NUMERAL}|(?<={SCALE_SIGN})\d")
"""Matches where a number in Chinese numerals goes on."""
_UNIT = rf"(?:%|{MONEY}|(?i:[mb]illion|thousand|bn|[kmx]))"
_FIGURES = r"(?:(?<![\w.)])\.)?\d++(?:[.,'/:]\d++)*+"
_SIGN = rf"(?:(?:(?<![\w)%-])|(?<=[{UNSPACED}]))-|(?<=[A-Z]{{3}})-(?=\d+[.,]\d))(?:{MONEY} ?)?"
_IN_BRACKETS = rf"\s*(?:{MONEY}\s*)?-?{_FIGURES}(?: (?=\d{{3}}){_FIGURES})*+\s*{_UNIT}?\s*\)"
_NUMBER = re.compile(
    rf"(?=[-(.\d])(\((?={_IN_BRACKETS})\s*(?:{MONEY}\s*)?|)"
    rf"({_SIGN}|)({_FIGURES}(?:(?<=[.,]\d\d)-(?!\w))?)"
)
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹⁺⁻⁽⁾]+")
_BETWEEN_RAISED = re.compile(rf"{RAISED[1]}(, ?|-){RAISED[0]}(?=\d)")
_AROUND_RAISED = re.compile(rf"\({RAISED[0]}(\d[\d, -]*){RAISED[1]}\)")
_STRUCK = re.compile("(?<!~)~~([^~]++)~~")  # in a quote, a sheet's cell or a Markdown file
_ALIKE = (
    dict.fromkeys("‐‑‒–—―−﹣", "-")
    | dict.fromkeys("‘’‚‛ʼ′´", "'")
    | {"٫": ".", "٬": ",", "٪": "%", "…": "...", "ـ": "", "İ": "I"}
)


class _Table(dict[int, str]):
    """For `str.translate`, filled as characters are met."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change

    def __missing__(self, code: int) -> str:
        self[code] = changed = self._change(chr(code))
        return changed


def _usual(char: str) -> str:
    kind = unicodedata.category(char)
    if char in _ALIKE:
        return _ALIKE[char]
    if char.isspace():
        return char if char == "\n" else "\t" if kind == "Cc" else " "
    if kind in ("Cc", "Cf"):
        return ""
    if char.isdecimal():
        return str(int(char))
    if "₀" <= char <= "₉" or "！" <= char <= "～" or "￠" <= char <= "￦":
        return unicodedata.normalize("NFKC", char)
    return char


def _counted(char: str) -> str:
    if char in _SYMBOLS or char == _EDGE:
        return char
    if unicodedata.category(char)[0] not in "LMN":
        return ""
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())


_USUAL = _Table(_usual)
_COUNTED = _Table(_counted)
_SPACED = _Table(lambda char: char if char == "-" else _counted(char) or " ")
_KINDS = _Table(lambda char: "s" if char in _SYMBOLS else "w" if _counted(char) else " ")
_WORD = re.compile("w+|s")
_SIGNS = str.maketrans({CELL: " "} | dict.fromkeys(HIDDEN + RAISED + REPEATED, ""))


class Token(NamedTuple):
    key: str
    start: int
    end: int

    @property
    def is_number(self) -> bool:
        return self.key[0] == _EDGE

    @property
    def bare(self) -> str:
        """Its key without the signs that bound a number."""
        return self.key.strip(_EDGE)


def prepared(text: str) -> str:
    """With one form of each dash, space and digit, and nothing invisible."""
    usual = gathered(_SUPERSCRIPTS.sub(_raised, text.translate(_USUAL)))
    return _STRUCK.sub(lambda found: within(HIDDEN, found[1].replace("\n", " ")), usual)


def gathered(text: str) -> str:
    """With the commas and brackets of raised numbers raised too, which "(¹)" does not show."""
    if RAISED[0] not in text:
        return text
    return _AROUND_RAISED.sub(within(RAISED, r"(\1)"), _BETWEEN_RAISED.sub(r"\1", text))


def _raised(found: re.Match[str]) -> str:
    return within(RAISED, unicodedata.normalize("NFKC", found[0]).replace("−", "-"))


def within(signs: str, text: str) -> str:
    return signs[0] + text.replace(signs[0], "").replace(signs[1], "") + signs[1]


def is_within(signs: str, text: str, at: int) -> bool:
    return text.rfind(signs[0], 0, at) > text.rfind(signs[1], 0, at)


@cache
def _spans(signs: str) -> re.Pattern[str]:
    # Digits that are raised right after a digit may be an exponent, which is part of the number.
    exponent = r"(?!(?<=\d.)[-+]?\d)" if signs == RAISED else ""
    return re.compile(f"{signs[0]}{exponent}[^{signs[1]}]*{signs[1]}")


def without(signs: str, text: str) -> str:
    """Without what stands between these signs. Its cells stay, so that columns keep count."""
    if signs[0] not in text:
        return text
    return _spans(signs).sub(lambda found: CELL * found[0].count(CELL), text)


def plain(text: str) -> str:
    return " ".join(without(REPEATED, text).translate(_SIGNS).split())


def spelled(text: str) -> str:
    """With its gaps as they are, a tab between cells, and "^" before raised digits."""
    return re.sub(rf"{RAISED[0]}(?= ?\d)", "^", text).replace(CELL, "\t").translate(_SIGNS)


def key_of(text: str) -> str:
    """The keys of its tokens in one string, at a fraction of their cost."""
    parts = _NUMBER.split(text)
    if len(parts) == 1:
        return text.translate(_COUNTED)
    words = _EDGE.join(parts[::4]).translate(_COUNTED).split(_EDGE)
    numbers = map(_number_key, parts[1::4], parts[2::4], parts[3::4])
    return "".join(map(str.__add__, words, numbers)) + words[-1]


def words_of(text: str) -> str:
    """Its letters as a key has them, with its hyphens, and spaces for the rest."""
    return text.translate(_SPACED)


def _number_key(bracket: str, sign: str, figures: str) -> str:
    return f"{_EDGE}{bracket[:1]}{sign[:1]}{figures}{_EDGE}"


def tokens_of(text: str) -> list[Token]:
    kinds = text.translate(_KINDS)
    tokens: list[Token] = []
    at = 0
    for number in (*_NUMBER.finditer(text), None):
        for word in _WORD.finditer(kinds, at, number.start() if number else len(text)):
            start, end = word.span()
            if re.search(f"[{UNSPACED}]", text[start:end]):
                tokens += (Token(_COUNTED[ord(text[i])], i, i + 1) for i in range(start, end))
            else:
                tokens.append(Token(text[start:end].translate(_COUNTED), start, end))
        if number:
            tokens.append(Token(_number_key(*number.groups()), *number.span()))
            at = number.end()
    return tokens
