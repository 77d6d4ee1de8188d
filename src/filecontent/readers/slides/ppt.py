"""PowerPoint 97-2003 presentations."""

from __future__ import annotations

import re
import struct
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from io import BytesIO
from math import nan
from typing import NamedTuple
from zipfile import ZipFile

from ...data.blob import Blob
from ...document.colours import name_of_fill
from ...document.decoration import uncoloured, without_decoration
from ...document.inline import line
from ...document.losses import Loss, placing
from ...document.model import (
    Block,
    Blocks,
    Cell,
    Document,
    Field,
    Figure,
    Link,
    Location,
    Note,
    Paragraph,
    Section,
    Table,
    plain,
)
from ...document.places import Place
from .. import zips
from ..budget import Budget, check_markup
from ..damage import damage
from ..drawings.metafiles import picture_text
from ..office import ole
from ..office.slide_text import as_blocks, layout_text
from ..runs import as_title, missing_picture
from .connectors import Connector, End, Node, connections
from .fills import with_fills
from .ppt_file import ABSENT, PptFile, Record, utf16
from .ppt_text import LINK, TEXT_HEADER, Texts
from .slide_order import Box, Shape, in_reading_order

_SLIDES, _MASTERS, _NOTES = range(3)
_SLIDE_ATOM, _ENVIRONMENT, _LISTED, _SHOW_INFO, _OBJECTS = 1007, 1010, 1011, 1017, 1033
_DRAWING_GROUP, _DRAWING, _FONTS = 1035, 1036, 2005
_OBJECT_REFERENCE, _PLACEHOLDER, _OUTLINE_REFERENCE, _NUMBERING = 3009, 3011, 3998, 4012
_FONT, _OBJECT_ATOM, _EMBEDDED, _LINKED, _HYPERLINK_ATOM = 4023, 4035, 4044, 4046, 4051
_HYPERLINK, _MARGINS, _MARGINS_ATOM, _LIST, _COMMENT = 4055, 4057, 4058, 4080, 12000
_CLIPS = 4102, 4103, 4109, 4110, 4111, 4112
_DEFAULTS, _STORE, _CANVAS, _GROUP, _SHAPE = range(0xF000, 0xF005)
_PROPERTIES, _TEXT_BOX, _CHILD_ANCHOR, _ANCHOR, _CLIENT = 0xF00B, 0xF00D, 0xF00F, 0xF010, 0xF011
_MORE_PROPERTIES, _NEWER_COPY, _LONGEST_COPY = 0xF122, 0x3A9, 1 << 20
_STRUCK = re.compile(rb'<a:rPr\b[^<>]* strike="(?:sng|dbl)Strike"')
_WORD_ART, _PICTURE, _FILL_KIND, _FILL, _ALT, _IS_TABLE = 0xC0, 0x104, 0x180, 0x186, 0x381, 0x39F
_FILL_COLOUR, _FILL_FLAGS, _IS_FILLED, _STATES_FILLED, _NOT_RGB = 0x181, 0x1BF, 0x10, 0x100000, 0x19
_RULES, _IDENTITY, _CONNECTOR_RULE = 0xF005, 0xF00A, 0xF012
_ROTATION, _START_TIP, _END_TIP = 0x04, 0x1D0, 0x1D1
_LINES, _ARROW_TIPS = {20, *range(32, 41)}, (1, 2, 5)
_FLIPPED_ACROSS, _FLIPPED_DOWN, _IS_IN_A_GROUP = 0x40, 0x80, 0x02
_UNITS_IN_A_POINT = 8
_TITLES = {0, 6}
_SLIDE_NUMBER, _NOTES_FURNITURE = {8}, {5, 7, 8, 9, 10, 11}


class _Page(NamedTuple):
    """A slide, its notes or a master."""

    record: Record
    outline: list[list[Record]]
    """The texts of its placeholders, which the document keeps for the outline view."""


@damage(*ole.DAMAGE, RecursionError, of="PPT")
def read(blob: Blob, budget: Budget) -> Document:
    return _Presentation(PptFile(blob.payload.data, budget), budget).read()


class _Presentation:
    def __init__(self, file: PptFile, budget: Budget) -> None:
        self._file, self._budget = file, budget
        self._lost: list[Loss] = []
        self._shape_count = 0
        self._seen: list[tuple[dict[int, Record], Blocks]] = []
        """The parts and the text of each shape on the page that is being read."""
        self._picture_text = cache(picture_text)
        document = file.document
        self._objects = document.child(_OBJECTS)
        fonts = document.child(_ENVIRONMENT, _FONTS).children(_FONT)
        links = {
            link.child(_HYPERLINK_ATOM).number(): link.strings().get(1, "")
            for link in self._objects.children(_HYPERLINK)
        }
        self._texts = Texts({font.instance: utf16(font.data[:64]) for font in fonts}, links)
        entries = document.child(_DRAWING_GROUP, _DEFAULTS, _STORE).children()
        store = dict(enumerate(entries, start=1))
        # Those of masters and of deleted slides are never unpacked.
        self._picture = cache(lambda at: file.picture(store[at]) if at in store else None)
        atoms = (one.child(_OBJECT_ATOM) for one in self._objects.children(_EMBEDDED))
        self._unread_objects = {atom.number(8): atom.number(16) for atom in atoms}

    def read(self) -> Document:
        if not self._file.document.is_sound():
            self._lost.append(Loss("damage", "slides or text that a damaged record hides"))
        slides = [page for _, page in self._pages(_SLIDES)]
        notes = dict(self._pages(_NOTES))
        sections = []
        users: dict[int, list[int]] = {}  # by the id of their master
        for number, slide in enumerate(slides, 1):
            users.setdefault(slide.record.child(_SLIDE_ATOM).number(12), []).append(number)
            with placing(self._lost, Place(page=number, is_slide=True)):
                sections.append(self._slide(slide, number, notes))
        masters = (one for one in self._pages(_MASTERS) if one[0] in users)
        fixed = layout_text((self._fixed_text(page), users[key]) for key, page in masters)
        end = (fixed, *_margins(self._file.document))
        if any(self._objects.children(*_CLIPS)):
            self._lost.append(Loss("sound", "audio and video clips"))
        if self._objects.child(_LINKED):
            self._lost.append(Loss("files", "objects that it links to but does not hold"))
        return without_decoration(Document((*sections, Section(None, end)), tuple(self._lost)))

    def _pages(self, which: int) -> list[tuple[int, _Page]]:
        """Each after its id."""
        pages: list[tuple[int, _Page]] = []
        for listing in self._file.document.children(_LIST):
            for record in listing.children() if listing.instance == which else ():
                if record.kind == _LISTED:
                    pages.append((record.number(12), _Page(self._file.stored(record.number()), [])))
                elif record.kind == TEXT_HEADER:
                    pages[-1][1].outline.append([record])
                elif pages and pages[-1][1].outline:
                    pages[-1][1].outline[-1].append(record)
        return pages

    def _slide(self, slide: _Page, number: int, notes: dict[int, _Page]) -> Section:
        blocks = list(self._content(slide, _SLIDE_NUMBER))
        if page := notes.get(slide.record.child(_SLIDE_ATOM).number(16)):
            blocks.append(Field("Speaker notes", self._content(page, _NOTES_FURNITURE)))
        if not all(one.record.is_sound() for one in (slide, page) if one):
            self._lost.append(Loss("damage", "text that a damaged record hides"))
        for record in slide.record.extensions():
            if record.kind == _COMMENT:
                said = record.strings()
                blocks.append(Note("comment", plain(said.get(1, "")), author=said.get(0, "")))
        is_hidden = bool(slide.record.child(_SHOW_INFO).number(10, 2) & 4)
        location = Location("slide", str(number), is_hidden)
        return Section(location, (*blocks, *_margins(slide.record)))

    def _content(self, page: _Page, furniture: set[int]) -> Blocks:
        outline = dict(enumerate(page.outline))
        canvas = page.record.child(_DRAWING, _CANVAS)
        self._seen.clear()
        shapes = [
            shape
            for group in (*canvas.children(_GROUP), canvas)  # the background is in no group
            for shape in self._shapes(group, outline, furniture, is_canvas=group is canvas)
        ]
        unplaced = [self._text(None, records, ABSENT) for records in outline.values()]
        shapes = with_fills(shapes + unplaced, self._lost)
        return in_reading_order(shapes) + _connections(canvas, self._seen)

    def _fixed_text(self, master: _Page) -> Iterator[Block]:
        if not master.record.is_sound():
            self._lost.append(
                Loss("damage", "text on the slide layouts that a damaged record hides")
            )
        for shape in master.record.child(_DRAWING, _CANVAS, _GROUP).children(_SHAPE):
            if not shape.child(_CLIENT, _PLACEHOLDER):
                records = list(shape.child(_TEXT_BOX).children())
                if records and records[0].number() == 4:  # other kinds are prompts
                    yield from as_blocks(self._texts.lines(records))

    def _shapes(
        self,
        group: Record,
        outline: dict[int, list[Record]],
        furniture: set[int],
        *,
        is_canvas: bool = False,
    ) -> Iterator[Shape]:
        for record in group.children(_SHAPE) if is_canvas else group.children(_SHAPE, _GROUP):
            self._shape_count += 1
            check_markup(self._shape_count)
            if record.kind == _GROUP:
                frame = {one.kind: one for one in record.child(_SHAPE).children()}
                members = list(self._shapes(record, outline, furniture))
                is_table = _properties(frame.get(_MORE_PROPERTIES, ABSENT))[0].get(_IS_TABLE, 0) & 1
                if is_table:
                    yield Shape(_box(frame), _table(members[1:]))
                else:
                    yield Shape(_box(frame), (), members=tuple(members))
                continue
            parts = {one.kind: one for one in record.children()}
            client = parts.get(_CLIENT, ABSENT)
            records = list(parts.get(_TEXT_BOX, ABSENT).children())
            if records and records[0].kind == _OUTLINE_REFERENCE:
                records = outline.pop(records[0].number(), [])
            if client.child(_PLACEHOLDER).number(4, 1) not in furniture:
                text = self._text(_box(parts), records, client)
                if text.blocks and _STRUCK.search(self._newer_copy(parts)):
                    self._lost.append(Loss("data", "which words are struck through"))
                self._seen.append((parts, text.blocks))
                blocks = (*self._drawn(parts, client), *text.blocks)
                yield Shape(text.box, blocks, text.is_title, "" if is_canvas else _fill(parts))

    def _newer_copy(self, parts: dict[int, Record]) -> bytes:
        """PPT cannot strike text, so PowerPoint keeps that in a zipped copy without the words."""
        xml = b""
        if data := _properties(parts.get(_MORE_PROPERTIES, ABSENT))[1].get(_NEWER_COPY):
            with (
                suppress(*zips.DAMAGE, KeyError, ValueError),  # the shape is whole without it
                ZipFile(BytesIO(data)).open("drs/shapexml.xml") as copy,
            ):
                xml = copy.read(_LONGEST_COPY)
        self._budget.spend(size=len(xml))
        return xml

    def _text(self, box: Box | None, records: list[Record], client: Record) -> Shape:
        if not records:
            return Shape(box, ())
        numbering = next((one for one in client.extensions() if one.kind == _NUMBERING), ABSENT)
        blocks = as_blocks(self._texts.lines(records, numbering))
        is_title = records[0].kind == TEXT_HEADER and records[0].number() in _TITLES
        return Shape(box, as_title(blocks) if is_title else blocks, is_title)

    def _drawn(self, parts: dict[int, Record], client: Record) -> Iterator[Block]:
        """What a shape holds beside its text."""
        numbers, texts = _properties(parts.get(_PROPERTIES, ABSENT))
        if words := utf16(texts.get(_WORD_ART, b"")):
            yield Paragraph(words)
        is_filled = numbers.get(_FILL_KIND) == 3  # with a picture, not a pattern or a texture
        if number := numbers.get(_PICTURE) or (is_filled and numbers.get(_FILL)):
            picture, alt = self._picture(number), utf16(texts.get(_ALT, b""))
            if picture:
                yield Figure(picture, alt)
                yield from self._picture_text(picture.data)
            else:
                yield from missing_picture(alt, self._lost)
        if not client:
            return
        if target := self._texts.target(client.child(LINK)):
            yield Paragraph(Link("", target))
        if stored := self._unread_objects.pop(client.child(_OBJECT_REFERENCE).number(), None):
            self._budget.spend(members=1)
            yield from ole.embedded_object(self._file.storage(stored), "embedded file", self._lost)


def _connections(canvas: Record, shapes: list[tuple[dict[int, Record], Blocks]]) -> Blocks:
    """What is turned or in a group has no plain place, so only its glue counts."""
    if not any(parts.get(_IDENTITY, ABSENT).instance in _LINES for parts, _ in shapes):
        return ()
    rules = canvas.child(_RULES).children(_CONNECTOR_RULE)
    glue = {rule.number(12): (str(rule.number(4)), str(rule.number(8))) for rule in rules}
    nodes, connectors = [], []
    for parts, blocks in shapes:
        identity, numbers = (
            parts.get(_IDENTITY, ABSENT),
            _properties(parts.get(_PROPERTIES, ABSENT))[0],
        )
        key, flags, box = identity.number(), identity.number(4), _box(parts)
        is_placed = not flags & _IS_IN_A_GROUP and not numbers.get(_ROTATION)
        box = Box(*(edge / _UNITS_IN_A_POINT for edge in box)) if box and is_placed else None
        text = " ".join(line(uncoloured(one.text)) for one in blocks if isinstance(one, Paragraph))
        if identity.instance not in _LINES:
            nodes.append(Node(str(key), box, text))
            continue
        left, top, right, bottom = box or (nan,) * 4
        across = (right, left) if flags & _FLIPPED_ACROSS else (left, right)
        down = (bottom, top) if flags & _FLIPPED_DOWN else (top, bottom)
        tips = (numbers.get(tip) in _ARROW_TIPS for tip in (_START_TIP, _END_TIP))
        start, end = map(End, zip(across, down, strict=True), glue.get(key, (None, None)), tips)
        connectors.append(Connector(start, end, text))
    return connections(nodes, connectors)


def _margins(owner: Record) -> Iterator[Field]:
    for margins in owner.children(_MARGINS):
        shown, texts = margins.child(_MARGINS_ATOM).number(2, 2), margins.strings()
        for label, instance, bits in (("Header", 1, 0x10), ("Footer", 2, 0x20), ("Date", 0, 5)):
            if shown & bits == bits and instance in texts:
                yield Field(label, plain(texts[instance]), is_margin=True)


def _properties(record: Record) -> tuple[dict[int, int], dict[int, bytes]]:
    """A shape's numbers, and those of its longer values that are read."""
    numbers, texts = {}, {}
    at = 6 * min(record.instance, len(record.data) // 6)
    for key, value in struct.iter_unpack("<HI", record.data[:at]):
        if not key & 0x8000:
            numbers[key & 0x3FFF] = value
            continue
        if key & 0x3FFF in (_WORD_ART, _ALT, _NEWER_COPY):
            texts[key & 0x3FFF] = bytes(record.data[at : at + value])
        at += value
    return numbers, texts


def _fill(parts: dict[int, Record]) -> str:
    """Only a plain colour of its own. Free forms, of kind 0, are the pieces of a drawing."""
    numbers = _properties(parts.get(_PROPERTIES, ABSENT))[0]
    is_empty = numbers.get(_FILL_FLAGS, 0) & (_IS_FILLED | _STATES_FILLED) == _STATES_FILLED
    if is_empty or numbers.get(_FILL_KIND) or not parts.get(_IDENTITY, ABSENT).instance:
        return ""
    *rgb, source = numbers.get(_FILL_COLOUR, 0xFFFFFF).to_bytes(4, "little")
    return "" if source & _NOT_RGB else name_of_fill(bytes(rgb).hex()) or ""


def _box(parts: dict[int, Record]) -> Box | None:
    if len(data := parts.get(_CHILD_ANCHOR, ABSENT).data) == 16:
        return Box(*struct.unpack("<4i", data))
    if len(data := parts.get(_ANCHOR, ABSENT).data) in (8, 16):
        top, left, right, bottom = struct.unpack("<4h" if len(data) == 8 else "<4i", data)
        return Box(left, top, right, bottom)
    return None


def _table(shapes: list[Shape]) -> Blocks:
    """A table is a group of boxes and lines, and a merged cell is a larger box."""
    cells = [
        (box, blocks, fill)
        for box, blocks, _, fill, *_ in shapes
        if box and box.right > box.left and box.bottom > box.top
    ]
    lefts = sorted({box.left for box, *_ in cells})
    tops = sorted({box.top for box, *_ in cells})
    rows: dict[float, list[Cell]] = {top: [] for top in tops}
    for box, blocks, fill in sorted(cells, key=lambda cell: cell[0].left):
        spans = _span(lefts, box.left, box.right), _span(tops, box.top, box.bottom)
        rows[box.top].append(Cell(blocks, *spans, fill))
    written = sum(bool(shape.blocks or shape.members) for shape in shapes)
    if sum(bool(blocks) for _, blocks, _ in cells) < written:
        return in_reading_order(shapes)  # some text is in no cell
    return (Table(tuple(map(tuple, rows.values()))),)


def _span(edges: list[float], start: float, end: float) -> int:
    """Neighbours may overlap by a rounding error."""
    return max(1, bisect_left(edges, end - 2) - bisect_left(edges, start))
