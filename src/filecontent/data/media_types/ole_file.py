"""The folders and streams of an OLE file, by [MS-CFB].

No work here grows faster than the file, whatever the file says of itself. Damage raises a
`ValueError` or a `struct.error`.
"""

from __future__ import annotations

import struct
import sys
from array import array
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

Path: TypeAlias = tuple[str, ...]

MINI_SECTOR, LEAST_FULL_STREAM = 64, 4096
FOLDER, STREAM, ROOT = 1, 2, 5
END = 0xFFFFFFFE
_ENTRY = struct.Struct("<64sHBx3I36xII4x")
_LAST_NUMBER = 0xFFFFFFFA  # higher ones mark the end of a chain or a branch
_MAX_DEPTH = 256


class Entry(NamedTuple):
    name: str
    kind: int
    siblings: tuple[int, int]
    child: int
    start: int
    size: int


class OleFile:
    """Paths are looked up without regard to case."""

    def __init__(self, data: bytes) -> None:
        self._size = 4096 if data[30:31] == b"\x0c" else 512
        self._sectors = memoryview(data)[self._size :]
        directory, self._mini_table, more_tables = struct.unpack_from("<I8xI4xI", data, 48)
        self._following = self._table(_numbers(data[76:512]), more_tables)
        self._directory = _chain(self._following, directory)
        if not self._directory:
            raise ValueError("no directory")
        self._root = self._entry(0)

    def top_entries(self) -> Iterator[Entry]:
        return self._children(self._root, {0})

    @cached_property
    def entries(self) -> dict[Path, Entry]:
        """Of all folders and streams, in the order of their paths."""
        if self._following[self._directory[-1]] != END:
            raise ValueError("the directory breaks off")
        seen = {0}

        def under(folder: Entry, above: Path) -> Iterator[tuple[Path, Entry]]:
            if len(above) > _MAX_DEPTH:
                raise ValueError("folders without end")
            for entry in sorted(self._children(folder, seen)):
                yield (path := (*above, entry.name)), entry
                if entry.kind == FOLDER:
                    yield from under(entry, path)

        return dict(under(self._root, ()))

    def find(self, *path: str) -> Entry | None:
        return self._by_lower_path.get("/".join(path).lower())

    def exists(self, *path: str) -> bool:
        return self.find(*path) is not None

    def content(self, stream: Entry) -> bytes:
        """Of a stream that is cut short, what there is."""
        if stream.size >= LEAST_FULL_STREAM:
            return self._full_stream(stream.start, stream.size)
        following, sectors = self._mini_store
        return _joined(sectors, MINI_SECTOR, following, stream.start, stream.size)

    @cached_property
    def _by_lower_path(self) -> dict[str, Entry]:
        return {"/".join(path).lower(): entry for path, entry in self.entries.items()}

    @cached_property
    def _mini_store(self) -> tuple[array[int], memoryview]:
        """Small streams lie in the root's stream, in smaller sectors with a table of their own."""
        table = self._full_stream(self._mini_table, len(self._sectors))
        return _numbers(table), memoryview(self._full_stream(self._root.start, self._root.size))

    def _full_stream(self, start: int, size: int) -> bytes:
        return _joined(self._sectors, self._size, self._following, start, size)

    def _table(self, places: array[int], more: int) -> array[int]:
        """The sector that follows each. The header lists its first places, and `more` the rest."""
        needed = len(self._sectors) // self._size // (self._size // 4) + 1
        while more <= _LAST_NUMBER and len(places) < needed:
            places += _numbers(self._table_sector(more))
            more = places.pop()
        return _numbers(b"".join(map(self._table_sector, places[:needed])))

    def _table_sector(self, number: int) -> bytes:
        """Where the file has none, chains end."""
        start = number * self._size
        return bytes(self._sectors[start : start + self._size]).ljust(self._size, b"\xff")

    def _entry(self, number: int) -> Entry:
        sector, offset = divmod(number * _ENTRY.size, self._size)
        stored, length, kind, left, right, child, start, size = _ENTRY.unpack_from(
            self._sectors, self._directory[sector] * self._size + offset
        )
        name = stored[:length].decode("utf-16-le", "replace").partition("\0")[0]
        return Entry(name, kind, (left, right), child, start, size)

    def _children(self, folder: Entry, seen: set[int]) -> Iterator[Entry]:
        count = len(self._directory) * self._size // _ENTRY.size
        waiting = [folder.child]
        while waiting:
            if (number := waiting.pop()) < count and number not in seen:
                seen.add(number)
                yield (entry := self._entry(number))
                waiting += entry.siblings


def _numbers(data: bytes) -> array[int]:
    numbers = array("I", data[: len(data) // 4 * 4])
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def _chain(following: array[int], sector: int, most: int = sys.maxsize) -> list[int]:
    """It ends where it would run in a circle."""
    chain: dict[int, None] = {}
    for _ in range(most):
        if sector >= len(following) or sector in chain:
            break
        chain[sector] = None
        sector = following[sector]
    return list(chain)


def _joined(sectors: memoryview, width: int, following: array[int], start: int, size: int) -> bytes:
    chain = _chain(following, start, -(-size // width))
    if chain == list(range(start, start + len(chain))):  # as most are
        return bytes(sectors[start * width : start * width + min(size, len(chain) * width)])
    pieces = []
    for at in chain:
        pieces.append(sectors[at * width : (at + 1) * width])
        if len(pieces[-1]) < width:  # the file is cut here, and what follows would be out of place
            break
    return b"".join(pieces)[:size]
