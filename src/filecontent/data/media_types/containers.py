"""Which format a ZIP, OLE or ISO media file is, by a look inside. Each is shared by many.

This runs in the caller's process, so each look is bounded whatever the file says of itself.
"""

from __future__ import annotations

import struct
import zlib
from io import BytesIO
from itertools import islice

from . import names, unreadable

_MOST_OLE_ENTRIES = 1 << 17
_LONGEST_ZIP_DIRECTORY = 4 * 1024**2
_ZIP_FOLDERS = {"word/": names.DOCX, "ppt/": names.PPTX, "xl/": names.XLSX, "visio/": names.VSDX}
_OLE_STREAMS = {
    "worddocument": names.DOC,
    "workbook": names.XLS,
    "book": names.XLS,
    "powerpoint document": names.PPT,
    "__properties_version1.0": names.MSG,
    "fileheader": names.HWP,
    "encryptedpackage": names.LOCKED_OFFICE,
    **{stream: kind for kind, known in unreadable.FORMATS.items() for stream in known.streams},
}
_BRANDS = {
    b"avif": names.AVIF,
    b"avis": names.AVIF,
    b"heic": names.HEIC,
    b"heix": names.HEIC,
    b"hevc": names.HEIC,
    b"mif1": names.HEIF,
    b"msf1": names.HEIF,
    b"M4A ": names.M4A,
    b"M4B ": names.M4A,
    b"qt  ": names.MOV,
    b"3gp4": "video/3gpp",
    b"3gp5": "video/3gpp",
    b"crx ": "image/x-canon-cr3",
}


def zip_type(data: bytes) -> str | None:
    """None if the archive is too damaged to tell."""
    import zipfile

    declared = None
    try:
        with zipfile.ZipFile(_ShortReads(data)) as archive:
            members = {member.filename: member for member in archive.infolist()}
            label = members.get("mimetype")
            # zipfile unpacks the other methods without a bound, however little is asked for.
            if label and label.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                with archive.open(label) as member:
                    declared = names.canonical(member.read(100).decode("latin-1"))
                if names.extension(declared):
                    return declared
    except _LongRead:
        return names.ZIP
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, ValueError):
        return None  # the last two are for an offset out of range, or a name that is no UTF-8
    except RuntimeError:  # a password, or a version of the format that zipfile does not know
        return None
    return _package_type({member.replace("\\", "/").lower() for member in members}, declared)


def _package_type(members: set[str], declared: str | None) -> str:
    """A document that is taken for a plain archive would be read as its inner XML."""
    if "_rels/.rels" in members or any(name.startswith("[content_types].xml") for name in members):
        return _office_type(members)
    if "meta-inf/container.xml" in members:
        return names.EPUB
    if (declared or "").startswith("application/vnd.oasis.opendocument."):
        return unreadable.OPEN_PACKAGE
    if {"content.xml", "meta-inf/manifest.xml"} <= members:
        return unreadable.STAR_OFFICE
    is_iwork = members & {"index/document.iwa", "index.apxl", "buildversionhistory.plist"}
    return unreadable.IWORK if is_iwork else names.ZIP


class _LongRead(Exception):
    """The archive's directory is longer than that of any document."""


class _ShortReads(BytesIO):
    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _LONGEST_ZIP_DIRECTORY:
            raise _LongRead
        return super().read(size)


def zip_entry_count(data: bytes) -> int:
    """How many files and folders the record at the end of a ZIP file says that it has."""
    end = data.rfind(b"PK\x05\x06", max(0, len(data) - 0x10100))
    if end < 0:
        return 0
    if end >= 76 and data.startswith(b"PK\x06\x06", end - 76):  # Zip64
        return int.from_bytes(data[end - 44 : end - 36], "little")
    return int.from_bytes(data[end + 10 : end + 12], "little")


def _office_type(members: set[str]) -> str:
    if "xl/workbook.bin" in members:
        return names.XLSB
    if "xl/vbaproject.bin" in members:
        return names.XLSM
    for folder, mime_type in _ZIP_FOLDERS.items():
        if any(member.startswith(folder) for member in members):
            return mime_type
    if any(".fpage" in member for member in members):
        return names.XPS
    # Software is packed this way too, and is an archive of files that can be read.
    is_office = any(member.startswith(("docprops/", "theme/")) for member in members)
    return unreadable.OFFICE_PACKAGE if is_office else names.ZIP


def ole_type(data: bytes) -> str | None:
    from .ole_file import OleFile

    try:
        entries = islice(OleFile(data).top_entries(), _MOST_OLE_ENTRIES)
        streams = {entry.name.lower() for entry in entries}
    except (struct.error, ValueError):
        return None
    if "pp97_dualstorage" in streams:  # saved for both PowerPoint 95 and 97
        return names.PPT
    if {"powerpoint document", "persistentstorage directory"} <= streams:
        return unreadable.OLD_POWERPOINT
    return next((found for stream, found in _OLE_STREAMS.items() if stream in streams), None)


def iso_media_type(head: bytes) -> str:
    major = _BRANDS.get(head[8:12], names.MP4)
    compatible = head[16 : int.from_bytes(head[:4])]
    return names.AVIF if major == names.HEIF and b"avif" in compatible else major
