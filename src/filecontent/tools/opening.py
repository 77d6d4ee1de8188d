"""The file that a model names, which may be inside another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..convert.blobs import blob_of
from ..convert.documents import document_for
from ..data.blob import Blob
from ..document.losses import Loss
from ..document.model import Block, Document, Figure, InnerFile
from ..document.places import Place
from ..document.walking import every_block
from ..errors import FileError, InvalidInputError, UnsupportedFileError, listed, shown
from .collection import Collection, File


class Opened(NamedTuple):
    file: File
    """The outermost."""
    path: str
    document: Document
    inner: Blob | None = None

    @property
    def blob(self) -> Blob:
        return self.inner or blob_of(self.file.content())


def opened(collection: Collection, name: str) -> Opened:
    file, path = collection.named(name)
    why = collection.read([file]).unread.get(file.name)
    if why and not file.is_read:  # a collection need not wait for it
        raise FileError(why, file.name)
    return inside(Opened(file, file.name, _document(file)), path)


def _document(file: File) -> Document:
    """A scan or a silent video has no text to read, but it has pictures to point to."""
    try:
        return file.document()
    except UnsupportedFileError:
        document = document_for(blob_of(file.content()), path=file.name)
        if not any(isinstance(block, Figure) for block in own_blocks(document)):
            raise
    lost = Loss("pictures", "its pictures, which are all that it has", Place(file.name))
    return replace(document, lost=(lost, *document.lost))


def inside(outer: Opened, path: str) -> Opened:
    """The file at this path, which begins with that of `outer`."""
    if path == outer.path:
        return outer
    path, found = member(outer, path)
    if found.document is None:
        raise InvalidInputError(f"{shown(path)} cannot be read: {found.why_unread}")
    return Opened(outer.file, path, found.document, found.blob)


def member(outer: Opened, path: str) -> tuple[str, InnerFile]:
    """The inner file that is meant, with its true path. It may be unread."""
    inner = dict(inner_files(outer.path, outer.document))
    if path in inner:
        return path, inner[path]
    alike = [one for one in inner if one.casefold().endswith(path[len(outer.path) :].casefold())]
    if len(alike) != 1:
        there = listed([shown(one) for one in alike or inner]) or "no files"
        raise InvalidInputError(f"There is no {shown(path)}: {shown(outer.path)} holds {there}.")
    return alike[0], inner[alike[0]]


def inner_files(path: str, document: Document) -> Iterator[tuple[str, InnerFile]]:
    """At any depth, with their paths."""
    for block in own_blocks(document):
        if isinstance(block, InnerFile):
            yield (inner := f"{path}/{block.blob.name}"), block
            if block.document:
                yield from inner_files(inner, block.document)


def own_blocks(document: Document) -> Iterator[Block]:
    """At any depth, but not those of inner files."""
    return every_block(block for section in document.sections for block in section.blocks)
