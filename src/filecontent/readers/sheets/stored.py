"""The values that XLSX stores in cells, as fields: one by one, or faster, a column at a time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .cell_xml import unescaped
from .styles import CellStyle, SharedStrings
from .values import Format, number, numbers, quoted, truth

TRUE = ("1", "true")
_EXACT_DIGITS = 15
_SPECIAL = ("&", "_x", '"', ",", "\n", "\r")


class Speller(NamedTuple):
    one: Callable[[str], str]
    many: Callable[[list[str]], list[str]]


def speller(strings: SharedStrings, kind: str, style: CellStyle) -> Speller:
    """For the cells of one type and style."""
    if kind == "n" and style.number is number:
        return Speller(_plain_number, _plain_numbers)
    if kind == "n":
        return Speller(partial(_number, style.number), partial(_numbers, style))
    if kind == "b":
        return _one_by_one(lambda stored: style.marked(truth(stored.strip() in TRUE)))
    if kind == "s" and style.marks_text:
        return _one_by_one(lambda stored: strings.field(int(stored), style))
    if kind == "s":
        fields = strings.fields
        return Speller(lambda at: fields[int(at)], lambda many: [fields[int(at)] for at in many])
    if kind in ("str", "inlineStr") and style.marks_text:
        return _one_by_one(lambda stored: style.bare_text(unescaped(stored)))
    return Speller(_text, _texts)


def _one_by_one(spell: Callable[[str], str]) -> Speller:
    return Speller(spell, lambda many: list(map(spell, many)))


def _text(stored: str) -> str:
    return quoted(unescaped(stored))


def _texts(many: list[str]) -> list[str]:
    joined = "".join(many)
    return list(map(_text, many)) if any(sign in joined for sign in _SPECIAL) else many


def _number(spell: Format, stored: str) -> str:
    try:
        return spell(float(stored))
    except ValueError:  # some writers leave out the type of a text
        return _text(stored)


def _numbers(style: CellStyle, many: list[str]) -> list[str]:
    try:
        return style.numbers(list(map(float, many)))
    except ValueError:
        return [_number(style.number, stored) for stored in many]


def _plain_number(stored: str) -> str:
    """Most are stored in their shortest form. Excel writes others as 0.14000000000000001."""
    try:
        value = float(stored)
    except ValueError:
        return _text(stored)
    if len(stored) > _EXACT_DIGITS or "E" in stored or (stored[-1] == "0" and "." in stored):
        return number(value)
    return stored.strip()


def _plain_numbers(many: list[str]) -> list[str]:
    if "".join(many).isdigit() and max(map(len, many)) <= _EXACT_DIGITS:
        return many
    try:
        shortest = numbers(list(map(float, many)))
    except ValueError:
        return list(map(_plain_number, many))
    return [
        field if field == stored or len(stored) > _EXACT_DIGITS else _plain_number(stored)
        for field, stored in zip(shortest, many, strict=True)
    ]
