"""Opening image files: what their headers say, and whether all of the file is there."""

from __future__ import annotations

import io
import struct
from dataclasses import dataclass
from importlib import import_module
from typing import cast

from PIL import ExifTags, Image, ImageFile

from .. import limits
from ..errors import DamagedFileError, LimitError, MissingExtraError, UnsupportedFileError
from ..media_types import names
from . import image_noise

HEIF_TYPES = (names.HEIC, names.HEIF)
# Named one by one, because `Image.open` applies the application's pixel limit instead of ours
# and would also try plugins that run other programs.
_PLUGINS = {
    names.PNG: "Png",
    names.JPEG: "Jpeg",
    names.GIF: "Gif",
    names.WEBP: "WebP",
    names.TIFF: "Tiff",
    names.BMP: "Bmp",
    names.AVIF: "Avif",
    "image/jp2": "Jpeg2K",
    "image/jpx": "Jpeg2K",
    "image/x-icon": "Ico",
    "image/vnd.microsoft.icon": "Ico",
    "image/vnd.adobe.photoshop": "Psd",
    "image/qoi": "Qoi",
    "image/x-portable-anymap": "Ppm",
    "image/x-portable-bitmap": "Ppm",
    "image/x-portable-graymap": "Ppm",
    "image/x-portable-pixmap": "Ppm",
}
_ANIMATED_TYPES = (names.PNG, names.GIF, names.WEBP, names.AVIF)
_TAG = ExifTags.Base


@dataclass(frozen=True)
class Frame:
    """A frame or page, opened but not decoded."""

    image: ImageFile.ImageFile
    orientation: int
    """EXIF's code for the turn that the decoded pixels still need; 1 for none."""
    size: tuple[int, int]
    """As displayed: upright, and with square pixels."""
    is_lossy: bool

    def load(self) -> None:
        errors = image_noise.tiff_errors()
        self.image.load()
        is_fax = str(self.image.info.get("compression")).startswith(("group", "tiff_ccitt"))
        if is_fax and image_noise.tiff_errors() > errors:
            raise DamagedFileError("it is damaged: some of its lines cannot be decoded")


@dataclass(frozen=True)
class Index:
    """What a file holds."""

    pages: tuple[int, ...]
    """Where each page is, for `open_frame`. Anything but TIFF and HEIF has one."""
    animation_frames: int = 1


def index(data: bytes, mime_type: str | None) -> Index:
    """Also finds what damage can be found without decoding."""
    if mime_type == names.TIFF:
        return Index(_tiff_pages(data))
    image = _opened(data, mime_type)
    _check_pixels(image.size)
    if not _is_whole(image, data, mime_type):
        raise DamagedFileError("it is cut short")
    count = getattr(image, "n_frames", 1)
    if mime_type in HEIF_TYPES:
        _check_pages(count)
        return Index(tuple(sorted(range(count), key=lambda page: page != image.tell())))
    return Index((0,), count if mime_type in _ANIMATED_TYPES else 1)


def open_frame(data: bytes, mime_type: str | None, page: int) -> Frame:
    image = _opened(_TiffFrom(data, page) if mime_type == names.TIFF else data, mime_type)
    if mime_type in HEIF_TYPES:
        image.seek(page)
    _check_pixels(image.size)
    width, height = image.size
    orientation = _orientation(image)
    if mime_type == names.TIFF:  # Pillow turns these itself, and has swapped the sides
        across, down = image.info.get("dpi") or image.info.get("resolution") or (1, 1)
        stretch = float(across) / float(down) if across > 0 and down > 0 else 1.0
        stretch = 1 / stretch if orientation > 4 else stretch
        if 1.1 < stretch < 5:  # a fax has twice as many dots across as down
            height = round(height * stretch)
        elif 1.1 < 1 / stretch < 5:
            width = round(width / stretch)
        orientation = 1
    size = (height, width) if orientation > 4 else (width, height)
    return Frame(image, orientation, size, _is_lossy(image, data, mime_type))


def _opened(data: bytes | io.BytesIO, mime_type: str | None) -> ImageFile.ImageFile:
    if mime_type in HEIF_TYPES:
        try:
            from pi_heif.as_plugin import HeifImageFile as opener
        except ImportError:
            raise MissingExtraError.of("heic", "Reading HEIC") from None
    elif plugin := _PLUGINS.get(mime_type or ""):
        module = import_module(f"PIL.{plugin}ImagePlugin")
        opener = getattr(module, f"{plugin}ImageFile")
    else:
        raise UnsupportedFileError(f"{mime_type} cannot be decoded: save it as PNG or JPEG")
    return cast(ImageFile.ImageFile, opener(io.BytesIO(data) if isinstance(data, bytes) else data))


def _orientation(image: Image.Image) -> int:
    try:
        # PNG's own method would decode the pixels to look for EXIF behind them.
        code = Image.Image.getexif(image).get(_TAG.Orientation)
    except (SyntaxError, ValueError, struct.error):  # broken EXIF does not spoil a picture
        return 1
    return code if isinstance(code, int) and 1 <= code <= 8 else 1


def _is_lossy(image: Image.Image, data: bytes, mime_type: str | None) -> bool:
    if mime_type == names.WEBP:
        return b"VP8L" not in data[:8192]
    is_jpeg_inside = "jpeg" in str(image.info.get("compression"))
    return is_jpeg_inside or mime_type in (names.JPEG, names.AVIF, *HEIF_TYPES)


def _is_whole(image: ImageFile.ImageFile, data: bytes, mime_type: str | None) -> bool:
    if mime_type == names.PNG:
        image.verify()  # every chunk's checksum, up to the last
    elif mime_type == names.JPEG and image.fp:
        # Past the headers, whose thumbnail has an end marker of its own.
        return data.rfind(b"\xff\xd9", image.fp.tell()) >= 0
    elif mime_type == names.GIF:
        return data.rstrip(b"\0\r\n ").endswith(b"\0;")
    elif mime_type in (names.AVIF, *HEIF_TYPES):
        return _has_whole_boxes(data)
    return True


def _has_whole_boxes(data: bytes) -> bool:
    at = 0
    while at + 16 <= len(data):
        size, kind, long_size = struct.unpack_from(">I4sQ", data, at)
        size = long_size if size == 1 else size
        if kind == b"mdat":
            return bool(at + size <= len(data))
        at += max(size, 8)
    return at <= len(data)


class _TiffFrom(io.BytesIO):
    """A TIFF that seems to begin at one of its pages, so no page costs a walk past the others."""

    def __init__(self, data: bytes, directory: int) -> None:
        super().__init__(data)
        start, _, offset, _ = _tiff_layout(data)
        self._header = data[:start] + offset.pack(directory)

    def read(self, size: int | None = -1, /) -> bytes:
        at = self.tell()
        piece = super().read(size)
        patch = self._header[at : at + len(piece)]
        return patch + piece[len(patch) :] if patch else piece


def _tiff_layout(data: bytes) -> tuple[int, struct.Struct, struct.Struct, struct.Struct]:
    """Where the first offset is, and the forms of a count, an offset and a directory's entry."""
    order = "<" if data.startswith(b"II") else ">"
    is_big = b"+" in data[2:4]
    count, offset, entry = ("Q", "Q", "HHQI4x") if is_big else ("H", "I", "HHII")
    forms = (
        struct.Struct(order + count),
        struct.Struct(order + offset),
        struct.Struct(order + entry),
    )
    return (8 if is_big else 4), *forms


def _tiff_pages(data: bytes) -> tuple[int, ...]:
    """The offsets of the pages' directories, without those of thumbnails."""
    at, count, offset, entry = _tiff_layout(data)
    is_thumbnail: dict[int, bool] = {}
    try:
        while (directory := offset.unpack_from(data, at)[0]) and directory not in is_thumbnail:
            tag, _, _, value = entry.unpack_from(data, directory + count.size)
            is_thumbnail[directory] = tag == _TAG.NewSubfileType and bool(value & 1)
            _check_pages(len(is_thumbnail))
            at = directory + count.size + count.unpack_from(data, directory)[0] * entry.size
    except struct.error:
        raise DamagedFileError("it is cut short") from None
    return tuple(page for page, small in is_thumbnail.items() if not small) or tuple(is_thumbnail)


def _check_pixels(size: tuple[int, int]) -> None:
    if size[0] * size[1] > limits.MAX_PIXELS:
        limit = f"limits.MAX_PIXELS is {limits.MAX_PIXELS:,}"
        raise LimitError(f"it has {size[0]}x{size[1]} pixels; {limit}")


def _check_pages(count: int) -> None:
    if count > limits.MAX_PAGES:
        raise LimitError(f"it has more than {limits.MAX_PAGES:,} pages (limits.MAX_PAGES)")
