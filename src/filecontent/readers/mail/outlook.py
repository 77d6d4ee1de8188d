"""Outlook's files (MS-OXMSG): folders of numbered properties in an OLE file."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

from ...data.blob import Blob
from ...document.model import Document
from ...errors import DamagedFileError
from ..budget import Budget
from ..damage import damage
from ..office import ole
from .item_blocks import blocks
from .items import SEVERAL, Item, Key, Property

_PROPERTIES = ("__properties_version1.0",)
_ENCLOSED = "__substg1.0_3701000D"
_VALUE = re.compile(r"__substg1\.0_([0-9A-Fa-f]{4})([0-9A-Fa-f]{4})(-\w+)?")
_FIRST_NAMED = 0x8000
_KNOWN_SETS = [0, 0x20328, 0x20329]


@damage(*ole.DAMAGE, of="an Outlook message")
def read(blob: Blob, budget: Budget) -> Document:
    streams = ole.all_streams(ole.open_ole(blob.payload.data), budget)
    if _PROPERTIES not in streams:
        raise DamagedFileError("it is damaged or not really an Outlook message")
    message = _filled(Item([]), streams, dict(_names(streams)), budget, header_size=32)
    return Document.of(blocks(message, budget), message.lost)


def _names(streams: ole.Streams) -> Iterator[tuple[int, Key]]:
    """What the numbers from 0x8000 stand for in this file."""
    guids, entries, strings = (
        streams.get(("__nameid_version1.0", f"__substg1.0_000{at}0102"), b"") for at in (2, 3, 4)
    )
    sets = _KNOWN_SETS + [first for (first,) in _records("<I12x", guids)]
    for number, flags, index in _records("<IHH", entries):
        name: int | str = number
        if flags & 1:
            size = min(int.from_bytes(strings[number : number + 4], "little"), 512)
            name = strings[number + 4 : number + 4 + size].decode("utf-16-le", errors="replace")
        if flags >> 1 < len(sets):
            yield _FIRST_NAMED + index, (sets[flags >> 1], name)


def _filled(
    item: Item, streams: ole.Streams, names: dict[int, Key], budget: Budget, header_size: int = 8
) -> Item:
    found: dict[int, Property] = {}
    folders: dict[str, ole.Streams] = {}
    for path, data in sorted(streams.items()):
        if len(path) > 1:
            folders.setdefault(path[0], {})[path[1:]] = data
        elif value := _VALUE.fullmatch(path[0]):
            number, kind = int(value[1], 16), int(value[2], 16)
            if value[3]:
                found.setdefault(number, Property(kind & ~SEVERAL, [])).values.append(data)
            elif not kind & SEVERAL and (data or number not in found):
                found[number] = Property(kind, [data])
    for kind, number, data in _table(streams.get(_PROPERTIES, b"")[header_size:]):
        found.setdefault(number, Property(kind, [data]))
    item.properties = {names.get(number, number): value for number, value in found.items()}
    for name, inner in folders.items():
        if name.startswith(("__recip", "__attach")):
            listed = item.recipients if name.startswith("__recip") else item.attachments
            listed.append(_filled(Item(item.lost, item), inner, names, budget))
        elif name == _ENCLOSED and _PROPERTIES in inner:
            with budget:
                item.enclosed = _filled(Item(item.lost, item), inner, names, budget, 24)
    return item


def _table(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The numbers, truths and times. Of other values the table has only the sizes."""
    for kind, number, value in _records("<HH4xQ", data):
        if kind in (0x02, 0x03, 0x05, 0x0B, 0x14, 0x40):
            yield kind, number, value.to_bytes(8, "little")


def _records(layout: str, data: bytes) -> Iterator[tuple[int, ...]]:
    return struct.iter_unpack(layout, data[: len(data) - len(data) % struct.calcsize(layout)])
