"""Writing an OLE file, by [MS-CFB], so that a document in another's folder can stand alone."""

from __future__ import annotations

import struct

from ...data.media_types import OLE_SIGNATURE
from ...data.media_types.ole_file import END, FOLDER, LEAST_FULL_STREAM, MINI_SECTOR, ROOT, STREAM

_SECTOR = 4096
_TABLE, _NONE = 0xFFFFFFFD, 0xFFFFFFFF
_TABLES_IN_HEADER = 109  # which reach 436 MiB


class _Sectors:
    def __init__(self, size: int) -> None:
        self.size = size
        self.data = bytearray()
        self.following: list[int] = []

    def add(self, data: bytes | bytearray) -> int:
        """The first sector of its chain."""
        if not data:
            return END
        first = len(self.following)
        self.data += data + bytes(-len(data) % self.size)
        self.following += [*range(first + 1, len(self.data) // self.size), END]
        return first


def compound_file(streams: dict[tuple[str, ...], bytes]) -> bytes:
    full, mini = _Sectors(_SECTOR), _Sectors(MINI_SECTOR)
    starts = {
        path: (mini if len(data) < LEAST_FULL_STREAM else full).add(data)
        for path, data in streams.items()
    }
    sizes = {path: len(data) for path, data in streams.items()} | {(): len(mini.data)}
    starts[()] = full.add(mini.data)
    mini_table = _table(mini.following)
    mini_start = full.add(mini_table)
    directory = _directory(starts, sizes)
    directory_start = full.add(directory)
    tables = len(full.following) // (_SECTOR // 4 - 1) + 1
    listed = [len(full.following) + at if at < tables else _NONE for at in range(_TABLES_IN_HEADER)]
    header = OLE_SIGNATURE + struct.pack(
        f"<16x5H6x9I{_TABLES_IN_HEADER}I",
        *(0x3E, 4, 0xFFFE, 12, 6),  # the version, the byte order and the sectors' sizes
        *(-(-len(directory) // _SECTOR), tables, directory_start, 0, LEAST_FULL_STREAM),
        *(mini_start, len(mini_table) // _SECTOR, END, 0, *listed),
    )
    return header.ljust(_SECTOR, b"\0") + full.data + _table(full.following + [_TABLE] * tables)


def _table(numbers: list[int]) -> bytes:
    packed = struct.pack(f"<{len(numbers)}I", *numbers)
    return packed + b"\xff" * (-len(packed) % _SECTOR)


def _directory(starts: dict[tuple[str, ...], int], sizes: dict[tuple[str, ...], int]) -> bytes:
    paths = sorted({path[:depth] for path in starts for depth in range(len(path) + 1)})
    children: dict[tuple[str, ...], list[int]] = {path: [] for path in paths}
    for at, path in enumerate(paths[1:], start=1):
        children[path[:-1]].append(at)
    siblings = {0: (_NONE, _NONE)}

    def tree(entries: list[int]) -> int:
        if not entries:
            return _NONE
        middle = len(entries) // 2
        siblings[entries[middle]] = tree(entries[:middle]), tree(entries[middle + 1 :])
        return entries[middle]

    directory = bytearray()
    for at, path in enumerate(paths):
        child = tree(sorted(children[path], key=lambda i: (len(n := paths[i][-1]), n.upper())))
        name = ((path[-1] if path else "Root Entry") + "\0").encode("utf-16-le")
        kind = ROOT if not path else STREAM if path in starts else FOLDER
        place = starts.get(path, 0), sizes.get(path, 0)
        directory += struct.pack(
            "<64sHBB3I36xIQ", name, len(name), kind, 1, *siblings[at], child, *place
        )
    return bytes(directory)
