"""ZIP, 7z, tar, gzip, bzip2 and xz: each member is a file of its own."""

from __future__ import annotations

import bz2
import gzip
import lzma
import re
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BufferedIOBase, BytesIO
from zipfile import ZipInfo

from ...data.blob import Blob
from ...data.media_types import names
from ...data.payload import Payload
from ...document.losses import Loss
from ...document.model import Block, Document, InnerFile
from ...errors import DamagedFileError, LockedFileError, MissingExtraError, UnsupportedFileError
from ...sources.withholding import is_litter, secret_in
from .. import zips
from ..budget import SLICE, Budget
from ..damage import damage
from ..runs import remark
from ..text import plain_text

_GIT_FOLDER = re.compile(r"(?:\A|/)\.git/", re.IGNORECASE)
_UNICODE_PATH_FIELD = b"up"
_DECOMPRESSORS: dict[str | None, Callable[[BytesIO], BufferedIOBase]] = {
    names.BZIP2: bz2.BZ2File,
    names.GZIP: gzip.open,
    names.XZ: lzma.LZMAFile,
}


@damage(*zips.DAMAGE, tarfile.TarError, of="an archive")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    if blob.mime_type == names.ZIP:
        return _read_zip(data, budget)
    if blob.mime_type == names.SEVEN_ZIP:
        return _read_7z(data, budget)
    if blob.mime_type == names.TAR:
        budget.spend(size=len(data))
        return _read_tar(data, budget)
    unpacked = _decompressed(blob, budget)
    member = Blob.of(Payload(unpacked), _only_member_name(blob.name, data))
    if member.mime_type == names.TAR:
        return _read_tar(unpacked, budget)
    budget.spend(members=1)
    if secret_in(blob.name, data):  # as "prod.env.gz", which comes here only if it was named
        return Document.of([InnerFile(member)])
    return _archive([InnerFile(member)])


def _archive(members: Iterable[Block], lost: Iterable[Loss] = ()) -> Document:
    """An archive of any kind, without the secrets that were packed along with the rest."""
    blocks: list[Block] = []
    withheld: dict[str, None] = {}
    for member in members:
        if not (isinstance(member, InnerFile) and (note := _withheld(member.blob))):
            blocks.append(member)
        elif note not in withheld:
            withheld[note] = None
            blocks.append(remark(f"Left out: {note}"))
    empty = remark("The archive holds no readable files")
    return Document.of(blocks or [empty], [*lost, *(Loss("secrets", note) for note in withheld)])


def _withheld(member: Blob) -> str | None:
    if folder := _GIT_FOLDER.search(member.name):
        return f"{member.name[: folder.end()]}, git's own records, which may hold secrets"
    secret = secret_in(member.name, member.payload.data)
    return secret and f"{member.name}, a file {secret}, which is sent only on its own"


def _decompressed(blob: Blob, budget: Budget) -> bytes:
    """No size is stated that can be trusted, so the content is paid for as it comes."""
    whole = BytesIO()
    with _DECOMPRESSORS[blob.mime_type](BytesIO(blob.payload.data)) as stream:
        while piece := stream.read(SLICE):
            budget.spend(size=len(piece))
            whole.write(piece)
    return whole.getvalue()


def _read_zip(data: bytes, budget: Budget) -> Document:
    archive = zips.open_zip(data, budget)
    entries = [
        entry
        for entry in archive.infolist()
        if not entry.filename.endswith(("/", "\\")) and not is_litter(entry.filename)
    ]
    budget.spend(members=len(entries))
    members: list[Block] = []
    lost: list[Loss] = []
    for entry, name in zip(entries, _zip_names(entries, lost), strict=True):
        try:
            members.append(InnerFile(Blob.of(Payload(zips.extract(archive, entry)), name)))
        except NotImplementedError:
            lost.append(
                Loss("files", f"{name}, which is packed by an unsupported method such as Deflate64")
            )
    return _archive(members, lost)


def _read_tar(data: bytes, budget: Budget) -> Document:
    stream = BytesIO(data)
    with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as archive:
        entries = list(_tar_entries(archive, budget))
        # tarfile takes a damaged or missing header for the end, so look at the last that it read.
        end = stream.tell() - tarfile.BLOCKSIZE
        ends = (
            one.offset_data + one.size for one in archive if one.isfile() and one.sparse is None
        )
        is_past_the_files = end % tarfile.BLOCKSIZE == 0 and end >= max(ends, default=0)
        if not (is_past_the_files and data.startswith(bytes(tarfile.BLOCKSIZE), end)):
            raise DamagedFileError("it is damaged or cut short: the archive has no proper end")
        lost: list[Loss] = []
        paths = _decoded([entry.name.encode(errors="surrogateescape") for entry in entries], lost)
        blocks: list[Block] = []
        for entry, path in zip(entries, paths, strict=True):
            if entry.isfile() and (member := archive.extractfile(entry)):
                blocks.append(InnerFile(Blob.of(Payload(member.read()), path.removeprefix("./"))))
            elif entry.issym() or entry.islnk():
                blocks.append(remark(f"{path} is a link to {entry.linkname!r}"))
    return _archive(blocks, lost)


def _tar_entries(archive: tarfile.TarFile, budget: Budget) -> Iterator[tarfile.TarInfo]:
    skipped = 0
    for entry in archive:
        if entry.isdir() or is_litter(entry.name):
            skipped += 1
            budget.check(members=skipped // 2)
        else:
            budget.spend(members=1, size=0 if entry.sparse is None else entry.size)
            yield entry


def _zip_names(entries: list[ZipInfo], lost: list[Loss]) -> list[str]:
    known = {entry: _unicode_name(entry) for entry in entries}
    legacy = iter(_decoded([zips.raw_name(entry) for entry in entries if not known[entry]], lost))
    return [(known[entry] or next(legacy)).replace("\\", "/") for entry in entries]


def _unicode_name(entry: ZipInfo) -> str | None:
    if entry.flag_bits & zips.UTF8_NAME:
        return entry.filename
    checksum = zlib.crc32(zips.raw_name(entry)).to_bytes(4, "little")
    before, found, after = entry.extra.partition(b"\1" + checksum)
    if found and before[-4:-2] == _UNICODE_PATH_FIELD:
        return after[: int.from_bytes(before[-2:], "little") - len(found)].decode()
    return None


def _decoded(raw_names: list[bytes], lost: list[Loss]) -> list[str]:
    """Names in the code page of whoever packed them, which shows best in all of them together."""
    with suppress(UnicodeDecodeError):
        return [name.decode() for name in raw_names]
    encoding = plain_text.guessed_encoding(b"\n".join(raw_names))
    lost.append(
        Loss(
            "characters",
            f"certainty about the names of its files: their encoding is taken as {encoding}",
        )
    )
    return [name.decode(encoding, errors="replace") for name in raw_names]


def _only_member_name(name: str, data: bytes) -> str:
    stem, _, extension = name.rpartition("/")[2].rpartition(".")
    if extension.lower() in ("gz", "gzip", "bz2", "xz"):
        return stem
    if extension.lower() in ("tgz", "tbz", "tbz2", "txz"):
        return f"{stem}.tar"
    has_only_a_name = data.startswith(b"\x1f\x8b\x08\x08")  # gzip's header may hold one
    return plain_text.decode(data[10:266].partition(b"\0")[0])[0] if has_only_a_name else name


@damage(*zips.DAMAGE, LookupError, of="a 7z archive")
def _read_7z(packed: bytes, budget: Budget) -> Document:
    members = [
        remark(f"{name} is a link to {data.decode(errors='replace')!r}")
        if is_link
        else InnerFile(Blob.of(Payload(data), name))
        for name, data, is_link in _members_of_7z(packed, budget)
        if not is_litter(name)
    ]
    return _archive(members)


def _members_of_7z(data: bytes, budget: Budget) -> list[tuple[str, bytes, bool]]:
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
