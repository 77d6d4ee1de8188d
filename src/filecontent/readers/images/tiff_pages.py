"""What Pillow leaves undone for a TIFF: it overlooks a file cut short and a fax's bad lines."""

from __future__ import annotations

import os
import struct
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

from PIL.ExifTags import Base as Tag

from ... import limits
from ...errors import DamagedFileError, LimitError

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

_PIECES = ((Tag.StripOffsets, Tag.StripByteCounts), (Tag.TileOffsets, Tag.TileByteCounts))
_STDERR = 2


def pages(data: bytes) -> tuple[int, ...]:
    """The numbers of the frames that are pages, and not thumbnails."""
    order = "<" if data.startswith(b"II") else ">"
    is_big_tiff = b"+" in data[2:4]
    at, forms = (8, ("Q", "Q", "HHQI4x")) if is_big_tiff else (4, ("H", "I", "HHII"))
    count, offset, entry = (struct.Struct(order + form) for form in forms)
    is_thumbnail: dict[int, bool] = {}
    try:
        while (directory := offset.unpack_from(data, at)[0]) and directory not in is_thumbnail:
            tag, _, _, value = entry.unpack_from(data, directory + count.size)
            is_thumbnail[directory] = tag == Tag.NewSubfileType and bool(value & 1)
            if len(is_thumbnail) > limits.MAX_PAGES:
                raise LimitError(
                    f"it has more than {limits.MAX_PAGES:,} pages (limits.MAX_PAGES)",
                    limit="MAX_PAGES",
                    needed=len(is_thumbnail),
                    allowed=limits.MAX_PAGES,
                )
            at = directory + count.size + count.unpack_from(data, directory)[0] * entry.size
    except (struct.error, OverflowError):
        raise DamagedFileError("it is cut short") from None
    frames = range(len(is_thumbnail))
    return tuple(n for n, small in enumerate(is_thumbnail.values()) if not small) or tuple(frames)


def turn_to(image: TiffImageFile, page: int, file_size: int) -> None:
    try:
        image.seek(page)
    except (KeyError, TypeError):  # how Pillow meets an unknown compression, and a missing size
        raise DamagedFileError("it is damaged: one of its pages cannot be decoded") from None
    for starts, sizes in _PIECES:
        pieces = zip(image.tag_v2.get(starts, ()), image.tag_v2.get(sizes, ()), strict=False)
        if any(start + size > file_size for start, size in pieces):
            raise DamagedFileError("it is cut short")


def load_fax(image: TiffImageFile) -> None:
    """After a bad line libtiff decodes on, into garbage, and says so only on standard error."""
    with _scratch_file() as complaints:
        stderr = os.dup(_STDERR)
        os.dup2(complaints.fileno(), _STDERR)
        try:
            image.load()
        finally:
            os.dup2(stderr, _STDERR)
            os.close(stderr)
        complaints.seek(0)
        if any(line.startswith(b"Fax") for line in complaints):
            raise DamagedFileError("it is damaged: some of its lines cannot be decoded")


def _scratch_file() -> IO[bytes]:
    if create := getattr(os, "memfd_create", None):  # a container may have no writable folder
        return open(create("scratch"), "w+b")
    return TemporaryFile()


def displayed_size(image: TiffImageFile) -> tuple[int, int]:
    """With square pixels: a fax has twice as many dots to the inch across as down."""
    width, height = image.size
    across, down = (float(image.tag_v2.get(tag, 0)) for tag in (Tag.XResolution, Tag.YResolution))
    if image.tag_v2.get(Tag.Orientation) in (5, 6, 7, 8):
        across, down = down, across
    if 1.1 * down < across < 5 * down:
        return width, round(height * across / down)
    if 1.1 * across < down < 5 * across:
        return round(width * down / across), height
    return width, height
