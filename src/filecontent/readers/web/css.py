"""The little of CSS that changes what a page says: struck, hidden or coloured text, and signs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from lxml import etree
from lxml.etree import Element

from ...document.losses import Loss
from ...document.model import Style
from ..runs import shifted

if TYPE_CHECKING:
    from cssselect import Selector

Declared = dict[str, str]
_Steps = tuple[etree.XPath, ...]
FindSheet = Callable[[str], str]
"""Given a style sheet's address, its text if it travels with the page."""

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_UP_TO_BRACE = re.compile(r"([^{}]*)([{}]|\Z)")
_DECLARATION = re.compile(
    r"(?:^|;)\s*(text-decoration|vertical-align|display|visibility|list-style|font-family"
    r"|position|top|content|color|background)(?:-line|-type|(?<=background)-color)?\s*:([^;!]*)(!\s*important)?"
)
_TELLING = re.compile(
    r"line-through|^super|^sub$|alpha|latin|roman|zero|dings|^\W*symbol\b|^-?[\d.]+(?:pt|px|em)$"
)
SIDES = frozenset({"before", "after"})
"""The names under which a sign is declared that a style sheet puts beside an element's text."""
_SIGN = re.compile(
    r"""["']\s*(?:([✓✔✗✘✕✖☐☑☒✅❌])|\\0*(271[3-8]|261[0-2]|2705|274c))[^"']{0,8}["']"""
)
_PAINTS = frozenset({"color", "background", "!color", "!background"})
_PICKED = ("span", "b", "strong", "em", "i", "u", "mark", "font", "p", "li", "td", "th", "tr")
_LAST_CLASS = re.compile(r"\.([\w-]+)(?:[ >]+td)?$")
_HIDING = {("display", "none"), ("visibility", "hidden")}
_ALWAYS = re.compile(r"@(?:layer.*|media\s+(?:only\s+)?(?:screen|all)(?:\s*,.*)?)", re.DOTALL)
_NAME = re.compile(r"[.#]([\w-]+)")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LENGTH = re.compile(r"(-?\d*\.?\d+)(pt|px|em)")
_POINTS = {"pt": 1, "px": 0.75, "em": 12}
_LIST_FORMS = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_LIST_FORMS |= {"lower-roman": "i", "upper-roman": "I", "decimal": "1"}
_LIST_FORMS |= {"decimal-leading-zero": "decimalZero"}
_PLAIN_SELECTOR = re.compile(r"(?:[.#]?[a-zA-Z][\w-]*+ ?){1,16}", re.ASCII)
_MAX_REMEMBERED = 64
_MAX_COMPARISONS = 20_000_000


def cascade(
    root: Element, lost: list[Loss], find_sheet: FindSheet | None
) -> dict[Element, Declared]:
    """What holds for each element that a rule or its own attribute says anything about."""
    rules = [rule for sheet in _sheets(root, find_sheet) for rule in _rules(sheet)]
    own = [(one, _declared(one.get("style", ""))) for one in root.iterfind(".//*[@style]")]
    # Nearly all rules only lay the page out, and matching them would take most of the time.
    telling = {
        name
        for _, declared in (*rules, *own)
        for name, value in declared.items()
        if name not in _PAINTS
        and (_TELLING.search(value) or name == "content" or (name.lstrip("!"), value) in _HIDING)
    }
    if "content" in telling:
        telling |= SIDES
    if telling & {"top", "!top"}:
        telling.add("position")
    telling = {mark + name.lstrip("!") for name in telling for mark in ("", "!")}
    painted = list(_painted(root, rules, lost))
    rules = [rule for rule in rules if not telling.isdisjoint(rule[1])]
    found: dict[Element, Declared] = {}
    for element, declared in (*_matches(root, rules, lost), *own):
        if not telling.isdisjoint(declared):
            found.setdefault(element, {}).update(_only(declared, is_paint=False))
    for element, declared in (*painted, *own):
        if paints := _only(declared, is_paint=True):
            found.setdefault(element, {}).update(paints)
    for declared in found.values():
        declared |= {name[1:]: value for name, value in declared.items() if name[0] == "!"}
    return found


def _only(declared: Declared, *, is_paint: bool) -> Declared:
    return {name: value for name, value in declared.items() if (name in _PAINTS) == is_paint}


def _painted(
    root: Element, rules: list[tuple[str, Declared]], lost: list[Loss]
) -> Iterator[tuple[Element, Declared]]:
    """Where a class picks out words or cells. A rule for all of a kind, or a box, is the theme."""
    rules = [rule for rule in rules if not _PAINTS.isdisjoint(rule[1])]
    picked = root.iter(*_PICKED) if rules else ()
    classes = {name for one in picked for name in one.get("class", "").split()}
    picking = [
        (selector, declared)
        for selectors, declared in rules
        for selector in selectors.split(",")
        if (last := _LAST_CLASS.search(selector[-100:].rstrip())) and last[1] in classes
    ]
    return (match for match in _matches(root, picking, lost) if match[0].tag in _PICKED)


def styles(element: Element, declared: Declared, is_inline: bool) -> Iterator[Style]:
    if is_inline and (script := _script(element, declared)):
        yield script
    if "line-through" in declared.get("text-decoration", ""):
        yield "struck"
    is_hidden = "hidden" in element.attrib and "display" not in declared
    # A whole page is hidden only until its script has run.
    if (is_hidden or not _HIDING.isdisjoint(declared.items())) and element.tag != "body":
        yield "hidden"


def list_form(element: Element, declared: Declared) -> str | None:
    """As `spelled_number` takes it, if a list or an item states one."""
    stated = (_LIST_FORMS.get(word) for word in declared.get("list-style", "").split())
    kind = element.get("type")
    return next(filter(None, stated), kind if kind in ("1", "a", "A", "i", "I") else None)


def _script(element: Element, declared: Declared) -> Style | None:
    alignment = declared.get("vertical-align", "")
    if alignment in ("super", "sub"):
        return "raised" if alignment == "super" else "lowered"
    is_moved = declared.get("position") == "relative" and "top" in declared
    length = _LENGTH.fullmatch(declared["top"] if is_moved else alignment)
    if not length or len(element):
        return None
    points = float(length[1]) * _POINTS[length[2]]
    return shifted(-points if is_moved else points, element.text or "")


def _sheets(root: Element, find_sheet: FindSheet | None) -> Iterator[str]:
    for element in root.iter("style", "link"):
        if not _ALWAYS.fullmatch(f"@media {element.get('media') or 'all'}".lower()):
            continue
        if element.tag == "style":
            yield (element.text or "").replace("<![CDATA[", "")
        elif find_sheet and element.get("rel", "").lower() == "stylesheet":
            yield find_sheet(element.get("href", ""))


def _rules(sheet: str) -> Iterator[tuple[str, Declared]]:
    """Of rules for some screens only, those count that show something."""
    opened: list[tuple[str, bool]] = []  # each block's selectors, and whether it always holds
    for text, brace in _UP_TO_BRACE.findall(_COMMENT.sub("", sheet)):
        if brace == "{":
            outer, holds = opened[-1] if opened else ("", True)
            holds = holds and (not outer or bool(_ALWAYS.fullmatch(outer)))
            opened.append((text.rpartition(";")[2].strip(), holds))
        elif opened:
            (selectors, holds), declared = opened.pop(), _declared(text)
            if not holds:
                declared = {n: v for n, v in declared.items() if "display" in n and v != "none"}
            if declared and not selectors.startswith("@"):
                yield selectors, declared


def _declared(text: str) -> Declared:
    """An important property's name has "!" before it."""
    found = _DECLARATION.findall(text.lower())
    declared = {important[:1] + name: value.strip() for name, value, important in found}
    if sign := _SIGN.fullmatch(declared.pop("content", "")):
        declared["content"] = sign[1] or chr(int(sign[2], 16))
    return declared


def _matches(
    root: Element, rules: list[tuple[str, Declared]], lost: list[Loss]
) -> Iterator[tuple[Element, Declared]]:
    """The weakest rule comes first."""
    if not rules:
        return
    elements = list(root.iter())
    names = {n for one in elements for n in f"{one.get('class', '')} {one.get('id', '')}".split()}
    if not (rules := [rule for rule in rules if _may_match(rule[0], names)]):
        return
    from cssselect import SelectorError, parse

    finder, chains = _Finder(root), []
    for selectors, declared in rules:
        try:
            chains += [
                (one.specificity(), finder.steps(one), held)
                for one in parse(selectors)
                if (held := _held(one, declared))
            ]
        except (SelectorError, etree.XPathError, ValueError):  # a browser, too, drops such a rule
            continue
    if len(chains) * len(elements) > _MAX_COMPARISONS:
        what = "which text its style sheets strike out, hide or colour, since they are too large"
        lost.append(Loss("formatting", what))
        return
    for _, steps, declared in sorted(chains, key=lambda rule: rule[0]):
        yield from ((element, declared) for element in finder.found(steps))


def _held(selector: Selector, declared: Declared) -> Declared:
    """Of a rule for `::before` or `::after`, only its sign says anything of the element."""
    if not (side := selector.pseudo_element):
        return declared
    return {str(side): declared["content"]} if side in SIDES and "content" in declared else {}


def _may_match(selectors: str, names: set[str]) -> bool:
    """`names` are the page's classes and ids."""
    bare = _ARGUMENTS.sub("", selectors).split(",")
    return any(names.issuperset(_NAME.findall(one)) for one in bare)


class _Finder:
    """Selectors share their steps, as `.page .box li` does with `.page a`: each is run once."""

    def __init__(self, root: Element) -> None:
        from cssselect import HTMLTranslator

        self._translator = translator = HTMLTranslator()
        self._path = cache(lambda step: etree.XPath(translator.css_to_xpath(step)))
        self._matching = lru_cache(_MAX_REMEMBERED)(lambda path: path(root))
        self._insides: dict[_Steps, set[Element]] = {}

    def steps(self, selector: Selector) -> _Steps:
        """Each is looked for inside what the last has found."""
        if _PLAIN_SELECTOR.fullmatch(text := selector.canonical()):
            return tuple(map(self._path, text.split()))
        return (etree.XPath(self._translator.selector_to_xpath(selector)),)

    def found(self, steps: _Steps) -> list[Element]:
        if len(steps) == 1:
            return list(self._matching(steps[0]))
        inside = self._inside(steps[:-1])
        return [one for one in self._matching(steps[-1]) if one in inside] if inside else []

    def _inside(self, steps: _Steps) -> set[Element]:
        if (inside := self._insides.get(steps)) is None:
            inside = set()
            for element in self.found(steps):
                if element not in inside:
                    inside.update(element.iterdescendants())
            if len(self._insides) < _MAX_REMEMBERED:
                self._insides[steps] = inside
        return inside
