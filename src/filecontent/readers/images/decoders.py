"""Opening image files: what their headers say, and whether all of the file is there."""

from __future__ import annotations

import io
import struct
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from PIL import ExifTags, Image, ImageFile, PngImagePlugin

from ... import limits
from ...data.media_types import names
from ...errors import DamagedFileError, LimitError, MissingExtraError, UnsupportedFileError
from ..damage import damage
from . import tiff_pages

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

HEIF_TYPES = (names.HEIC, names.HEIF)
# Left to choose, Pillow would also try formats that run other programs.
_FORMATS = {
    names.PNG: "PNG",
    names.JPEG: "JPEG",
    names.GIF: "GIF",
    names.WEBP: "WEBP",
    names.BMP: "BMP",
    names.AVIF: "AVIF",
    names.TIFF: "TIFF",
    names.HEIC: "HEIF",
    names.HEIF: "HEIF",
    "image/jp2": "JPEG2000",
    "image/jpx": "JPEG2000",
    "image/x-icon": "ICO",
    "image/vnd.microsoft.icon": "ICO",
    "image/vnd.adobe.photoshop": "PSD",
    "image/qoi": "QOI",
    "image/x-portable-anymap": "PPM",
    "image/x-portable-bitmap": "PPM",
    "image/x-portable-graymap": "PPM",
    "image/x-portable-pixmap": "PPM",
}
_DAMAGE = (
    EOFError,
    IndexError,  # from the decoders written in Python, at an early end
    OSError,
    RuntimeError,  # from libavif and libheif
    SyntaxError,  # Pillow's word for a broken header
    ValueError,
    struct.error,
    zlib.error,
)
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

    @damage(*_DAMAGE, of="an image")
    def load(self) -> None:
        if str(self.image.info.get("compression")).startswith(("group", "tiff_ccitt")):
            tiff_pages.load_fax(cast("TiffImageFile", self.image))
        else:
            self.image.load()


@dataclass(frozen=True)
class Index:
    """What a file holds."""

    pages: tuple[int, ...]
    """The number of each page, for `open_frame`. Anything but TIFF and HEIF has one."""
    animation_frames: int = 1


@damage(*_DAMAGE, of="an image")
def index(data: bytes, mime_type: str | None) -> Index:
    """Also finds what damage can be found without decoding."""
    if mime_type == names.TIFF:
        return Index(tiff_pages.pages(data) or (0,))
    image = _opened(data, mime_type)
    _check_pixels(image.size)
    if not _is_whole(image, data, mime_type):
        raise DamagedFileError("it is cut short")
    count = getattr(image, "n_frames", 1)
    if mime_type in HEIF_TYPES:
        if count > limits.MAX_PAGES:
            raise LimitError(
                f"it has {count:,} images; limits.MAX_PAGES is {limits.MAX_PAGES:,}",
                limit="MAX_PAGES",
                needed=count,
                allowed=limits.MAX_PAGES,
            )
        return Index(tuple(sorted(range(count), key=lambda page: page != image.tell())))
    return Index((0,), count if mime_type in _ANIMATED_TYPES else 1)


@damage(*_DAMAGE, of="an image")
def open_frame(data: bytes, mime_type: str | None, page: int) -> Frame:
    image = _opened(data, mime_type)
    if mime_type == names.TIFF:
        tiff = cast("TiffImageFile", image)
        tiff_pages.turn_to(tiff, page, len(data))
        _check_pixels(size := tiff_pages.displayed_size(tiff))
        # Pillow turns a TIFF upright by itself.
        return Frame(tiff, 1, size, is_lossy="jpeg" in tiff.info["compression"])
    if mime_type in HEIF_TYPES:
        image.seek(page)
    _check_pixels(image.size)
    width, height = image.size
    orientation = _orientation(image)
    size = (height, width) if orientation > 4 else (width, height)
    return Frame(image, orientation, size, _is_lossy(data, mime_type))


def _opened(data: bytes, mime_type: str | None) -> ImageFile.ImageFile:
    if mime_type not in _FORMATS:
        raise UnsupportedFileError(f"{mime_type} cannot be decoded: save it as PNG or JPEG")
    if mime_type in HEIF_TYPES:
        try:
            from pi_heif import register_heif_opener
        except ImportError:
            raise MissingExtraError.of("heic", "Reading HEIC") from None
        register_heif_opener()
    # The process is a worker of ours, so our limits take the place of Pillow's.
    Image.MAX_IMAGE_PIXELS = None
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = limits.MAX_EXPANDED_BYTES
    return Image.open(io.BytesIO(data), formats=[_FORMATS[mime_type]])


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
    elif mime_type == names.JPEG:
        # Past the headers, whose thumbnail has an end marker of its own.
        return data.rfind(b"\xff\xd9", _end_of_jpeg_headers(data)) >= 0
    elif mime_type == names.GIF and not data.endswith(b"\0;"):
        # Some whole files end otherwise; the last frame tells.
        image.seek(getattr(image, "n_frames", 1) - 1)
        image.load()
    elif mime_type == names.BMP:
        return int.from_bytes(data[2:6], "little") <= len(data) or image.load() is not None
    elif mime_type in (names.AVIF, *HEIF_TYPES):
        return _has_whole_boxes(data)
    return True


def _end_of_jpeg_headers(data: bytes) -> int:
    at = 2
    while data[at : at + 1] == b"\xff" and data[at + 1] not in b"\xda\xff":  # the scan, or padding
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return at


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
        raise LimitError(
            f"it has {size[0]}x{size[1]} pixels; {limit}",
            limit="MAX_PIXELS",
            needed=size[0] * size[1],
            allowed=limits.MAX_PIXELS,
        )
