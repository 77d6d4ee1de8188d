"""The records of Excel 5 to 2003, and the strings and links in them."""

from __future__ import annotations

from collections.abc import Container, Iterator
from io import BytesIO
from struct import Struct

from ...document.losses import Loss
from ...errors import DamagedFileError

BEGIN, _END = 0x809, 0x0A
_CONTINUATION = 0x3C
_HEADER, _STRING_HEADER = Struct("<HH"), Struct("<HB")
_IS_WIDE, _HAS_PRONUNCIATION, _HAS_RUNS = 0x01, 0x04, 0x08
_ENCODINGS = "latin-1", "utf-16-le"
_URL_CLASS, _FILE_CLASS = b"\xe0\xc9\xea\x79", b"\3\3\0\0"
_HAS_TARGET, _HAS_FRAGMENT, _HAS_LABEL, _HAS_FRAME, _TARGET_IS_TEXT = 0x01, 0x08, 0x10, 0x80, 0x100
_FIRST_BYTES, _LAST_RECORD = BEGIN.to_bytes(2, "little"), _HEADER.pack(_END, 0)
# A wrong length shows in a record that is too long for its type, or of a type that there is not.
_LONGEST = {
    kind: 0xFFFF
    for kinds in (range(1, 0x300), range(0x400, 0x500), range(0x800, 0x900), range(0x1000, 0x1100))
    for kind in kinds
} | {_END: 0, BEGIN: 20, 0x7D: 12, 0xE0: 20, 0xFD: 12, 0x200: 16, 0x201: 8, 0x203: 16}
_LONGEST |= {0x205: 10, 0x208: 16, 0x27E: 12}
_MARGINS = 0x26, 0x27, 0x28, 0x29  # after which one writer puts four zeros
_DAMAGE = Loss("damage", "cells or text that a damaged record hides")


def records(
    stream: bytes, at: int, lost: list[Loss], skipped: Container[int] = ()
) -> Iterator[tuple[int, list[bytes]]]:
    """From a beginning at `at` to its end: each type, with its data and that of continuations."""
    if not stream.startswith(_FIRST_BYTES, at):
        raise DamagedFileError("it is damaged or cut short")
    depth, last, header = 0, len(stream) - 4, _HEADER.unpack_from
    held: list[bytes] = []  # until it is known that no more of it follows
    held_kind, longest = None, _LONGEST.get
    while at <= last:
        kind, size = header(stream, at)
        at += 4 + size
        if size > longest(kind, -1):
            is_padding = not kind and not size and held_kind in _MARGINS
            if not is_padding and _DAMAGE not in lost:
                lost.append(_DAMAGE)
        if kind == _CONTINUATION:
            held.append(stream[at - size : at])
            continue
        if held_kind is not None:
            yield held_kind, held
        if kind == BEGIN:
            depth += 1
        elif kind == _END and not (depth := depth - 1):
            if not stream.startswith(_FIRST_BYTES, at) and stream.find(_LAST_RECORD, at) >= 0:
                lost.append(_DAMAGE)  # it only looked like the end
            return
        if depth > 1 or kind in skipped:  # deeper are a chart's copies of cells
            held_kind = None
        else:
            held_kind, held = kind, [stream[at - size : at]]
    if held_kind is not None:
        yield held_kind, held
    raise DamagedFileError("it is damaged or cut short")


class Strings:
    """Reads Excel 97's strings, which may run on from one piece of a record into the next."""

    def __init__(self, pieces: list[bytes], at: int = 0) -> None:
        self._rest = pieces[:0:-1]
        self._piece, self._at = pieces[0] if pieces else b"", at
        self.starts: list[tuple[int, int]] = []
        """Where each run of the last string starts, with its font."""

    def __iter__(self) -> Iterator[str]:
        """Each after its length."""
        while self._has_more():
            self.starts = []
            yield from self._bare()
            if self._has_more():
                yield self.take(self._integer(2))

    def _bare(self) -> Iterator[str]:
        """Those that come next, while they have no runs and lie within the piece."""
        piece, size = self._piece, len(self._piece)
        while (start := self._at + 3) <= size:
            length, flags = _STRING_HEADER.unpack_from(piece, self._at)
            if flags > _IS_WIDE or (end := start + (length << flags)) > size:
                return
            self._at = end
            yield piece[start:end].decode(_ENCODINGS[flags], "replace")

    def take(self, length: int) -> str:
        flags = self._integer(1)
        runs = self._integer(2) if flags & _HAS_RUNS else 0
        skipped = self._integer(4) if flags & _HAS_PRONUNCIATION else 0
        self.starts = []
        if flags <= _IS_WIDE and (end := self._at + (length << flags)) <= len(self._piece):
            start, self._at = self._at, end
            return self._piece[start:end].decode(_ENCODINGS[flags], "replace")
        wide = b""  # decoded as a whole, since a piece may end inside a surrogate pair
        while True:
            is_wide = flags & _IS_WIDE
            data = self._piece[self._at : self._at + (length << is_wide)]
            self._at += len(data)
            length -= len(data) >> is_wide
            wide += data if is_wide else data.decode("latin-1").encode("utf-16-le")
            if not length or self._at < len(self._piece) or not self._has_more():
                break
            flags = self._integer(1)  # each piece says anew how wide its characters are
        self.starts = [
            (self._integer(2), self._integer(2)) for _ in range(runs) if self._has_more()
        ]
        self._at += skipped
        return wide.decode("utf-16-le", "replace")

    def _integer(self, size: int) -> int:
        self._has_more()
        self._at += size
        return int.from_bytes(self._piece[self._at - size : self._at], "little")

    def _has_more(self) -> bool:
        while self._at >= len(self._piece) and self._rest:
            self._at -= len(self._piece)
            self._piece = self._rest.pop()
        return self._at < len(self._piece)


def link(record: bytes) -> tuple[str, str]:
    """Its target, and the place in that."""
    fields = BytesIO(record[28:])

    def number() -> int:
        return int.from_bytes(fields.read(4), "little")

    def text(unit: int = 2, encoding: str = "utf-16-le") -> str:
        return fields.read(number() * unit).decode(encoding, "ignore").partition("\0")[0]

    flags = number()
    for flag in (_HAS_LABEL, _HAS_FRAME):
        if flags & flag:
            text()
    if not flags & _HAS_TARGET:
        return "", ""
    if flags & _TARGET_IS_TEXT:
        target = text()
    elif (kind := fields.read(16)[:4]) == _URL_CLASS:
        target = text(1)
    elif kind == _FILE_CLASS:
        parents = "../" * int.from_bytes(fields.read(2), "little")
        short = text(1, "latin-1")
        fields.read(24)
        target = parents + (fields.read(number())[6:].decode("utf-16-le") or short)
    else:
        raise ValueError("a kind of target that only Windows can follow")
    return target, text() if flags & _HAS_FRAGMENT else ""
