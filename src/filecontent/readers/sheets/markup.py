"""The XML of cells and shared strings, scanned in pieces.

It is flat, and may have millions of elements: patterns are several times faster than a parser's
events, and memory holds one piece at a time.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE, iterdecode
from collections.abc import Iterator
from html import escape, unescape
from itertools import chain

from .styles import Font, Run

_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")
_ROOT = re.compile(r"<(\w+:|)(\w+)")
_NOT_MARKUP = re.compile(r"<!\[CDATA\[(.*?)\]\]>|<!--.*?-->", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_RUN = re.compile(r"<rPh\b.*?</rPh>|<t(?:\s[^>]*)?>([^<]*)", re.DOTALL)  # rPh is a pronunciation
_RUN_START = re.compile(r"<r(?:\s[^>]*)?>")
_LOOK = re.compile(r"<(rFont|vertAlign|strike)\b([^>]*)>")
_SCRIPTS = {"superscript": 1, "subscript": 2}
_CODED_CHARACTER = re.compile(r"_x(00[0-9A-Fa-f]{2})_")


def pieces(slices: Iterator[bytes], tag: str) -> Iterator[str]:
    """Cut after elements called `tag`, and without the prefix that some writers give their tags."""
    first = next(slices, b"")
    declared = _ENCODING.match(first)
    encoding = declared[1].decode() if declared else "utf-8"
    if first.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        encoding = "utf-16"
    root = _ROOT.search(_NOT_MARKUP.sub("", first.decode(encoding, "ignore")))
    if root is None:
        raise ValueError("no root element")
    prefix, name = root.groups()
    pending: list[str] = []
    for text in iterdecode(chain([first], slices), encoding):
        elements, end, rest = text.rpartition(f"</{prefix}{tag}>")
        if end:
            yield _plain("".join([*pending, elements, end]), prefix)
            pending = []
        pending.append(rest)
    last = _plain("".join(pending), prefix)
    if not re.search(rf"</{name}\s*>|<{name}\b[^>]*/>", last):
        raise ValueError("the root element does not end")
    yield last


def attributes(tag: str) -> dict[str, str]:
    return {name: unescape(a or b) for name, a, b in _ATTRIBUTE.findall(tag)}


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
    if "_x" in text:
        text = unescape(text.replace("\r\n", "\n"))  # as XML has it; a real return is _x000D_
        return _CODED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), text)
    return unescape(text)


def _plain(xml: str, prefix: str) -> str:
    if "!" in xml:
        xml = _NOT_MARKUP.sub(lambda found: escape(found[1] or ""), xml)
    return xml.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</") if prefix else xml
