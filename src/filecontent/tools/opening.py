"""The file that a model names, which may be inside another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..convert.blobs import blob_of
from ..data.blob import Blob
from ..document.model import Block, Document, InnerFile
from ..document.walking import every_block
from ..errors import InvalidInputError, listed, shown
from .collection import Collection, File


class Opened(NamedTuple):
    file: File
    """The outermost."""
    path: str
    blob: Blob
    document: Document


def opened(collection: Collection, name: str) -> Opened:
    file, path = collection.named(name)
    return inside(Opened(file, file.name, blob_of(file.content()), file.document()), path)


def inside(outer: Opened, path: str) -> Opened:
    """The file at this path, which begins with that of `outer`."""
    if path == outer.path:
        return outer
    inner = dict(inner_files(outer.path, outer.document))
    alike = [one for one in inner if one.casefold().endswith(path[len(outer.path) :].casefold())]
    if path not in inner and len(alike) != 1:
        there = listed([shown(one) for one in alike or inner]) or "no files"
        raise InvalidInputError(f"There is no {shown(path)}: {shown(outer.path)} holds {there}.")
    found = inner[path := path if path in inner else alike[0]]
    if found.document is None:
        raise InvalidInputError(f"{shown(path)} cannot be read: {found.why_unread}")
    return Opened(outer.file, path, found.blob, found.document)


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
