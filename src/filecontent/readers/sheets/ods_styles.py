"""The styles of an OpenDocument spreadsheet. Number formats are put into Excel's codes."""

from __future__ import annotations

import re
from math import ceil, log10
from xml.etree.ElementTree import Element

from ..office.opendocument import STYLE, TEXT
from ..office.package import local_name
from .looks import Look, look_of, unless_link
from .palette import rgb_of
from .styles import PLAIN, CellStyle, Font, spelled_runs

_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_FAMILY = f"{_FO}font-family"
_INDENT = re.compile(r"(\d{0,4}\.?\d+)(cm|mm|in|pt)")
_STEPS = {"cm": 1 / 0.353, "mm": 1 / 3.53, "in": 7.2, "pt": 0.1}  # one is ten points
_FORMATS = {f"{_NUMBER}{kind}-style" for kind in ("number", "percentage", "currency", "text")}
TAGS = {*_FORMATS, f"{STYLE}style"}
_COPY_NUMBER = re.compile(r"(?<=[a-z])\d+$")  # "Symbol1" is a second declaration of Symbol
_MAX_DIGITS = 64
_MAX_ANCESTORS = 16


class Styles:
    def __init__(self) -> None:
        self._sections: dict[str, str] = {}
        self._codes: dict[str, str] = {}
        self._settings: dict[str | None, dict[str, str]] = {}
        self._cells: dict[tuple[str | None, str], CellStyle] = {}
        self.has_looks = False
        self._spans: dict[str | None, Font] = {}

    def add(self, style: Element) -> None:
        name = style.get(f"{STYLE}name", "")
        if style.tag in _FORMATS:
            self._add_format(name, style)
            return
        settings = dict(style.attrib)
        for looks in style:
            if looks.tag.endswith("-properties"):
                settings |= looks.attrib
        if style.get(f"{STYLE}family") == "table-cell":
            self._settings[name] = settings
            self.has_looks = self.has_looks or bool(self.look(name))
        elif style.get(f"{STYLE}family") == "text":
            font = _font(settings).in_colour(rgb_of(settings.get(f"{_FO}color", "")))
            if font != PLAIN:
                self._spans[name] = font

    def of_cell(self, name: str | None, default_code: str) -> CellStyle:
        if (key := (name, default_code)) not in self._cells:
            settings = self._inherited(name)
            code = self._codes.get(settings.get(f"{STYLE}data-style-name", ""), "")
            is_general = code in ("", "0")
            self._cells[key] = CellStyle.of(default_code if is_general else code, _font(settings))
        return self._cells[key]

    def look(self, name: str | None) -> Look:
        settings = self._inherited(name)
        margin = _INDENT.fullmatch(settings.get(f"{_FO}margin-left", ""))
        is_left = settings.get(f"{_FO}text-align") not in ("end", "right")
        steps = float(margin[1]) * _STEPS[margin[2]] if margin and is_left else 0
        fill, text = (rgb_of(settings.get(_FO + one, "")) for one in ("background-color", "color"))
        text = unless_link(text, settings.get(f"{STYLE}text-underline-style", "none") != "none")
        # Excel's steps, which are narrower, must stay apart too.
        return look_of(fill, text, ceil(min(steps, 250) - 0.05))

    def _inherited(self, name: str | None) -> dict[str, str]:
        settings: dict[str, str] = {}
        for _ in range(_MAX_ANCESTORS):
            own = self._settings.get(name, {})
            settings, name = own | settings, own.get(f"{STYLE}parent-style-name")
        return settings

    def spell_spans(self, paragraph: Element) -> None:
        """Write what their fonts mean into their text."""
        for span in paragraph.iter(f"{TEXT}span"):
            if font := self._spans.get(span.get(f"{TEXT}style-name")):
                span.text = _in_place(span.text, font)
                for child in span:
                    child.tail = _in_place(child.tail, font)
                del span.attrib[f"{TEXT}style-name"]

    def _add_format(self, name: str, style: Element) -> None:
        is_percentage = style.tag == f"{_NUMBER}percentage-style"
        own = self._sections[name] = "".join(_code(part, is_percentage) for part in style)
        others = [
            f"[{case.get(f'{STYLE}condition', '').removeprefix('value()').replace('!=', '<>')}]"
            + self._sections.get(case.get(f"{STYLE}apply-style-name", ""), "0")
            for case in style.findall(f"{STYLE}map")
        ]
        # In these places Excel's codes leave the conditions unsaid.
        for at, usual in enumerate((("[>0]", "[>=0]"), ("[<0]",), ("[=0]",))[: len(others)]):
            if others[at].startswith(usual):
                others[at] = others[at].partition("]")[2]
        if style.tag == f"{_NUMBER}text-style" and "@" not in own:
            others += ["" if others else "0"] * (3 - len(others))
        self._codes[name] = ";".join([*others, own or '""'])


def _in_place(text: str | None, font: Font) -> str | None:
    if not text or not (words := text.strip()):
        return text
    return text.replace(words, spelled_runs([(words, font)]), 1)


def _font(settings: dict[str, str]) -> Font:
    name = settings.get(f"{STYLE}font-name") or settings.get(_FAMILY, "").strip("'")
    position = settings.get(f"{STYLE}text-position", "0")
    script = 0 if position.startswith("0") else 1 + position.startswith(("sub", "-"))
    is_struck = settings.get(f"{STYLE}text-line-through-style", "none") != "none"
    return Font.of(_COPY_NUMBER.sub("", name), script, is_struck)


def _code(part: Element, is_percentage: bool) -> str:
    kind = local_name(part.tag)
    if kind in ("text", "currency-symbol"):
        return _escaped(part.text or "", is_percentage)
    if kind != "number":
        return {"text-content": "@", "fraction": "0", "scientific-number": "0"}.get(kind, "")
    zeros = min(int(part.get(f"{_NUMBER}min-integer-digits", 1)), _MAX_DIGITS)
    texts = {
        min(int(text.get(f"{_NUMBER}position", 0)), _MAX_DIGITS): _escaped(text.text or "", False)
        for text in part.findall(f"{_NUMBER}embedded-text")
    }
    places = range(max(zeros - 1, 0, *texts), -1, -1)
    digits = "".join(("0" if at < zeros else "#") + texts.get(at, "") for at in places)
    factor = min(max(float(part.get(f"{_NUMBER}display-factor", 1)), 1), 1e30)
    return digits + "," * int(log10(factor) // 3)


def _escaped(text: str, is_percentage: bool) -> str:
    return "".join(one if one == "%" and is_percentage else f"\\{one}" for one in text)
