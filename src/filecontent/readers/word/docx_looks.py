"""The looks of a Word document's runs, whether set on them or by a style."""

from __future__ import annotations

import re

from lxml.etree import Element

from ...document.model import Style, Text
from ..office.package import Member, local_name
from ..runs import in_font, is_symbol_font, shifted, styled
from .numbering import VAL, W, inherit, value_of

Looks = dict[str, str]
"""A switch that is off is ""."""

_SCRIPTS: dict[str, Style] = {"superscript": "raised", "subscript": "lowered"}
_SWITCHES: dict[str, Style] = {"strike": "struck", "dstrike": "struck", "vanish": "hidden"}
_MEANINGFUL = rb"w:(?:[pr]Style|numPr|outlineLvl|vertAlign|position|d?strike|vanish|[rp]PrChange|"
_OF_NO_USE = (
    rb"tcPr>(?:<(?!/w:tcPr>|w:(?:gridSpan|vMerge|tcPrChange))[^>]*+>)*+</w:tcPr>"
    rb"|(?:proofErr|bookmarkStart|bookmarkEnd|lastRenderedPageBreak)\b[^<>]*+(?<=/)>"
)
# Most of a list of styles is what Word offers in its menus, and the looks of tables.
_UNUSED_STYLES = re.compile(
    rb'<w:(?:lsdException [^<>]*+(?<=/)>|style w:type="table"[^<>]*+(?<!/)>'
    rb"(?:[^<]*+<(?!/?w:style[ >]))*+[^<]*+</w:style>)"
)
_HALF_POINTS = re.compile(r"-?\d{1,5}")
_MEANINGFUL_TAGS = [W + name for name in (*_SWITCHES, "vertAlign", "position", "rStyle", "rFonts")]
_SYMBOL_FONTS = rb'rFonts [^>]*w:ascii="(?:Symbol|W\w+dings)'


class DocxLooks:
    def __init__(self, styles: list[Element]) -> None:
        self._styles = {
            one.get(f"{W}styleId"): _looks(next(one.iterchildren(f"{W}rPr"), None))
            for one in styles
        }
        inherit(self._styles, {one.get(f"{W}styleId"): value_of(one, "basedOn") for one in styles})
        self._telling = {name: looks for name, looks in self._styles.items() if _tells(looks)}
        # Most of a document's tags only set fonts, tab stops and borders. Without them it parses
        # in half the time. But any font counts if it can take the place of a style's symbols.
        has_symbols = any(is_symbol_font(one.get("font", "")) for one in self._telling.values())
        kept = _MEANINGFUL + (b"rFonts" if has_symbols else _SYMBOL_FONTS) + b")"
        self.meaningless = re.compile(
            rb"<w:(?:rPr>(?:<(?!/w:rPr>|%s)[^>]*+>)*+</w:rPr>" % kept
            + rb"|pPr>(?:<(?!/w:pPr>|%s)[^>]*+>)*+</w:pPr>|%s)" % (kept, _OF_NO_USE)
        )

    def of_paragraph(self, properties: Element) -> Looks:
        return self._telling.get(value_of(properties, "pStyle"), {})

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
    return styled(text, (script, *styles) if script else styles)


def _tells(looks: Looks) -> bool:
    return shown("a", looks) != "a"


def _looks(properties: Element | None) -> Looks:
    looks: Looks = {}
    for look in () if properties is None else properties.iterchildren(_MEANINGFUL_TAGS):
        name, value = local_name(look.tag), look.get(VAL, "1")
        if name in _SWITCHES:
            looks[name] = "" if value in ("0", "false", "off") else value
        elif name != "rFonts":
            looks[name] = value
        elif font := look.get(f"{W}ascii") or look.get(f"{W}asciiTheme"):
            looks["font"] = font
    return looks
