"""All the tables of one file, found once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

from .. import workers
from ..convert.blobs import blob_of
from ..data.blob import Blob
from ..document.losses import Loss
from ..document.model import Document, InnerFile
from ..errors import FileError
from ..readers.registry import family_of
from .cleaning import datasets_of
from .collection import Collection, File
from .datasets import Dataset
from .stored_tables import stored_tables


class FileTables(NamedTuple):
    datasets: list[Dataset]
    lost: tuple[Loss, ...]

    def lost_from(self, dataset: Dataset) -> list[Loss]:
        """The losses that may have changed its rows."""
        place = dataset.place
        return [
            loss
            for loss in self.lost
            if loss.kind in ("data", "damage", "characters")
            and loss.place.file in (None, place.file)
            and loss.place.sheet in (None, place.sheet)
        ]


_locks: WeakKeyDictionary[File, Lock] = WeakKeyDictionary()
_found: WeakKeyDictionary[File, FileTables] = WeakKeyDictionary()


def file_tables(collection: Collection, file: File) -> FileTables:
    with _locks.setdefault(file, Lock()):
        if file not in _found:
            _found[file] = _read(collection, file)
        return _found[file]


def _read(collection: Collection, file: File) -> FileTables:
    """A database states its types, so its tables do not come from its text."""
    content = file.content()  # held, or reading would load it again
    if family_of((blob := blob_of(content)).mime_type) == "databases":
        return _stored(replace(blob, name=file.name))
    readout = collection.read([file])  # which may give up waiting, as the file itself does not
    if not (document := readout.documents.get(file)):
        raise FileError(readout.unread[file.name], file.name)
    stored = {blob.name: _stored(blob) for blob in _inner_databases(document)}
    datasets = [one for one in datasets_of(document) if one.place.file not in stored]
    lost = [loss for loss in document.lost if loss.place.file not in stored]
    for tables in stored.values():
        datasets += tables.datasets
        lost += tables.lost
    return FileTables(datasets, tuple(lost))


def _stored(blob: Blob) -> FileTables:
    try:
        return FileTables(*workers.run(partial(stored_tables, blob)))
    except FileError as error:
        error.name = blob.name
        raise


def _inner_databases(document: Document) -> Iterator[Blob]:
    for block in (block for section in document.sections for block in section.blocks):
        if isinstance(block, InnerFile) and block.document:
            if family_of(block.blob.mime_type) == "databases":
                yield replace(block.blob, name=f"{block.place.file}/{block.blob.name}")
            else:
                yield from _inner_databases(block.document)
