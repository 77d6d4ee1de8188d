"""Hangul word processor files, HWP 5 and HWPX.

unhwp passes over notes and over parts that it cannot unpack, so each file is walked here first.
"""

from __future__ import annotations

import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from struct import unpack_from
from typing import Any

import orjson

from ...data.blob import Blob
from ...data.media_types import names
from ...document.model import (
    Block,
    Cell,
    Document,
    Embedded,
    Field,
    Figure,
    Heading,
    Item,
    Link,
    List,
    Paragraph,
    Style,
    Styled,
    Table,
    Text,
    plain,
)
from ...errors import DamagedFileError, MissingExtraError
from ..budget import SLICE, Budget
from ..damage import damage
from ..office import ole
from ..office.package import DAMAGE, Package
from ..runs import described, styled

Node = dict[str, Any]

_STYLES: dict[str, Style] = {
    "superscript": "raised",
    "subscript": "lowered",
    "strikethrough": "struck",
}
_IS_COMPRESSED, _HAS_PASSWORD = 0x1, 0x2
_PARAGRAPH_TEXT, _CONTROL = 67, 71
_HIDDEN = "Hidden comment"
_LABELS = dict.fromkeys((b"fn  ", b"en  ", b"head", b"foot"), "Note") | {b"tcmt": _HIDDEN}
_HWPX_LABELS = {"footNote": "Note", "endNote": "Note", "hiddenComment": _HIDDEN}
_INLINE_CONTROL = re.compile(r"([\x01-\x09\x0b\x0c\x0e-\x17]).{6}\1|[\0-\x1f]", re.DOTALL)
_NOT_A_LETTER = re.compile(r"[\W_]+")


def read(blob: Blob, budget: Budget) -> Document:
    try:
        import unhwp
    except ImportError:
        raise MissingExtraError.of("hwp", "Reading HWP") from None

    data = blob.payload.data
    with damage(*DAMAGE, *ole.DAMAGE, zlib.error, of="HWP"):
        texts = list((_hwpx_texts if blob.mime_type == names.HWPX else _hwp_notes)(data, budget))
    try:
        with unhwp.parse_bytes(data) as document:
            sections = orjson.loads(document.json)["sections"]
            pictures = {_stem(one.name): Embedded(one.data, one.name) for one in document.images}
    except unhwp.UnhwpError as error:
        if error.kind in (unhwp.ErrorKind.ENCRYPTED, unhwp.ErrorKind.DISTRIBUTION_RESTRICTED):
            raise ole.locked() from None
        if error.kind in (unhwp.ErrorKind.PANIC, unhwp.ErrorKind.INVALID_OUTPUT):
            raise
        raise DamagedFileError("it is damaged or not really HWP") from None

    tree = _Tree(pictures, {_bare(text) for label, text in texts if label == _HIDDEN} - {""})
    blocks = [block for section in sections for block in tree.section(section)]
    unplaced = [one for one in tree.pictures.values() if one not in tree.placed]
    objects = [one for one in unplaced if one.name.lower().endswith(".ole")]
    blocks += (Figure(one) for one in unplaced if one not in objects)
    given = "".join(tree.given)
    missed = (
        one for one in texts if (bare := _bare(one[1])) not in tree.given and bare not in given
    )
    blocks += (
        Paragraph(Styled("hidden", text)) if label == _HIDDEN else Field(label, plain(text))
        for label, text in dict.fromkeys(missed)
    )
    return Document.of(blocks, [ole.FOREIGN_OBJECTS] if objects else [])


class _Tree:
    """Turns the nodes of unhwp's JSON into blocks."""

    def __init__(self, pictures: dict[str, Embedded], hidden: set[str]) -> None:
        self.pictures = pictures
        self._hidden = hidden
        """The letters of each paragraph of a hidden comment, which unhwp gives as any other."""
        self.placed: set[Embedded] = set()
        self.given: dict[str, None] = {}
        """The letters of each paragraph and inline note so far."""

    def section(self, section: Node) -> Iterator[Block]:
        for node in section["content"]:
            if "Table" in node:
                yield self._table(node["Table"])
            else:
                yield from self._paragraph(node["Paragraph"])
        for kind in ("header", "footer"):
            if margin := [block for one in section[kind] or () for block in self._paragraph(one)]:
                yield Field(kind.title(), tuple(margin), is_margin=True)

    def _table(self, table: Node) -> Table:
        return Table(tuple(tuple(map(self._cell, row["cells"])) for row in table["rows"]))

    def _cell(self, cell: Node) -> Cell:
        texts = (block for paragraph in cell["content"] for block in self._paragraph(paragraph))
        tables = map(self._table, cell.get("nested_tables", ()))
        return Cell((*texts, *tables), cell["colspan"], cell["rowspan"])

    def _paragraph(self, paragraph: Node) -> list[Block]:
        runs: list[Text] = []
        asides: list[Block] = []
        letters = ""
        for inline in paragraph["content"]:
            match inline:
                case "LineBreak":
                    runs.append("\n")
                case {"Text": {"text": text, "style": looks}}:
                    letters += text
                    runs.append(styled(text, (_STYLES[look] for look in _STYLES if looks[look])))
                case {"Link": {"text": text, "url": url}}:
                    letters += text
                    runs.append(Link(text, url))
                case {"Equation": {"script": script, "latex": latex}}:
                    runs.append(Styled("math", latex) if latex else Styled("code", script))
                case {"Footnote": text}:
                    self.given[_bare(text)] = None
                    asides.append(Field("Note", plain(text)))
                case {"Image": image} if picture := self.pictures.get(_stem(image["id"])):
                    self.placed.add(picture)
                    asides.append(Figure(picture, image.get("alt_text") or ""))
                case {"Image": image}:
                    asides += described(image.get("alt_text") or image["id"])
        self.given[_bare(letters)] = None
        if _bare(letters) in self._hidden:
            runs = [Styled("hidden", tuple(runs))]
        return [_block(tuple(runs), paragraph["style"]), *asides]


def _block(text: Text, style: Node) -> Block:
    if level := style["heading_level"]:
        return Heading(level, text)
    if style["list_style"] or (style.get("head") or {}).get("kind") == "Bullet":
        return List((Item(plain(text), depth=style["indent_level"]),))
    return Paragraph(text)  # its number, if any, is in its text


def _stem(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0].lower()


def _bare(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _hwpx_texts(data: bytes, budget: Budget) -> Iterator[tuple[str, str]]:
    """Every paragraph, with a label: unhwp also skips what follows a note or a header."""
    package = Package(data, budget)
    manifest = "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise ole.locked()
    for path in package:
        if not path.startswith("Contents/section"):
            deque(package.slices(path), maxlen=0)  # tests its checksum
            continue
        for paragraph in package.xml(path).iter("{*}p"):
            around = (str(one.tag).rpartition("}")[2] for one in paragraph.iterancestors())
            label = next(filter(None, map(_HWPX_LABELS.get, around)), "Unplaced text")
            words = (word for run in paragraph.iterfind("{*}run/{*}t") for word in run.itertext())
            yield label, "".join(words)


def _hwp_notes(data: bytes, budget: Budget) -> Iterator[tuple[str, str]]:
    streams = ole.all_streams(ole.open_ole(data), budget)
    flags = streams["FileHeader",][36]
    if flags & _HAS_PASSWORD:
        raise ole.locked()
    for (folder, *_), content in streams.items():
        if flags & _IS_COMPRESSED and folder in ("BodyText", "DocInfo"):
            content = b"".join(_inflated(content, budget))
        elif flags & _IS_COMPRESSED and folder == "BinData":
            with suppress(zlib.error):  # a picture may be stored as it is
                deque(_inflated(content, budget), maxlen=0)
        if folder == "BodyText":
            yield from _notes_in(content)


def _notes_in(section: bytes) -> Iterator[tuple[str, str]]:
    """The paragraphs of notes, headers and footers: records that lie deeper than their control."""
    at, control_level, label = 0, None, ""
    while at < len(section):
        (header,) = unpack_from("<I", section, at)
        tag, level, size, at = header & 0x3FF, header >> 10 & 0x3FF, header >> 20, at + 4
        if size == 0xFFF:
            size, at = unpack_from("<I", section, at)[0], at + 4
        body, at = section[at : at + size], at + size
        if control_level is None or level <= control_level:
            label = _LABELS.get(body[3::-1], "") if tag == _CONTROL else ""
            control_level = level if label else None
        elif tag == _PARAGRAPH_TEXT:
            yield label, _INLINE_CONTROL.sub(" ", body.decode("utf-16-le", errors="ignore")).strip()


def _inflated(packed: bytes, budget: Budget) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        piece = inflater.decompress(packed, 16 * SLICE)
        packed = inflater.unconsumed_tail
        budget.spend(size=len(piece))
        if not piece and not inflater.eof:
            raise zlib.error
        yield piece
