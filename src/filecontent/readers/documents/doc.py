"""Word 97-2003 documents.

office-oxide gives their pictures. Its text, which lacks fonts, deletions and the numbers of lists,
is only the second choice.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO
from struct import error as struct_error
from struct import unpack_from

from ...blob import Blob
from ...document.reading import Reading
from ..budget import Budget, check_markup
from ..draft import (
    SUBSCRIPT,
    SUPERSCRIPT,
    Draft,
    Paragraph,
    comment,
    deleted,
    each_labelled,
    joined,
    linked_by,
    styled,
    symbol,
)
from ..office import ole
from . import doc_file as codes
from . import ppt as legacy
from .doc_file import Settings, WordFile, counted_text, short
from .flow import Flow

_IS_ENCRYPTED = 0x01
_FIRST_97_VERSION = 0xC0
_PARAGRAPH = re.compile("[^\r\x07\x0c]*[\r\x07\x0c]?")
_FIELD_MARK = re.compile("([\x13\x14\x15])")
_CHARACTERS = dict.fromkeys(set(range(32)) - {9}, "") | {0x0B: "\n", 0x0E: "\n", 0x1E: "-"}
_SCRIPTS = {1: SUPERSCRIPT, 2: SUBSCRIPT}
_ON = (1, 0x81)  # the second is "unlike its style"
# Places in the header's directory. The table of each kind's texts follows that of its marks.
_NOTES = {"footnote": (2, "[^{}]"), "endnote": (46, "[^e{}]")}
_COMMENTS, _MARGINS = 4, 11
_SECTION_MARGINS = ("Header", "Header", "Footer", "Footer", "Header", "Footer")
_CHECK_BOX, _DROP_DOWN, _UNTOUCHED = 1, 2, 25


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    container = ole.open_ole(data)
    streams = ole.all_streams(container, budget)
    if streams["WordDocument",][11] & _IS_ENCRYPTED:
        raise ole.locked()
    draft = Draft()
    is_word_95 = unpack_from("<H", streams["WordDocument",], 2)[0] < _FIRST_97_VERSION
    try:
        texts = legacy.word_texts(data, draft) if is_word_95 else _texts(streams, data, draft)
    except (LookupError, struct_error):  # an odd table of styles or lists leaves the words whole
        texts = legacy.word_texts(data, draft := Draft())
    ole.note_macros(container, draft)
    return draft.reading(*texts, *ole.embedded_objects(container, draft))


def _texts(streams: Mapping[tuple[str, ...], bytes], data: bytes, draft: Draft) -> list[str]:
    file = WordFile(streams)
    texts = _Writer(file, draft).texts()
    if "\x01" in file.text or "\x08" in file.text:
        texts[0] = joined([texts[0], *legacy.word_pictures(data, draft)])
    return texts


@dataclass
class _Field:
    instruction: str = ""
    result: tuple[Paragraph, int] | None = None
    """The paragraph and the run at which what it shows begins."""


class _Writer:
    def __init__(self, file: WordFile, draft: Draft) -> None:
        check_markup(file.text.count("\r") + file.text.count("\x07"))
        self._file = file
        self._draft = draft
        self._lists = file.lists()
        self._fonts = dict(enumerate(file.fonts))
        self._fields: list[_Field] = []
        self._marks: list[tuple[int, str, bool]] = []
        """Of notes and comments yet to be placed, the last first: where, what, and if an aside."""

    def texts(self) -> list[str]:
        """The body, then its notes, headers and footers."""
        file, marks, notes = self._file, [], []
        for kind, (index, mark) in _NOTES.items():
            for number, (at, _, text) in enumerate(self._notes(kind, index, 2), start=1):
                marks.append((at, mark.format(number), False))
                notes.append(f"{mark.format(number)}: {text}")
        authors = dict(enumerate(file.authors()))
        for at, item, text in self._notes("comment", _COMMENTS, 30):
            marks.append((at, comment(authors.get(unpack_from("<H", item, 20)[0]), text), True))
        margins: dict[str, list[str]] = {"Header": [], "Footer": []}
        for number, (start, end, _) in enumerate(file.positions(_MARGINS)[6:]):
            text = self._story(file.stories["margin"][start:end], "\n")
            margins[_SECTION_MARGINS[number % 6]].append(text)
        margins["Header or footer"] = [self._story(file.stories["margin box"], "\n")]
        self._marks = sorted(marks, reverse=True)
        body = joined(self._story(file.stories[kind]) for kind in ("body", "box"))
        unplaced = (text for _, text, is_aside in self._marks if is_aside)
        return [body, *notes, *unplaced, *(each_labelled(*item) for item in margins.items())]

    def _notes(self, kind: str, index: int, item_bytes: int) -> Iterator[tuple[int, bytes, str]]:
        marks, texts = self._file.positions(index, item_bytes), self._file.positions(index + 1)
        for (at, _, item), (start, end, _) in zip(marks, texts, strict=False):
            yield at, item, self._story(self._file.stories[kind][start:end], "\n")

    def _story(self, span: range, separator: str = "\n\n") -> str:
        file, flow = self._file, Flow(self._draft)
        self._fields = []
        for found in _PARAGRAPH.finditer(file.text, span.start, span.stop):
            start, end = found.span()
            if start == end:
                break
            own = file.paragraphs.at(end - 1)
            style = file.styles.get(own.get(codes.STYLE, 0), {})
            depth = own.get(codes.DEPTH) or own.get(codes.IN_TABLE, 0)
            if own.get(codes.ENDS_ROW) or own.get(codes.ENDS_INNER_ROW):
                flow.end_row(depth, _left_edges(own))
                if end - start == 1:
                    continue
            flow.add(self._paragraph(start, end, style).text(self._prefix(style | own)), depth)
            if depth and (file.text[end - 1] == "\x07" or own.get(codes.ENDS_INNER_CELL)):
                flow.end_cell(depth)
        text = flow.text(separator)
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

    def _prefix(self, settings: Settings) -> str:
        outline, depth = settings.get(codes.OUTLINE, 9), settings.get(codes.LIST_LEVEL, 0)
        return self._lists.prefix(outline, settings.get(codes.LIST), depth)

    def _paragraph(self, start: int, end: int, style: Settings) -> Paragraph:
        paragraph = Paragraph()
        while self._marks and self._marks[-1][0] < end:
            at, text, is_aside = self._marks.pop()
            self._add(start, start := max(start, at), style, paragraph)
            (paragraph.asides if is_aside else paragraph.runs).append(text)
        self._add(start, end, style, paragraph)
        return paragraph

    def _add(self, start: int, end: int, style: Settings, paragraph: Paragraph) -> None:
        file, fields = self._file, self._fields
        for first, last, own in file.characters.within(start, end):
            looks = style | file.styles.get(own.get(codes.CHARACTER_STYLE, -1), {}) | own
            text = file.text[first:last].rstrip("\r\x07")
            if not fields and text.isprintable():
                paragraph.runs.append(self._styled(text, looks))
                continue
            for piece in _FIELD_MARK.split(text):
                if piece == "\x13":
                    fields.append(_Field())
                elif piece == "\x14" and fields:
                    fields[-1].result = paragraph, len(paragraph.runs)
                elif piece == "\x15" and fields:
                    self._end_field(fields.pop(), paragraph)
                elif looks.get(codes.IS_FORM) and piece == "\x01":
                    paragraph.runs.append(_form_value(file.data, looks.get(codes.DATA_AT, 0)))
                elif fields and (unshown := [item for item in fields[-20:] if not item.result]):
                    unshown[-1].instruction += piece
                elif piece := piece.translate(_CHARACTERS):
                    paragraph.runs.append(self._styled(piece, looks))

    def _end_field(self, field: _Field, paragraph: Paragraph) -> None:
        if field.result and (url := linked_by(field.instruction.translate(_CHARACTERS))):
            paragraph.link(field.result[1] if field.result[0] is paragraph else 0, url)
        elif not field.result and field.instruction.split()[:1] in (["EQ"], ["SYMBOL"]):
            paragraph.runs.append(f"{{{field.instruction.translate(_CHARACTERS).strip()}}}")

    def _styled(self, text: str, looks: Settings) -> str:
        if codes.SYMBOL in looks:
            code, font = divmod(looks[codes.SYMBOL], 0x10000)
            text = symbol(code, self._fonts.get(font, "")) * len(text)
        text = styled(
            text,
            is_symbol=codes.SYMBOL not in looks
            and self._fonts.get(looks.get(codes.FONT, -1)) == "Symbol",
            script=_SCRIPTS.get(looks.get(codes.SCRIPT, 0)),
            is_struck=looks.get(codes.STRUCK) in _ON or looks.get(codes.DOUBLY_STRUCK) in _ON,
        )
        if looks.get(codes.HIDDEN) in _ON and text.strip():
            text = f"[hidden: {text}]"
        return deleted(text) if looks.get(codes.DELETED) in _ON else text


def _left_edges(row: Settings) -> tuple[int, ...]:
    coded = row.get(codes.CELL_EDGES, 0)
    count = coded & 0x3F
    return unpack_from(f"<{count}h", (coded >> 8 & (1 << 16 * count) - 1).to_bytes(128, "little"))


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
        return ("☒" if picked else "☐") if kind == _CHECK_BOX else ""
    for _ in range(5):  # its format, two help texts and two macros
        fields.read(2 * short(fields) + 2)
    _, count, _ = short(fields), short(fields), short(fields)
    entries = [counted_text(fields) for _ in range(min(count, 25))]
    return "".join(entries[picked : picked + 1]).translate(_CHARACTERS)
