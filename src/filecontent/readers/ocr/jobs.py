"""What a worker does to read a picture. The caller imports this too, so the engine loads late."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...data.blob import Blob
from ...data.media_types import names
from ...document.model import Document, Page, Picture
from ...document.places import WHOLE_PAGE, Box
from ..images.jobs import image_of
from ..images.values import ImageLimits

if TYPE_CHECKING:
    from PIL import Image

    from ...document.layout.wording import Wording

_LIMITS = ImageLimits(frozenset({names.PNG}), max_side=16_000, max_patches=12_000)
# Bullets, rules and icons are smaller than a legible word.
_MIN_SIDE = 12
_MIN_LONG_SIDE = 49
_NEAR = 0.1  # of the page


@dataclass(frozen=True, slots=True)
class Rasters:
    """The raster pictures of a PDF page that has a text layer. It is counted from 0."""

    index: int


Subject: TypeAlias = Picture | Rasters
"""What there is to be recognised."""


class Recognition(NamedTuple):
    document: Document
    wording: Wording
    """Only of a page, where a match can be marked."""


def recognition(file: Blob | None, subject: Subject, language: str | None) -> Recognition:
    """`file` may be left out if the subject is `Embedded`."""
    from ...document.layout.wording import Wording

    pixels, within = _pixels(file, subject)
    if pixels is None or min(pixels.size) < _MIN_SIDE or max(pixels.size) < _MIN_LONG_SIDE:
        return Recognition(Document.of([]), Wording())

    from . import page

    is_page = isinstance(subject, Page)
    document, wording = page.read(pixels, language, is_illustration=not is_page, within=within)
    return Recognition(document, wording if is_page or isinstance(subject, Rasters) else Wording())


def turn(file: Blob, scan: Page, near: Box) -> int:
    """How a scan is turned to be read, going by the text near a box: far quicker than all of it."""
    from ..images import frames
    from . import page

    pixels = frames.pixels(image_of(file, scan), _LIMITS)
    (left, top, right, bottom), (width, height) = near, pixels.size
    reach = _NEAR * max(width, height)
    x, y = max(left * width - reach, 0), max(top * height - reach, 0)
    u, v = min(right * width + reach, width), min(bottom * height + reach, height)
    return page.turn_of(pixels.crop((x, y, u, v)))


def _pixels(file: Blob | None, subject: Subject) -> tuple[Image.Image | None, Box]:
    """The picture, and where on its page it lies."""
    if isinstance(subject, Rasters):
        from ..pdf.rasters import render_pictures

        assert file is not None
        return render_pictures(file, subject.index) or (None, WHOLE_PAGE)
    from ..images import frames

    return frames.pixels(image_of(file, subject), _LIMITS), WHOLE_PAGE
