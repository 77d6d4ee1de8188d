"""A cell's value as a field of CSV."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache
from math import isfinite
from struct import Struct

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

_FEW = 100
_FLOAT, _HIGH_HALF = Struct("<d"), Struct("<4xi")
_DAY = 86_400_000
_EPOCH, _EPOCH_1904 = date(1899, 12, 30).toordinal(), date(1904, 1, 1).toordinal()
_FALSE_LEAP_DAY = 60  # Excel counts a 29 February 1900


def quoted(text: str) -> str:
    if "," in text or '"' in text or "\n" in text or "\r" in text:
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


def numbers(values: list[float]) -> list[str]:
    """Each as `number` has it. For the ordinary ones, orjson finds the same digits far sooner."""
    if len(values) < _FEW:
        return list(map(number, values))
    import orjson

    texts = orjson.dumps(values).decode()[1:-1].replace(".0,", ",").removesuffix(".0").split(",")
    # The others may hold noise, need an exponent, or have become null.
    return [
        number(value) if "0000" in text or "99999" in text or "e" in text or "n" in text else text
        for text, value in zip(texts, values, strict=True)
    ]


def duration(days: float) -> str:
    if not isfinite(days * _DAY):
        return number(days)
    minutes, milliseconds = divmod(round(abs(days) * _DAY), 60_000)
    seconds = f"{milliseconds / 1000:06.3f}".removesuffix(".000")
    return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"


def packed_number(packed: int) -> float:
    """A binary sheet's number of four bytes: a whole one or a cut float, perhaps in hundredths."""
    value = packed >> 2 if packed & 2 else _FLOAT.unpack(_HIGH_HALF.pack(packed & ~3))[0]
    return value / 100 if packed & 1 else float(value)


def moment(is_1904: bool, days: float) -> str:
    if -1 < days < 0:
        return duration(days)
    counted = days + 1 if 1 <= days < _FALSE_LEAP_DAY and not is_1904 else days
    try:
        whole_days, milliseconds = divmod(round(counted * _DAY), _DAY)
        day = _day(whole_days + (_EPOCH_1904 if is_1904 else _EPOCH))
    except (OverflowError, ValueError):  # outside the calendar, or not a number
        return number(days)
    if days and days % 1 == 0:
        return day
    time = _minute(milliseconds // 60_000) + _second(milliseconds % 60_000)
    return time if 0 <= days < 1 else f"{day}T{time}"


@lru_cache(16_384)
def _day(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat()


@cache
def _minute(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}:"


@lru_cache(1024)
def _second(milliseconds: int) -> str:
    digits = str(milliseconds).zfill(5)
    return f"{digits[:2]}.{digits[2:]}" if milliseconds % 1000 else digits[:2]
