"""What OpenDocument's styles say about the looks of text and the markers of lists."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from ...document.colours import name_of, name_of_fill, name_of_signal
from ...document.model import Style, Text
from ..runs import coloured, in_font, is_symbol_font, spelled_number, styled, telling_bullet

NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
TEXT, STYLE = NAMESPACE % "text", NAMESPACE % "style"
_NAME, _FONT = f"{STYLE}name", f"{STYLE}font-name"
_FAMILY, _FACE_FAMILY = (
    f"{NAMESPACE % n}font-family" for n in ("xsl-fo-compatible", "svg-compatible")
)
_POSITION, _STRIKE = f"{STYLE}text-position", f"{STYLE}text-line-through-style"
_DISPLAY = f"{TEXT}display"
_COLOUR, _BACKGROUND = (f"{NAMESPACE % 'xsl-fo-compatible'}{n}color" for n in ("", "background-"))
_SHADING, FILL = "shading", "fill"
FILL_KIND, _FILL_COLOUR = (f"{NAMESPACE % 'drawing'}fill{n}" for n in ("", "-color"))
_MAX_ANCESTORS = 10
OUTLINE = "outline of headings"
"""Stands for the name of the list style that numbers headings."""

Looks = dict[str, str]


class Styles:
    def __init__(self, with_colours: bool) -> None:
        self._with_colours = with_colours
        self._styles: dict[tuple[str, str], tuple[str, Looks]] = {}  # with their parents' names
        self._inherited: dict[tuple[str, str], Looks] = {}
        self._fonts: dict[str, str] = {}
        self._levels: dict[tuple[str | None, str | None], Element] = {}

    def note(self, root: Element) -> None:
        self._inherited.clear()
        for face in root.iter(f"{STYLE}font-face"):
            self._fonts[face.get(_NAME, "")] = face.get(_FACE_FAMILY, "")
        automatic = set(root.iterfind("{*}automatic-styles/*"))
        for style in root.iter(f"{STYLE}style"):
            key = style.get(f"{STYLE}family", "text"), style.get(_NAME, "")
            looks = self._own_looks(style)
            if self._with_colours:
                looks |= _colours(style, is_named=style not in automatic)
            self._styles[key] = style.get(f"{STYLE}parent-style-name", ""), looks
        for style in (*root.iter(f"{TEXT}list-style"), *root.iter(f"{TEXT}outline-style")):
            name = OUTLINE if style.tag == f"{TEXT}outline-style" else style.get(_NAME)
            self._levels |= {(name, level.get(f"{TEXT}level")): level for level in style}

    def looks(self, family: str, name: str) -> Looks:
        if (looks := self._inherited.get((family, name))) is None:
            looks, ancestor = {}, name
            for _ in range(_MAX_ANCESTORS):
                ancestor, own = self._styles.get((family, ancestor), ("", {}))
                looks = own | looks
            self._inherited[family, name] = looks
        return looks

    def start(self, style: str | None, depth: int) -> int:
        level = self._levels.get((style, str(depth + 1)))
        return 1 if level is None else int(level.get(f"{TEXT}start-value", 1))

    def marker(self, style: str | None, numbers: Sequence[int]) -> str | None:
        """As `Item.number`, from the numbers of an item's ancestors and its own."""
        levels = [self._levels.get((style, str(n + 1)), Element("")) for n in range(len(numbers))]
        level = levels[-1]
        if bullet := level.get(f"{TEXT}bullet-char"):
            looks = self.looks("text", level.get(f"{TEXT}style-name", "")) | self._own_looks(level)
            return telling_bullet(bullet, looks.get(_FONT, ""))
        if not level.tag.endswith(("-number", "outline-level-style")):
            return None
        forms = [one.get(f"{STYLE}num-format", "1") or "none" for one in levels]
        spelled = list(map(spelled_number, numbers, forms))
        cited = ".".join(filter(None, spelled[-int(level.get(f"{TEXT}display-levels", 1)) :]))
        prefix, suffix = (level.get(f"{STYLE}num-{end}", "") for end in ("prefix", "suffix"))
        is_bare = cited.isalnum() and not (prefix or suffix)  # it would pass for a word of the item
        return f"{cited}." if is_bare else f"{prefix}{cited}{suffix}".strip()

    def _own_looks(self, style: Element) -> Looks:
        found = style.find(f"{STYLE}text-properties")
        stated = {} if found is None else found.attrib
        looks = {name: stated[name] for name in (_POSITION, _STRIKE, _DISPLAY) if name in stated}
        if font := stated.get(_FONT) or stated.get(_FAMILY):
            font = self._fonts.get(font) or font
            looks[_FONT] = font if is_symbol_font(font) else ""
        return looks


def _colours(style: Element, is_named: bool) -> Looks:
    looks: Looks = {}
    for part in style:
        if part.tag == f"{STYLE}text-properties":
            name = name_of_signal if is_named else name_of
            stated = (key for key in (_COLOUR, _BACKGROUND) if key in part.attrib)
            looks |= {key: name(part.attrib[key]) or "" for key in stated}
            if part.get(f"{STYLE}use-window-font-color") == "true":
                looks[_COLOUR] = ""
        elif background := part.get(_BACKGROUND):
            if part.tag == f"{STYLE}paragraph-properties":
                looks[_SHADING] = name_of_signal(background) or ""
            else:
                looks[FILL] = name_of_fill(background) or ""
        elif part.tag.endswith("}graphic-properties"):  # of a shape, or of a cell on a slide
            if colour := part.get(_FILL_COLOUR):
                looks[FILL] = name_of_fill(colour) or ""
            if kind := part.get(FILL_KIND):
                looks[FILL_KIND] = kind
    return looks


def shown(text: str, looks: Looks) -> Text:
    if not looks:
        return text
    styles: list[Style] = []
    if (position := looks.get(_POSITION, "0").partition(" ")[0]).strip("-0.%"):
        styles.append("lowered" if position.startswith(("sub", "-")) else "raised")
    if looks.get(_STRIKE, "none") != "none":
        styles.append("struck")
    if looks.get(_DISPLAY) == "none":
        styles.append("hidden")
    inner = styled(in_font(text, looks.get(_FONT, "")), styles)
    return coloured(inner, looks.get(_COLOUR), looks.get(_BACKGROUND) or looks.get(_SHADING))
