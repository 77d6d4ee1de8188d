"""Whether a quote holds a value: as a number or a date however it is written, or as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

from ..tools.cleaning.dates import Moment, Order, moment_of
from ..tools.cleaning.numbers import number_of
from .conventions import Convention
from .tokens import IN_NUMERAL, UNSPACED, prepared, spelled

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_SAME = str.maketrans("‘’‚“”„‐–‒٫٬", "'''\"\"\"---.,", "\u00ad\u200b\u200e\u200f")
_GROUP_SPACE = re.compile(r"(?<=\d)[\u00a0\u202f\u2009\u2007](?=\d{3}(?!\d))")
_RAISED = re.compile("[⁰¹²³⁴-⁹¼-¾⅐-⅞]")
_DIGITS = re.compile(
    r"(?:(?<![\w.,'])(?<!\d[-/:])[1-9]\d{0,2}(?: \d{3}(?!\d))+|(?<![\w.,)])\.\d+|\d+)"
    r"(?:[.,']\d+)*(?:[eE][-+]\d\d?\b)?"
)
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[£¥€₹₩₽₺₪₫₴₦₱฿円元원]|[A-Z]{3}|(?:[kK]r|Rs|S?Fr|руб)\.?|zł|Kč|R[pM]?|Ft|TL"
    r"|lei|грн|[Ee]uros?)"
)
_SIGN_BEFORE = re.compile(rf"(?:− ?|(?:\t|[|:] ) *- |(?<![a-zA-Z0-9%-])-)(?:{_CURRENCY} ?)?\Z")
_SIGN_AFTER = re.compile(rf"(?: ?{_CURRENCY})?[-−](?![\w.$£€-])")
_DASH_BEFORE = re.compile(rf"(?:(?<!\d )(?<![\d-])- |[▲△] ?)(?:{_CURRENCY} ?)?\Z")
_SIDE = re.compile(rf"(?: ?{_CURRENCY})?\s?[CD][Rr]\b")
_OPENING = re.compile(rf"\(\s*(?:{_CURRENCY}\s*)?\Z")
_CLOSING = re.compile(rf"\s*(?:{_CURRENCY}|%)?\s*\)")
_SCALES = {
    re.compile(rf"\)?\s?(?:{words})(?![a-zA-Z0-9])"): power
    for words, power in {
        "%|(?i:per ?cent|prozent)": -2,
        "‰": -3,
        "[kK]|(?i:thousand|tsd)": 3,
        "万": 4,
        "(?i:lakhs?)": 5,
        "M|(?<! )m|(?i:million(?:s|en)?|mio|mn)": 6,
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
_MYRIADS = re.compile(r"(?<![\d.,])(\d{1,4})[万萬만] ?(\d,\d{3}|\d{3,4})(?![\d.,千百万])")
_COMPACT_DATE = re.compile(r"(?<![\w.,/-])((?:19|20)\d\d)([01]\d)([0-3]\d)(?![.,/-]?\w)")
_YEAR_FOLLOWS = re.compile(r",? (?:19|20)\d\d(?![.,]?\d)")
_PUNCTUATION = re.compile(r'(?<!\d),|,(?!\d)|\.(?!\w)|[*|"^•]')
_NEGATED = re.compile(r"\b(?:not|non|nicht)[\s-]+")
_CODE_GOES_ON = re.compile(r"(?<=\d)(?:[a-z]|[-/]\d)")
_WORD = re.compile(r"\d+|[a-zA-ZÀ-ÿ]+|[日일]")
_CLOCK = re.compile(
    r"(?<![\d:.+])(\d\d?)(?:[:h](\d\d)(:\d\d(?:\.\d+)?)?|\.(\d\d)(?= ?(?:uhr|[ap]\.?m)\b)"
    r"|(?= ?(?:uhr\b|[ap]\.?m\b)))(?![\d:])( ?[ap]\.?m\b)?"
)
_ZONE = re.compile(r"(?<=:\d\d)(?:\.0+)?(?:Z|[-+]\d\d:\d\d)$")
_WORDS_IN_A_DATE = 6
_NEARBY = 12  # characters, enough for a sign and a currency


class Setting(NamedTuple):
    """A quote as the file spells it, with a tab between cells."""

    before: str
    words: str
    after: str
    convention: Convention = Convention()


def holds(quote: str, value: object, setting: Setting | None = None) -> bool:
    """Whether the value, as JSON gives it, stands in the quote. A boolean never does.

    A quote may differ from the file in gaps and punctuation, and may leave a sign outside. So the
    `setting`, if there is one, decides how its numbers and dates are read.
    """
    if isinstance(value, list):
        return bool(value) and all(holds(quote, one, setting) for one in value)
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        return False
    before, words, after, convention = setting or Setting("", quote, "")
    if "− " in quote:  # a setting has one form of dash
        words = words.replace("- ", "− ")
    read = Setting(_normal(before), _normal(words), _normal(after), convention)
    if not isinstance(value, str) or _PLAIN_NUMBER.fullmatch(value.strip()):
        return Decimal(str(value)) in _numbers(read)
    text = _normal(value).strip()
    moment = moment_of(_ZONE.sub("", text))
    if moment and _holds_moment(read, moment):
        return True
    if (amount := number_of(text)) and re.search(r"[.,]\d\d?(?!\d)|[$£€]", text):
        readings = {Decimal(one) for one in amount.readings.values()}
        if readings.isdisjoint(_numbers(read)):  # its digits may be there without their sign
            return False
    if not _holds_text(_normal(quote), text, bool(moment)):
        return False
    whole, text = "".join(read[:3]), _normal(spelled(prepared(value)))
    spellings = (whole, whole.replace("-\n", ""), whole.replace("-\n", "\n"))
    return not setting or any(_holds_text(one, text, bool(moment)) for one in spellings)


def _normal(text: str) -> str:
    """A space that does not break is no gap between numbers, and a raised digit is none of one."""
    text = _RAISED.sub(r"^\g<0>", _GROUP_SPACE.sub("'", text))
    text = normalize("NFKC", text).translate(_SAME)
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def _holds_text(quote: str, value: str, is_date: bool) -> bool:
    """Not inside a word, in scripts that part their words, nor inside a number or a code."""
    quote, value = (_PUNCTUATION.sub(" ", one.casefold()) for one in (quote, value))
    letters = "".join(value.split())
    kept = [at for at, character in enumerate(quote) if not character.isspace()]
    joined = "".join(quote[at] for at in kept)
    inside = {at for one in _DIGITS.finditer(quote) for at in range(one.start() + 1, one.end())}
    inside.update(one.end() for one in re.finditer("[a-zß-ӿ](?=[a-zß-ӿ])", quote))
    inside.update(one.start() for one in IN_NUMERAL.finditer(quote))
    inside.update(one.end() for one in _NEGATED.finditer(quote))
    at = joined.find(letters) if letters else -1
    while at >= 0:
        start, end = kept[at], kept[at + len(letters) - 1] + 1
        if inside.isdisjoint((start, end)) and (is_date or not _CODE_GOES_ON.match(quote, end)):
            return True
        at = joined.find(letters, at + 1)
    return False


def _numbers(setting: Setting) -> set[Decimal]:
    """Every reading of its numbers that their style allows. Of a date, only the year counts."""
    quote = _DATE_IN_DIGITS.sub(lambda date: f";{date[1] or date[4] or ''};", setting.words)
    quote = _MYRIADS.sub(lambda found: f"{found[1]}{found[2].replace(',', ''):0>4}", quote)
    if setting.convention.group:  # then a space is no such sign
        quote = re.sub(r"(?<=\d) (?=\d)", "\t", quote)
    written = list(_written(quote))
    shown = {mark for *_, readings in written if len(readings) == 1 for mark in readings}
    shown = set(setting.convention.mark) or shown
    numbers = set()
    for start, end, readings in written:
        before = (setting.before + quote[max(start - _NEARBY, 0) : start])[-_NEARBY:]
        after = (quote[end : end + _NEARBY] + setting.after)[:_NEARBY]
        marks = shown & set(readings) or set(readings)
        if len(marks) > 1 and "," in quote[start:end] and before.rstrip().endswith((*"$£¥₹",)):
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
    """Both where people write either so: "VAT (19%)", "Total - 36.50", "36.50 CR"."""
    if _SIGN_BEFORE.search(before) or _SIGN_AFTER.match(after):
        return ("-",)
    if re.search(r"[a-zA-Z]-$", before) and re.search(r"[.,]\d\d$", digits):
        return ("-",)  # "EUR-36.50", unlike "INV-42"
    if re.search("[▲△] ?¥?$", before) and re.search(f"[{UNSPACED}¥]", before + after):
        return ("-",)  # elsewhere it may be an arrow
    if _OPENING.search(before) and (closing := _CLOSING.match(after)):
        return ("", "-") if "%" in closing[0] else ("-",)
    return ("", "-") if _DASH_BEFORE.search(before) or _SIDE.match(after) else ("",)


def _holds_moment(setting: Setting, moment: Moment) -> bool:
    """A type for dates with times makes midnight of a date alone."""
    clocks = set(_clocks(setting.words))
    if moment.days and not clocks:
        clocks = {"00:00:00"}
    days = set(moment.days.values())  # one that has two readings must stand there as it is
    is_on_day = not days or (len(days) == 1 and days <= _days(setting))
    return is_on_day and (not moment.clock or moment.clock in clocks)


def _clocks(quote: str) -> Iterator[str]:
    for found in _CLOCK.finditer(quote.lower()):
        hour, minute, seconds, dotted, half = found.groups("")
        if moment := moment_of(f"{hour}:{minute or dotted or '00'}{seconds}{half}"):
            yield moment.clock


def _days(setting: Setting) -> set[str]:
    """One date that leaves no doubt whether the day or the month comes first settles the others."""
    dates = list(_dates(setting.words, setting.convention.order == "month"))
    shown: set[str] = {order for days in dates if len(days) == 1 for order in days}
    shown = shown or {setting.convention.order}
    return {days[one] for days in dates for one in [it for it in days if it in shown] or days}


def _dates(quote: str, is_month_first: bool) -> Iterator[dict[Order, str]]:
    quote = re.sub(r"(?<=\d)\s+(?=[年月日년월일])", "", _COMPACT_DATE.sub(r"\1-\2-\3", quote))
    words, taken = list(_WORD.finditer(quote)), 0
    for at, first in enumerate(words):
        for last in reversed(words[at + 2 : at + _WORDS_IN_A_DATE]):
            text = quote[first.start() : last.end()]
            if first.start() < taken or ":" in text or re.match(r"[.:]\d", quote[last.end() :][:2]):
                continue
            if (moment := moment_of(text)) and (days := moment.days):
                if moment.has_short_year and " " in text and _YEAR_FOLLOWS.match(quote, last.end()):
                    continue  # "No. 12 March 24, 2026"
                taken = last.end()
                # Those who write dates with dots mostly put the day first.
                is_dotted = re.match(r"\d\d?\. ?\d", text) and "day" in days and not is_month_first
                yield {"day": days["day"]} if is_dotted else days
