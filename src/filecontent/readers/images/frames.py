"""Images: what they are, and the form nearest to the original that a model accepts."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from PIL import Image
from PIL.ExifTags import Base

from ...data.blob import Blob
from ...data.media_types import names
from ...data.payload import Payload
from ...document.losses import Loss, LossKind
from ...document.model import Document, Figure, Page
from ...document.places import Place
from ...errors import MissingExtraError
from ..budget import Budget
from . import colours, decoders, encoders
from .decoders import Frame, Index
from .values import ImageFacts, ImageLimits, Rendition

NUMBERS_NOTE = "filecontent: pages "
"""In the description of a TIFF, before "12,20"."""
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_JPEG_DIVISORS = (8, 4, 2)
"""A JPEG can be decoded at these fractions of its side, which takes far less time and memory."""
_NEARLY = 0.96  # of the pixels, which is 2% of a side


@dataclass(frozen=True)
class _Header:
    facts: ImageFacts
    index: Index
    is_plain: bool
    """One upright frame, in colours that every decoder reads."""
    has_alpha: bool


def read(blob: Blob, budget: Budget) -> Document:
    pages = [
        Figure(Page(at), label=f"page {number}", is_page=True, place=Place(page=number))
        for at, number in enumerate(page_numbers(blob))
    ]
    figures = pages or [Figure(Page(0), label="image", is_page=True)]
    return Document.of(figures, _later(_index(blob).animation_frames))


def page_numbers(blob: Blob) -> Sequence[int]:
    """A single image has none. A copy of some pages of a TIFF has those of the original."""
    count = len(_index(blob).pages)
    if blob.mime_type == names.TIFF:
        note = _first_frame(blob, _header(blob)).image.getexif().get(Base.ImageDescription)
        found = re.fullmatch(NUMBERS_NOTE + r"([0-9]{1,9}(?:,[0-9]{1,9})*)", str(note))
        if found and len(numbers := found[1].split(",")) == count:
            return [*map(int, numbers)]
    return range(1, count + 1) if count > 1 else ()


def page(blob: Blob, at: int) -> Blob:
    """One page as an image of its own, which is the very same blob if it has no others."""
    blob = _raster(blob)
    pages = _index(blob).pages
    if len(pages) == 1:
        return blob
    frame = decoders.open_frame(blob.payload.data, blob.mime_type, pages[at])
    encode = encoders.jpeg if frame.is_lossy else encoders.png
    return encode(_pixels(frame, frame.size)[0]).as_blob(f"page {at + 1}")


def facts(blob: Blob) -> ImageFacts:
    return _header(_raster(blob)).facts


def fit(blob: Blob, limits: ImageLimits) -> Rendition:
    """The first frame within `limits`: the very same payload if it already is."""
    if blob.mime_type == names.SVG:
        drawn = fit(_raster(blob), limits)
        return replace(drawn, changes=(f"drawn from {names.SVG}", *drawn.changes))
    payload, mime_type = blob.payload, blob.mime_type or ""
    is_accepted = mime_type in limits.types
    passes = is_accepted and (limits.max_bytes is None or payload.size <= limits.max_bytes)
    try:
        header = _header(blob)
    except MissingExtraError:
        if passes:
            return Rendition(payload, mime_type, 0, 0)
        raise
    size = header.facts.width, header.facts.height
    passes = passes and header.is_plain and limits.allows(*size)
    if passes and not (header.has_alpha and _depends_on_backdrop(blob, header)):
        return Rendition(payload, mime_type, *size)
    return _converted(blob, header, limits)


def pixels(blob: Blob, limits: ImageLimits) -> Image.Image:
    """The first frame, decoded at the largest size that `limits` allow."""
    blob = _raster(blob)
    frame = _first_frame(blob, _header(blob))
    image = _pixels(frame, limits.largest(*frame.size))[0]
    image.info.clear()  # it is upright now, and RapidOCR would turn it again as its EXIF says
    return image


def _index(blob: Blob) -> Index:
    try:
        return _header(blob).index
    except MissingExtraError:  # a model that takes HEIC can still have it; `fit` decides
        return Index((0,))


def _raster(blob: Blob) -> Blob:
    if blob.mime_type != names.SVG:
        return blob
    from ..drawings.svg import rasterised

    return rasterised(blob)


def _header(blob: Blob) -> _Header:
    def find() -> _Header:
        data = blob.payload.data
        index = decoders.index(data, blob.mime_type)
        frame = decoders.open_frame(data, blob.mime_type, index.pages[0])
        frames = max(len(index.pages), index.animation_frames)
        is_plain = (
            (frames, frame.orientation) == (1, 1)
            and frame.size == frame.image.size
            and frame.image.mode in (*colours.PLAIN_MODES, "LA", "RGBA")
        )
        found = ImageFacts(*frame.size, frames, index.animation_frames > 1)
        return _Header(found, index, is_plain, frame.image.has_transparency_data)

    return blob.payload.remember(("image header", blob.mime_type), find)


def _first_frame(blob: Blob, header: _Header) -> Frame:
    return decoders.open_frame(blob.payload.data, blob.mime_type, header.index.pages[0])


def _depends_on_backdrop(blob: Blob, header: _Header) -> bool:
    def find() -> bool:
        frame = _first_frame(blob, header)
        frame.load()
        return colours.depends_on_backdrop(frame.image)

    return blob.payload.remember("depends on backdrop", find)


def _converted(blob: Blob, header: _Header, limits: ImageLimits) -> Rendition:
    frame = _first_frame(blob, header)
    if names.PNG not in limits.types:
        longest = min(limits.max_side or max(frame.size), encoders.MAX_JPEG_SIDE)
        limits = replace(limits, max_side=longest)
    cap = limits.max_bytes if frame.is_lossy and names.JPEG in limits.types else None
    image, changes, lost = _pixels(frame, _size_to_send(frame, limits), cap)
    encoded = encoders.within(image, limits, was_lossy=frame.is_lossy)
    if blob.mime_type not in limits.types:
        changes.insert(0, f"converted from {blob.mime_type}, which the model does not take")
    elif limits.max_bytes is not None and blob.payload.size > limits.max_bytes:
        changes.append("compressed to fit the model's limit on bytes")
    if header.facts.frames > 1:
        changes.append("reduced to its first frame")
        lost += _later(header.facts.frames, "frame" if header.facts.is_animated else "page")
    if encoded.size != frame.size:
        changes.append("shrunk to fit the model's limits")
        lost.append(Loss("detail", "resolution: {}x{} to {}x{}".format(*frame.size, *encoded.size)))
    if encoded.mime_type == names.JPEG:
        changes.append("saved as JPEG")
    return Rendition(Payload(encoded.data), encoded.mime_type, *encoded.size, (*changes,), (*lost,))


def _size_to_send(frame: Frame, limits: ImageLimits) -> tuple[int, int]:
    """A JPEG that must shrink takes a size that it decodes at, if the model sees as much in it."""
    size = limits.largest(*frame.size)
    if size != frame.size and frame.image.format in ("JPEG", "MPO"):
        seen = min(math.prod(size), limits.seen_pixels or math.inf)
        for divisor in _JPEG_DIVISORS:
            width, height = (math.ceil(side / divisor) for side in frame.size)
            if width * height >= _NEARLY * seen:
                return min(size, (width, height))
    return size


def _pixels(
    frame: Frame, size: tuple[int, int], jpeg_bytes: int | None = None
) -> tuple[Image.Image, list[str], list[Loss]]:
    """The frame upright, opaque and in sRGB; what that changed; and what it lost.

    It has `size`, or less if that is too much for a JPEG of `jpeg_bytes`.
    """
    changes, lost = [], []
    stored_size = (size[1], size[0]) if frame.orientation > 4 else size
    image: Image.Image = frame.image
    if sorted(frame.size) != sorted(image.size):
        changes.append("stretched to square pixels")
    # Pillow rounds a fraction of a side down when it chooses the fraction, and up when it decodes.
    image.draft(None, (max(stored_size[0] - 1, 2), max(stored_size[1] - 1, 2)))
    frame.load()
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = colours.to_eight_bits(image)
        changes.append("scaled to 8 bits")
        lost.append(Loss("detail", "shades beyond 8 bits"))
    elif image.has_transparency_data:
        image, shows_backdrop = colours.flattened(image)
        if shows_backdrop:
            changes.append("put on a plain background")
    elif image.mode not in colours.PLAIN_MODES:
        changes.append(f"converted from {image.mode} to RGB")
    if jpeg_bytes is not None and stored_size != image.size:
        stored_size = encoders.affordable(image, stored_size, jpeg_bytes)
    image = colours.to_srgb(encoders.resized(image, stored_size), profile)
    if image is not frame.image:
        frame.image.close()  # which frees its pixels before the next copy is made
    if frame.orientation in _TURNS:
        image = image.transpose(_TURNS[frame.orientation])
        changes.append("turned upright")
    return image, changes, lost


def _later(count: int, unit: str = "frame") -> tuple[Loss, ...]:
    if count < 2:
        return ()
    kind: LossKind = "detail" if unit == "frame" else "pictures"
    return (Loss(kind, f"{unit} 2" if count == 2 else f"{unit}s 2 to {count}"),)
