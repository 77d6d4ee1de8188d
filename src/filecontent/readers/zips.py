"""ZIP files, be they archives or documents, opened within a budget."""

from __future__ import annotations

import lzma
import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from ..data.media_types.containers import zip_entry_count
from ..errors import DamagedFileError, LockedFileError
from .budget import SLICE, Budget

DAMAGE = (
    BadZipFile,
    EOFError,
    NotImplementedError,  # a version or a method of packing that zipfile does not know
    OSError,  # from bzip2
    OverflowError,  # an offset past any file
    ValueError,  # a negative offset, or a name that is not the UTF-8 that it claims to be
    lzma.LZMAError,
    struct.error,
    zlib.error,
)
"""What a damaged ZIP file raises."""
UTF8_NAME = 0x800
_ENCRYPTED = 0x1
_LOCAL_HEADER_BYTES = 30


def open_zip(data: bytes, budget: Budget) -> ZipFile:
    """The archive, with the sizes that it states paid for. `slices` holds it to them."""
    count = zip_entry_count(data)
    budget.check(members=count // 4)  # before the listing is parsed; the rest may be folders
    archive = ZipFile(BytesIO(data))
    entries = archive.infolist()
    if len(entries) < count or not all(_is_where_listed(entry, data) for entry in entries):
        raise DamagedFileError("it is damaged: its list of contents does not match them")
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise LockedFileError("it needs a password: unpack it and attach the files")
    budget.spend(size=sum(entry.file_size for entry in entries))
    return archive


def raw_name(entry: ZipInfo) -> bytes:
    return entry.orig_filename.encode("utf-8" if entry.flag_bits & UTF8_NAME else "cp437")


def slices(archive: ZipFile, entry: ZipInfo) -> Iterator[bytes]:
    """A member piece by piece, so that one that understates its size is found out early."""
    with archive.open(entry) as member:
        while piece := member.read(SLICE):
            yield piece


def extract(archive: ZipFile, entry: ZipInfo) -> bytes:
    whole = BytesIO()
    whole.writelines(slices(archive, entry))
    return whole.getvalue()


def _is_where_listed(entry: ZipInfo, data: bytes) -> bool:
    return data.startswith(raw_name(entry), entry.header_offset + _LOCAL_HEADER_BYTES)
