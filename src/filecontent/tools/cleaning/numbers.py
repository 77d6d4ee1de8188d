"""Numbers as people write them: with groups, decimal commas, signs, brackets and units."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from ..datasets import SEPARATOR
from .runs import shape_of

_CODES = (
    "AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KES|KRW"
    "|MXN|MYR|NGN|NOK|NZD|PHP|PKR|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_CURRENCY = rf"[A-Z]{{0,2}}\$|[£¥€₹₩₽₺₪₫₴₦₱฿￥＄]|{_CODES}|(?:[kK]r|Rs|S?Fr)\.?|zł|Kč|Rp"
_MEASURE = r"[%‰円元원]|Ft|lei|TL|руб\.?|грн|[Ee]uros?|[km]?g|[kcm]?m|m[²³]|lbs?|kWh|°[CF]?|pcs"
_MINUS = "[-−–‒－]"
_NUMBER = re.compile(
    rf"(?P<lead>\(|{_MINUS}|\+)? *+(?P<before>{_CURRENCY})? *+(?P<inner>\(|{_MINUS})? *+"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)(?P<power>[eE][-+]?[0-9]{1,2})?(?:[.,][-–])?"
    rf" *+(?P<close>\)|{_MINUS})? *+(?P<after>{_CURRENCY}|{_MEASURE})? *+(?P<end>\)|{_MINUS})?"
    r"(?: *+(?P<side>[CD][Rr])\.?)?"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|\d{{1,3}}([{group}'’ ])(?:\d{{3}}\1)*\d{{3}}|\d\d?([{group}])(?:\d\d\2)+\d{{3}})"
        rf"(?:[{mark}]\d+)?"
    )
    for mark, group in (".,", ",.")
}
_SPACES = str.maketrans("\u00a0\u202f\u2009\u2007", "    ")
_NARROW = str.maketrans("０１２３４５６７８９．，（）％", "0123456789.,()%")
_LIKE_A_POWER = re.compile(r"\d+E\d+")
"""A code, such as 12E3. Programs write 12e3, 1.2E4 or 1E+04."""
_NO_DIGITS = re.compile(r"[^0-9.,]")
# How a sheet's reader gives a value that its format shows as something else, or hides.
_STORED = re.compile(r"(\S+) \(shown as .*\)|\[hidden: (\S+)\]", re.DOTALL)
_SAME_UNITS = {"EUR": "€", "GBP": "£", "USD": "$", "US$": "$", "INR": "₹", "Rs": "₹", "Rs.": "₹"}
_LONGEST = 80


class Number(NamedTuple):
    readings: dict[str, str]
    """Its plain digits, by each decimal mark with which it makes sense."""
    unit: str
    side: str = ""
    """CR or DR. Which of them is the minus depends on whose account it is."""

    def read(self, mark: str) -> str:
        return self.readings.get(mark) or next(iter(self.readings.values()))


def narrow(text: str) -> str:
    """With ASCII for the wide digits of East Asian typing."""
    return text if text.isascii() else text.translate(_NARROW)


def number_of(text: str) -> Number | None:
    if stored := _STORED.fullmatch(text):
        text = stored[1] or stored[2]
    if len(text) > _LONGEST or not (found := _NUMBER.fullmatch(text.translate(_SPACES))):
        return None
    if _LIKE_A_POWER.fullmatch(text):
        return None
    signs = "".join(filter(None, found.group("lead", "inner", "close", "end")))
    if signs != "()" and (signs[1:] or signs in ("(", ")")):
        return None
    readings = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(found["digits"]):
            digits = _NO_DIGITS.sub("", found["digits"]).replace(",."[mark == ","], "")
            sign = "" if signs in ("", "+") else "-"
            readings[mark] = sign + digits.replace(",", ".") + (found["power"] or "")
    unit = found["before"] or found["after"] or ""
    side = (found["side"] or "").upper()
    return Number(readings, _SAME_UNITS.get(unit, unit), side) if readings else None


number_of_shape = lru_cache(4096)(number_of)


def marks_shown(shapes: Iterable[str]) -> set[str]:
    """The decimal marks that these numbers leave no doubt of."""
    numbers = filter(None, map(number_of_shape, shapes))
    return {mark for one in numbers if len(one.readings) == 1 for mark in one.readings}


def plain_numbers(run: str, shapes: set[str], mark: str) -> str:
    """Each cell as SQL reads it, and empty if it is no number. `shapes` are those of the column."""
    wanted = {shape: _plain_shape(shape, mark) for shape in shapes}
    if all(shape == plain for shape, plain in wanted.items()):
        return run
    # Most shapes only need characters swapped or dropped, which is done for all cells at once.
    table: dict[int, int | None] = dict.fromkeys(map(ord, set("".join(shapes)) - {"9"}))
    table.update(str.maketrans(f"(-−–{mark}", "----."))
    others = {shape for shape, plain in wanted.items() if shape.translate(table) != plain}
    swapped = run.translate(table)
    if not others:
        return swapped
    read = cache(lambda cell: _plain(cell, mark))
    texts = (text.split(SEPARATOR) for text in (run, shape_of(run), swapped))
    return SEPARATOR.join(
        [read(cell) if shape in others else done for cell, shape, done in zip(*texts, strict=True)]
    )


def _plain_shape(shape: str, mark: str) -> str | None:
    """None if it depends on the digits."""
    number = number_of_shape(shape)
    plain = number.read(mark) if number else ""
    return None if "e" in plain.lower() else plain


def _plain(cell: str, mark: str) -> str:
    number = number_of(cell)
    return f"{Decimal(number.read(mark)):f}" if number else ""
