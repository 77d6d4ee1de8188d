"""What a number format says of a value: its unit, its scale, its pattern. Nothing is rounded."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache, partial
from math import inf, isfinite

from ...document.inline import line
from ...document.model import Styled
from .values import Format, duration, moment, number, numbers, quoted

# Those that a file need not spell out. Of a date only the kind matters, and the currency of the
# others is that of whichever computer shows them.
BUILT_IN = dict.fromkeys([*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)], "d")
BUILT_IN |= {9: "0%", 10: "0%", 46: "[h]"}

_LONGEST_CODE = 1024  # Excel allows 255 characters
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|standard|g/\w+|e[+-][0#]+|/[?#\d]+|.', re.I | re.DOTALL
)
_WHOLE_NUMBER = re.compile(r"general|standard|g/\w+|e[+-][0#]+|/[?#\d]+|@", re.I)
_ELAPSED = re.compile(r"\[[hms]+\]", re.I)
_CONDITION = re.compile(r"\[([<>=]{1,2})\s*(-?\d*\.?\d+)\]")
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = frozenset("0#?")
_CALENDAR = frozenset("dmyhsDMYHS")
_SIGNS = str.maketrans("", "", "()-−–— ")


@dataclass(frozen=True, slots=True)
class _Section:
    """One of the parts between semicolons."""

    condition: tuple[str, float] | None = None
    before: str = ""
    after: str = ""
    has_digits: bool = False
    shift: int = 0
    """The power of ten by which the value is multiplied."""
    zeros: int = 0
    pattern: tuple[str, ...] = ()
    """Placeholders and the texts between them, as for a phone number."""

    @property
    def words(self) -> str:
        return (self.before + self.after).translate(_SIGNS)

    def shown(self, size: float) -> str:
        digits = number(size)
        if self.shift:
            digits = _shifted(digits, self.shift)
        if self.pattern and digits.isdigit():
            digits = _in_pattern(digits, self.pattern)
        elif self.zeros > 1 and "e" not in digits:
            whole, point, fraction = digits.partition(".")
            digits = whole.zfill(self.zeros) + point + fraction
        return f"{self.before}{digits}{self.after}"


@dataclass(frozen=True, slots=True, eq=False)
class _WithUnit:
    """The commonest kind of format, which scales a positive number and puts text around it."""

    before: str
    after: str
    shift: int
    otherwise: Format

    def __call__(self, value: float) -> str:
        if not 0 < value < inf:
            return self.otherwise(value)
        digits = _shifted(number(value), self.shift) if self.shift else number(value)
        return f"{self.before}{digits}{self.after}"

    def many(self, values: list[float]) -> list[str]:
        before, after, digits = self.before, self.after, numbers(values)
        if self.shift:
            digits = [_shifted(one, self.shift) for one in digits]
        return [
            f"{before}{one}{after}" if 0 < value < inf else self.otherwise(value)
            for one, value in zip(digits, values, strict=True)
        ]


def all_spelled(spell: Format, values: list[float]) -> list[str]:
    if spell is number:
        return numbers(values)
    if isinstance(spell, _WithUnit):
        return spell.many(values)
    return list(map(cache(spell), values))  # dates repeat down a column


@lru_cache(1024)
def number_format(code: str, is_1904: bool = False) -> Format:
    parts = _split(code)
    first = parts[0]
    if any(map(_ELAPSED.fullmatch, first)):
        return duration
    for token in first:
        if token in _CALENDAR:
            return partial(moment, is_1904)
        if token in _DIGITS:  # a letter after it is a unit
            break
    sections = [_section(part) for part in parts[:3] if "@" not in part]
    if not code or all(_says_nothing(one, at) for at, one in enumerate(sections)):
        return number
    spell, usual = partial(_spelled, sections), sections[0]
    is_plain = usual.has_digits and usual.shift >= 0 and usual.zeros <= 1
    unit = usual.before + usual.after
    if is_plain and not usual.condition and not usual.pattern and quoted(unit) == unit:
        return _WithUnit(usual.before, usual.after, usual.shift, spell)
    return spell


@lru_cache(1024)
def text_format(code: str) -> Callable[[str], str] | None:
    """None if it leaves a text as it is."""
    parts = _split(code)
    if "@" in parts[-1]:
        at = parts[-1].index("@")
        before, after = _literal(parts[-1][:at]).lstrip(), _literal(parts[-1][at + 1 :]).rstrip()
        return (lambda text: f"{before}{text}{after}") if before or after else None
    if len(parts) < 4 or any(map(_WHOLE_NUMBER.fullmatch, parts[3])):
        return None
    return partial(_replaced, _literal(parts[3]).strip())


def _shifted(digits: str, shift: int) -> str:
    """Times a power of ten, which binary arithmetic would not give exactly."""
    if shift == 2 and digits.startswith("0.") and len(digits) > 4:  # as most percentages are
        return f"{digits[2:4].removeprefix('0')}.{digits[4:]}"
    return f"{Decimal(digits).scaleb(shift).normalize():f}"


def _says_nothing(section: _Section, index: int) -> bool:
    if not section.has_digits:
        return index == 2 and not section.words  # a dash or a blank for zero
    has_marks = section.words if index else section.before or section.after
    return not (has_marks or section.shift or section.pattern or section.zeros > 1)


def _spelled(sections: list[_Section], value: float) -> str:
    if not isfinite(value):
        return number(value)
    section, first = _chosen(sections, value), sections[0]
    if not section.has_digits:
        shown = section.before.strip()
        if not value and first.has_digits and not any(map(str.isalnum, shown)):
            return quoted(first.shown(0))
        return quoted(_replaced(shown, number(value)))
    if section.shift < 0 and not any(map(str.isalpha, section.after)):  # the scale has no name
        return quoted(_replaced("-" * (value < 0) + section.shown(abs(value)), number(value)))
    if value >= 0:
        return quoted(section.shown(abs(value)))
    if section.words != first.words and section.words and not section.condition:
        return quoted(_replaced(section.shown(-value), number(value)))
    # Brackets and red both mean a minus.
    return quoted("-" + (first if section.words == first.words else section).shown(-value))


def _chosen(sections: list[_Section], value: float) -> _Section:
    usual = [(">" if len(sections) > 2 else ">=", 0.0), ("<", 0.0)]
    for section, default in zip(sections[:-1], usual, strict=False):
        comparison, bound = section.condition or default
        if _COMPARISONS[comparison](value, bound):
            return section
    last = sections[-1]
    if last.condition and not _COMPARISONS[last.condition[0]](value, last.condition[1]):
        return _Section(has_digits=True)
    return last


def _replaced(shown: str, stored: str) -> str:
    return f"{stored} (shown as {shown})" if shown else line(Styled("hidden", stored))


def _split(code: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST_CODE]):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _section(tokens: list[str]) -> _Section:
    tests = (test for test in map(_CONDITION.fullmatch, tokens) if test)
    condition = next(((test[1], float(test[2])) for test in tests if test[1] in _COMPARISONS), None)
    places = [at for at, one in enumerate(tokens) if one in _DIGITS or _WHOLE_NUMBER.fullmatch(one)]
    if not places:  # bare letters are a keyword of another language, such as "Geral"
        is_keyword = any(token.isascii() and token.isalpha() for token in tokens)
        return _Section(condition, "" if is_keyword else _literal(tokens), has_digits=is_keyword)
    start, end = places[0], places[-1] + 1
    if set(tokens[start:end]) == {"?"} and _literal(tokens[:start]).rstrip().endswith(("-", "–")):
        return _Section(condition, "-")  # an accountant's zero, with room for the decimals
    start -= tokens[start - 1 : start] == ["."]
    while tokens[end : end + 1] in ([","], ["."]):
        end += 1
    body = tokens[start:end]
    whole = body[: body.index(".")] if "." in body else body
    is_positional = not any(map(_WHOLE_NUMBER.fullmatch, body))
    thousands = tokens[places[-1] : end].count(",")
    if "." in body and whole[-1:] == [","]:
        thousands += 1
    pattern = tuple(one if one in _DIGITS else _literal([one]) for one in whole if one != ",")
    # Spaces between optional digits only group thousands.
    fillers = {*_DIGITS, ""} | ({" "} if "#" in whole and whole.count("0") < 2 else set())
    has_pattern = is_positional and not thousands and "." not in body and set(pattern) - fillers
    return _Section(
        condition,
        _literal(tokens[:start]).lstrip(),
        _literal(tokens[end:]).rstrip(),
        has_digits=True,
        shift=2 * ("%" in tokens[:start] + tokens[end:]) - 3 * thousands,
        zeros=whole.count("0") if is_positional and "," not in whole else 0,
        pattern=pattern if has_pattern else (),
    )


def _literal(tokens: list[str]) -> str:
    """The text that they print, without colours, locales and padding."""
    texts = []
    for token in tokens:
        if token.startswith("[$"):
            texts.append(token[2:-1].partition("-")[0])
        elif token[0] in '"\\':
            texts.append(token[1:].removesuffix('"') if token[0] == '"' else token[1:])
        elif token[0] not in "[_*":
            texts.append(token)
    return re.sub(r"\s+", " ", "".join(texts))


def _in_pattern(digits: str, pattern: tuple[str, ...]) -> str:
    """Filled from the right. The first place takes all the digits that are left."""
    left, shown = list(digits), []
    for token in reversed(pattern):
        if token not in _DIGITS:
            shown.append(token)
        elif left or token == "0":
            shown.append(left.pop() if left else "0")
    return "".join([*left, *reversed(shown)]).lstrip(" -")
