"""What an icon says: its label, or else the name that its page gives it."""

from __future__ import annotations

import re

from lxml import etree
from lxml.etree import Element

TAGS = frozenset({"svg", "i", "span", "em", "ion-icon", "iconify-icon"})
"""Of the elements that pages make icons of."""

_SET_NAME = re.compile(
    r"(?:^|\s)(?:fa|bi|mdi|ti|ri|la|pi|ph|bxs?|lucide|feather|octicon|glyphicon|dashicons|icon?)"
    r"[-_]{1,2}(?!(?:solid|regular|light|brands|fw|xs|sm|md|lg|xl|\dx)(?:\s|$))([\w-]{1,40})"
)
_SIGNS = {"check": "✓", "checkmark": "✓", "tick": "✓", "ok": "✓"}
_SIGNS |= dict.fromkeys(("times", "xmark", "x", "cross", "close"), "✗")
_VARIANTS = {"icon", "circle", "square", "fill", "filled", "solid", "outline", "bold", "lg", "o"}
_NO_WORDS = re.compile(r"[\s\ue000-\uf8ff]*")
_WORD = re.compile(r"[a-z]+")


def is_wordless(element: Element) -> bool:
    """An icon font's own letters are no words."""
    if element.tag == "svg":
        return next(element.iter("text", "image", "foreignobject"), None) is None
    return not len(element) and bool(_NO_WORDS.fullmatch(element.text or ""))


def is_spelled(element: Element) -> bool:
    """Whether its text stands for a picture, as stars and the words of a ligature font do."""
    is_picture = element.get("role") == "img" or "material-" in element.get("class", "")
    return is_picture and not len(element)


def label(element: Element) -> str:
    title = element.findtext(".//title") if element.tag == "svg" else None
    return " ".join((element.get("aria-label") or element.get("title") or title or "").split())


def name(element: Element) -> str:
    """As in `class="fa fa-check"` or `<use href="#check">`."""
    if named := _SET_NAME.search(element.get("class", "")):
        return named[1]
    used = (use.get("href") or use.get("xlink:href") or "" for use in element.iter("use"))
    stated = element.get("data-icon") or element.get("icon")
    stated = stated or (element.get("name") if element.tag == "ion-icon" else None)
    return stated or next(used, "").partition("#")[2]


def sign(element: Element) -> str:
    """A tick or a cross, if it is named as one. In a link or a button that only closes a box."""
    words = [word for word in _WORD.findall(name(element)) if word not in _VARIANTS]
    found = _SIGNS.get("".join(words), "")
    return found if found and next(element.iterancestors("a", "button"), None) is None else ""


def is_classed(element: Element) -> bool:
    """Whether an empty element has a class by which a style sheet may draw in it."""
    classes = element.get("class", "")
    return bool(classes) and (element.tag == "i" or "icon" in classes)


def is_drawn(element: Element) -> bool:
    """Other empty elements have titles too, which hold data for programs."""
    is_named = "aria-label" in element.attrib or bool(name(element))
    return element.tag == "svg" or is_named or is_classed(element)


def shape(element: Element) -> bytes:
    """The same for two icons that look the same."""
    return etree.tostring(element, with_tail=False)
