"""OLE compound files, which hold the older Office formats, Outlook mail and HWP."""

from __future__ import annotations

from io import BytesIO
from typing import TypeAlias

from olefile import OleFileIO

from ...errors import DamagedFileError, LockedFileError
from ..budget import Budget
from ..draft import Draft

Ole: TypeAlias = "OleFileIO[str]"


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


def all_streams(ole: Ole, budget: Budget) -> dict[tuple[str, ...], bytes]:
    paths = ole.listdir()
    budget.spend(size=sum(map(ole.get_size, paths)))
    return {tuple(path): stream(ole, path) for path in paths}


def with_stream(data: bytes, path: str, content: bytes) -> bytes:
    """A copy of the file with one stream replaced by another of the same size."""
    copy = BytesIO(data)
    OleFileIO(copy, write_mode=True).write_stream(path, content)
    return copy.getvalue()


def note_macros(ole: Ole, draft: Draft) -> None:
    if ole.exists("Macros") or ole.exists("_VBA_PROJECT_CUR"):
        draft.lose("macros")


def embedded_object(data: bytes, name: str, draft: Draft) -> str:
    """The token of the file that an OLE object wraps; "" if only its own program can read it."""
    try:
        content, name = _unwrapped(data, name)
    except (OSError, ValueError, DamagedFileError):
        content = b""
    if content:
        return draft.file(content, name)
    draft.lose("embedded objects of other programs")
    return ""


def embedded_objects(ole: Ole, draft: Draft) -> list[str]:
    """The same for the objects that lie in the folders of a DOC or XLS file."""
    folders = [
        path
        for path in ole.listdir(streams=False, storages=True)
        if (len(path), path[0]) == (2, "ObjectPool") or (len(path), path[0][:3]) == (1, "MBD")
    ]
    tokens = []
    for folder in folders:
        content, name = _packaged_file(ole, folder, "embedded file")
        if content:
            tokens.append(draft.file(content, name))
        else:
            draft.lose("embedded objects of other programs")
    return tokens


def _unwrapped(data: bytes, name: str) -> tuple[bytes, str]:
    ole = OleFileIO(BytesIO(data))
    stem = name.removesuffix(".bin")
    if any(map(ole.exists, ("WordDocument", "Workbook", "PowerPoint Document"))):
        return data, stem
    return _packaged_file(ole, [], stem)


def _packaged_file(ole: Ole, folder: list[str], name: str) -> tuple[bytes, str]:
    if ole.exists(path := [*folder, "Package"]):
        return stream(ole, path), name
    if ole.exists(path := [*folder, "CONTENTS"]) and (pdf := stream(ole, path))[:5] == b"%PDF-":
        return pdf, f"{name}.pdf"
    if ole.exists(path := [*folder, "\1Ole10Native"]):
        # A file dragged in: its name, two paths that are of no use here, and its bytes.
        fields = stream(ole, path)[6:].split(b"\0", 2)
        rest = fields[-1][8:].partition(b"\0")[2]
        size = int.from_bytes(rest[:4], "little")
        if len(fields) == 3 and size <= len(rest) - 4:
            return rest[4 : 4 + size], fields[0].decode("latin-1")
    return b"", name
