"""What a model asks of one image. This module loads no image library."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from ...data.payload import Payload
from ...document.losses import Loss
from ...document.model import Picture

_PATCH_SIDE = 32


@dataclass(frozen=True)
class ImageLimits:
    types: frozenset[str]
    """The accepted media types: PNG or JPEG, and any others."""
    max_side: int | None = None
    max_patches: int | None = None
    """Squares of 32 pixels that it takes to cover the image."""
    max_bytes: int | None = None
    """Of the raw bytes, not of their base64."""
    seen_pixels: int | None = None
    """To how many the provider shrinks an image, though it accepts more."""

    def allows(self, width: int, height: int) -> bool:
        patches = -(-width // _PATCH_SIDE) * -(-height // _PATCH_SIDE)
        return (self.max_side is None or max(width, height) <= self.max_side) and (
            self.max_patches is None or patches <= self.max_patches
        )

    def largest(self, width: int, height: int) -> tuple[int, int]:
        """The largest allowed size with these proportions, and no larger than this one."""
        sides = range(1, max(width, height) + 1)
        longest = bisect_left(
            sides, True, key=lambda side: not self.allows(*scaled((width, height), side))
        )
        return scaled((width, height), longest)


@dataclass(frozen=True)
class ImageFacts:
    width: int
    """Of the first frame as it is displayed, like `height`."""
    height: int
    frames: int
    """Frames of an animation, or pages."""
    is_animated: bool


@dataclass(frozen=True)
class Rendition:
    payload: Payload
    mime_type: str
    width: int
    height: int
    changes: tuple[str, ...] = ()
    lost: tuple[Loss, ...] = ()
    omitted: tuple[Picture, ...] = ()
    """Those of several pictures that could not be decoded."""


@dataclass(frozen=True)
class Unchanged:
    """A worker's answer for an image that fits as it is, and whose bytes the caller has."""

    mime_type: str
    width: int
    height: int

    def of(self, payload: Payload) -> Rendition:
        return Rendition(payload, self.mime_type, self.width, self.height)


def scaled(size: tuple[int, int], long_side: int) -> tuple[int, int]:
    factor = long_side / max(size)
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)
