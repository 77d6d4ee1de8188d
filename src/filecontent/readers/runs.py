"""What readers build alike: a paragraph from its runs, and the blocks that stand around it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..document.model import (
    Block,
    Blocks,
    Cell,
    Field,
    Heading,
    Item,
    Link,
    List,
    Note,
    Paragraph,
    Style,
    Styled,
    Table,
    Text,
    plain,
)

# The Symbol font shows other characters than those stored, which turns 5 μg into 5 mg. Office
# stores them as they are, or moved up by F000.
SYMBOL_FONT = {0xF000 + code: code for code in range(0x20, 0x100)} | {
    ord(stored) + offset: ord(shown)
    for stored, shown in zip(
        "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghiklmnopqrstuwxyz£³´¹»®¬¥·¸ÖåÒÓÔ¢²",
        "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηικλμνοπθρστυωξψζ≤≥×≠≈→←∞•÷√∑®©™′″",
        strict=True,
    )
    for offset in (0, 0xF000)
}
_DINGBATS = {0xFC: "✓", 0xFB: "✗", 0xFE: "☒", 0xFD: "☒", 0xA8: "☐", 0x6F: "☐"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+["“]([^"”]+)["”]')


class Role(NamedTuple):
    """What a paragraph is in its document: a heading, a list's item, both or neither."""

    heading: int = 0
    """Its level, from 1."""
    depth: int | None = None
    """Its depth in a list, from 0."""
    number: str | None = None
    """As in `Item`."""

    def block(self, text: Text) -> Block:
        if self.heading:
            return Heading(self.heading, (f"{self.number} ", text) if self.number else text)
        if self.depth is None:
            return Paragraph(text)
        return List((Item((Paragraph(text),), self.number, self.depth),))


BODY = Role()


class Runs(list[Text]):
    """A paragraph in the making. Its `asides` follow it, so as not to break a sentence apart."""

    __slots__ = ("asides",)

    def __init__(self) -> None:
        self.asides: list[Block] = []

    def link(self, first: int, target: str) -> None:
        """Make a link of the runs from `first` on."""
        self[first:] = [Link(tuple(self[first:]), target)]

    def style(self, first: int, style: Style) -> None:
        self[first:] = [Styled(style, tuple(self[first:]))]

    def blocks(self, role: Role = BODY) -> Blocks:
        """An empty paragraph gives no block."""
        if not any(self):
            return tuple(self.asides)
        return role.block(self[0] if len(self) == 1 else tuple(self)), *self.asides


def styled(text: Text, styles: Iterable[Style]) -> Text:
    for style in styles:
        text = Styled(style, text)
    return text


def formula(latex: str) -> Text:
    return (Styled("math", latex),)  # a group of its own, or it would be one with its neighbour


def as_title(blocks: Iterable[Block]) -> Blocks:
    """The content of the shape that holds a slide's title."""
    return tuple(Heading(1, one.text) if isinstance(one, Paragraph) else one for one in blocks)


def table(rows: Iterable[Iterable[Cell]], covered: list[Block]) -> Blocks:
    """`covered` is what the file still holds in the places that merged cells span."""
    shown = Table(tuple(map(tuple, rows)))
    return (shown, Field("Under merged cells", tuple(covered))) if covered else (shown,)


def remark(text: str) -> Note:
    return Note("remark", plain(text))


def missing_picture(alt: str, lost: list[str]) -> Blocks:
    lost.append("pictures that it links to but does not hold")
    return described(alt)


def described(alt: str) -> Blocks:
    """What stands for a picture that cannot be shown."""
    return (remark(f"image: {' '.join(alt.split())}"),) if alt.strip() else ()


def symbol(code: int, font: str) -> str:
    """A character of a symbol font, whose code says nothing by itself."""
    if font == "Symbol":
        return chr(code & 0xFF or 0x20).translate(SYMBOL_FONT)
    if font.endswith("dings") or code >> 8 == 0xF0:
        return _DINGBATS.get(code & 0xFF, "•")
    return chr(max(code, 0x20))


def linked_by(instruction: str | None) -> str | None:
    """The target of one of Word's fields, if it is a link."""
    link = _LINK_FIELD.match(instruction or "")
    return link[1] if link else None
