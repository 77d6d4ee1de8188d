"""The XML of cells and shared strings, once it is plain (see `plain_xml`).

It is flat, and may have millions of elements: patterns are several times faster than a parser's
events, and memory holds one piece at a time.
"""

from __future__ import annotations

import re
from functools import lru_cache
from html import unescape
from typing import NamedTuple

from ...document.addresses import column_name
from .palette import Palette
from .styles import Font, Run

SETTINGS = r"""[^>"']*+(?:(?:"[^"]*+"|'[^']*+')[^>"']*+)*+"""
"""The rest of a start tag, in whose quotes a ">" may stand."""
TEXT = r"(?:(?<=/>)|([^<]*))"
"""What follows a start tag, unless that was all of its element."""
_ATTRIBUTE = re.compile(r"""([^\s=]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)')|[^\s=]++""")
# rPh is a pronunciation.
_RUN = re.compile(rf"<rPh\b{SETTINGS}>(?:(?<=/>)|.*?</rPh\s*>)|<t\b{SETTINGS}>{TEXT}", re.DOTALL)
_RUN_START = re.compile(rf"<r\b{SETTINGS}>")
_LOOK = re.compile(rf"<(rFont|vertAlign|strike|color)\b({SETTINGS})>")
_SCRIPTS = {"superscript": 1, "subscript": 2}
_CODED_CHARACTER = re.compile(r"_x(00[0-9A-Fa-f]{2})_")

_HAS_ENDED = "(?<=/>)"  # an empty element
_ROW_START, _ROW_END = '<row r="([0-9]++)"([^>]*+)>', f"(?:</row>|{_HAS_ENDED})"
# What may stand before a stored value in a cell, and that value with the cell's end.
FORMULA = f"<f[^>]*+>(?:{_HAS_ENDED}|[^<]*+</f>)"
BARE_TEXT = '<is(?<="inlineStr"><is)><t(?:>| xml:space="preserve">)'
STORED = "([^<]++)(?:</v></c>|</t></is></c>)"


def attributes(tag: str) -> dict[str, str]:
    return {name: unescape(a or b) for name, a, b in _ATTRIBUTE.findall(tag) if name}


def bare_text(xml: str) -> str:
    return unescaped("".join(_RUN.findall(xml)))


def rich_text(xml: str, palette: Palette) -> list[Run]:
    runs: list[Run] = []
    for run in _RUN_START.split(xml):
        looks = {tag: attributes(settings) for tag, settings in _LOOK.findall(run)}
        if text := bare_text(run):
            own = font({tag: look.get("val", "") for tag, look in looks.items()})
            own = own.in_colour(palette.of_element(looks.get("color")))
            runs.append((text, own if "<rPr" in run else None))
    return runs


def font(looks: dict[str, str]) -> Font:
    """From the value of each of its elements."""
    name = looks.get("rFont") or looks.get("name", "")
    is_struck = looks.get("strike", "0") not in ("0", "false")
    return Font.of(name, _SCRIPTS.get(looks.get("vertAlign", ""), 0), is_struck)


def unescaped(text: str) -> str:
    text = unescape(text)
    return _CODED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


class Column(NamedTuple):
    """Each list has an item for each row, which is None if the cell has no such thing."""

    settings: list[str]
    """The cell's attributes but for its name."""
    values: list[str | None]
    """As stored: a bare value or text, or the result of a formula."""
    contents: list[str | None]
    """The XML in any other cell."""


class Columns(NamedTuple):
    rows: list[int]
    row_settings: list[str]
    columns: list[Column]


def columns_of(xml: str, width: int, *, is_zero_a_result: bool) -> Columns | None:
    """None unless it is all rows whose cells are named, in order, and within the width.

    One pattern matches a whole row, so that no step is taken in Python for each cell.
    """
    pattern = _row_pattern(width, is_zero_a_result)
    found, step = pattern.split(xml), pattern.groups + 1
    between, names, settings, *cells = (found[at::step] for at in range(step))
    if not names or "".join(between).strip():
        return None
    columns = list(map(Column, cells[::3], cells[1::3], cells[2::3]))
    return Columns([int(name) - 1 for name in names], settings, columns)


@lru_cache(32)
def _row_pattern(width: int, is_zero_a_result: bool) -> re.Pattern[str]:
    """Its groups are the row's number and attributes, and three for each cell, as in `Column`."""
    result = "<v>" if is_zero_a_result else "<v>(?!0<)"
    value = f"(?:<v>|{BARE_TEXT}|{FORMULA}{result}){STORED}"
    # A ">" in an attribute ends no tag. What follows it is no "<", so such a row does not match.
    content = rf"{value}|{_HAS_ENDED}|(?=\s*+<)(.*?)</c\s*>"
    cells = (f'(?><c r="{column_name(at)}[0-9]++"([^>]*+)>(?:{content})|)' for at in range(width))
    return re.compile(_ROW_START + "".join(cells) + _ROW_END, re.DOTALL)
