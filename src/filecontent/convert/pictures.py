"""A file's pictures as images that a model takes. Workers make them; the file remembers them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial

from .. import workers
from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..document.model import Embedded, Figure, Page, Picture
from ..errors import ConversionError, FileError, InvalidInputError, LimitError
from ..messages.files import FileContent, ImageContent
from ..readers.images import jobs
from ..readers.images.values import ImageFacts, ImageLimits, Rendition, Unchanged
from ..readers.memo import Memo
from .blobs import blob_of, naming

_MAX_REMEMBERED_BYTES = 128 * 1024**2  # for each file; more than any provider takes in a request
# Never remembered: the machine may have been busy, and the application may raise a limit.
_PASSING = (ConversionError, LimitError)


@dataclass(frozen=True)
class Shot:
    """One image to make: a picture of this file, or two to four side by side."""

    blob: Blob
    pictures: tuple[Picture, ...]
    limits: ImageLimits


def _copy(error: FileError) -> FileError:
    """An error is kept and raised as a copy. Once raised, it holds frames that hold the file."""
    return error.retold(error.reason, None)


_Outcome = Rendition | Unchanged | FileError


def rendered(shots: Sequence[Shot]) -> list[Rendition | FileError]:
    """An image for each, or why there is none. They are made on all cores, and only once."""
    known = {shot: _memo(shot.blob).get(_key(shot)) for shot in shots}
    results = {shot: _result(shot, outcome) for shot, outcome in known.items() if outcome}
    if new := [shot for shot in known if shot not in results]:
        outcomes = workers.run_each([*map(_job, new)], names=[shot.blob.name for shot in new])
        for shot, made in zip(new, outcomes, strict=True):
            results[shot] = made if isinstance(made, _PASSING) else _result(shot, _kept(shot, made))
        for blob in {shot.blob for shot in new}:
            _memo(blob).trim(_MAX_REMEMBERED_BYTES)
    return [results[shot] for shot in shots]


def image_facts(blob: Blob) -> ImageFacts:
    """Of an image, or of the picture of a PDF's first page."""

    def find() -> ImageFacts | FileError:
        try:
            return workers.run(partial(jobs.facts, blob))
        except _PASSING:
            raise
        except FileError as error:
            return _copy(error)

    with naming(blob.name):
        found = blob.payload.remember(("image facts", blob.mime_type, blob.charset), find)
        if isinstance(found, FileError):
            raise _copy(found)
    return found


def thumbnail(file: FileContent | ImageContent, size: tuple[int, int]) -> FileContent:
    """An image, or a PDF's first page, as a PNG or JPEG within `size` (width, height)."""
    blob = blob_of(file)
    facts = image_facts(blob)
    scale = min(size[0] / facts.width, size[1] / facts.height)
    side = max(1, int(max(facts.width, facts.height) * scale))
    limits = ImageLimits(frozenset({names.PNG, names.JPEG}), max_side=side)
    [small] = rendered([Shot(blob, (Page(0),), limits)])
    if isinstance(small, FileError):
        with naming(blob.name):
            raise small
    return FileContent.from_payload(small.payload, small.mime_type, blob.name or None)


def image_of(figure: Figure) -> FileContent:
    """A figure's picture as a PNG or JPEG, which is the file's own bytes if it is one already."""
    if figure.source is None and not isinstance(figure.picture, Embedded):
        raise InvalidInputError(
            "This figure's picture is in the original file, which a document's JSON form does "
            "not hold. Take the figure from read(file)."
        )
    blob = figure.source or Blob(Payload(b""), None)
    shot = Shot(blob, (figure.picture,), ImageLimits(frozenset({names.PNG, names.JPEG})))
    with naming(blob.name):
        image = workers.value_of(rendered([shot])[0])
    name = (figure.label or "picture").replace(":", "-") + names.extension(image.mime_type)
    return FileContent.from_payload(image.payload, image.mime_type, name)


def _job(shot: Shot) -> Callable[[], Rendition | Unchanged]:
    needs_file = not all(isinstance(picture, Embedded) for picture in shot.pictures)
    return partial(jobs.rendition, shot.blob if needs_file else None, shot.pictures, shot.limits)


def _kept(shot: Shot, made: Rendition | Unchanged | FileError) -> _Outcome:
    outcome = _copy(made) if isinstance(made, FileError) else made
    if isinstance(outcome, Unchanged) and isinstance(picture := shot.pictures[0], Embedded):
        outcome = outcome.of(Payload(picture.data))
    size = outcome.payload.size if isinstance(outcome, Rendition) else 0
    _memo(shot.blob).keep(_key(shot), outcome, size)
    return outcome


def _result(shot: Shot, outcome: _Outcome) -> Rendition | FileError:
    if isinstance(outcome, FileError):
        return _copy(outcome)
    return outcome.of(shot.blob.payload) if isinstance(outcome, Unchanged) else outcome


def _memo(blob: Blob) -> Memo[_Outcome]:
    return blob.payload.remember("renditions", Memo)


def _key(shot: Shot) -> Hashable:
    return shot.blob.mime_type, shot.blob.charset, shot.pictures, shot.limits
