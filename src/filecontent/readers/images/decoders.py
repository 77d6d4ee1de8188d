"""Opening image files: what their headers say, and whether all of the file is there."""

from __future__ import annotations

import io
import struct
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, cast

from PIL import ExifTags, Image, ImageFile

from ... import limits
from ...errors import DamagedFileError, LimitError, MissingExtraError, UnsupportedFileError
from ...media_types import names
from . import quiet, tiff_pages

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

HEIF_TYPES = (names.HEIC, names.HEIF)
# Named one by one, because `Image.open` applies the application's pixel limit instead of ours
# and would also try plugins that run other programs.
_PLUGINS = {
    names.PNG: "Png",
    names.JPEG: "Jpeg",
    names.GIF: "Gif",
    names.WEBP: "WebP",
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
_LARGE = 10_000_000  # pixels
_ANIMATED_TYPES = (names.PNG, names.GIF, names.WEBP, names.AVIF)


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
        errors = quiet.tiff_errors()
        _allocate(self.image)
        self.image.load()
        is_fax = str(self.image.info.get("compression")).startswith(("group", "tiff_ccitt"))
        if is_fax and quiet.tiff_errors() > errors:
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
        return Index(tiff_pages.pages(data))
    image = _opened(data, mime_type)
    _check_pixels(image.size)
    if not _is_whole(image, data, mime_type):
        raise DamagedFileError("it is cut short")
    count = getattr(image, "n_frames", 1)
    if mime_type in HEIF_TYPES:
        if count > limits.MAX_PAGES:
            raise LimitError(f"it has {count:,} images; limits.MAX_PAGES is {limits.MAX_PAGES:,}")
        return Index(tuple(sorted(range(count), key=lambda page: page != image.tell())))
    return Index((0,), count if mime_type in _ANIMATED_TYPES else 1)


def open_frame(data: bytes, mime_type: str | None, page: int) -> Frame:
    if mime_type == names.TIFF:
        tiff = tiff_pages.opened(data, page)
        _check_pixels(size := tiff_pages.displayed_size(tiff))
        # Pillow turns a TIFF upright by itself.
        return Frame(tiff, 1, size, is_lossy="jpeg" in tiff.info["compression"])
    image = _opened(data, mime_type)
    if mime_type in HEIF_TYPES:
        image.seek(page)
    _check_pixels(image.size)
    width, height = image.size
    orientation = _orientation(image)
    size = (height, width) if orientation > 4 else (width, height)
    return Frame(image, orientation, size, _is_lossy(data, mime_type))


def _allocate(image: ImageFile.ImageFile) -> None:
    """Left to itself, Pillow clears the memory holding the GIL, which `resize` does without, and
    holds a TIFF to its own limit on pixels."""
    if image.width * image.height <= _LARGE:
        return
    if image.format == "TIFF":
        stored = cast("TiffImageFile", image).tag_v2
        size = stored[ExifTags.Base.ImageWidth], stored[ExifTags.Base.ImageLength]
        image.im = Image.new(image.mode, size, None).im
    elif image.format in ("JPEG", "PNG") and image.mode in ("RGB", "RGBA", "CMYK"):
        image.im = Image.new(image.mode, (1, 1)).resize(image.size, Image.Resampling.NEAREST).im


def _opened(data: bytes, mime_type: str | None) -> ImageFile.ImageFile:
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
    return cast(ImageFile.ImageFile, opener(io.BytesIO(data)))


def _orientation(image: Image.Image) -> int:
    try:
        # PNG's own method would decode the pixels to look for EXIF behind them.
        code = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):  # broken EXIF does not spoil a picture
        return 1
    return code if isinstance(code, int) and 1 <= code <= 8 else 1


def _is_lossy(data: bytes, mime_type: str | None) -> bool:
    if mime_type == names.WEBP:
        return b"VP8L" not in data[:8192]
    return mime_type in (names.JPEG, names.AVIF, *HEIF_TYPES)


def _is_whole(image: ImageFile.ImageFile, data: bytes, mime_type: str | None) -> bool:
    if mime_type == names.PNG:
        image.verify()  # every chunk's checksum, up to the last
    elif mime_type == names.JPEG and image.fp:
        # Past the headers, whose thumbnail has an end marker of its own.
        return data.rfind(b"\xff\xd9", image.fp.tell()) >= 0
    elif mime_type == names.GIF and not data.endswith(b"\0;"):
        # Some whole files end otherwise; the last frame tells.
        image.seek(getattr(image, "n_frames", 1) - 1)
        image.load()
    elif mime_type == names.BMP:
        return int.from_bytes(data[2:6], "little") <= len(data) or image.load() is not None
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


def _check_pixels(size: tuple[int, int]) -> None:
    if size[0] * size[1] > limits.MAX_PIXELS:
        limit = f"limits.MAX_PIXELS is {limits.MAX_PIXELS:,}"
        raise LimitError(f"it has {size[0]}x{size[1]} pixels; {limit}")
