"""The structures of a Word 97-2003 file: its characters, and the settings that bear on them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from io import BytesIO
from itertools import pairwise
from struct import unpack_from

from ...errors import DamagedFileError
from .doc_colours import OF_CELLS, OF_TEXT
from .numbering import Level, Lists, inherit

Settings = dict[int, int]
"""Values by the code of their setting. One of several bytes is a little-endian number."""

DELETED, STRUCK, DOUBLY_STRUCK, HIDDEN, SCRIPT = 0x0800, 0x0837, 0x2A53, 0x083C, 0x2A48
FONT, SYMBOL, CHARACTER_STYLE, DATA_AT, IS_FORM = 0x4A4F, 0x6A09, 0x4A30, 0x6A03, 0x0806
SHIFT = 0x4845
STYLE, OUTLINE, LIST, LIST_LEVEL = 0x4600, 0x2640, 0x460B, 0x260A
IN_TABLE, DEPTH, CELL_EDGES = 0x2416, 0x6649, 0xD608
ENDS_ROW, ENDS_INNER_CELL, ENDS_INNER_ROW = 0x2417, 0x244B, 0x244C
_MEANINGFUL = {
    *(DELETED, STRUCK, DOUBLY_STRUCK, HIDDEN, SCRIPT, FONT, SYMBOL, CHARACTER_STYLE, DATA_AT),
    *(IS_FORM, STYLE, OUTLINE, LIST, LIST_LEVEL, IN_TABLE, DEPTH, CELL_EDGES, ENDS_ROW),
    *(ENDS_INNER_CELL, ENDS_INNER_ROW, SHIFT, *OF_TEXT, *OF_CELLS),
}
_KEPT_IN_DATA = (0x6646, 0x646B)
_VALUE_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
# A fast save notes a change of one setting in the list of pieces, under a short code.
_SHORT_CODES = {0x0C: LIST_LEVEL, 0x18: IN_TABLE, 0x19: ENDS_ROW, 0x41: DELETED, 0x57: STRUCK}
_SHORT_CODES |= {0x5C: HIDDEN, 0x68: SCRIPT}
# Places in the header's directory of the table stream.
_STYLES, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _FONTS, _PIECES = 1, 12, 13, 15, 33
_AUTHORS, _LISTS, _LIST_USES = 36, 73, 74
_STORIES = ("body", "footnote", "margin", "macro", "comment", "endnote", "box", "margin box")
_NUMBER_FORMS = {1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter"}
_NUMBER_FORMS |= {22: "decimalZero", 23: "bullet", 255: "none"}
_TITLE_STYLE = 62
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Runs:
    """Stretches of the text, each with its settings."""

    def __init__(self) -> None:
        self.starts = [0]
        self.settings: list[Settings] = [{}]

    def add(self, start: int, settings: Settings) -> None:
        if settings != self.settings[-1]:
            self.starts.append(start)
            self.settings.append(settings)

    def at(self, position: int) -> Settings:
        return self.settings[bisect_right(self.starts, position) - 1]

    def within(self, start: int, end: int) -> Iterator[tuple[int, int, Settings]]:
        index = bisect_right(self.starts, start)
        while start < end:
            stop = min(self.starts[index], end) if index < len(self.starts) else end
            yield start, stop, self.settings[index - 1]
            start, index = stop, index + 1


class WordFile:
    """Positions count UTF-16 units, so `text` holds a pair of surrogates as two characters."""

    def __init__(self, streams: Mapping[str, bytes]) -> None:
        """`streams` are by their names in lower case."""
        self._main = main = streams["worddocument"]
        self._table = streams["1table" if main[11] & 0x02 else "0table"]
        self.data = streams.get("data", b"")
        self._parsed: dict[bytes, Settings] = {}
        self.stories: dict[str, range] = {}
        end = 0
        for name, length in zip(_STORIES, unpack_from("<8I", main, 76), strict=True):
            self.stories[name] = range(end, end := end + length)
        self.characters, self.paragraphs = Runs(), Runs()
        self.text = "".join(self._pieces())
        if len(self.text) < end:
            raise DamagedFileError("it is damaged: part of its text cannot be read")
        self.styles = self._styles()
        self.fonts = dict(enumerate(self._fonts()))

    def positions(self, index: int, item_bytes: int = 0) -> list[tuple[int, int, bytes]]:
        """A table of stretches: the start, the end and the item of each."""
        return _stretches(self._structure(index), item_bytes)

    def authors(self) -> Iterator[str]:
        names = self._structure(_AUTHORS)
        fields = BytesIO(names)
        while fields.tell() < len(names):
            yield counted_text(fields)

    def lists(self) -> Lists:
        lists = Lists()
        heads, uses = self._structure(_LISTS), self._structure(_LIST_USES)
        if not heads or not uses:
            return lists
        starts = range(2, 2 + 28 * unpack_from("<H", heads)[0], 28)
        fields = BytesIO(self._table)
        fields.seek(self._place(_LISTS)[0] + starts.stop)  # the levels lie past the stated size
        definitions = {
            heads[at : at + 4]: {
                depth: self._level(fields) for depth in range(1 if heads[at + 26] & 1 else 9)
            }
            for at in starts
        }
        starts = range(4, 4 + 16 * unpack_from("<I", uses)[0], 16)
        fields = BytesIO(uses[starts.stop :])
        for list_id, at in enumerate(starts, start=1):
            levels = dict(definitions.get(uses[at : at + 4], {}))
            fields.read(4)
            for _ in range(uses[at + 12]):
                start, flags = unpack_from("<iB", fields.read(8))
                if flags & 0x20:
                    levels[flags & 0xF] = self._level(fields)
                    start = levels[flags & 0xF].start
                if flags & 0x10:
                    lists.restarts[list_id, flags & 0xF] = start
            lists.known[list_id] = uses[at : at + 4], levels
        return lists

    def _level(self, fields: BytesIO) -> Level:
        start, form, character_bytes, paragraph_bytes = unpack_from("<iB19xBB", fields.read(28))
        fields.read(paragraph_bytes)
        font = self.fonts.get(self._settings(fields.read(character_bytes)).get(FONT, -1), "")
        pattern = counted_text(fields).translate({depth: f"%{depth + 1}" for depth in range(9)})
        return Level(start, _NUMBER_FORMS.get(form, "decimal"), pattern, font)

    def _place(self, index: int) -> tuple[int, ...]:
        return unpack_from("<II", self._main, 154 + 8 * index)

    def _structure(self, index: int) -> bytes:
        start, size = self._place(index)
        return self._table[start : start + size]

    def _pieces(self) -> Iterator[str]:
        """The text in order. Also notes its runs, which the file lists by their bytes."""
        listing, changes, at = self._structure(_PIECES), [], 0
        while listing[at] == 1:
            start = at + 3
            changes.append(listing[start : (at := start + unpack_from("<H", listing, at + 1)[0])])
        by_byte = (
            (self.characters, self._runs(_CHARACTER_PAGES)),
            (self.paragraphs, self._runs(_PARAGRAPH_PAGES)),
        )
        for start, end, item in _stretches(listing[at + 5 :], 8):
            place, change = unpack_from("<IH", item, 2)
            width, first = (1, (place & 0x3FFFFFFF) // 2) if place & 0x40000000 else (2, place)
            raw = self._main[first : first + (end - start) * width]
            if len(raw) != (end - start) * width or end > len(self._main):
                raise DamagedFileError("it is damaged: part of its text cannot be read")
            code = _SHORT_CODES.get(change >> 1 & 0x7F)
            short = {code: change >> 8} if code else {}
            changed = self._settings(changes[change >> 1]) if change & 1 else short
            for runs, stored in by_byte:
                for byte, _, settings in stored.within(first, first + len(raw)):
                    runs.add(start + (byte - first) // width, settings | changed)
            if width == 1:
                yield raw.decode("cp1252", "replace")
            else:
                text = raw.decode("utf-16-le", "surrogatepass")
                yield text if len(text) == end - start else _ASTRAL.sub(_surrogates, text)

    def _runs(self, index: int) -> Runs:
        runs = Runs()
        for _, _, item in self.positions(index, 4):
            at = (int.from_bytes(item, "little") & 0x3FFFFF) * 512
            page = self._main[at : at + 512]
            count = page[511]
            offsets = page[4 * count + 4 :: 1 if index == _CHARACTER_PAGES else 13]
            for start, offset in zip(unpack_from(f"<{count}I", page), offsets, strict=False):
                at = 2 * offset + 1
                if not offset:
                    coded = b""
                elif index == _CHARACTER_PAGES:
                    coded = page[at : at + page[at - 1]]
                else:  # it opens with the number of its style
                    size, at = (
                        (2 * page[at - 1] - 1, at) if page[at - 1] else (2 * page[at], at + 1)
                    )
                    coded = STYLE.to_bytes(2, "little") + page[at : at + size]
                runs.add(start, self._settings(coded))
        return runs

    def _settings(self, coded: bytes, hops: int = 0) -> Settings:
        if (known := self._parsed.get(coded)) is not None:
            return known
        found: Settings = {}
        at = 0
        while at + 2 < len(coded):
            code = coded[at] | coded[at + 1] << 8
            size, at = _VALUE_BYTES[code >> 13], at + 2
            if code == CELL_EDGES:
                size, at = max(int.from_bytes(coded[at : at + 2], "little") - 1, 0), at + 2
            elif not size:
                size, at = coded[at], at + 1
            if code in _MEANINGFUL:
                found[code] = int.from_bytes(coded[at : at + size], "little")
            elif code in _KEPT_IN_DATA and hops < 4:
                start = int.from_bytes(coded[at : at + size], "little") + 2
                length = int.from_bytes(self.data[start - 2 : start], "little")
                found |= self._settings(self.data[start : start + length], hops + 1)
                break
            at += size
        self._parsed[coded] = found
        return found

    def _styles(self) -> dict[int, Settings]:
        sheet = self._structure(_STYLES)
        size, count, fixed_bytes = unpack_from("<3H", sheet) if sheet else (0, 0, 0)
        styles, parents = {}, {}
        fields = BytesIO(sheet[2 + size :])
        for number in range(count):
            if not (style := fields.read(short(fields))):
                continue
            built_in, kind = unpack_from("<HH", style)
            inner = BytesIO(style[fixed_bytes:])
            inner.read(2 * short(inner) + 2)
            settings: Settings = {}
            for skipped in {1: (2, 0), 2: (0,)}.get(kind & 0xF, ()):
                settings |= self._settings(inner.read(size := short(inner))[skipped:])
                inner.read(size % 2)
            if 1 <= (built_in := built_in & 0xFFF) <= 9 or built_in == _TITLE_STYLE:
                settings.setdefault(OUTLINE, 0 if built_in == _TITLE_STYLE else built_in - 1)
            styles[number], parents[number] = settings, kind >> 4
        inherit(styles, parents)
        return styles

    def _fonts(self) -> Iterator[str]:
        fields = BytesIO(self._structure(_FONTS)[4:])
        while size := fields.read(1):
            yield fields.read(size[0])[39:].decode("utf-16-le", "ignore").partition("\0")[0]


def short(fields: BytesIO) -> int:
    return int.from_bytes(fields.read(2), "little")


def counted_text(fields: BytesIO) -> str:
    return fields.read(2 * short(fields)).decode("utf-16-le", "ignore")


def _stretches(table: bytes, item_bytes: int) -> list[tuple[int, int, bytes]]:
    if not table:
        return []
    count = (len(table) - 4) // (4 + item_bytes)
    items = BytesIO(table[4 * count + 4 :])
    bounds = pairwise(unpack_from(f"<{count + 1}I", table))
    return [(start, end, items.read(item_bytes)) for start, end in bounds]


def _surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
