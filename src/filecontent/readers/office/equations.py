"""Office equations on one line, much as LaTeX writes them."""

from __future__ import annotations

from collections import defaultdict

from lxml.etree import Element

from ...document.model import Text
from ..runs import formula
from .package import local_name

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FORMS = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "func": "{fName} {e}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
    "nary": "{chr}_{{{sub}}}^{{{sup}}} {e}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "sPre": "_{{{sub}}}^{{{sup}}}{e}",
    "sSub": "{e}_{{{sub}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sSup": "{e}^{{{sup}}}",
}
_SEPARATORS = {"eqArr": r" \\ ", "m": r" \\ ", "mr": " & "}


def equation(element: Element) -> Text:
    return formula(_linear(element))


def _linear(element: Element) -> str:
    name = local_name(element.tag)
    if name == "t":
        return element.text or ""
    children = [child for child in element if not local_name(child.tag).endswith("Pr")]
    if name in _FORMS:
        slots = defaultdict(str, {local_name(child.tag): _linear(child) for child in children})
        slots["chr"] = _setting(element, "chr", "∫")
        return _FORMS[name].format_map(slots).replace(r"\sqrt[]", r"\sqrt")
    if name == "d":
        inside = _setting(element, "sepChr", "|").join(map(_linear, children))
        return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
    text = _SEPARATORS.get(name, "").join(map(_linear, children))
    if name == "acc":
        return text + _setting(element, "chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
    return rf"\overline{{{text}}}" if name == "bar" else text


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"*/{M}{name}")
    return default if found is None else found.get(f"{M}val", default)
