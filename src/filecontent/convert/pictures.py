"""A file's pictures as images that a model takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..blob import Blob
from ..content import FileContent, ImageContent
from ..document.model import Embedded, Page, Picture, Zipped
from ..errors import FileError
from ..media_types import names
from ..payload import Payload
from ..readers.images.values import ImageFacts, ImageLimits, Rendition
from .blobs import blob_of, naming


@dataclass(frozen=True)
class Shot:
    """One image to make: a picture of this file, or two to four side by side."""

    blob: Blob
    pictures: tuple[Picture, ...]
    limits: ImageLimits


def rendered(shots: Sequence[Shot]) -> list[Rendition | FileError]:
    """An image for each, or why there is none. They are made on all cores, and only once."""
    outcomes: list[Rendition | FileError] = []
    for shot in shots:
        try:
            outcomes.append(_rendition(shot))
        except FileError as error:
            outcomes.append(error)
    return outcomes


def _rendition(shot: Shot) -> Rendition:
    from ..readers.images import frames

    loaded, omitted = [], []
    for picture in shot.pictures:
        try:
            frames.facts(image := _loaded(shot.blob, picture)) if shot.pictures[1:] else None
            loaded.append(image if shot.pictures[1:] else _loaded(shot.blob, picture))
        except FileError:
            omitted.append(picture)
            if len(omitted) == len(shot.pictures):
                raise
    image = loaded[0] if len(loaded) == 1 else frames.side_by_side(loaded)
    return replace(frames.fit(image, shot.limits), omitted=tuple(omitted))


def _loaded(blob: Blob, picture: Picture) -> Blob:
    def load() -> Blob:
        from ..readers.images import frames

        if isinstance(picture, Embedded):
            return Blob.of(Payload(picture.data), picture.name)
        if isinstance(picture, Zipped):
            from ..readers.budget import Budget
            from ..readers.office.package import Package

            data = Package(blob.payload.data, Budget()).read(picture.path)
            return Blob.of(Payload(data), picture.path)
        if blob.mime_type == names.PDF:
            from ..readers.pdf.rendering import render

            return render(blob, picture.index)
        if blob.mime_type == names.SVG:
            return frames._raster(blob)
        return frames.page(blob, picture.index)

    known = blob.payload.remember("pictures", dict)
    return known.get(picture) or known.setdefault(picture, load())


def image_facts(blob: Blob) -> ImageFacts:
    from ..readers.images import frames

    with naming(blob.name):
        return frames.facts(blob)


def thumbnail(file: FileContent | ImageContent, size: tuple[int, int]) -> FileContent:
    """An image, or a PDF's first page, as a PNG or JPEG within `size` (width, height)."""
    from ..readers.images import frames

    blob = blob_of(file)
    with naming(blob.name):
        image = _loaded(blob, Page(0)) if blob.mime_type == names.PDF else blob
        facts = frames.facts(image)
        scale = min(size[0] / facts.width, size[1] / facts.height)
        side = max(1, int(max(facts.width, facts.height) * scale))
        small = frames.fit(image, ImageLimits(frozenset({names.PNG, names.JPEG}), max_side=side))
    return FileContent.from_payload(small.payload, small.mime_type, blob.name or None)
