"""winmail.dat (MS-OXTNEF), in which Outlook wraps a message's body and attachments."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from ...data.blob import Blob
from ...document.losses import Loss
from ...document.model import Document, InnerFile
from ...errors import DamagedFileError
from ..budget import Budget
from ..damage import damage
from ..office import ole
from . import items
from .item_blocks import blocks
from .items import BINARY, NARROW, OBJECT, SEVERAL, WIDE, Item, Key, Property

_SIGNATURE = b"\x78\x9f\x3e\x22"
_FROM, _SENT, _NEW_ATTACHMENT, _RECIPIENTS = 0x8000, 0x8005, 0x9002, 0x9004
_PROPERTY_LISTS = (0x9003, 0x9005)
_AS_PROPERTIES = {
    0x8004: (items.SUBJECT, NARROW),
    0x8008: (items.CLASS, NARROW),
    0x800C: (items.BODY, NARROW),
    0x800F: (items.DATA, BINARY),
    0x8010: (items.SHORT_NAME, NARROW),
    0x9007: (items.MESSAGE_CODE_PAGE, 0x03),
}
_SIZES = dict.fromkeys((0x01, 0x02, 0x03, 0x04, 0x0A, 0x0B), 4) | {0x48: 16}
_SIZES |= dict.fromkeys((0x05, 0x06, 0x07, 0x14, 0x40), 8)
_MESSAGE_LEVEL, _ATTACHMENT_LEVEL, _ATTRIBUTE_HEADER, _GUID = 1, 2, 9, 16
_CLASSES = 0x8008, 0x0006  # for which old writers got the checksum wrong


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise DamagedFileError("it is damaged or cut short")
        self._at += size
        return self._data[self._at - size : self._at]

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")

    def sized(self) -> bytes:
        data = self.take(self.number())
        self._at += -len(data) % 4
        return data


@damage(*ole.DAMAGE, of="a winmail.dat")
def read(blob: Blob, budget: Budget) -> Document:
    if not blob.payload.data.startswith(_SIGNATURE):
        raise DamagedFileError("it is not really a winmail.dat")
    message = _filled(Item([]), blob.payload.data, budget)
    return Document.of(blocks(message, budget), message.lost)


def _filled(message: Item, data: bytes, budget: Budget) -> Item:
    budget.spend(size=len(data))
    cursor = _Cursor(data)
    cursor.take(len(_SIGNATURE) + 2)
    while cursor.left >= _ATTRIBUTE_HEADER:
        level, attribute, _, size = struct.unpack("<BHHI", cursor.take(_ATTRIBUTE_HEADER))
        if level not in (_MESSAGE_LEVEL, _ATTACHMENT_LEVEL):
            raise DamagedFileError("it is damaged or cut short")
        value, checksum = cursor.take(size), cursor.number(2)
        # Zeros add up to a zeroed checksum, and would pass for an empty list.
        is_zeroed = attribute in _PROPERTY_LISTS and size > 4 and not any(value)
        if is_zeroed or (sum(value) & 0xFFFF != checksum and attribute not in _CLASSES):
            part = "an attachment" if level == _ATTACHMENT_LEVEL else "the message"
            message.lost.append(Loss("damage", f"whatever damage has garbled in {part}"))
        if attribute == _NEW_ATTACHMENT:
            message.attachments.append(Item(message.lost, message))
            budget.check(members=len(message.attachments))
        _add(message.attachments[-1] if level == _ATTACHMENT_LEVEL else message, attribute, value)
    if cursor.take(cursor.left).strip(b"\r\n\0"):  # some writers add a line end
        raise DamagedFileError("it is damaged or cut short")
    for attachment in message.attachments:
        _open_object(attachment, budget)
    return message


def _add(item: Item, attribute: int, value: bytes) -> None:
    """A list of properties overrides the older attributes that say the same."""
    if attribute in _PROPERTY_LISTS:
        item.properties.update(_properties(_Cursor(value)))
    elif attribute == _RECIPIENTS:
        rows = _Cursor(value)
        for _ in range(rows.number()):
            item.recipients.append(Item(item.lost, item, dict(_properties(rows))))
    elif attribute in _AS_PROPERTIES:
        key, kind = _AS_PROPERTIES[attribute]
        item.properties.setdefault(key, Property(kind, [value]))
    elif attribute == _SENT:  # in the sender's time, whose zone is not given
        time = b"%04d-%02d-%02dT%02d:%02d:%02d" % struct.unpack_from("<6H", value)
        item.properties.setdefault(items.SENT, Property(NARROW, [time]))
    elif attribute == _FROM:
        name, _, address = value[8:].partition(b"\0")
        address = address.strip(b"\0").removeprefix(b"SMTP:")
        item.properties.setdefault(items.SENDER_NAME, Property(NARROW, [name]))
        item.properties.setdefault(items.SENDER_ADDRESS, Property(NARROW, [address]))


def _properties(cursor: _Cursor) -> Iterator[tuple[Key, Property]]:
    for _ in range(cursor.number()):
        flags, number = cursor.number(2), cursor.number(2)
        key: Key = number
        if number >= 0x8000:
            group, is_named = int.from_bytes(cursor.take(_GUID)[:4], "little"), cursor.number()
            name = cursor.sized().decode("utf-16-le").rstrip("\0") if is_named else cursor.number()
            key = (group, name)
        kind = flags & ~SEVERAL
        if kind in (NARROW, WIDE, BINARY, OBJECT):
            values = [cursor.sized() for _ in range(cursor.number())]
        else:
            count = cursor.number() if flags & SEVERAL else 1
            values = [cursor.take(_SIZES[kind]) for _ in range(count)]
        yield key, Property(kind, values)


def _open_object(attachment: Item, budget: Budget) -> None:
    """An object is a GUID, and then a message or an OLE file."""
    kind, values = attachment.properties.get(items.DATA, (0, []))
    if kind != OBJECT:
        return
    content = values[0][_GUID:]
    if content.startswith(_SIGNATURE):
        with budget:
            attachment.enclosed = _filled(Item(attachment.lost, attachment), content, budget)
        return
    for block in ole.embedded_object(content, "", []):  # one left unopened is reported by its name
        if isinstance(block, InnerFile):
            attachment.properties[items.DATA] = Property(BINARY, [block.blob.payload.data])
