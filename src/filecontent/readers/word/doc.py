"""Word 97-2003 documents.

office-oxide gives their pictures. Its text, which lacks fonts, deletions and the numbers of lists,
is only the second choice.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from struct import error as struct_error
from struct import unpack_from
from typing import Literal

from ...data.blob import Blob
from ...document.decoration import without_decoration
from ...document.losses import Loss
from ...document.model import Block, Blocks, Document, Field, Note, NoteMark, Style, Text
from ...errors import UnsupportedFileError
from ..budget import Budget, check_markup
from ..damage import damage
from ..office import ole
from ..runs import (
    Role,
    Runs,
    box,
    coloured,
    in_font,
    linked_by,
    shifted,
    styled,
    symbol,
    symbol_field,
)
from . import doc_95, oxide
from . import doc_file as codes
from .doc_colours import OF_TEXT, PARAGRAPH_SHADING, cell_fills, text_colours
from .doc_file import Settings, WordFile, counted_text, short
from .nested_tables import Flow

_IS_ENCRYPTED = 0x01
_FIRST_97_VERSION = 0xC0
_PARAGRAPH = re.compile("[^\r\x07\x0c]*[\r\x07\x0c]?")
# It has no signature, but opens with settings, each between two of the same code.
_WORDPERFECT_4 = re.compile(rb"(?:([\xc0-\xf8]).{1,44}?\1){2}", re.DOTALL)
_FIELD_MARK = re.compile("([\x13\x14\x15])")
_CHARACTERS = dict.fromkeys(set(range(32)) - {9}, "") | {0x0B: "\n", 0x0E: "\n", 0x1E: "-"}
_AS_STYLE, _UNLIKE_STYLE = 0x80, 0x81
_ON = (1, _UNLIKE_STYLE)
_CELL_BYTES, _MERGE_BITS, _MERGED_UP = 20, 0x60, 0x20
_SCRIPTS: dict[int, Style] = {1: "raised", 2: "lowered"}
_SWITCHES: dict[int, Style] = {codes.STRUCK: "struck", codes.DOUBLY_STRUCK: "struck"}
_SWITCHES |= {codes.HIDDEN: "hidden", codes.DELETED: "deleted"}
_MARKING = {*_SWITCHES, codes.SCRIPT, codes.SHIFT, *OF_TEXT}
# Places in the header's directory. The table of each kind's texts follows that of its marks.
_NOTES: dict[Literal["footnote", "endnote"], int] = {"footnote": 2, "endnote": 46}
_COMMENTS, _MARGINS = 4, 11
_SECTION_MARGINS = ("Header", "Header", "Footer", "Footer", "Header", "Footer")
_CHECK_BOX, _DROP_DOWN, _UNTOUCHED = 1, 2, 25


@damage(*ole.DAMAGE, of="DOC")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    if _WORDPERFECT_4.match(data) and not data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnsupportedFileError("it is a WordPerfect 4 document: export it as DOCX or PDF")
    container = ole.open_ole(data)
    every = ole.all_streams(container, budget)
    streams = {"/".join(path).lower(): content for path, content in every.items()}
    if streams["worddocument"][11] & _IS_ENCRYPTED:
        raise ole.locked()
    lost: list[Loss] = []
    is_word_95 = unpack_from("<H", streams["worddocument"], 2)[0] < _FIRST_97_VERSION
    try:
        if is_word_95:
            page = doc_95.code_page(streams["worddocument"], _stated_code_page(streams), lost)
            blocks = _second_choice(data, lost, page)
        else:
            blocks = _blocks(streams, data, lost)
    except (LookupError, struct_error):  # an odd table of styles or lists leaves the words whole
        blocks = _second_choice(data, lost)
    ole.note_macros(container, lost)
    return without_decoration(Document.of((*blocks, *ole.embedded_objects(container, lost)), lost))


def _stated_code_page(streams: Mapping[str, bytes]) -> int | None:
    """The first of its summary's properties, by [MS-OLEPS]."""
    summary = streams.get("\5summaryinformation", b"")
    with suppress(struct_error):  # there is none, or it is damaged
        (start,) = unpack_from("<I", summary, 44)
        for index in range(unpack_from("<I", summary, start + 4)[0]):
            number, offset = unpack_from("<II", summary, start + 8 + 8 * index)
            if number == 1:
                return int(unpack_from("<H", summary, start + offset + 4)[0])
    return None


def _blocks(streams: Mapping[str, bytes], data: bytes, lost: list[Loss]) -> Blocks:
    file = WordFile(streams)
    reader = _Reader(file)
    notes = reader.notes()
    body = reader.body()
    has_pictures = "\x01" in file.text or "\x08" in file.text
    return *body, *(oxide.word_pictures(data, lost) if has_pictures else ()), *notes


def _second_choice(data: bytes, lost: list[Loss], code_page: int | None = None) -> Blocks:
    sections = oxide.sections(data, "doc")
    if code_page:
        sections = doc_95.recoded(sections, code_page)
    lost.append(Loss("characters", "any Symbol characters, list numbers and tracked deletions"))
    margins = (
        Field(kind.title(), oxide.blocks(margin["content"], lost), is_margin=True)
        for kind in ("header", "footer")
        for section in sections
        for key, margin in section.items()
        if key.endswith(kind) and margin
    )
    return *oxide.blocks((node for one in sections for node in one["elements"]), lost), *margins


@dataclass
class _Field:
    instruction: str = ""
    result: tuple[Runs, int] | None = None
    """The paragraph and the run at which what it shows begins."""


class _Reader:
    def __init__(self, file: WordFile) -> None:
        check_markup(file.text.count("\r") + file.text.count("\x07"))
        self._file = file
        self._lists = file.lists()
        self._fields: list[_Field] = []
        self._marks: list[tuple[int, NoteMark | Note]] = []
        """The marks of notes, and the comments, that are yet to be placed: the last comes first."""

    def notes(self) -> list[Block]:
        """With the headers and footers. Ask for them before the body, which takes their marks."""
        file = self._file
        marks: list[tuple[int, NoteMark | Note]] = []
        notes: list[Block] = []
        for kind, index in _NOTES.items():
            for number, (at, _, blocks) in enumerate(self._notes(kind, index, 2), start=1):
                marks.append((at, NoteMark(kind, str(number))))
                notes.append(Note(kind, blocks, str(number)))
        authors = dict(enumerate(file.authors()))
        for at, item, blocks in self._notes("comment", _COMMENTS, 30):
            author = authors.get(unpack_from("<H", item, 20)[0], "")
            marks.append((at, Note("comment", blocks, author=author)))
        margins = [
            (_SECTION_MARGINS[number % 6], file.stories["margin"][start:end])
            for number, (start, end, _) in enumerate(file.positions(_MARGINS)[6:])
        ]
        margins.sort(key=lambda margin: margin[0] == "Footer")
        margins.append(("Header or footer", file.stories["margin box"]))
        notes += [Field(label, self._story(span), is_margin=True) for label, span in margins]
        self._marks = sorted(marks, key=lambda mark: mark[0])[::-1]
        return notes

    def body(self) -> Blocks:
        blocks = self._story(self._file.stories["body"]) + self._story(self._file.stories["box"])
        return *blocks, *(mark for _, mark in self._marks if isinstance(mark, Note))

    def _notes(self, kind: str, index: int, item_bytes: int) -> Iterator[tuple[int, bytes, Blocks]]:
        marks, texts = self._file.positions(index, item_bytes), self._file.positions(index + 1)
        for (at, _, item), (start, end, _) in zip(marks, texts, strict=False):
            yield at, item, self._story(self._file.stories[kind][start:end])

    def _story(self, span: range) -> Blocks:
        file, flow = self._file, Flow()
        self._fields = []
        for found in _PARAGRAPH.finditer(file.text, span.start, span.stop):
            start, end = found.span()
            if start == end:
                break
            own = file.paragraphs.at(end - 1)
            style = file.styles.get(own.get(codes.STYLE, 0), {})
            if PARAGRAPH_SHADING in own:
                style = style | {PARAGRAPH_SHADING: own[PARAGRAPH_SHADING]}
            depth = own.get(codes.DEPTH) or own.get(codes.IN_TABLE, 0)
            if own.get(codes.ENDS_ROW) or own.get(codes.ENDS_INNER_ROW):
                flow.end_row(depth, *_row_layout(own), cell_fills(own))
                if end - start == 1:
                    continue
            flow.add(self._paragraph(start, end, style).blocks(self._role(style | own)), depth)
            if depth and (file.text[end - 1] == "\x07" or own.get(codes.ENDS_INNER_CELL)):
                flow.end_cell(depth)
        return flow.blocks()

    def _role(self, settings: Settings) -> Role:
        outline, depth = settings.get(codes.OUTLINE, 9), settings.get(codes.LIST_LEVEL, 0)
        return self._lists.role(outline, settings.get(codes.LIST), depth)

    def _paragraph(self, start: int, end: int, style: Settings) -> Runs:
        paragraph = Runs()
        while self._marks and self._marks[-1][0] < end:
            at, mark = self._marks.pop()
            self._add(start, start := max(start, at), style, paragraph)
            if isinstance(mark, Note):
                paragraph.asides.append(mark)
            else:
                paragraph.append(mark)
        self._add(start, end, style, paragraph)
        return paragraph

    def _add(self, start: int, end: int, style: Settings, paragraph: Runs) -> None:
        file, fields = self._file, self._fields
        for first, last, own in file.characters.within(start, end):
            looks = _over(
                _over(style, file.styles.get(own.get(codes.CHARACTER_STYLE, -1), {})), own
            )
            text = file.text[first:last].rstrip("\r\x07")
            if not fields and text.isprintable():
                paragraph.append(self._styled(text, looks, own))
                continue
            text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
            for piece in _FIELD_MARK.split(text):
                if piece == "\x13":
                    fields.append(_Field())
                elif piece == "\x14" and fields:
                    fields[-1].result = paragraph, len(paragraph)
                elif piece == "\x15" and fields:
                    self._end_field(fields.pop(), paragraph)
                elif looks.get(codes.IS_FORM) and piece == "\x01":
                    paragraph.append(_form_value(file.data, looks.get(codes.DATA_AT, 0)))
                elif fields and (unshown := [item for item in fields[-20:] if not item.result]):
                    unshown[-1].instruction += piece
                elif piece := piece.translate(_CHARACTERS):
                    paragraph.append(self._styled(piece, looks, own))

    def _end_field(self, field: _Field, paragraph: Runs) -> None:
        if field.result and (url := linked_by(field.instruction.translate(_CHARACTERS))):
            paragraph.link(field.result[1] if field.result[0] is paragraph else 0, url)
        elif not field.result and (sign := symbol_field(field.instruction)):
            paragraph.append(sign)
        elif not field.result and field.instruction.split()[:1] in (["EQ"], ["SYMBOL"]):
            paragraph.append(f"{{{field.instruction.translate(_CHARACTERS).strip()}}}")

    def _styled(self, text: str, looks: Settings, own: Settings) -> Text:
        if codes.SYMBOL in looks:
            code, font = divmod(looks[codes.SYMBOL], 0x10000)
            text = symbol(code, self._file.fonts.get(font, "")) * len(text)
        else:
            text = in_font(text, self._file.fonts.get(looks.get(codes.FONT, -1), ""))
        if _MARKING.isdisjoint(looks):
            return text
        half_points = (looks.get(codes.SHIFT, 0) ^ 0x8000) - 0x8000
        script = _SCRIPTS.get(looks.get(codes.SCRIPT, 0)) or shifted(half_points / 2, text)
        styles = {style: None for code, style in _SWITCHES.items() if looks.get(code) in _ON}
        inner = styled(text, (script, *styles) if script else styles)
        return coloured(inner, *text_colours(looks, own)) if text else ""


def _over(style: Settings, own: Settings) -> Settings:
    if not own:
        return style
    looks = style | own
    for code in _SWITCHES.keys() & own.keys():
        if own[code] in (_AS_STYLE, _UNLIKE_STYLE):
            looks[code] = (style.get(code) in _ON) != (own[code] == _UNLIKE_STYLE)
    return looks


def _row_layout(row: Settings) -> tuple[tuple[int, ...], set[int]]:
    """The left edges of its cells, and which of them continue the cell above."""
    coded = row.get(codes.CELL_EDGES, 0)
    count = coded & 0x3F
    data = coded.to_bytes(max(coded.bit_length() // 8 + 1, 3 + 2 * count), "little")
    flags = data[3 + 2 * count :: _CELL_BYTES]
    merged_up = {index for index, flag in enumerate(flags) if flag & _MERGE_BITS == _MERGED_UP}
    return unpack_from(f"<{count}h", data, 1), merged_up


def _form_value(data: bytes, at: int) -> str:
    """The state of a check box or a drop-down list, neither of which leaves any text."""
    fields = BytesIO(data)
    fields.seek(at + 68)
    if fields.read(4) != b"\xff" * 4:  # links keep data of their own here
        return ""
    flags = short(fields)
    kind, picked = flags & 3, flags >> 2 & 0x1F
    fields.read(4)
    fields.read(2 * short(fields) + 2)
    default = short(fields)
    picked = default if picked == _UNTOUCHED else picked
    if kind != _DROP_DOWN:
        return box(bool(picked)) if kind == _CHECK_BOX else ""
    for _ in range(5):  # its format, two help texts and two macros
        fields.read(2 * short(fields) + 2)
    _, count, _ = short(fields), short(fields), short(fields)
    entries = [counted_text(fields) for _ in range(min(count, 25))]
    return "".join(entries[picked : picked + 1]).translate(_CHARACTERS)
