"""Whether a quote holds a value: as a number or a date however it is written, or as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from unicodedata import normalize

from ..tools.cleaning.dates import Moment, Order, moment_of
from ..tools.cleaning.numbers import number_of
from .tokens import IN_NUMERAL

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_SAME = str.maketrans("‘’‚“”„‐–‒٫٬", "'''\"\"\"---.,", "\u00ad\u200b\u200e\u200f")
_GROUP_SPACE = re.compile(r"(?<=\d)[\u00a0\u202f\u2009\u2007](?=\d{3}(?!\d))")
_RAISED = re.compile("[⁰¹²³⁴-⁹¼-¾⅐-⅞]")
_DIGITS = re.compile(
    r"(?:(?<![\w.,'])(?<!\d[-/:])[1-9]\d{0,2}(?: \d{3}(?!\d))+|(?<![\w.,)])\.\d+|\d+)"
    r"(?:[.,']\d+)*(?:e[-+]\d\d?\b)?"
)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[£¥€₹₩₽₺₪₫₴₦₱฿]|[A-Z]{3}|(?:[kK]r|Rs|S?Fr)\.?|zł|Kč)"
_SIGN_BEFORE = re.compile(rf"(?:− ?|(?<![a-zA-Z0-9%-])-)(?:{_CURRENCY} ?)?$")
_SIGN_AFTER = re.compile(rf"(?: ?{_CURRENCY})?[-−](?![\w.$£€-])")
_DASH_BEFORE = re.compile(rf"(?<!\d )(?<![\d-])- (?:{_CURRENCY} ?)?$")
_OPENING = re.compile(rf"\( ?(?:{_CURRENCY} ?)?$")
_CLOSING = re.compile(rf" ?(?:{_CURRENCY}|%)? ?\)")
_SCALES = {
    re.compile(rf"\)? ?(?:{words})(?![a-zA-Z0-9])"): power
    for words, power in {
        "%|(?i:per ?cent|prozent)": -2,
        "‰": -3,
        "[kK]|(?i:thousand|tsd)": 3,
        "万": 4,
        "(?i:lakhs?)": 5,
        "M|(?i:million(?:s|en)?|mio|mn)": 6,
        "(?i:crores?)": 7,
        "[億亿]": 8,
        "B|(?i:billion|bn|mrd|milliard(?:s|en)?)": 9,
        "(?i:trillion)": 12,
    }.items()
}
_DATE_IN_DIGITS = re.compile(
    r"(?<![\d.,])(?:(\d{4})([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d{4}|\d\d)"
    r"|\d\d?:\d\d(?::\d\d)?)(?!\.?\d)"
)
_WORD = re.compile(r"\d+|[a-zA-ZÀ-ÿ]+|[日일]")
_CLOCK = re.compile(
    r"(?<![\d:.+])(\d\d?)(?:[:h](\d\d)(:\d\d(?:\.\d+)?)?|\.(\d\d)(?= ?(?:uhr|[ap]\.?m)\b)"
    r"|(?= ?(?:uhr\b|[ap]\.?m\b)))(?![\d:])( ?[ap]\.?m\b)?"
)
_ZONE = re.compile(r"(?<=:\d\d)(?:\.0+)?(?:Z|[-+]\d\d:\d\d)$")
_WORDS_IN_A_DATE = 6
_NEARBY = 12  # characters, enough for a sign and a currency


def holds(quote: str, value: object) -> bool:
    """Whether the value, as JSON gives it, stands in the quote. A boolean never does."""
    if isinstance(value, list):
        return bool(value) and all(holds(quote, one) for one in value)
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        return False
    quote = _normal(quote)
    if not isinstance(value, str) or _PLAIN_NUMBER.fullmatch(value):
        return Decimal(str(value)) in _numbers(quote)
    value = _normal(value).strip()
    if (moment := moment_of(_ZONE.sub("", value))) and _holds_moment(quote, moment):
        return True
    return _holds_text(quote, value)


def _normal(text: str) -> str:
    """A space that does not break is no gap between numbers, and a raised digit is none of one."""
    text = _RAISED.sub(r"^\g<0>", _GROUP_SPACE.sub("'", text))
    text = normalize("NFKC", text).translate(_SAME)
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def _holds_text(quote: str, value: str) -> bool:
    """Not inside a word, in scripts that part their words, nor inside a number."""
    quote, letters = quote.casefold(), "".join(value.casefold().split())
    kept = [at for at, character in enumerate(quote) if not character.isspace()]
    joined = "".join(quote[at] for at in kept)
    inside = {at for one in _DIGITS.finditer(quote) for at in range(one.start() + 1, one.end())}
    inside.update(one.end() for one in re.finditer("[a-zß-ӿ](?=[a-zß-ӿ])", quote))
    inside.update(one.start() for one in IN_NUMERAL.finditer(quote))
    at = joined.find(letters) if letters else -1
    while at >= 0:
        if inside.isdisjoint((kept[at], kept[at + len(letters) - 1] + 1)):
            return True
        at = joined.find(letters, at + 1)
    return False


def _numbers(quote: str) -> set[Decimal]:
    """Every reading of its numbers that their style allows. Of a date, only the year counts."""
    quote = _DATE_IN_DIGITS.sub(lambda date: f";{date[1] or date[4] or ''};", quote)
    written = list(_written(quote))
    shown = {mark for *_, readings in written if len(readings) == 1 for mark in readings}
    numbers = set()
    for start, end, readings in written:
        before, after = quote[max(start - _NEARBY, 0) : start], quote[end : end + _NEARBY]
        marks = shown & set(readings) or set(readings)
        if len(marks) > 1 and "," in quote[start:end] and before.rstrip().endswith(("$", "£")):
            marks = {"."}
        powers = [0, *(power for scale, power in _SCALES.items() if scale.match(after))]
        numbers |= {
            Decimal(f"{sign}{Decimal(readings[mark]):f}e{power}")
            for mark in marks
            for sign in _signs(before, quote[start:end], after)
            for power in powers
        }
    return numbers


def _written(quote: str) -> Iterator[tuple[int, int, dict[str, str]]]:
    """Where each number starts and ends, and its digits by each decimal mark that makes sense."""
    for run in _DIGITS.finditer(quote):
        # What is no number as a whole may be a row of them, as in CSV.
        parts = [run] if number_of(run[0]) else re.compile("[^, ]+").finditer(quote, *run.span())
        for part in parts:
            if number := number_of(part[0]):
                readings = number.readings
                if re.match("0[.,]", part[0]):  # no group of thousands begins with a zero
                    readings = {mark: one for mark, one in readings.items() if mark == part[0][1]}
                yield *part.span(), readings


def _signs(before: str, digits: str, after: str) -> tuple[str, ...]:
    """Both where people write either so: "VAT (19%)", "Total - 36.50"."""
    if _SIGN_BEFORE.search(before) or _SIGN_AFTER.match(after):
        return ("-",)
    if re.search(r"[a-zA-Z]-$", before) and re.search(r"[.,]\d\d$", digits):
        return ("-",)  # "EUR-36.50", unlike "INV-42"
    if _OPENING.search(before) and (closing := _CLOSING.match(after)):
        return ("", "-") if "%" in closing[0] else ("-",)
    return ("", "-") if _DASH_BEFORE.search(before) else ("",)


def _holds_moment(quote: str, moment: Moment) -> bool:
    """A type for dates with times makes midnight of a date alone."""
    clocks = set(_clocks(quote))
    if moment.days and not clocks:
        clocks = {"00:00:00"}
    is_on_day = not moment.days or set(moment.days.values()) <= _days(quote)
    return is_on_day and (not moment.clock or moment.clock in clocks)


def _clocks(quote: str) -> Iterator[str]:
    for found in _CLOCK.finditer(quote.lower()):
        hour, minute, seconds, dotted, half = found.groups("")
        if moment := moment_of(f"{hour}:{minute or dotted or '00'}{seconds}{half}"):
            yield moment.clock


def _days(quote: str) -> set[str]:
    """One date that leaves no doubt whether the day or the month comes first settles the others."""
    dates = list(_dates(quote))
    shown = {order for days in dates if len(days) == 1 for order in days}
    return {days[order] for days in dates for order in shown & set(days) or days}


def _dates(quote: str) -> Iterator[dict[Order, str]]:
    words, taken = list(_WORD.finditer(quote)), 0
    for at, first in enumerate(words):
        for last in reversed(words[at + 2 : at + _WORDS_IN_A_DATE]):
            text = quote[first.start() : last.end()]
            if first.start() < taken or ":" in text or re.match(r"[.:]\d", quote[last.end() :][:2]):
                continue
            if (moment := moment_of(text)) and (days := moment.days):
                taken = last.end()
                # Those who write dates with dots put the day first.
                is_dotted = re.match(r"\d\d?\. ?\d", text) and "day" in days
                yield {"day": days["day"]} if is_dotted else days
