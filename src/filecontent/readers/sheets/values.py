"""A cell's value as a field of CSV."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, timedelta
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
_DAY = 86_400_000
_EPOCH, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
_FALSE_LEAP_DAY = 60  # Excel counts a 29 February 1900


def quoted(text: str) -> str:
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""').replace("\r\n", "\n") + '"'
    return text


def unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"') if field.startswith('"') else field


def truth(value: object) -> str:
    return "TRUE" if value else "FALSE"


def number(value: float) -> str:
    """Without the noise of binary arithmetic, which makes 0.30000000000000004 of 0.1 + 0.2."""
    text = repr(value).removesuffix(".0")
    if len(text) > 16 and ("00000" in text[-8:] or "99999" in text[-8:]) and abs(value) < 1e10:
        return repr(float(f"{value:.15g}")).removesuffix(".0")
    return text


def duration(days: float) -> str:
    if not isfinite(days * _DAY):
        return number(days)
    minutes, milliseconds = divmod(round(abs(days) * _DAY), 60_000)
    seconds = f"{milliseconds / 1000:06.3f}".removesuffix(".000")
    return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"


def packed_number(data: bytes, at: int) -> float:
    """A binary sheet's number of four bytes: a whole one or a cut float, perhaps in hundredths."""
    packed: int = unpack_from("<i", data, at)[0]
    value = packed >> 2 if packed & 2 else unpack("<d", pack("<4xi", packed & ~3))[0]
    return float(value / 100 if packed & 1 else value)


def moment(is_1904: bool, days: float) -> str:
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
