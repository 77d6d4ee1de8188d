"""7z archives."""

from __future__ import annotations

from io import BytesIO

from ...data.blob import Blob
from ...data.payload import Payload
from ...document.model import Document, InnerFile
from ...errors import LockedFileError, MissingExtraError, UnsupportedFileError
from ...sources.withholding import is_litter
from .. import zips
from ..budget import Budget
from ..damage import damage
from ..runs import remark
from .packed import document_of


@damage(*zips.DAMAGE, LookupError, of="a 7z archive")
def read(blob: Blob, budget: Budget) -> Document:
    members = [
        remark(f"{name} is a link to {data.decode(errors='replace')!r}")
        if is_link
        else InnerFile(Blob.of(Payload(data), name))
        for name, data, is_link in _members(blob.payload.data, budget)
        if not is_litter(name)
    ]
    return document_of(members)


def _members(data: bytes, budget: Budget) -> list[tuple[str, bytes, bool]]:
    try:
        from py7zr import SevenZipFile, exceptions
        from py7zr.io import BytesIOFactory
    except ImportError:
        raise MissingExtraError.of("formats", "reading a 7z archive") from None

    with damage(exceptions.ArchiveError, of="a 7z archive"):
        try:
            with SevenZipFile(BytesIO(data)) as archive:
                entries = [entry for entry in archive.list() if not entry.is_directory]
                size = sum(entry.uncompressed for entry in entries)
                budget.spend(size=size, members=len(entries))
                archive.extractall(factory=(files := BytesIOFactory(size + 1)))
        except exceptions.PasswordRequired:
            raise LockedFileError("it needs a password: unpack it and attach the files") from None
        except exceptions.UnsupportedCompressionMethodError:
            raise UnsupportedFileError(
                "it is packed by an unsupported method: unpack it and attach the files"
            ) from None
    links = {entry.filename for entry in entries if entry.is_symlink}
    for file in files.products.values():
        file.seek(0)
    return [(name, file.read(), name in links) for name, file in files.products.items()]
