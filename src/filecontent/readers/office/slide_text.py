"""A shape's paragraphs, with their numbers and bullets, alike in old and new PowerPoint."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...document.model import Block, Blocks, Field, Item, List, Text, plain
from ..runs import spelled_number

_TELLING_BULLETS = frozenset("☐☑☒✓✔✗✘✕✖🗸🗹🗵🗷🗴🗶")
_SCHEME = re.compile(r"(alphaLc|alphaUc|romanLc|romanUc)?.*?(ParenBoth|ParenR|Plain|$)")
_FORMS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}", "": "{}."}


class Numbering(NamedTuple):
    scheme: str
    """DrawingML's name for it, such as "romanLcParenBoth"."""
    start: int

    def label(self, index: int) -> str:
        form, punctuation = _SCHEME.findall(self.scheme)[0]
        number = spelled_number(self.start + index, _FORMS.get(form, "decimal"))
        return _PUNCTUATION[punctuation].format(number)


class Line(NamedTuple):
    text: Text
    depth: int = 0
    marker: Numbering | str = ""
    """How it is numbered, or the character of its bullet."""


def as_blocks(lines: Iterable[Line]) -> Blocks:
    """One block, so that it stays clear which lines belong together."""
    marked = list(_marked(lines))
    if any(depth or number for _, depth, number in marked):
        items = (
            Item(plain(text), number or (None if depth else ""), depth)
            for text, depth, number in marked
        )
        return (List(tuple(items)),)
    return plain(joined((text for text, _, _ in marked), "\n")) if marked else ()


def joined(texts: Iterable[Text], separator: str) -> Text:
    return tuple(piece for text in texts for piece in (separator, text))[1:]


def _marked(lines: Iterable[Line]) -> Iterator[tuple[Text, int, str]]:
    """A count goes on past deeper lines, and starts again after any other."""
    counts: dict[int, tuple[Numbering, int]] = {}
    for text, depth, marker in lines:
        before, index = counts.get(depth, (None, 0))
        if counts:
            counts = {level: count for level, count in counts.items() if level < depth}
        if isinstance(marker, Numbering):
            index = index + 1 if marker == before else 0
            counts[depth] = marker, index
            yield text, depth, marker.label(index)
        else:
            yield (f"{marker} ", text) if marker in _TELLING_BULLETS else text, depth, ""


def layout_text(templates: Iterable[tuple[Iterable[Block], Sequence[int]]]) -> Field:
    """What shows on slides without being in them, such as a legal notice.

    For each layout or master, `templates` has its blocks and the slides that use it.
    """
    shown: dict[Block, set[int]] = {}
    for blocks, slides in templates:
        for block in blocks:
            shown.setdefault(block, set()).update(slides)
    shown_on = tuple(tuple(sorted(slides)) for slides in shown.values())
    return Field("On the slide layouts", tuple(shown), is_margin=True, shown_on=shown_on)
