"""The records of a PPT file ([MS-PPT]) and of its drawings ([MS-ODRAW])."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from ...data.media_types.ole_file import STREAM
from ...document.model import Embedded
from ...errors import DamagedFileError
from ..budget import SLICE, Budget
from ..office import ole

_HEADER = struct.Struct("<HHI")
_USER_EDIT, _STRING = 4085, 4026
_ENCRYPTED_TOKEN = b"\xdf\xc4\xd1\xf3"
_METAFILES = {0xF01A: "emf", 0xF01B: "wmf", 0xF01C: "pict"}
_BITMAPS = {0xF01D: "jpg", 0xF02A: "jpg", 0xF01E: "png", 0xF01F: "dib", 0xF029: "tiff"}
_PAGES, _TEXT_OWNERS = {1006, 1008, 1016}, {4080, 0xF00D}
# The records on the way to a text, each with those that it may stand in.
_PARENTS = {
    4080: {1000},
    1011: {4080},
    1036: _PAGES,
    0xF002: {1036},
    0xF003: {0xF002, 0xF003},
    0xF004: {0xF002, 0xF003},
    0xF00D: {0xF004},
    **dict.fromkeys((3999, 4000, 4008), _TEXT_OWNERS),
}
_CONTAINERS = {4057, 5000, 5002, 0xF011}.union(*_PARENTS.values())  # footers, tags, placeholders
_LONGEST = {1001: 40, 1007: 24, 1009: 8, 1011: 20, 3999: 4, 0xF00A: 8, 0xF00F: 16, 0xF010: 16}
_LOWEST_KIND = 1000


@dataclass(slots=True)
class Record:
    kind: int
    instance: int
    data: memoryview

    def __bool__(self) -> bool:
        return bool(self.kind)

    def children(self, *kinds: int) -> Iterator[Record]:
        data, at, last = self.data, 0, len(self.data) - 8
        while at <= last:
            flags, kind, size = _HEADER.unpack_from(data, at)
            at += 8 + size
            if not kinds or kind in kinds:
                yield Record(kind, flags >> 4, data[at - size : at])

    def child(self, *path: int) -> Record:
        """The first descendant along `path`, or an empty record."""
        record = self
        for kind in path:
            if not record.data:
                return ABSENT
            record = next(record.children(kind), ABSENT)
        return record

    def is_sound(self) -> bool:
        """A wrong length shows in records that do not fill their container, or lie in another."""
        waiting = [(self.kind, self.data)]
        while waiting:
            parent, data = waiting.pop()
            at, last = 0, len(data) - 8
            while at <= last:
                _, kind, size = _HEADER.unpack_from(data, at)
                at += 8 + size
                if kind < _LOWEST_KIND or size > _LONGEST.get(kind, size):
                    return False
                if kind in _PARENTS and parent not in _PARENTS[kind]:
                    return False
                if kind in _CONTAINERS:
                    waiting.append((kind, data[at - size : at]))
            if at != len(data):
                return False
        return bool(self.child(1036 if self.kind in _PAGES else 4080))

    def number(self, at: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.data[at : at + size], "little")

    def strings(self) -> dict[int, str]:
        """By their instance, which says what each is for."""
        return {one.instance: utf16(one.data) for one in self.children(_STRING)}

    def extensions(self) -> Iterator[Record]:
        """What later versions of PowerPoint added, in tags that earlier ones pass over."""
        for tags in self.children(5000):
            for tag in tags.children(5002):
                yield from tag.child(5003).children()


ABSENT = Record(0, 0, memoryview(b""))


def utf16(data: bytes | memoryview) -> str:
    return str(data, "utf-16-le", "replace").partition("\0")[0]


def record_at(stream: memoryview, at: int) -> Record:
    flags, kind, size = _HEADER.unpack_from(stream, at)
    if at + 8 + size > len(stream):
        raise DamagedFileError("it is damaged or cut short")
    return Record(kind, flags >> 4, stream[at + 8 : at + 8 + size])


class PptFile:
    """A quick save appends what changed, so only the chain of edits says which records count."""

    def __init__(self, data: bytes, budget: Budget) -> None:
        self._ole, self._budget = ole.open_ole(data), budget
        # A file saved for two versions has the newer one in a folder.
        self._folder = ["PP97_DUALSTORAGE"] if self._ole.exists("PP97_DUALSTORAGE") else []
        user = self._stream("Current User")
        if user[12:16] == _ENCRYPTED_TOKEN:
            raise ole.locked()
        self._records, self._pictures = (
            self._stream("PowerPoint Document"),
            self._stream("Pictures"),
        )
        self._offsets: dict[int, int] = {}
        edits = list(self._edits(int.from_bytes(user[16:20], "little")))
        if len(edits[0].data) >= 32 and self._ole.exists("EncryptedSummary"):
            raise ole.locked()
        for edit in reversed(edits):
            self._add_offsets(record_at(self._records, edit.number(12)))
        self.document = self.stored(edits[0].number(16))
        if self.document.kind != 1000:
            raise DamagedFileError("it is damaged: its list of slides cannot be found")

    def stored(self, persist_id: int) -> Record:
        return record_at(self._records, self._offsets[persist_id])

    def storage(self, persist_id: int) -> bytes:
        """The OLE file of an embedded object."""
        if persist_id not in self._offsets:
            return b""
        record = self.stored(persist_id)
        return self._inflated(record.data[4:]) if record.instance else bytes(record.data)

    def picture(self, entry: Record) -> Embedded | None:
        """An entry of the picture store holds its picture, or says where it is."""
        rest = entry.data[36 + entry.number(33, 1) :] or self._pictures[entry.number(28) :]
        blip = next(Record(0, 0, rest).children(), ABSENT)
        content = blip.data[32 if blip.instance & 1 else 16 :]  # after one or two digests
        if blip.kind in _BITMAPS:
            return Embedded(bytes(content[1:]), f"picture.{_BITMAPS[blip.kind]}")
        if blip.kind in _METAFILES and len(content) > 34:
            data = bytes(content[34:]) if content[32] else self._inflated(content[34:])
            # One that does not inflate is still a picture, which is reported as not shown.
            return Embedded(data or bytes(content), f"picture.{_METAFILES[blip.kind]}")
        return None

    def _stream(self, name: str) -> memoryview:
        entry = self._ole.find(*self._folder, name)
        if entry is None or entry.kind != STREAM:
            return memoryview(b"")
        self._budget.spend(size=entry.size)
        return memoryview(ole.stream(self._ole, *self._folder, name))

    def _edits(self, at: int) -> Iterator[Record]:
        """The newest first."""
        seen = {0}
        while at not in seen:
            seen.add(at)
            edit = record_at(self._records, at)
            if edit.kind != _USER_EDIT:
                raise DamagedFileError("it is damaged, or older than PowerPoint 97")
            yield edit
            at = edit.number(8)

    def _add_offsets(self, directory: Record) -> None:
        at = 0
        while at + 4 <= len(directory.data):
            count, first = divmod(directory.number(at), 1 << 20)
            offsets = struct.unpack_from(f"<{count}I", directory.data, at + 4)
            self._offsets.update(enumerate(offsets, start=first))
            at += 4 + 4 * count

    def _inflated(self, data: bytes | memoryview) -> bytes:
        """Nothing if it is damaged: callers report that one part as lost."""
        inflater, pieces = zlib.decompressobj(), []
        try:
            while not inflater.eof and (piece := inflater.decompress(data, 16 * SLICE)):
                self._budget.spend(size=len(piece))
                pieces.append(piece)
                data = inflater.unconsumed_tail
        except zlib.error:
            return b""
        return b"".join(pieces)
