"""The looks of a Word document's runs, whether set on them or by a style."""

from __future__ import annotations

import re

from lxml.etree import Element

from ...document.colours import SIGNALS, name_of, name_of_fill, name_of_signal
from ...document.model import Style, Text
from ..office.package import Member, local_name
from ..runs import coloured, in_font, is_symbol_font, shifted, styled
from .numbering import VAL, W, inherit, value_of

Looks = dict[str, str]
"""A switch that is off is ""."""

_SCRIPTS: dict[str, Style] = {"superscript": "raised", "subscript": "lowered"}
_SWITCHES: dict[str, Style] = {"strike": "struck", "dstrike": "struck", "vanish": "hidden"}
_MEANINGFUL = rb"w:(?:[pr]Style|numPr|outlineLvl|vertAlign|position|d?strike|vanish|[rp]PrChange|"
_SHADED = rb'shd (?![^>]*w:val="clear"[^>]*w:fill="(?:auto|FFFFFF)")'
_COLOURED = rb'|color (?!w:val="(?:auto|000000)")'
_OF_NO_USE = (
    rb"tcPr>(?:<(?!/w:tcPr>|w:(?:gridSpan|vMerge|tcPrChange|%s))[^>]*+>)*+</w:tcPr>" % _SHADED
    + rb"|(?:proofErr|bookmarkStart|bookmarkEnd|lastRenderedPageBreak)\b[^<>]*+(?<=/)>"
)
# Most of a list of styles is what Word offers in its menus, and the looks of tables.
_UNUSED_STYLES = re.compile(
    rb'<w:(?:lsdException [^<>]*+(?<=/)>|style w:type="table"[^<>]*+(?<!/)>'
    rb"(?:[^<]*+<(?!/?w:style[ >]))*+[^<]*+</w:style>)"
)
_COLOUR_KEYS = ("color", "highlight", "shd")
_HALF_POINTS = re.compile(r"-?\d{1,5}")
_MEANINGFUL_TAGS = [W + name for name in (*_SWITCHES, "vertAlign", "position", "rStyle", "rFonts")]
_MEANINGFUL_TAGS += [W + name for name in _COLOUR_KEYS]
_HIGHLIGHTS = {name: name for name in ("yellow", "green", "blue", "red")}
_HIGHLIGHTS |= {"cyan": "blue", "magenta": "pink"}
_SYMBOL_FONTS = rb'rFonts [^>]*w:ascii="(?:Symbol|W\w+dings)'


class DocxLooks:
    def __init__(self, styles: list[Element]) -> None:
        self._styles = {
            one.get(f"{W}styleId"): _looks(next(one.iterchildren(f"{W}rPr"), None))
            for one in styles
        }
        for looks in self._styles.values():
            looks.update({key: "" for key in _COLOUR_KEYS if looks.get(key, "red") not in SIGNALS})
        inherit(self._styles, {one.get(f"{W}styleId"): value_of(one, "basedOn") for one in styles})
        self._telling = {name: looks for name, looks in self._styles.items() if _tells(looks)}
        # Most of a document's tags only set fonts, tab stops and borders. Without them it parses
        # in half the time. But any font counts if it can take the place of a style's symbols.
        has_symbols = any(is_symbol_font(one.get("font", "")) for one in self._telling.values())
        kept = _MEANINGFUL + (b"rFonts" if has_symbols else _SYMBOL_FONTS)
        # Likewise, black counts only where it can take the place of a style's colour.
        has_colours = any(one.get("color") for one in self._telling.values())
        kept += b"|highlight|%s%s)" % (_SHADED, b"|color " if has_colours else _COLOURED)
        self.meaningless = re.compile(
            rb"<w:(?:rPr>(?:<(?!/w:rPr>|%s)[^>]*+>)*+</w:rPr>" % kept
            + rb"|pPr>(?:<(?!/w:pPr>|%s)[^>]*+>)*+</w:pPr>|%s)" % (kept, _OF_NO_USE)
        )

    def of_paragraph(self, properties: Element) -> Looks:
        looks = self._telling.get(value_of(properties, "pStyle"), {})
        for shading in properties.iterchildren(f"{W}shd"):
            return looks | {"shd": name_of_signal(_background(shading)) or ""}
        return looks

    def of_run(self, properties: Element, paragraph: Looks) -> Looks:
        own = _looks(properties)
        style = self._styles.get(own.get("rStyle", ""), {})
        # A switch that both styles set is off again.
        twice = {
            name: "" for name in ("strike", "vanish") if style.get(name) and paragraph.get(name)
        }
        return paragraph | style | twice | own


def styles_of(document: Member) -> list[Element]:
    roots = (part.package.xml(part.path, _UNUSED_STYLES) for part in document.related("styles"))
    return [style for root in roots for style in root.iter(f"{W}style")]


def shown(text: str, looks: Looks) -> Text:
    return marked(in_font(text, looks.get("font", "")), looks) if looks else text


def marked(text: str, looks: Looks) -> Text:
    script = _SCRIPTS.get(looks.get("vertAlign", ""))
    if not script and "position" in looks and _HALF_POINTS.fullmatch(looks["position"]):
        script = shifted(int(looks["position"]) / 2, text)
    styles = {style: None for name, style in _SWITCHES.items() if looks.get(name)}
    inner = styled(text, (script, *styles) if script else styles)
    return coloured(inner, looks.get("color"), looks.get("highlight") or looks.get("shd"))


def fill_of(cell: Element) -> str:
    for properties in cell.iterchildren(f"{W}tcPr"):
        for shading in properties.iterchildren(f"{W}shd"):
            return name_of_fill(_background(shading)) or ""
    return ""


def _background(shading: Element) -> str:
    return shading.get(f"{W}color" if shading.get(VAL) == "solid" else f"{W}fill", "")


def _tells(looks: Looks) -> bool:
    return shown("a", looks) != "a"


def _looks(properties: Element | None) -> Looks:
    looks: Looks = {}
    for look in () if properties is None else properties.iterchildren(_MEANINGFUL_TAGS):
        name, value = local_name(look.tag), look.get(VAL, "1")
        if name in _SWITCHES:
            looks[name] = "" if value in ("0", "false", "off") else value
        elif name == "highlight":
            looks[name] = _HIGHLIGHTS.get(value.lower().removeprefix("dark"), "")
        elif name in _COLOUR_KEYS:
            looks[name] = name_of(value if name == "color" else _background(look)) or ""
        elif name != "rFonts":
            looks[name] = value
        elif font := look.get(f"{W}ascii") or look.get(f"{W}asciiTheme"):
            looks["font"] = font
    return looks
