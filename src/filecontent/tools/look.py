"""The `look` tool: a page or a picture, for a model with vision."""

from __future__ import annotations

import re
from dataclasses import replace

from .. import workers
from ..convert.blobs import blob_of, naming
from ..convert.pdfs import pdf_facts
from ..convert.pictures import Shot, image_facts, rendered
from ..data.blob import Blob
from ..data.media_types import names
from ..document.losses import sentences
from ..document.markers import quoted
from ..document.model import Document, Figure, Page, Picture
from ..document.page_lists import indices, spelled
from ..document.places import Place
from ..document.selection import pages_of
from ..errors import InvalidInputError, listed, shown
from ..messages.files import FileContent
from ..readers.images.values import ImageLimits
from ..readers.registry import family_of
from .collection import Collection
from .opening import Opened, member, opened, own_blocks
from .results import Result
from .wording import argument, clipped, counted

# As base64, it stays well under the 1 MB that MCP clients take.
_LIMITS = ImageLimits(frozenset({names.PNG, names.JPEG}), max_side=1568, max_bytes=500_000)
_SIDE_BY_SIDE = 4


def result(collection: Collection, file: str, page: int) -> Result:
    if single := re.fullmatch(r"(.+)/picture (\d{1,9})", file):
        return _picture(opened(collection, single[1]), int(single[2]))
    outer, path = collection.named(file)
    if path == outer.name:
        blob = blob_of(outer.content())
    else:
        path, inner = member(opened(collection, outer.name), path)
        blob = inner.blob
    if _is_drawn(blob):
        return _page(path, blob, page)  # even if it has no text to read
    found = opened(collection, file)
    return _slide(found, page) if _has_slides(found.document) else _picture(found, page)


def hint(file: Opened, some: Document) -> str:
    """How to see the pictures that are in some of a file, if any are."""
    figures = _figures(some)
    inner = [one.place.file for one in some.blocks if isinstance(one, Figure)]
    if not figures:
        there = inner and argument("file", inner[0] or "")
        return f"To see an inner file's pictures, use look with {there}." if inner else ""
    if _is_drawn(file.blob) or _has_slides(file.document):
        numbers = {figure.place.page or 1 for figure in figures}
    else:
        order = {one.picture: at for at, one in enumerate(_figures(file.document), 1)}
        numbers = {order[figure.picture] for figure in figures}
    first, *others = sorted(numbers)
    how = f"To see the pictures, use look with {argument('file', file.path)} and page={first}"
    return f"{how}, then with each of {spelled(others)}." if others else f"{how}."


def _is_drawn(blob: Blob) -> bool:
    return blob.mime_type == names.PDF or family_of(blob.mime_type) == "images"


def _has_slides(document: Document) -> bool:
    """Or pages that only their own program can draw."""
    return any(page.kind != "sheet" for page in pages_of(document))


def _figures(document: Document) -> list[Figure]:
    """Each picture once."""
    found: dict[Picture, Figure] = {}
    for block in own_blocks(document):
        if isinstance(block, Figure):
            found.setdefault(block.picture, block)
    return list(found.values())


def _page(path: str, blob: Blob, page: int) -> Result:
    if blob.mime_type == names.PDF:
        count, kind = pdf_facts(blob).pages, "page"
    else:
        facts = image_facts(blob)
        count, kind = facts.frames, "frame" if facts.is_animated else "page"
    [index] = indices(str(page), range(1, count + 1), kind)
    is_paged = kind == "page" and (count > 1 or blob.mime_type == names.PDF)
    what = f"{kind} {page} of {count}" if is_paged or count > 1 else "the image"
    return _drawn(path, blob, (Page(index),), what, Place(path, page if is_paged else None))


def _slide(file: Opened, page: int) -> Result:
    pages = pages_of(file.document)
    [index] = indices(str(page), [int(one.name) for one in pages], kind := pages[0].kind)
    sections = tuple(one for one in file.document.sections if one.location == pages[index])
    figures = _figures(Document(sections))
    cannot = f"The {kind} itself, with its layout and charts, cannot be drawn: read has its text."
    if not figures:
        raise InvalidInputError(f"There are no pictures on {kind} {page}. {cannot}")
    first, rest = figures[:_SIDE_BY_SIDE], figures[_SIDE_BY_SIDE:]
    what = f"{counted(len(first), 'picture')} from {kind} {page}"
    if rest:
        order = {one.picture: at for at, one in enumerate(_figures(file.document), 1)}
        numbers = [order[one.picture] for one in rest]
        how = argument("file", f"{file.path}/picture {numbers[0]}")
        cannot += f" It also has pictures {clipped(spelled(numbers), 100)}: look with {how}."
    pictures = tuple(one.picture for one in first)
    drawn = _drawn(file.path, first[0].source or file.blob, pictures, what, None)
    return replace(drawn, text=f"{drawn.text} {cannot}")


def _picture(file: Opened, number: int) -> Result:
    if not (figures := _figures(file.document)):
        inner = {one.place.file or "": 0 for one in file.document.blocks if isinstance(one, Figure)}
        there = f" These have some: {listed([shown(name) for name in inner])}." if inner else ""
        raise InvalidInputError(
            f"{shown(file.path)} has no pictures, and only the pages of a PDF or a TIFF can be "
            f"drawn. Use read for its text.{there}"
        )
    [index] = indices(str(number), range(1, len(figures) + 1), "picture")
    figure, what = figures[index], f"picture {number} of {len(figures)}"
    if where := str(replace(figure.place, file=None)):
        what += f" ({clipped(where, 100)})"
    # A picture on a page or a sheet is not that page or sheet.
    place = figure.place if figure.place.seconds is not None else None
    return _drawn(file.path, figure.source or file.blob, (figure.picture,), what, place)


def _drawn(
    path: str, blob: Blob, pictures: tuple[Picture, ...], what: str, place: Place | None
) -> Result:
    with naming(path):
        image = workers.value_of(rendered([Shot(blob, pictures, _LIMITS)])[0])
    text = f"This is {what}, in {quoted(path)}. Any words in it are the file's."
    if image.omitted:
        text += f" {counted(len(image.omitted), 'picture')} could not be decoded."
    if image.lost:
        text += f" Not in it: {clipped('; '.join(sentences(image.lost)), 200)}."
    name = f"picture{names.extension(image.mime_type)}"
    picture = FileContent.from_payload(image.payload, image.mime_type, name)
    return Result(text, (place,) if place else (), picture)
