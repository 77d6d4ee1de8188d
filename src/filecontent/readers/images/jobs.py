"""What a worker does for a picture. The caller imports this module too, so Pillow loads late."""

from __future__ import annotations

from dataclasses import replace

from ...data.blob import Blob
from ...data.media_types import names
from ...data.payload import Payload
from ...document.model import Embedded, Page, Picture, Zipped
from ...errors import FileError
from ..memo import Memo
from .values import ImageFacts, ImageLimits, Rendition, Unchanged

_MAX_REMEMBERED_BYTES = 32 * 1024**2


def facts(file: Blob) -> ImageFacts:
    from . import frames

    return frames.facts(image_of(file, Page(0)) if file.mime_type == names.PDF else file)


def rendition(
    file: Blob | None, pictures: tuple[Picture, ...], limits: ImageLimits
) -> Rendition | Unchanged:
    """`file` may be left out where all the pictures are `Embedded`."""
    from . import frames

    if pictures[1:]:
        image, omitted = _side_by_side(file, pictures)
        return replace(frames.fit(image, limits), omitted=omitted)
    image = image_of(file, pictures[0])
    fitted = frames.fit(image, limits)
    if fitted.payload is image.payload and (image is file or isinstance(pictures[0], Embedded)):
        return Unchanged(fitted.mime_type, fitted.width, fitted.height)
    return fitted


def _side_by_side(
    file: Blob | None, pictures: tuple[Picture, ...]
) -> tuple[Blob, tuple[Picture, ...]]:
    """One image of those that can be decoded, and the others."""
    from . import encoders, frames

    cells, omitted = [], []
    for picture in pictures:
        try:
            cells.append(frames.pixels(image_of(file, picture), encoders.CELL_LIMITS))
        except FileError:
            omitted.append(picture)
            if len(omitted) == len(pictures):
                raise
    return encoders.montage(cells), tuple(omitted)


def image_of(file: Blob | None, picture: Picture) -> Blob:
    if isinstance(picture, Embedded):
        return Blob.of(Payload(picture.data), picture.name)
    assert file is not None
    # The fit may ask for one page at several sizes.
    memo: Memo[Blob] = file.payload.remember(("pictures", file.mime_type, file.charset), Memo)
    image = memo.get(picture) or _extracted(file, picture)
    if image is not file:
        memo.keep(picture, image, image.payload.size)
        memo.trim(_MAX_REMEMBERED_BYTES)
    return image


def _extracted(file: Blob, picture: Zipped | Page) -> Blob:
    from . import frames

    if isinstance(picture, Zipped):
        return _member(file, picture.path)
    if file.mime_type == names.PDF:
        from ..pdf.rendering import render

        return render(file, picture.index)
    return frames.page(file, picture.index)


def _member(file: Blob, path: str) -> Blob:
    from .. import zips
    from ..budget import Budget
    from ..damage import damage
    from ..office.package import Package

    with damage(*zips.DAMAGE, of="an image"):
        package = file.payload.remember("package", lambda: Package(file.payload.data, Budget()))
        return Blob.of(Payload(package.read(path)), path)
