"""The pages of a TIFF. Pillow's own walk is slow, and takes a file cut short for a shorter one."""

from __future__ import annotations

import io
import struct
from typing import TYPE_CHECKING, NamedTuple

from PIL.ExifTags import Base as Tag

from ... import limits
from ...errors import DamagedFileError, LimitError

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

_PIECES = ((Tag.StripOffsets, Tag.StripByteCounts), (Tag.TileOffsets, Tag.TileByteCounts))


class _Layout(NamedTuple):
    first_offset_at: int
    entry_count: struct.Struct
    offset: struct.Struct
    entry: struct.Struct


def pages(data: bytes) -> tuple[int, ...]:
    """The offsets of the pages' directories, without those of thumbnails."""
    at, count, offset, entry = _layout(data)
    is_thumbnail: dict[int, bool] = {}
    try:
        while (directory := offset.unpack_from(data, at)[0]) and directory not in is_thumbnail:
            tag, _, _, value = entry.unpack_from(data, directory + count.size)
            is_thumbnail[directory] = tag == Tag.NewSubfileType and bool(value & 1)
            if len(is_thumbnail) > limits.MAX_PAGES:
                raise LimitError(f"it has more than {limits.MAX_PAGES:,} pages (limits.MAX_PAGES)")
            at = directory + count.size + count.unpack_from(data, directory)[0] * entry.size
    except struct.error:
        raise DamagedFileError("it is cut short") from None
    return tuple(page for page, small in is_thumbnail.items() if not small) or tuple(is_thumbnail)


def opened(data: bytes, page: int) -> TiffImageFile:
    from PIL.TiffImagePlugin import TiffImageFile

    image = TiffImageFile(_BeginningAt(data, page))
    for starts, sizes in _PIECES:
        pieces = zip(image.tag_v2.get(starts, ()), image.tag_v2.get(sizes, ()), strict=False)
        if any(start + size > len(data) for start, size in pieces):
            raise DamagedFileError("it is cut short")
    return image


def displayed_size(image: TiffImageFile) -> tuple[int, int]:
    """With square pixels: a fax has twice as many dots to the inch across as down."""
    width, height = image.size
    across, down = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    if image.tag_v2.get(Tag.Orientation) in (5, 6, 7, 8):
        across, down = down, across
    if 1.1 * down < across < 5 * down:
        return width, round(height * across / down)
    if 1.1 * across < down < 5 * across:
        return round(width * down / across), height
    return width, height


class _BeginningAt(io.BytesIO):
    """A TIFF that seems to begin at one of its pages, so no page costs a walk past the others."""

    def __init__(self, data: bytes, page: int) -> None:
        super().__init__(data)
        layout = _layout(data)
        self._header = data[: layout.first_offset_at] + layout.offset.pack(page)

    def read(self, size: int | None = -1, /) -> bytes:
        at = self.tell()
        piece = super().read(size)
        patch = self._header[at : at + len(piece)]
        return patch + piece[len(patch) :] if patch else piece


def _layout(data: bytes) -> _Layout:
    order = "<" if data.startswith(b"II") else ">"
    is_big_tiff = b"+" in data[2:4]
    forms = ("Q", "Q", "HHQI4x") if is_big_tiff else ("H", "I", "HHII")
    return _Layout(8 if is_big_tiff else 4, *(struct.Struct(order + form) for form in forms))
