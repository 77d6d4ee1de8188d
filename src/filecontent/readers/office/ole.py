"""OLE compound files, which hold the older Office formats, Outlook mail and HWP."""

from __future__ import annotations

import struct
from io import BytesIO
from typing import TypeAlias

from olefile import OleFileIO

from ...blob import Blob
from ...document.model import Blocks, InnerFile
from ...errors import DamagedFileError, LockedFileError
from ...media_types import detect, names
from ...payload import Payload
from ..budget import Budget
from .compound import compound_file

Ole: TypeAlias = "OleFileIO[str]"
Streams: TypeAlias = dict[tuple[str, ...], bytes]

DAMAGE = (OSError, ValueError, LookupError, OverflowError, struct.error)
"""What olefile raises for a damaged file, and what reading past the end of a record does."""
_MAIN_STREAMS = (
    "WordDocument",
    "Workbook",
    "Book",
    "PowerPoint Document",
    "__properties_version1.0",
)
FOREIGN_OBJECTS = "embedded objects of other programs"


def locked() -> LockedFileError:
    return LockedFileError("it needs a password: save a copy without one and attach that")


def open_ole(data: bytes) -> Ole:
    ole = OleFileIO(BytesIO(data))
    if ole.exists("EncryptedPackage"):
        raise locked()
    return ole


def stream(ole: Ole, path: str | list[str]) -> bytes:
    """A whole stream. Of one that is cut short, olefile gives what there is."""
    data = ole.openstream(path).read()
    if len(data) != ole.get_size(path):
        raise DamagedFileError("it is damaged or cut short")
    return data


def all_streams(ole: Ole, budget: Budget) -> Streams:
    paths = ole.listdir()
    budget.spend(size=sum(map(ole.get_size, paths)))
    return {tuple(path): stream(ole, path) for path in paths}


def note_macros(ole: Ole, lost: list[str]) -> None:
    if ole.exists("Macros") or ole.exists("_VBA_PROJECT_CUR"):
        lost.append("macros")


def embedded_object(data: bytes, name: str, lost: list[str]) -> Blocks:
    """The file that an OLE object wraps; nothing if only its own program can read it."""
    stem = name.removesuffix(".bin")
    if data.startswith(b"PK"):  # a zipped document needs no wrapper
        return _inner_file(data, stem, lost)
    try:
        ole = OleFileIO(BytesIO(data))
        if _is_document(ole, []):
            return _inner_file(data, stem, lost)
        return _inner_file(*_packaged_file(ole, [], stem), lost)
    except (*DAMAGE, DamagedFileError):
        return _inner_file(b"", name, lost)


def embedded_objects(ole: Ole, lost: list[str]) -> Blocks:
    """The same for the objects that lie in the folders of a DOC or XLS file."""
    return tuple(
        block
        for path in ole.listdir(streams=False, storages=True)
        if (len(path), path[0]) == (2, "ObjectPool") or (len(path), path[0][:3]) == (1, "MBD")
        for block in _inner_file(*_packaged_file(ole, path, "embedded file"), lost)
    )


def _is_document(ole: Ole, folder: list[str]) -> bool:
    return any(ole.exists([*folder, name]) for name in _MAIN_STREAMS)


def _inner_file(content: bytes, name: str, lost: list[str]) -> Blocks:
    if not content:
        lost.append(FOREIGN_OBJECTS)
        return ()
    return (InnerFile(Blob.of(Payload(content), name)),)


def _packaged_file(ole: Ole, folder: list[str], name: str) -> tuple[bytes, str]:
    for wrapper in ("Package", "package_stream", "EmbeddedOdf"):
        if ole.exists(path := [*folder, wrapper]):
            return stream(ole, path), name
    if _is_document(ole, folder):
        inside = (path for path in ole.listdir() if path[: len(folder)] == folder)
        return compound_file({tuple(p[len(folder) :]): stream(ole, p) for p in inside}), name
    if ole.exists(path := [*folder, "CONTENTS"]):
        content = stream(ole, path)
        kind = detect(Payload(content))
        if kind in (names.PDF, names.RTF) or (kind or "").startswith("image/"):
            return content, name + names.extension(kind)
    if ole.exists(path := [*folder, "\1Ole10Native"]):
        # A file dragged in: its name, two paths that are of no use here, and its bytes.
        native = stream(ole, path)
        if native[4:6] == b"BM":  # Paintbrush keeps a bare picture here
            return native[4:], f"{name}.bmp"
        fields = native[6:].split(b"\0", 2)
        rest = fields[-1][8:].partition(b"\0")[2]
        size = int.from_bytes(rest[:4], "little")
        if len(fields) == 3 and size <= len(rest) - 4:
            return rest[4 : 4 + size], fields[0].decode("latin-1")
    return b"", name
