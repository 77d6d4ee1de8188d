"""The XML of cells and shared strings, once it is plain (see `plain_xml`).

It is flat, and may have millions of elements: patterns are several times faster than a parser's
events, and memory holds one piece at a time.
"""

from __future__ import annotations

import re
from html import unescape

from .styles import Font, Run

SETTINGS = r"""[^>"']*+(?:(?:"[^"]*+"|'[^']*+')[^>"']*+)*+"""
"""The rest of a start tag, in whose quotes a ">" may stand."""
TEXT = r"(?:(?<=/>)|([^<]*))"
"""What follows a start tag, unless that was all of its element."""
_ATTRIBUTE = re.compile(r"""([^\s=]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)')|[^\s=]++""")
# rPh is a pronunciation.
_RUN = re.compile(rf"<rPh\b{SETTINGS}>(?:(?<=/>)|.*?</rPh\s*>)|<t\b{SETTINGS}>{TEXT}", re.DOTALL)
_RUN_START = re.compile(rf"<r\b{SETTINGS}>")
_LOOK = re.compile(rf"<(rFont|vertAlign|strike)\b({SETTINGS})>")
_SCRIPTS = {"superscript": 1, "subscript": 2}
_CODED_CHARACTER = re.compile(r"_x(00[0-9A-Fa-f]{2})_")


def attributes(tag: str) -> dict[str, str]:
    return {name: unescape(a or b) for name, a, b in _ATTRIBUTE.findall(tag) if name}


def bare_text(xml: str) -> str:
    return unescaped("".join(_RUN.findall(xml)))


def rich_text(xml: str) -> list[Run]:
    runs: list[Run] = []
    for run in _RUN_START.split(xml):
        looks = {tag: attributes(settings).get("val", "") for tag, settings in _LOOK.findall(run)}
        if text := bare_text(run):
            runs.append((text, font(looks) if "<rPr" in run else None))
    return runs


def font(looks: dict[str, str]) -> Font:
    """From the value of each of its elements."""
    name = looks.get("rFont") or looks.get("name", "")
    is_struck = looks.get("strike", "0") not in ("0", "false")
    return Font.of(name, _SCRIPTS.get(looks.get("vertAlign", ""), 0), is_struck)


def unescaped(text: str) -> str:
    text = unescape(text)
    return _CODED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
