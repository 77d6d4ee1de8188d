"""A file's pictures as they go into its parts."""

from __future__ import annotations

from typing import NamedTuple

from ..convert import Shot, rendered
from ..data.cost import Cost
from ..document.losses import Loss
from ..document.model import Embedded, Figure, Picture
from ..errors import ConversionError, FileError
from ..fit import media_tokens
from ..fit.forms import File
from ..fit.room import Room, lowest
from ..readers.images.values import ImageLimits, Rendition

_SMALLER_SIDES = (1024, 768, 512, 384)
_SHARE = 0.75
"""Of a part, the most that a picture should take if it can be made smaller."""
_SPELLING_BYTES = 200
_BYTES_IF_SHRUNK = 400_000
"""The fit compresses larger images as it needs to, and a model sees no difference."""


class Shown(NamedTuple):
    """A picture as a part holds it."""

    picture: Embedded
    load: Cost
    lost: tuple[Loss, ...]


def can_show(file: File, room: Room, side: int = _SMALLER_SIDES[-1]) -> bool:
    """Whether a part has room for a square picture with this side."""
    least = media_tokens.of_image(side, side, file.image_options, room.profile)
    return room.most.images > 0 and room.counted(least) + 32 <= room.most.tokens


def shown_pictures(figures: list[Figure], file: File, room: Room) -> dict[Picture, Shown]:
    """Those that a part has room for."""
    profile = room.profile
    found: dict[Picture, Shown] = {}
    types = frozenset(kind for kind in profile.types if kind.startswith("image/"))
    size = profile.max_image_bytes
    if profile.max_request_bytes and room.most.size // 2 < lowest(size, 4 * _BYTES_IF_SHRUNK):
        size = room.most.size // 2
    left = figures if profile.sees_images and can_show(file, room) else []
    for side in (profile.max_image_side, *_SMALLER_SIDES):
        side = side and lowest(side, profile.max_image_side)
        limits = ImageLimits(types, side, profile.max_image_patches, size)
        images = rendered([Shot(file.blob, (figure.picture,), limits) for figure in left])
        too_large = []
        for figure, image in zip(left, images, strict=True):
            if isinstance(image, FileError):
                is_needed = figure.is_page and len(file.position) == 1
                if is_needed or isinstance(image, ConversionError):
                    raise image.retold(image.reason, file.name) from image.__cause__
                continue
            load = _load(image, file, room)
            if load.is_within(room.most):
                found[figure.picture] = Shown(Embedded(image.payload.data), load, image.lost)
            if load.tokens > room.most.tokens * _SHARE:
                too_large.append(figure)
        left = too_large
    return found


def _load(image: Rendition, file: File, room: Room) -> Cost:
    options = file.image_options
    tokens = room.counted(media_tokens.of_image(image.width, image.height, options, room.profile))
    size = min(image.payload.size, _BYTES_IF_SHRUNK) * 4 // 3 + _SPELLING_BYTES
    pages = int(room.profile.pages_count_as_images)
    return Cost(tokens, size, 1, pages).plus(room.of_lines("", ""))
