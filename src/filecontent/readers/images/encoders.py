"""Pixels as a PNG or JPEG, as faithfully as a number of bytes allows."""

from __future__ import annotations

import io
import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from PIL import Image

from ...data.blob import Blob
from ...data.media_types import names
from ...data.payload import Payload
from ...errors import DoesNotFitError, byte_size
from .values import ImageLimits, scaled

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

MAX_JPEG_SIDE = 65_500
_RESAMPLING, _REDUCING_GAP = Image.Resampling.HAMMING, 2.0
_BAND_HEIGHT = 128
_QUICK_PNG, _TIGHT_PNG = 2, 6
_BEST_QUALITY, _PHOTO_QUALITY, _PAGE_QUALITY = 95, 92, 85
_LEAST_QUALITY = 50
"""Down to here, less quality keeps more of a picture than fewer pixels in the same bytes do."""
_AIM = 0.96  # of the cap, since an estimate is a little off
_NEAR_ENOUGH = 0.88  # of the cap
_SEARCH_STEPS = 4
_USUAL_EXPONENT, _SMALL_STEP = 1.6, 0.75
"""A photo's bytes go as about this power of its side, which will do down to this share of them."""
_STRIP_HEIGHT = 16  # one row of a JPEG's blocks
_STRIPS = 6
_AMPLE_AT_LEAST, _AMPLE_AT_BEST = 0.4, 1.0
"""Bytes a pixel that hardly a photo passes, at the least quality and at the best."""
CELL_LIMITS = ImageLimits(frozenset({names.PNG}), max_side=2000)
_GUTTER, _GUTTER_COLOUR = 16, "#606060"


@dataclass(frozen=True)
class Encoded:
    data: bytes
    mime_type: str
    size: tuple[int, int]

    def as_blob(self, name: str) -> Blob:
        return Blob(Payload(self.data), self.mime_type, name + names.extension(self.mime_type))


class _OverflowError(Exception):
    pass


class _Bounded(io.BytesIO):
    """Stops an encoder as soon as its result is known to be too large."""

    def __init__(self, room: float) -> None:
        super().__init__()
        self._room = room

    def write(self, data: ReadableBuffer, /) -> int:
        written = super().write(data)
        if self.tell() > self._room:
            raise _OverflowError
        return written


def png(image: Image.Image, level: int = _QUICK_PNG, room: float = math.inf) -> Encoded:
    return _saved(image, names.PNG, room, format="PNG", compress_level=level)


def jpeg(image: Image.Image, quality: int = _PHOTO_QUALITY) -> Encoded:
    subsampling = "4:4:4" if quality > _PHOTO_QUALITY else "4:2:0"
    options = {"format": "JPEG", "quality": quality, "subsampling": subsampling}
    return _saved(_continuous(image), names.JPEG, math.inf, **options)


def compact(image: Image.Image, name: str) -> Blob:
    """PNG for type and drawings; JPEG for photographs and scans, where it is far smaller."""
    lossy = jpeg(image, _PAGE_QUALITY)
    return (_png_within(image, _QUICK_PNG, 1.5 * len(lossy.data)) or lossy).as_blob(name)


def resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    if image.size == size:
        return image
    # In one piece, Pillow would hold a third image that is resized only across.
    tops = range(0, size[1], _BAND_HEIGHT)
    bands = (range(top, min(top + _BAND_HEIGHT, size[1])) for top in tops)
    return _rows(image, size, list(bands))


def _rows(image: Image.Image, size: tuple[int, int], bands: list[range]) -> Image.Image:
    """These rows of the image at `size`, one band under another."""
    image = _continuous(image)
    joined, at = Image.new(image.mode, (size[0], sum(map(len, bands))), None), 0
    for band in bands:
        top, bottom = (row * image.height / size[1] for row in (band.start, band.stop))
        box = (0, top, image.width, bottom)
        joined.paste(image.resize((size[0], len(band)), _RESAMPLING, box, _REDUCING_GAP), (0, at))
        at += len(band)
    return joined


def within(image: Image.Image, limits: ImageLimits, *, was_lossy: bool) -> Encoded:
    """Lossless if it was and that fits; else less JPEG quality, and only then fewer pixels."""
    cap = math.inf if limits.max_bytes is None else limits.max_bytes
    takes_jpeg = names.JPEG in limits.types and max(image.size) <= MAX_JPEG_SIDE
    if not takes_jpeg:
        whole = png(image)
        return whole if len(whole.data) <= cap else _shrunk(image, whole, cap)
    if names.PNG in limits.types and not was_lossy and (lossless := _lossless(image, cap)):
        return lossless
    return _best_jpeg(image, _PHOTO_QUALITY if was_lossy else _BEST_QUALITY, cap)


def affordable(image: Image.Image, size: tuple[int, int], cap: int) -> tuple[int, int]:
    """`size`, or less if no JPEG of that size is within `cap`. It spares resizing twice."""
    if cap > _AMPLE_AT_LEAST * math.prod(size) or not _is_worth_sampling(size):
        return size
    least = partial(jpeg, quality=_LEAST_QUALITY)
    needed = _Sample(image, size).bytes_as(least)
    if needed <= cap:
        return size
    share = _AIM * max(cap, 1) / needed  # any room that is left goes to quality
    smaller = scaled(size, int(max(size) * share ** (1 / _USUAL_EXPONENT)))
    if share > _SMALL_STEP:
        return smaller
    if not _is_worth_sampling(smaller):
        return size
    exponent = _exponent(_Sample(image, smaller).bytes_as(least) / needed, max(smaller) / max(size))
    return scaled(size, int(max(size) * (_AIM * share) ** (1 / exponent)))


class _Sample:
    """A few strips of an image as it would be at some size, which tell what all of it takes."""

    def __init__(self, image: Image.Image, size: tuple[int, int]) -> None:
        rows = size[1] // _STRIP_HEIGHT
        tops = (int((at + 0.5) / _STRIPS * rows) * _STRIP_HEIGHT for at in range(_STRIPS))
        self._strips = _rows(image, size, [range(top, top + _STRIP_HEIGHT) for top in tops])
        self._share = self._strips.height / size[1]

    def bytes_as(self, encode: Callable[[Image.Image], Encoded]) -> float:
        return len(encode(self._strips).data) / self._share


def _is_worth_sampling(size: tuple[int, int]) -> bool:
    return min(size) > 4 * _STRIPS * _STRIP_HEIGHT


def _lossless(image: Image.Image, cap: float) -> Encoded | None:
    # Slower compression gains a third at most, so it is tried only on a near miss.
    quick = _png_within(image, _QUICK_PNG, 1.3 * cap)
    return _png_within(image, _TIGHT_PNG, cap) if quick and len(quick.data) > cap else quick


def _best_jpeg(image: Image.Image, most: int, cap: float) -> Encoded:
    """The quality is sought on a sample, which each miss corrects, so one encoding mostly does."""
    is_ample = cap > _AMPLE_AT_BEST * math.prod(image.size)
    if is_ample and len((best := jpeg(image, most)).data) <= cap:
        return best
    estimate, correction = _estimator(image), 1.0
    fitting: Encoded | None = None
    left = range(_LEAST_QUALITY, most + 1)
    while left:
        room = cap / correction
        fits = bisect_right(left, _AIM * room, key=estimate)
        quality = left[-1] if estimate(left[-1]) <= room else left[max(fits - 1, 0)]
        attempt = jpeg(image, quality)
        correction = len(attempt.data) / estimate(quality)
        if len(attempt.data) > cap:
            left = range(left.start, quality)
        elif len(attempt.data) >= _NEAR_ENOUGH * cap:
            return attempt
        else:
            fitting, left = attempt, range(quality + 1, left.stop)
    return fitting or _shrunk(image, attempt, cap)


def _estimator(image: Image.Image) -> Callable[[int], float]:
    """The bytes that a quality takes."""
    if not _is_worth_sampling(image.size):
        return cache(lambda quality: len(jpeg(image, quality).data))
    sample = _Sample(image, image.size)
    return cache(lambda quality: sample.bytes_as(partial(jpeg, quality=quality)))


def _shrunk(image: Image.Image, attempt: Encoded, cap: float) -> Encoded:
    """Bytes go roughly as a power of the side. Each attempt corrects the exponent."""
    fitting: Encoded | None = None
    fits, too_long, steps = 0, max(image.size), 0
    exponent = _rehearsed_exponent(image, attempt, cap)
    while too_long - fits > 1:
        side, size = max(attempt.size), len(attempt.data)
        guess = int(side * (_AIM * max(cap, 0) / size) ** (1 / exponent))
        guess = min(max(guess, fits + 1), too_long - 1)
        attempt = _like(attempt, resized(image, scaled(image.size, guess)))
        exponent = _exponent(len(attempt.data) / size, guess / side)
        if len(attempt.data) <= cap:
            fitting, fits = attempt, guess
        else:
            too_long = guess
        steps += 1
        if fitting and (len(fitting.data) >= _NEAR_ENOUGH * cap or steps >= _SEARCH_STEPS):
            break
    if fitting is None:
        raise DoesNotFitError(
            f"no image fits in the {byte_size(int(cap))} that are left for it",
            limit="max_image_bytes",
            allowed=int(cap),
        )
    return fitting


def _rehearsed_exponent(image: Image.Image, whole: Encoded, cap: float) -> float:
    """Resizing a large image is slow, so it is first tried on a sample."""
    scale = math.sqrt(max(cap, 0) / len(whole.data))
    smaller = scaled(image.size, int(max(image.size) * scale))
    if not _is_worth_sampling(smaller) or image.mode in ("1", "P"):
        return 2.0
    before, after = (
        _Sample(image, size).bytes_as(partial(_like, whole)) for size in (image.size, smaller)
    )
    return _exponent(after / before, scale)


def _exponent(byte_ratio: float, side_ratio: float) -> float:
    return min(max(math.log(byte_ratio) / math.log(side_ratio), 1.0), 8.0)


def _like(model: Encoded, image: Image.Image) -> Encoded:
    return png(image) if model.mime_type == names.PNG else jpeg(image, _LEAST_QUALITY)


def _png_within(image: Image.Image, level: int, room: float) -> Encoded | None:
    try:
        return png(image, level, room)
    except _OverflowError:
        return None


def _continuous(image: Image.Image) -> Image.Image:
    """Two-tone and palette images can be neither averaged nor written as JPEG."""
    return image.convert({"1": "L", "P": "RGB"}[image.mode]) if image.mode in ("1", "P") else image


def _saved(image: Image.Image, mime_type: str, room: float, **options: Any) -> Encoded:
    output = _Bounded(room)
    # The pixels are upright, opaque and sRGB by now, whatever the original said.
    image.save(output, icc_profile=None, transparency=None, comment=None, **options)
    return Encoded(output.getvalue(), mime_type, image.size)


def montage(cells: list[Image.Image]) -> Blob:
    """Up to four images as one, two to a row, in reading order."""
    second_column = max(cell.width for cell in cells[::2]) + _GUTTER
    second_row = max(cell.height for cell in cells[:2]) + _GUTTER
    width = second_column + max((cell.width for cell in cells[1::2]), default=-_GUTTER)
    height = second_row + max((cell.height for cell in cells[2:]), default=-_GUTTER)
    mode = "L" if all(cell.mode in ("1", "L") for cell in cells) else "RGB"
    whole = Image.new(mode, (width, height), _GUTTER_COLOUR)
    for at, cell in enumerate(cells):
        whole.paste(cell, (at % 2 * second_column, at // 2 * second_row))
    return compact(whole, "montage")
