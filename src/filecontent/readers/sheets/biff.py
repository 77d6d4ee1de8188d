"""The records of Excel 5 to 2003, and the strings and links in them."""

from __future__ import annotations

from collections.abc import Iterator
from io import BytesIO
from struct import unpack_from

from ...errors import DamagedFileError

BEGIN, _END = 0x809, 0x0A
_CONTINUATION = b"\x3c\0"
_IS_WIDE, _HAS_PRONUNCIATION, _HAS_RUNS = 0x01, 0x04, 0x08
_URL_CLASS, _FILE_CLASS = b"\xe0\xc9\xea\x79", b"\3\3\0\0"
_HAS_TARGET, _HAS_FRAGMENT, _HAS_LABEL, _HAS_FRAME, _TARGET_IS_TEXT = 0x01, 0x08, 0x10, 0x80, 0x100


def records(stream: bytes, at: int) -> Iterator[tuple[int, list[bytes]]]:
    """From a beginning at `at` to its end: each type, with its data and that of continuations."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        pieces = [stream[at + 4 : (at := at + 4 + size)]]
        while stream.startswith(_CONTINUATION, at):
            size = unpack_from("<H", stream, at + 2)[0]
            pieces.append(stream[at + 4 : (at := at + 4 + size)])
        depth += (kind == BEGIN) - (kind == _END)
        if depth <= 0:
            if kind == _END:
                return
            break
        if depth == 1:  # deeper are a chart's copies of cells
            yield kind, pieces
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
            yield self.take(self._integer(2))

    def take(self, length: int) -> str:
        flags = self._integer(1)
        runs = self._integer(2) if flags & _HAS_RUNS else 0
        skipped = self._integer(4) if flags & _HAS_PRONUNCIATION else 0
        self.starts = []
        if not flags and (end := self._at + length) <= len(self._piece):  # as most are
            start, self._at = self._at, end
            return self._piece[start:end].decode("latin-1")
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
