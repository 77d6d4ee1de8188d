"""A cell's value as a field of CSV. A number is as stored, unless its format makes it a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache, partial
from math import isfinite
from struct import pack, unpack, unpack_from

Format = Callable[[float], str]

ERRORS = {
    0x00: "#NULL!",
    0x07: "#DIV/0!",
    0x0F: "#VALUE!",
    0x17: "#REF!",
    0x1D: "#NAME?",
    0x24: "#NUM!",
    0x2A: "#N/A",
    0x2B: "#GETTING_DATA",
}
"""By their codes in the binary formats."""

_NEEDS_QUOTES = re.compile(r'[",\n\r]')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|standard')
_ELAPSED = re.compile(r"\[[hms]+\]")
_CALENDAR = re.compile(r"[dmyhs]")
# Of the formats that a file need not spell out, only the kind matters.
_BUILT_IN = dict.fromkeys([*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)], "d")
_BUILT_IN[46] = "[h]"
_DAY = 86_400_000
_EPOCH, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
_FALSE_LEAP_DAY = 60  # Excel counts a 29 February 1900


def quoted(text: str) -> str:
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""').replace("\r\n", "\n") + '"'
    return text


def truth(value: object) -> str:
    return "TRUE" if value else "FALSE"


def number(value: float) -> str:
    return repr(value).removesuffix(".0")


def duration(days: float) -> str:
    if not isfinite(days * _DAY):
        return number(days)
    minutes, milliseconds = divmod(round(abs(days) * _DAY), 60_000)
    seconds = f"{milliseconds / 1000:06.3f}".removesuffix(".000")
    return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"


def formats(ids: Iterable[int], codes: Mapping[int, str], is_1904: bool) -> dict[int, Format]:
    """By style, from the id of each style's number format and the `codes` that the file defines."""
    by_id = {key: _format(code, is_1904) for key, code in {**_BUILT_IN, **codes}.items()}
    return {style: by_id.get(key, number) for style, key in enumerate(ids)}


def packed_number(data: bytes, at: int) -> float:
    """A binary sheet's number of four bytes: a whole one or a cut float, perhaps in hundredths."""
    packed: int = unpack_from("<i", data, at)[0]
    value = packed >> 2 if packed & 2 else unpack("<d", pack("<4xi", packed & ~3))[0]
    return float(value / 100 if packed & 1 else value)


@lru_cache(1024)
def _format(code: str, is_1904: bool) -> Format:
    fields = _LITERAL.sub("", code.lower()).partition(";")[0]
    if _ELAPSED.search(fields):
        return duration
    return partial(_moment, is_1904) if _CALENDAR.search(fields) else number


def _moment(is_1904: bool, days: float) -> str:
    if -1 < days < 0:
        return duration(days)
    counted = days + 1 if 1 <= days < _FALSE_LEAP_DAY and not is_1904 else days
    try:
        moment = (_EPOCH_1904 if is_1904 else _EPOCH) + timedelta(0, 0, 0, round(counted * _DAY))
    except (OverflowError, ValueError):  # outside the calendar, or not a number
        return number(days)
    if days and days % 1 == 0:
        return moment.date().isoformat()
    shown = moment.time() if 0 <= days < 1 else moment
    return shown.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
