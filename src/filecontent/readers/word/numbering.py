"""Word's headings and lists. Clause numbers are not in the text, yet are cited by it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from lxml.etree import Element

from ..office.package import Member
from ..runs import BODY, Role, spelled_number, telling_bullet

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = f"{W}val"
_SETTINGS = tuple(W + name for name in ("pStyle", "numId", "ilvl", "outlineLvl"))
_STYLE, _LIST, _LEVEL, _OUTLINE = _SETTINGS
_HEADING = re.compile(r"(?i)heading ([1-9])|title")


class Level(NamedTuple):
    start: int = 1
    form: str = "bullet"
    pattern: str = ""
    font: str = ""


class Lists:
    """Gives each paragraph its role. Ask for the paragraphs in order."""

    def __init__(self) -> None:
        self.known: dict[Hashable, tuple[Hashable, dict[int, Level]]] = {}
        """Each list's definition and levels. Lists of one definition count together."""
        self.restarts: dict[tuple[Hashable, int], int] = {}
        self._counters: dict[Hashable, dict[int, int]] = {}

    def role(self, outline: int, list_id: Hashable, depth: int) -> Role:
        heading = outline + 1 if 0 <= outline < 9 else 0
        if list_id not in self.known:
            return Role(heading)
        depth = min(depth, 8)
        return Role(heading, depth, self._next_number(list_id, depth))

    def _next_number(self, list_id: Hashable, depth: int) -> str | None:
        definition, levels = self.known[list_id]
        level = levels.get(depth, Level())
        counters = self._counters.setdefault(definition, {})
        following = counters[depth] + 1 if depth in counters else level.start
        counters[depth] = self.restarts.pop((list_id, depth), following)
        for deeper in range(depth + 1, 9):
            counters.pop(deeper, None)
        if level.form == "bullet":
            return telling_bullet(level.pattern, level.font)

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            cited = levels.get(at, Level())
            return spelled_number(counters.get(at, cited.start), cited.form)

        return re.sub(r"%(\d)", number, level.pattern)


class DocxLists(Lists):
    def __init__(self, document: Member, styles: list[Element]) -> None:
        super().__init__()
        self._styles: dict[str | None, dict[object, str]] = {}
        self._read_styles(styles)
        self._definitions: dict[str | None, Element] = {}
        self._unread: dict[str | None, Element] = {}
        """A document defines many more lists than it uses."""
        for root in (member.xml() for member in document.related("numbering")):
            for item in root.iterchildren(f"{W}abstractNum"):
                self._definitions[item.get(f"{W}abstractNumId")] = item
            self._unread |= {item.get(f"{W}numId"): item for item in root.iterchildren(f"{W}num")}
        self._by_style = {
            value_of(item, "styleLink"): key for key, item in self._definitions.items()
        }

    def role_of(self, properties: Element) -> Role:
        own = _settings(properties)
        if not own:
            return BODY
        settings = self._styles.get(own.get(_STYLE), {}) | own
        outline, depth = int(settings.get(_OUTLINE, 9)), int(settings.get(_LEVEL, 0))
        if (list_id := settings.get(_LIST)) in self._unread:
            self._read_list(list_id, self._unread.pop(list_id))
        return self.role(outline, list_id, depth)

    def _read_styles(self, styles: list[Element]) -> None:
        parents = {}
        for style in styles:
            if style.get(f"{W}type") != "paragraph":
                continue
            style_id = style.get(f"{W}styleId")
            properties = next(style.iterchildren(f"{W}pPr"), None)
            settings = {} if properties is None else _settings(properties)
            if heading := _HEADING.fullmatch(value_of(style, "name")):
                settings.setdefault(_OUTLINE, str(int(heading[1] or 1) - 1))
            self._styles[style_id] = settings
            parents[style_id] = value_of(style, "basedOn")
        inherit(self._styles, parents)

    def _read_list(self, list_id: str | None, instance: Element) -> None:
        definitions, key = self._definitions, value_of(instance, "abstractNumId")
        if key in definitions and (style := value_of(definitions[key], "numStyleLink")):
            key = self._by_style.get(style) or key
        levels = _levels(definitions[key]) if key in definitions else {}
        self.known[list_id] = key, levels | _levels(instance)
        for override in instance.iterchildren(f"{W}lvlOverride"):
            if start := value_of(override, "startOverride"):
                self.restarts[list_id, int(override.get(_LEVEL, 0))] = int(start)


def inherit(styles: dict[Any, dict[Any, Any]], parents: Mapping[Any, Hashable]) -> None:
    """Give each style the settings of those that it is based on."""
    for style, parent in parents.items():
        for _ in range(10):  # styles may be based on one another in a circle
            if parent not in parents:
                break
            styles[style], parent = styles[parent] | styles[style], parents[parent]


def _settings(properties: Element) -> dict[object, str]:
    """Of two values the first counts: the second is what a tracked change replaced."""
    found: dict[object, str] = {}
    for setting in properties.iter(_SETTINGS):
        found.setdefault(setting.tag, setting.get(VAL, "0"))
    return found


def _levels(element: Element) -> dict[int, Level]:
    return {
        int(level.get(_LEVEL, 0)): Level(
            int(value_of(level, "start") or 1),
            value_of(level, "numFmt"),
            value_of(level, "lvlText"),
            next((fonts.get(f"{W}ascii", "") for fonts in level.iter(f"{W}rFonts")), ""),
        )
        for level in element.iter(f"{W}lvl")
    }


def value_of(element: Element, name: str) -> str:
    child = next(element.iterchildren(W + name), None)
    return "" if child is None else child.get(VAL, "")
