"""What a worker does to read a picture. The caller imports this too, so the engine loads late."""

from __future__ import annotations

from ...blob import Blob
from ...document.model import Picture
from ...document.reading import Reading
from ...media_types import names
from ..images.jobs import image_of
from ..images.values import ImageLimits

_LIMITS = ImageLimits(frozenset({names.PNG}), max_side=16_000, max_patches=12_000)
# Bullets, rules and icons are smaller than a legible word.
_MIN_SIDE = 12
_MIN_LONG_SIDE = 49


def reading(file: Blob | None, picture: Picture, language: str | None) -> Reading:
    """`file` may be left out if the picture is `Embedded`."""
    from ...document.markdown import write
    from ..images import frames

    image = image_of(file, picture)
    pixels = frames.pixels(image, _LIMITS)
    if min(pixels.size) < _MIN_SIDE or max(pixels.size) < _MIN_LONG_SIDE:
        return Reading(())

    from . import page

    document = page.read(pixels, language)
    if not document.sections[0].blocks:
        return Reading((), document.lost)
    return write(document, image.payload.size)
