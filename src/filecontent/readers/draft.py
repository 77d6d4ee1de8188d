"""A reading in the making: text in which tokens hold the places of pictures and inner files.

With tokens, a converter can build its cells, notes and paragraphs as plain strings.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from ..blob import Blob
from ..document.model import Embedded, Figure, Picture
from ..document.reading import Reading
from ..payload import Payload

_TOKEN = re.compile(r"\0(\d+)\0")  # no converter lets a NUL of the file's own through
_SCAFFOLDING = re.compile(r"\0\d+\0|\[picture \d+\]|^## (?:Slide|Sheet)\b.*", re.MULTILINE)
_RULE = "\n|---|"
_MAX_ALT_TEXT_IN_LABEL = 200
# Without these, 10² would be read as 102.
SUPERSCRIPT = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# The Symbol font shows other characters than those stored, which turns 5 μg into 5 mg. Office
# stores them as they are, or moved up by F000.
SYMBOL_FONT = {
    ord(stored) + offset: ord(shown)
    for stored, shown in zip(
        "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghiklmnopqrstuwxyz£³´¹»®¬¥·¸ÖåÒÓÔ¢²",
        "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηικλμνοπθρστυωξψζ≤≥×≠≈→←∞•÷√∑®©™′″",
        strict=True,
    )
    for offset in (0, 0xF000)
}
SYMBOL_FONT = {0xF000 + code: code for code in range(0x20, 0x100)} | SYMBOL_FONT
_DINGBATS = {0xFC: "✓", 0xFB: "✗", 0xFE: "☒", 0xFD: "☒", 0xA8: "☐", 0x6F: "☐"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')


class Paragraph:
    """Running text, and what follows it so as not to break a sentence apart."""

    __slots__ = ("asides", "links", "runs")

    def __init__(self) -> None:
        self.runs: list[str] = []
        self.links: list[tuple[str, str]] = []
        self.asides: list[str] = []

    def link(self, first_run: int, target: str) -> None:
        """The runs from `first_run` on are a link."""
        self.links.append((" ".join("".join(self.runs[first_run:]).split()), target))

    def text(self, prefix: str = "") -> str:
        text = "".join(self.runs).strip()
        if not self.links and not self.asides:
            return text and prefix + text
        links = [
            f"[{words}]({target})" if words else f"<{target}>"
            for words, target in dict.fromkeys(self.links)
            if words != target.removeprefix("mailto:")
        ]
        if len(self.links) == len(links) == 1 and self.links[0][0] == text:
            text = links.pop()
        lines = [text and prefix + text, "Links: " + ", ".join(links) if links else ""]
        return joined(lines + self.asides, "\n")


class Draft:
    def __init__(self) -> None:
        self._items: list[Figure | Blob] = []
        self._mentions: list[str] = []
        self._pictures: dict[Hashable, str] = {}
        self._lost: dict[str, None] = {}
        self._cells_set_apart = 0

    def picture(self, data: bytes, name: str = "", alt: str = "") -> str:
        return self.lazy_picture(data, Embedded(data, name), name, alt)

    def lazy_picture(self, identity: Hashable, extract: Picture, name: str, alt: str = "") -> str:
        """A picture's token. Pictures of the same `identity` are one, shown at its first place."""
        alt = " ".join(alt.split())
        is_long = len(alt) > _MAX_ALT_TEXT_IN_LABEL
        if identity not in self._pictures:
            mention = f"picture {len(self._pictures) + 1}"
            label = f"{mention}: {alt}" if alt and not is_long else mention
            picture = Figure(extract, label=label)
            self._pictures[identity] = self._token(picture, mention)
        return self._pictures[identity] + (alt if is_long else "")

    def file(self, data: bytes, name: str, declared: str | None = None) -> str:
        """The token of a file inside this one."""
        return self._token(Blob.of(Payload(data), name, declared), "embedded file")

    def lose(self, phrase: str) -> None:
        self._lost[phrase] = None

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        """A Markdown table. The pictures in its cells follow it, as do cells that hold tables."""
        rows = [row for row in rows if any(row)]
        width = max(map(len, rows), default=0)
        is_nesting = any(_RULE in cell for row in rows for cell in row)
        if width < 2 or (is_nesting and all(sum(map(bool, row)) < 2 for row in rows)):
            # A frame around a text or around other tables: it lays the page out.
            return joined(cell for row in rows for cell in row)
        below: list[str] = []
        if is_nesting:
            rows = [[self._set_apart(cell, below) for cell in row] for row in rows]
        rows[0] = [*rows[0], *[""] * (width - len(rows[0]))]
        lines = ["| " + " | ".join(map(_on_one_line, row)) + " |" for row in rows]
        lines.insert(1, "|" + "---|" * width)
        table = "\n".join(lines)
        tokens = dict.fromkeys(match[0] for match in _TOKEN.finditer(table))
        mentioned = _TOKEN.sub(lambda match: f"[{self._mentions[int(match[1])]}]", table)
        return joined([mentioned + "".join(tokens), *below])

    def _set_apart(self, cell: str, below: list[str]) -> str:
        if _RULE not in cell:
            return cell
        self._cells_set_apart += 1
        number = self._cells_set_apart
        below.append(f"[Cell {number}]\n{cell}\n[End of cell {number}]")
        return f"[cell {number}, below]"

    def reading(self, body: str, *margins: str) -> Reading:
        """`margins` follow the body: notes, headers and footers."""
        is_scan = bool(self._pictures) and not _has_words(body)
        unplaced = dict(enumerate(self._items))
        parts: list[str | Figure | Blob] = []
        for position, piece in enumerate(_TOKEN.split(joined([body, *margins]))):
            if position % 2 == 0:
                parts += [piece.strip("\n")] if piece and not piece.isspace() else []
            elif (item := unplaced.pop(int(piece), None)) is None:
                parts.append(f"[{self._mentions[int(piece)]} again]")
            elif is_scan and isinstance(item, Figure):
                parts.append(replace(item, is_page=True))
            else:
                parts.append(item)
        return Reading((*parts, *unplaced.values()), tuple(self._lost))

    def _token(self, item: Figure | Blob, mention: str) -> str:
        self._items.append(item)
        self._mentions.append(mention)
        return f"\0{len(self._items) - 1}\0"


def joined(texts: Iterable[str], separator: str = "\n\n") -> str:
    return separator.join(filter(None, texts))


def labelled(label: str, text: str) -> str:
    return text and f"{label}: {text}"


def each_labelled(label: str, texts: Iterable[str]) -> str:
    """Each text once: every section of a document may repeat the same header."""
    return joined(labelled(label, text) for text in dict.fromkeys(texts))


def comment(author: str | None, text: str, about: str = "") -> str:
    on = f" on {about}" if about else ""
    by = f" by {author.strip()}" if author and author.strip() else ""
    return text and f"[Comment{on}{by}: {text}]"


def deleted(text: str) -> str:
    """What a tracked change takes out."""
    return text and f"[deleted: {text}]"


def struck(text: str) -> str:
    return f"~~{text}~~" if text.strip() else text


def styled(text: str, *, is_symbol: bool, script: dict[int, int] | None, is_struck: bool) -> str:
    """A run with those of its looks that change what it says."""
    if is_symbol:
        text = text.translate(SYMBOL_FONT)
    if script:
        text = text.translate(script)
    return struck(text) if is_struck else text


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


def slide_heading(number: int, is_hidden: bool) -> str:
    return f"## Slide {number}" + " (hidden)" * is_hidden


def _on_one_line(cell: str) -> str:
    return cell.replace("|", "\\|").replace("\n\n", "\n").replace("\n", " ")


def _has_words(body: str) -> bool:
    return any(re.search(r"\w", _SCAFFOLDING.sub("", text)) for text in _first_and_whole(body))


def _first_and_whole(body: str) -> tuple[str, str]:
    """The first lines nearly always settle the matter, and a long text is slow to search."""
    return body[: body.rfind("\n", 0, 4096) + 1], body
