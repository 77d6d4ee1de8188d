"""An Outlook item as numbered properties (MS-OXPROPS), from an MSG file or from winmail.dat."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, TypeAlias

from ...document.losses import Loss
from . import code_pages
from .letter import decode

Key: TypeAlias = int | tuple[int, int | str]
"""A property's number; or the first field of its set's GUID, and its number or name in the set."""

NARROW, WIDE, BINARY, OBJECT, SEVERAL = 0x001E, 0x001F, 0x0102, 0x000D, 0x1000
MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE, LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
CLASS, SUBJECT, SENT, RECEIVED, BODY = 0x001A, 0x0037, 0x0039, 0x0E06, 0x1000
SENDER_NAME, SENDER_ADDRESS, DATA, SHORT_NAME = 0x0C1A, 0x0C1F, 0x3701, 0x3704
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_NEVER = (datetime(4500, 1, 1, tzinfo=UTC) - _EPOCH).total_seconds()  # Outlook's "None" is later


class Property(NamedTuple):
    kind: int
    values: list[bytes]


@dataclass(eq=False)
class Item:
    """A message, an appointment, a contact or a task; or one of its recipients or attachments."""

    lost: list[Loss]
    parent: Item | None = None
    properties: dict[Key, Property] = field(default_factory=dict)
    recipients: list[Item] = field(default_factory=list)
    attachments: list[Item] = field(default_factory=list)
    enclosed: Item | None = None
    """Of an attachment that is an item itself."""

    def values(self, key: Key) -> list[bytes]:
        return self.properties[key].values if key in self.properties else []

    def binary(self, key: Key) -> bytes | None:
        kind, values = self.properties.get(key, (0, []))
        return values[0] if values and kind == BINARY else None

    def number(self, key: Key, size: int = 4) -> int:
        return int.from_bytes(b"".join(self.values(key))[:size], "little")

    def string(self, *keys: Key) -> str:
        """The first of these properties that has a value."""
        return next(filter(None, map(self._string, keys)), "")

    def time(self, key: Key) -> datetime | None:
        seconds = self.number(key, 8) // 10**7
        return _EPOCH + timedelta(seconds=seconds) if 0 < seconds < _NEVER else None

    def _string(self, key: Key) -> str:
        kind, values = self.properties.get(key, (0, []))
        if kind == WIDE:
            texts = [one.decode("utf-16-le", errors="replace").rstrip("\0") for one in values]
            return ", ".join(texts).replace("\r\n", "\n")
        if kind != NARROW:
            return ""
        joined = b", ".join(one.rstrip(b"\0") for one in values)
        return decode(joined, self._charset(is_body=key == BODY), self.lost)

    def _charset(self, is_body: bool) -> str | None:
        """Narrow strings are in a code page of Windows, whatever the mail travelled in."""
        travelled = self.number(INTERNET_CODE_PAGE)
        if is_body and travelled in code_pages.OF_WINDOWS:
            return code_pages.charset(travelled)
        page = (
            self.number(MESSAGE_CODE_PAGE)
            or code_pages.of_locale(self.number(LOCALE))
            or code_pages.nearest_of_windows(travelled)
        )
        return code_pages.charset(page) or (self.parent._charset(False) if self.parent else None)
