"""Pictures of where something stands: whole pages with marks, and small crops around them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from .. import workers
from ..convert import blob_of, naming
from ..convert.pages import FilePage, pages_at, turns_of
from ..data.blob import Blob
from ..data.media_types import names
from ..document.model import Page
from ..document.places import Box, Place
from ..errors import InvalidInputError, InvalidTypeError, UnsupportedFileError, shown
from ..messages.files import FileContent, ImageContent

Source: TypeAlias = FileContent | ImageContent | str | os.PathLike[str]
Places: TypeAlias = Place | Mapping[str, Any] | Iterable[Place | Mapping[str, Any]]

_MAX_PAGES = 10


def highlight(source: Source, places: Places) -> FileContent:
    """A PNG of the page that these places are on, turned so that it reads, with them marked.

    Up to ten pages are drawn one under another. Only a PDF or an image can be drawn, also inside
    an archive or a mail. Places elsewhere are passed over, and it is an error if all of them are.

    Args:
        source: A `FileContent`, or a file's path.
        places: From `locate` or an `Evidence`, or their dicts. One without a box marks nothing.
    """
    blob, wanted = _blob(source), _places(places)
    if not wanted:
        raise InvalidInputError("There are no places to highlight: the list is empty.")
    if not (marks := _marks(wanted, pages_at(blob, wanted))):
        raise UnsupportedFileError(
            f"it has no page to draw for {shown(str(wanted[0]))}: a place must name this file, "
            "or one file inside it, and a page of a PDF or an image",
            blob.name,
        )
    if len(marks) > _MAX_PAGES:
        raise InvalidInputError(
            f"The places are on {len(marks)} pages, and one picture holds {_MAX_PAGES}: "
            "highlight those of one page at a time."
        )
    turns = turns_of(marks)
    pages = [(*page, turns[page], boxes) for page, boxes in marks.items()]
    with naming(blob.name):
        return _file(workers.run(partial(_marked_pages, pages)), "highlight")


def crop(source: Source, places: Places) -> FileContent | None:
    """A small PNG or JPEG of the first mark and those near it. None if none can be drawn."""
    return crops(source, [places])[0]


def crops(source: Source, groups: Iterable[Places]) -> list[FileContent | None]:
    """The `crop` of each group of places. A page is drawn once for all of them."""
    blob = _blob(source)
    boxed = [[place for place in _places(group) if place.box] for group in groups]
    pages = iter(pages_at(blob, [place for group in boxed for place in group]))
    wanted: defaultdict[FilePage, dict[int, list[Box]]] = defaultdict(dict)
    for at, group in enumerate(boxed):
        if marks := _marks(group, [next(pages) for _ in group]):
            page, boxes = next(iter(marks.items()))
            wanted[page][at] = boxes
    turns = turns_of({page: next(iter(its.values())) for page, its in wanted.items()})
    jobs = [partial(_crops, *page, turns[page], [*its.values()]) for page, its in wanted.items()]
    made: dict[int, FileContent] = {}
    with naming(blob.name):
        for its, outcome in zip(wanted.values(), workers.run_each(jobs), strict=True):
            for at, image in zip(its, workers.value_of(outcome), strict=True):
                made[at] = _file(image, "crop")
    return [made.get(at) for at in range(len(boxed))]


def _blob(source: Source) -> Blob:
    if isinstance(source, str | os.PathLike):
        source = FileContent.from_file_path(source)
    return blob_of(source)


def _places(places: Places) -> list[Place]:
    if isinstance(places, Place | Mapping) or not isinstance(places, Iterable):
        return [_place(places)]
    return [*map(_place, places)]


def _place(given: object) -> Place:
    if isinstance(given, Mapping):
        try:
            given = Place(**given)
        except TypeError:
            raise InvalidInputError(
                'A place\'s dict is like {"file": "a.pdf", "page": 1, "box": [0, 0, 1, 1]}. '
                'Evidence has them under "places".'
            ) from None
    if not isinstance(given, Place):
        raise InvalidTypeError(f"Expected a Place or its dict, not {type(given).__name__}.")
    match given.box:
        case None:
            return given
        case [left, top, right, bottom] if all(
            isinstance(edge, int | float) for edge in given.box
        ) and (0 <= left <= right <= 1 and 0 <= top <= bottom <= 1):
            return replace(given, box=(left, top, right, bottom))
    raise InvalidInputError("A box is its left, top, right and bottom, each from 0 to 1.")


def _marks(places: Sequence[Place], pages: Sequence[FilePage | None]) -> dict[FilePage, list[Box]]:
    marks: dict[FilePage, list[Box]] = {}
    for place, page in zip(places, pages, strict=True):
        if page:
            marks.setdefault(page, []).extend([place.box] if place.box else [])
    return marks


def _file(image: Blob, stem: str) -> FileContent:
    mime_type = image.mime_type or names.PNG
    return FileContent.from_payload(image.payload, mime_type, stem + names.extension(mime_type))


# The jobs.


def _marked_pages(pages: Sequence[tuple[Blob, Page, int, Sequence[Box]]]) -> Blob:
    from ..readers.images import marks

    return marks.marked_pages(pages)


def _crops(blob: Blob, page: Page, turn: int, groups: Sequence[Sequence[Box]]) -> list[Blob]:
    from ..readers.images import marks

    return marks.crops(blob, page, turn, groups)
