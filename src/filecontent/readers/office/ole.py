"""OLE compound files, which hold the older Office formats, Outlook mail and HWP."""

from __future__ import annotations

import struct
from typing import TypeAlias

from ...data.blob import Blob
from ...data.media_types import OLE_SIGNATURE, detect, names
from ...data.media_types.ole_file import FOLDER, STREAM, Entry, OleFile, Path
from ...data.payload import Payload
from ...document.losses import Loss
from ...document.model import Blocks, InnerFile
from ...errors import DamagedFileError, LockedFileError
from ..budget import Budget
from .compound import compound_file

Streams: TypeAlias = dict[Path, bytes]

DAMAGE = (ValueError, LookupError, OverflowError, struct.error)
"""What a damaged file raises, as does reading past the end of a record."""
_MAIN_STREAMS = (
    "WordDocument",
    "Workbook",
    "Book",
    "PowerPoint Document",
    "__properties_version1.0",
)
_NATIVE = "\1Ole10Native"
FOREIGN_OBJECTS = Loss("files", "embedded objects of other programs")


def locked() -> LockedFileError:
    return LockedFileError("it needs a password: save a copy without one and attach that")


def open_ole(data: bytes) -> OleFile:
    if not data.startswith(OLE_SIGNATURE):
        raise ValueError("not an OLE file")
    ole = OleFile(data)
    if ole.exists("EncryptedPackage"):
        raise locked()
    return ole


def stream(ole: OleFile, *path: str) -> bytes:
    entry = ole.find(*path)
    if entry is None or entry.kind != STREAM:
        raise LookupError(path)
    return _whole(ole, entry)


def all_streams(ole: OleFile, budget: Budget) -> Streams:
    budget.spend(size=sum(entry.size for entry in ole.entries.values() if entry.kind == STREAM))
    return _streams_in(ole, ())


def _streams_in(ole: OleFile, folder: Path) -> Streams:
    depth = len(folder)
    return {
        path[depth:]: _whole(ole, entry)
        for path, entry in ole.entries.items()
        if entry.kind == STREAM and path[:depth] == folder
    }


def _whole(ole: OleFile, entry: Entry) -> bytes:
    data = ole.content(entry)
    if len(data) != entry.size:
        raise DamagedFileError("it is damaged or cut short")
    return data


def note_macros(ole: OleFile, lost: list[Loss]) -> None:
    if ole.exists("Macros") or ole.exists("_VBA_PROJECT_CUR"):
        lost.append(Loss("code", "macros"))


def embedded_object(data: bytes, name: str, lost: list[Loss]) -> Blocks:
    """The file that an OLE object wraps; nothing if only its own program can read it."""
    stem = name.removesuffix(".bin")
    if data.startswith(b"PK"):  # a zipped document needs no wrapper
        return _inner_file(data, stem, lost)
    try:
        ole = open_ole(data)
        if _is_document(ole, ()):
            return _inner_file(data, stem, lost)
        return _inner_file(*_packaged_file(ole, (), stem), lost)
    except (*DAMAGE, DamagedFileError, LockedFileError):
        return _inner_file(b"", name, lost)


def embedded_objects(ole: OleFile, lost: list[Loss]) -> Blocks:
    """The same for the objects that lie in the folders of a DOC or XLS file."""
    return tuple(
        block
        for path, entry in ole.entries.items()
        if entry.kind == FOLDER
        if (len(path), path[0]) == (2, "ObjectPool") or (len(path), path[0][:3]) == (1, "MBD")
        for block in _inner_file(*_packaged_file(ole, path, "embedded file"), lost)
    )


def _is_document(ole: OleFile, folder: Path) -> bool:
    return any(ole.exists(*folder, name) for name in _MAIN_STREAMS)


def _inner_file(content: bytes, name: str, lost: list[Loss]) -> Blocks:
    if not content:
        lost.append(FOREIGN_OBJECTS)
        return ()
    return (InnerFile(Blob.of(Payload(content), name)),)


def _packaged_file(ole: OleFile, folder: Path, name: str) -> tuple[bytes, str]:
    for wrapper in ("Package", "package_stream", "EmbeddedOdf"):
        if ole.exists(*folder, wrapper):
            return stream(ole, *folder, wrapper), name
    if _is_document(ole, folder):
        return compound_file(_streams_in(ole, folder)), name
    if ole.exists(*folder, "CONTENTS"):
        content = stream(ole, *folder, "CONTENTS")
        kind = detect(Payload(content))
        if kind in (names.PDF, names.RTF) or (kind or "").startswith("image/"):
            return content, name + names.extension(kind)
    if ole.exists(*folder, _NATIVE):
        # A file dragged in: its name, two paths that are of no use here, and its bytes.
        native = stream(ole, *folder, _NATIVE)
        if native[4:6] == b"BM":  # Paintbrush keeps a bare picture here
            return native[4:], f"{name}.bmp"
        fields = native[6:].split(b"\0", 2)
        rest = fields[-1][8:].partition(b"\0")[2]
        size = int.from_bytes(rest[:4], "little")
        if len(fields) == 3 and size <= len(rest) - 4:
            return rest[4 : 4 + size], fields[0].decode("latin-1")
    return b"", name
