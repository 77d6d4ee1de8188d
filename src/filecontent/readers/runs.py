"""What readers build alike: a paragraph from its runs, and the blocks that stand around it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..document.losses import Loss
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
        "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghiklmnopqrstuwxyz£³´¹»®¬¥·¸ÖåÒÓÔ¢²âãäJjVv¶º«\xad¯ÞÛÎòµ×@¨",
        "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηικλμνοπθρστυωξψζ≤≥×≠≈→←∞•÷√∑®©™′″®©™ϑϕςϖ∂≡↔↑↓⇒⇔∈∫∝⋅≅♦",
        strict=True,
    )
    for offset in (0, 0xF000)
}
# The signs that say something, in stretches by their first code. Any other is an ornament.
_DINGBAT_STRETCHES = {
    "wingdings": {0x28: "☎", 0x2A: "✉", 0x43: "👍👎", 0x4A: "☺😐☹", 0x6C: "●○■☐☐☐☐", 0x78: "☒"}
    | {0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0xA1: "○○○◉◎", 0xA8: "☐", 0xAB: "★"}
    | {0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳", 0xFB: "✗✓☒☑"},
    "wingdings2": {0x27: "☎", 0x2A: "☐", 0x30: "☐", 0x35: "☐", 0x4F: "✗✓☒☑☒☒⊗⊗"}
    | {0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x98: "●○○", 0xA2: "■☐", 0xEA: "★"},
    "wingdings3": {0x21: "←→↑↓↖↗↙↘", 0x66: "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷", 0x81: "▲▼◀▶"},
    "webdings": {0x33: "◀▶▲▼", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"},
}
_ORNAMENTS = dict.fromkeys(range(0x21, 0x100), "•") | {0x20: " ", 0xA0: " "}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_NUMBER_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_SYMBOL_FIELD = re.compile(r'(?i)\s*SYMBOL\s+(\d{1,4})\b(?:.{0,40}?\\f\s*"([^"]+)")?')
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:\\[hmn]\s+)*(?:["“]([^"”“\r]+)|([^\s"“\\]\S*))')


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


def coloured(text: Text, colour: str | None, highlight: str | None = None) -> Text:
    """Both are names from `name_of`. The document must then go through `without_decoration`."""
    if colour:
        text = Styled("coloured", text, colour)
    return Styled("highlighted", text, highlight) if highlight else text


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


def missing_picture(alt: str, lost: list[Loss]) -> Blocks:
    lost.append(Loss("pictures", "pictures that it links to but does not hold"))
    return described(alt)


def described(alt: str) -> Blocks:
    """What stands for a picture that cannot be shown."""
    return (remark(f"image: {' '.join(alt.split())}"),) if alt.strip() else ()


def symbol(code: int, font: str) -> str:
    """A character of a symbol font, whose code says nothing by itself."""
    if is_symbol_font(font):
        return in_font(chr(code & 0xFF or 0x20), font)
    return in_font(chr(max(code, 0x20)), "Wingdings" if code >> 8 == 0xF0 else font)


def in_font(text: str, font: str) -> str:
    """What a text shows in a font: the same, unless that is Symbol, Wingdings or Webdings."""
    signs = _signs(font)
    return text.translate(signs) if signs else text


def is_symbol_font(font: str) -> bool:
    return bool(_signs(font))


@lru_cache(maxsize=256)
def _signs(font: str) -> dict[int, int]:
    name = font.partition(",")[0].strip("'\" ").replace(" ", "").lower()
    if name in ("symbol", "symbolmt"):
        return SYMBOL_FONT
    if name not in _DINGBAT_STRETCHES:
        return {}
    signs = dict(_ORNAMENTS)
    for first, stretch in _DINGBAT_STRETCHES[name].items():
        signs.update(enumerate(stretch, first))
    return {
        ord(stored): ord(sign)
        for code, sign in signs.items()
        for stored in chr(code) + chr(0xF000 + code) + bytes([code]).decode("cp1252", "ignore")
    }


def telling_bullet(sign: str, font: str = "") -> str | None:
    """As `Item.number`: a bullet that is a box, a tick or a cross, and None for any other."""
    shown = in_font(sign.strip(), font)
    return shown if len(shown) == 1 and shown in "☐□❏❑☑☒✓✔✗✘✅❌" else None


def box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def shifted(points: float, text: str) -> Style | None:
    """For text moved off its line. A slight move, or one of a whole phrase, only aligns it."""
    if abs(points) < 2.5 or not 0 < len(text.strip()) <= 4:
        return None
    return "raised" if points > 0 else "lowered"


def symbol_field(instruction: str) -> str:
    """What one of Word's fields shows, if it is a symbol."""
    found = _SYMBOL_FIELD.match(instruction)
    return symbol(int(found[1]), found[2] or "") if found else ""


def spelled_number(number: int, form: str) -> str:
    """`form` is "a", "A", "i" or "I", or Word's name for one. An unknown one gives digits."""
    form = _NUMBER_FORMS.get(form, form)
    if form == "none":
        return ""
    if not 0 < number < 4000 or not form.endswith(("Letter", "Roman")):
        return str(number).zfill(2 if form == "decimalZero" else 1)
    if form.endswith("Letter"):
        letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        letters = ""
        for numeral, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            letters += numeral * count
    return letters.upper() if form.startswith("upper") else letters


def linked_by(instruction: str | None) -> str | None:
    """The target of one of Word's fields, if it is a link."""
    link = _LINK_FIELD.match(instruction or "")
    return link[1] or link[2] if link else None
