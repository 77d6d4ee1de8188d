"""`read` and `to_text`: a file with the files inside it, as a `Document` or as one text."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, TypeAlias, TypeVar

from ..data.blob import Blob
from ..document import markers
from ..document.losses import Loss
from ..document.model import Block, Document, Figure, InnerFile, Section
from ..document.places import Place
from ..document.reading import Reading, not_shown
from ..document.walking import located, mapped
from ..errors import ConversionError, FileError, InvalidTypeError, LimitError
from ..messages.files import FileContent, ImageContent
from .blobs import blob_of
from .cache import Folder, caching
from .picture_text import read_with_pictures, with_picture_text
from .reading import blocks_for

Source: TypeAlias = FileContent | str | os.PathLike[str]
T = TypeVar("T")


def read(source: Source, *, ocr: bool = True, cache: Folder | None = None) -> Document:
    """What is in a file and in the files inside it: blocks, their places, and what was lost.

    Args:
        source: A `FileContent`, or a file's path.
        ocr: Whether the text in scans and pictures is recognised, if the `ocr` extra is installed.
        cache: A folder that keeps conversions. By default it is FILECONTENT_CACHE, or none.
    """
    blob = _blob_from(source)
    with caching(cache):
        return _resolved(_walked(blob, blob.name, ocr, as_document=True))


def to_text(source: Source, *, ocr: bool = True, cache: Folder | None = None) -> str:
    """All of a file's text, as a text-only model would get it. Markers stand for pictures.

    `read(source).lost` says what the text leaves out.

    Args:
        source: A `FileContent`, or a file's path.
        ocr: Whether the text in scans and pictures is recognised, if the `ocr` extra is installed.
        cache: A folder that keeps conversions. By default it is FILECONTENT_CACHE, or none.
    """
    blob = _blob_from(source)
    with caching(cache):
        return _text(_walked(blob, blob.name, ocr, as_document=False))


def text_and_losses(blob: Blob, *, ocr: bool) -> tuple[str, tuple[Loss, ...]]:
    """What `to_text` and `read(...).lost` give, without the cost of a `Document`."""
    file = _walked(blob, blob.name, ocr, as_document=False)
    return _text(file), _losses(file)


def document_for(
    blob: Blob, *, ocr: bool = False, only_pages: bool = False, path: str | None = None
) -> Document:
    """One file, whose inner files are unread. Its figures have their labels and their source.

    Args:
        ocr: Whether a picture with text in it becomes `is_recognised`, and is followed by that.
        only_pages: Whether OCR leaves illustrations alone.
        path: What its places call the file, if not by its name.
    """
    document = with_picture_text(blob, only_pages=only_pages) if ocr else blocks_for(blob)
    name = (blob.name if path is None else path) or None

    def placed(section: Section) -> Section:
        @cache
        def whole(place: Place) -> Place:
            return _in_file(located(place, section.location), name)

        def filled(block: Block) -> list[Block]:
            if isinstance(block, Figure) and block.source is None:
                block = replace(block, source=blob)
            return [replace(block, place=whole(block.place))]

        return replace(section, blocks=mapped(section.blocks, filled))

    lost = tuple(replace(loss, place=_in_file(loss.place, name)) for loss in document.lost)
    return replace(document, sections=tuple(map(placed, document.sections)), lost=lost)


def read_inside(outer: str, reading: Callable[[], T]) -> T | FileError:
    """What `reading` gives for an inner file, or why it cannot be read, which spares the others.

    A limit that is passed, or a worker that fails, is raised as an error of the file `outer`.
    """
    try:
        return reading()
    except (LimitError, ConversionError) as error:
        raise error.inside(outer) from error.__cause__
    except FileError as error:
        return error.with_traceback(None)  # whose frames would keep the file alive


class _File(NamedTuple):
    path: str
    reading: Reading
    document: Document | None
    inner: dict[Blob, _File | str]
    """Each file in it, or why that is unread."""


def _blob_from(source: Source) -> Blob:
    if isinstance(source, str | os.PathLike):
        return blob_of(FileContent.from_file_path(source))
    if not isinstance(source, FileContent | ImageContent):
        raise InvalidTypeError(f"Expected a FileContent or a path, not {type(source).__name__}.")
    return blob_of(source)


def _walked(blob: Blob, path: str, ocr: bool, *, as_document: bool) -> _File:
    # The document comes first, since the job that makes it gives the text too.
    document = document_for(blob, ocr=ocr, path=path) if as_document else None
    file = _File(path, read_with_pictures(blob, ocr=ocr), document, {})
    for member in file.reading.files:
        walk = partial(_walked, member, _joined(path, member.name), ocr, as_document=as_document)
        found = read_inside(blob.name, walk)
        file.inner[member] = found.reason if isinstance(found, FileError) else found
    return file


def _text(file: _File) -> str:
    def text_of(part: str | Figure | Blob) -> str:
        if not isinstance(part, Blob):
            return markers.as_text(part)
        if isinstance(inner := file.inner[part], str):
            return markers.unread(part.name, inner)
        opening, closing = markers.of_file(part, inner.reading)
        return f"{opening}\n{_text(inner)}\n{closing}"

    return "\n".join(map(text_of, file.reading.parts))


def _losses(file: _File) -> tuple[Loss, ...]:
    return tuple(dict.fromkeys(_each_loss(file, "")))


def _each_loss(file: _File, inside: str) -> Iterator[Loss]:
    for loss in (*not_shown(file.reading.figures), *file.reading.losses):
        place = _in_file(loss.place, file.path or None)
        yield replace(loss, place=place, inside=_joined(inside, loss.inside))
    for member, inner in file.inner.items():
        path = _joined(inside, member.name)
        if isinstance(inner, str):
            place = Place(_joined(file.path, member.name))
            yield Loss("files", f"all of it ({inner})", place, path)
        else:
            yield from _each_loss(inner, path)


def _resolved(file: _File) -> Document:
    assert file.document is not None

    def filled(block: Block) -> list[Block]:
        if not (isinstance(block, InnerFile) and block.blob in file.inner):
            return [block]
        if isinstance(inner := file.inner[block.blob], str):
            return [replace(block, why_unread=inner)]
        return [replace(block, document=_resolved(inner))]

    sections = file.document.sections
    if file.inner:
        sections = tuple(replace(one, blocks=mapped(one.blocks, filled)) for one in sections)
    return replace(file.document, sections=sections, lost=_losses(file))


def _in_file(place: Place, path: str | None) -> Place:
    """A selection's places already name the original."""
    return place if place.file else replace(place, file=path)


def _joined(outer: str, inner: str) -> str:
    return "/".join(filter(None, (outer, inner)))
