"""Dates and times as people type them."""

from __future__ import annotations

import re
from datetime import date, time
from typing import Literal, NamedTuple
from unicodedata import normalize

Order = Literal["day", "month"]
"""Which of the two comes first."""

# English, German, French, Spanish, Italian, Portuguese, Dutch, Scandinavian, Turkish and Russian,
# without accents. Polish and Croatian are left out: they share names for different months.
_MONTHS = (
    "january januar janner janvier enero gennaio janeiro januari ocak января",
    "february februar fevrier febrero febbraio fevereiro februari subat февраля",
    "march marz maerz mrz mars marzo marco maart mrt marts марта",
    "april avril abril aprile nisan апреля",
    "may mai mayo maggio maio mei maj mayıs mayis мая",
    "june juni juin junio giugno junho haziran июня",
    "july juli juillet julio luglio julho temmuz июля",
    "august aout agosto augustus augusti agustos августа",
    "september septembre septiembre settembre setembro eylul сентября",
    "october oktober octobre octubre ottobre outubro ekim октября",
    "november novembre noviembre novembro kasım kasim ноября",
    "december dezember decembre diciembre dicembre dezembro desember aralık aralik декабря",
)
_MONTH = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,6})0*)?)?\s?(?:([ap])\.?m\.?)?"
_TIME = re.compile(rf"(?:^|(?<=\d)t|,?\s){_CLOCK}$", re.ASCII | re.IGNORECASE)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_YEAR, _DAY = r"(?P<y>\d{4}|\d\d)", r"(?P<d>\d\d?)(?:st|nd|rd|th|er)?"
_NAME = r"(?P<m>[a-zıа-я]+)\.?"
_IN_ORDER = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?P<y>\d{4})[-/.年년] ?(?P<m>\d\d?)[-/.月월] ?(?P<d>\d\d?)[.日일]?",
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?(?:de |of )?{_NAME},?[-/ ]?(?:de )?{_YEAR}(?: ?г\.?| года)?",
        rf"(?P<y>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
    )
]
_EITHER_ORDER = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", re.ASCII)
_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST = 50
CENTURY_TURN = 69
"""A year of two digits from this on is of the 1900s, as in POSIX."""


class Moment(NamedTuple):
    days: dict[Order, str]
    """In ISO form, by each order in which it makes sense. A time alone has none."""
    clock: str
    has_short_year: bool = False

    def read(self, order: Order) -> str:
        day = self.days.get(order) or next(iter(self.days.values()), "")
        return f"{day} {self.clock}".strip()


def moment_of(text: str) -> Moment | None:
    if len(text) > _LONGEST:
        return None
    text = " ".join(normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text))).lower().split())
    clock = ""
    if found := _TIME.search(text):
        text, clock = text[: found.start()], _clock(*found.groups(""))
        if not clock or not text:
            return Moment({}, clock) if clock else None
    days: dict[Order, str]
    if found := _EITHER_ORDER.fullmatch(text):
        first, sign, second, year = found.groups()
        if len(year) == 2 and sign == "." and len(first + second) < 4:
            return None  # a version, such as 1.2.10
        days = {"day": _day(year, second, first), "month": _day(year, first, second)}
    elif found := next(filter(None, (one.fullmatch(text) for one in _IN_ORDER)), None):
        year = found["y"]
        day = _day(year, found["m"], found["d"])
        days = {"day": day, "month": day}
    else:
        return None
    days = {order: day for order, day in days.items() if day}
    return Moment(days, clock, len(year) == 2) if days else None


def _day(year: str, month: str, day: str) -> str:
    century = 0 if len(year) > 2 else 1900 if int(year) >= CENTURY_TURN else 2000
    try:
        return date(century + int(year), _MONTH.get(month) or int(month), int(day)).isoformat()
    except ValueError:  # no month's name, or no day of the calendar
        return ""


def _clock(hour: str, minute: str, second: str, fraction: str, half: str) -> str:
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    try:
        return time(hours, int(minute), int(second or 0), int(fraction.ljust(6, "0"))).isoformat()
    except ValueError:  # a duration, such as 30:15
        return ""
