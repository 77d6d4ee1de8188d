"""Pixels as a PNG or JPEG, as faithfully as a number of bytes allows."""

from __future__ import annotations

import io
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PIL import Image

from ...blob import Blob
from ...errors import DoesNotFitError, byte_size
from ...media_types import names
from ...payload import Payload
from .values import ImageLimits, scaled

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

MAX_JPEG_SIDE = 65_500
_QUICK_PNG, _TIGHT_PNG = 2, 6
_BEST_QUALITY, _PHOTO_QUALITY, _PAGE_QUALITY, _LEAST_QUALITY = 95, 92, 85, 70
_NEAR_ENOUGH = 0.88  # of the cap
_SEARCH_STEPS = 4
_STRIP_HEIGHT, _STRIP_PITCH = 48, 720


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
    return _continuous(image).resize(size, Image.Resampling.HAMMING, reducing_gap=2.0)


def within(image: Image.Image, limits: ImageLimits, *, was_lossy: bool) -> Encoded:
    """Lossless if it was and that fits; else less JPEG quality, and only then fewer pixels."""
    cap = math.inf if limits.max_bytes is None else limits.max_bytes
    takes_jpeg = names.JPEG in limits.types and max(image.size) <= MAX_JPEG_SIDE
    if not takes_jpeg:
        whole = png(image)
        return whole if len(whole.data) <= cap else _shrunk(image, whole, cap)
    if names.PNG in limits.types and not was_lossy and (lossless := _lossless(image, cap)):
        return lossless
    quality = _PHOTO_QUALITY if was_lossy else _BEST_QUALITY
    best = jpeg(image, quality)
    if len(best.data) <= cap:
        return best
    least = jpeg(image, _LEAST_QUALITY)
    if len(least.data) > cap:
        return _shrunk(image, least, cap)
    return _best_quality(image, least, quality, cap)


def _lossless(image: Image.Image, cap: float) -> Encoded | None:
    # Slower compression gains a third at most, so it is tried only on a near miss.
    quick = _png_within(image, _QUICK_PNG, 1.3 * cap)
    return _png_within(image, _TIGHT_PNG, cap) if quick and len(quick.data) > cap else quick


def _best_quality(image: Image.Image, fitting: Encoded, too_high: int, cap: float) -> Encoded:
    quality = _LEAST_QUALITY
    while too_high - quality > 1 and len(fitting.data) < _NEAR_ENOUGH * cap:
        middle = (quality + too_high) // 2
        attempt = jpeg(image, middle)
        if len(attempt.data) <= cap:
            fitting, quality = attempt, middle
        else:
            too_high = middle
    return fitting


def _shrunk(image: Image.Image, attempt: Encoded, cap: float) -> Encoded:
    """Bytes go roughly as a power of the side. Each attempt corrects the exponent."""
    fitting: Encoded | None = None
    fits, too_long, steps = 0, max(image.size), 0
    exponent = _rehearsed_exponent(image, attempt, cap)
    while too_long - fits > 1:
        side, size = max(attempt.size), len(attempt.data)
        guess = int(side * (0.96 * max(cap, 0) / size) ** (1 / exponent))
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
        raise DoesNotFitError(f"no image fits in the {byte_size(int(cap))} that are left for it")
    return fitting


def _rehearsed_exponent(image: Image.Image, whole: Encoded, cap: float) -> float:
    """Resizing a large image is slow, so the search is first run on a few strips of it."""
    tops = range(_STRIP_PITCH // 2, image.height - _STRIP_HEIGHT, _STRIP_PITCH)
    share = cap / len(whole.data)
    if len(tops) < 3 or share < 0.02 or image.mode == "P":
        return 2.0
    strips = Image.new(image.mode, (image.width, _STRIP_HEIGHT * len(tops)))
    for at, top in enumerate(tops):
        strips.paste(
            image.crop((0, top, image.width, top + _STRIP_HEIGHT)), (0, at * _STRIP_HEIGHT)
        )
    before = _like(whole, strips)
    try:
        after = _shrunk(strips, before, share * len(before.data))
    except DoesNotFitError:
        return 2.0
    return _exponent(len(after.data) / len(before.data), max(after.size) / max(before.size))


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
