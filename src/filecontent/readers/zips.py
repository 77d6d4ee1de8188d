"""ZIP files, be they archives or documents, opened within a budget."""

from __future__ import annotations

import bz2
from collections.abc import Iterator
from copy import copy
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ..errors import DamagedFileError, LockedFileError
from ..media_types.containers import zip_entry_count
from .budget import SLICE, Budget

UTF8_NAME = 0x800
_ENCRYPTED = 0x1
_LOCAL_HEADER_BYTES = 30


def open_zip(data: bytes, budget: Budget) -> ZipFile:
    """The archive, with the sizes that it states paid for. `slices` holds it to them."""
    count = zip_entry_count(data)
    budget.check(members=count // 4)  # before the listing is parsed; the rest may be folders
    archive = ZipFile(BytesIO(data))
    entries = archive.infolist()
    if len(entries) != count or not all(_is_where_listed(entry, data) for entry in entries):
        raise DamagedFileError("it is damaged: its list of contents does not match them")
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise LockedFileError("it needs a password: unpack it and attach the files")
    budget.spend(size=sum(entry.file_size for entry in entries))
    return archive


def stated_size(data: bytes) -> int:
    """What a ZIP file says that it unpacks to; 0 for other bytes."""
    if not data.startswith(b"PK") or zip_entry_count(data) > 0xFFFF:
        return 0
    try:
        return sum(entry.file_size for entry in ZipFile(BytesIO(data)).infolist())
    except (BadZipFile, NotImplementedError, ValueError):
        return 0


def raw_name(entry: ZipInfo) -> bytes:
    return entry.orig_filename.encode("utf-8" if entry.flag_bits & UTF8_NAME else "cp437")


def slices(archive: ZipFile, entry: ZipInfo) -> Iterator[bytes]:
    """A member piece by piece, which keeps one that understates its size from filling memory."""
    if entry.compress_type == ZIP_BZIP2:
        yield from _bzip2_slices(archive, entry)
        return
    # zipfile bounds the output of Deflate alone; of LZMA, it bounds the input.
    step = 4096 if entry.compress_type == ZIP_LZMA else SLICE
    with archive.open(entry) as member:
        while piece := member.read(step):
            yield piece


def extract(archive: ZipFile, entry: ZipInfo) -> bytes:
    whole = BytesIO()
    whole.writelines(slices(archive, entry))
    return whole.getvalue()


def _bzip2_slices(archive: ZipFile, entry: ZipInfo) -> Iterator[bytes]:
    packed = copy(entry)
    packed.compress_type, packed.file_size = ZIP_STORED, entry.compress_size
    del packed.CRC  # that of the unpacked bytes; bzip2 has checksums of its own
    with archive.open(packed) as stream, bz2.open(stream) as member:
        while piece := member.read(SLICE):
            if member.tell() > entry.file_size:
                raise BadZipFile
            yield piece


def _is_where_listed(entry: ZipInfo, data: bytes) -> bool:
    return data.startswith(raw_name(entry), entry.header_offset + _LOCAL_HEADER_BYTES)
