"""Spelling running text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .model import COLOUR_STYLES, Link, NoteMark, Styled, Text

# Without these, 10² would be read as 102.
_SCRIPTS = {
    "raised": str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "lowered": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}
# Letters have no such forms, and 2ⁿ is not 2n. The "nd" of 2nd and the like need no mark.
_HAS_SCRIPT_FORMS = re.compile(r"[^\w.]*(?:[0-9]+[^\w.]*)*+\.?|\W*")
_CLEAR_AS_IT_IS = re.compile(r"(?i:st|nd|rd|th|er|re|[eè]re|[eè]me|[ºª]|tm)\W*|\[.*\]")
_MARKED_SCRIPTS = {"raised": "^({})", "lowered": "_({})"}
_SHOWS_COLOUR = re.compile(r"[^\s.,:;|•·()–—-]")
_BRACKETS = {
    "struck": "~~{}~~",
    "deleted": "[deleted: {}]",
    "hidden": "[hidden: {}]",
    "code": "`{}`",
    "math": "${}$",
}

Links = list[tuple[str, str]]
"""The words and the target of each."""


def line(text: Text) -> str:
    """A paragraph's text. Its links follow it, so as not to break a sentence apart."""
    if isinstance(text, str):
        return text.strip()
    links: Links = []
    words = _spelled(text, links).strip()
    if not links:
        return words
    listed = [
        f"[{shown}]({target})" if shown else f"<{target}>"
        for shown, target in dict.fromkeys(links)
        if shown != target.removeprefix("mailto:")
    ]
    if len(links) == len(listed) == 1 and links[0][0] == words:
        return listed[0]
    return f"{words}\nLinks: {', '.join(listed)}".lstrip() if listed else words


def with_fill(words: str, fill: str) -> str:
    """A cell's text with its colour, if it has one."""
    return f"{words} [{fill} fill]".lstrip() if fill else words


def note_mark(kind: str, number: str) -> str:
    return f"[^{'e' * (kind == 'endnote')}{number}]"


def _spelled(text: Text, links: Links) -> str:
    if isinstance(text, str):
        return text
    if isinstance(text, tuple):
        return _joined(text, links)
    if isinstance(text, NoteMark):
        return note_mark(text.kind, text.number)
    words = _spelled(text.text, links)
    if isinstance(text, Link):
        links.append((" ".join(words.split()), text.target))
        return words
    return _styled(text, words)


def _joined(runs: Sequence[Text], links: Links) -> str:
    """Editors cut a word into runs at will, so neighbours of one style are styled together."""
    pieces: list[str] = []
    alike: list[Styled] = []
    for run in (*runs, ""):
        if alike and not _is_alike(run, alike[0]):
            pieces.append(_styled(alike[0], _joined([one.text for one in alike], links)))
            alike = []
        if isinstance(run, str):
            pieces.append(run)
        elif isinstance(run, Styled):
            alike.append(run)
        else:
            pieces.append(_spelled(run, links))
    return "".join(pieces)


def _is_alike(run: Text, other: Styled) -> bool:
    return isinstance(run, Styled) and run.style == other.style and run.colour == other.colour


def _styled(run: Styled, words: str) -> str:
    style = run.style
    if style in COLOUR_STYLES:
        if not _SHOWS_COLOUR.search(core := words.strip()):
            return words
        if style == "coloured":
            label = f"in {run.colour or 'colour'}"
        else:
            label = style if run.colour in ("", "yellow") else f"{style} {run.colour}"
        return words.replace(core, f"[{label}: {core}]")
    if style in _SCRIPTS:
        core = words.strip()
        if _CLEAR_AS_IT_IS.fullmatch(core):
            return words
        if _HAS_SCRIPT_FORMS.fullmatch(core):
            return words.translate(_SCRIPTS[style])
        return words.replace(core, _MARKED_SCRIPTS[style].format(core))
    return (
        _BRACKETS[style].format(words) if words.strip() or (words and style == "deleted") else words
    )
