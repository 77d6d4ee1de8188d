"""Getting a file's reading, once."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from importlib import import_module
from weakref import WeakKeyDictionary

from .. import workers
from ..blob import Blob
from ..document.model import Document, InnerFile
from ..document.reading import Reading
from ..errors import LockedFileError, UnsupportedFileError
from ..media_types import names, refusal
from ..readers.budget import Budget
from ..readers.registry import family_of, reader_of
from .blobs import naming
from .pdfs import pdf_reading
from .registered import read_with, registered_reader
from .unlocking import may_be_locked_office, without_default_password

_NAMING_THEIR_MEMBER = {names.BZIP2, names.GZIP, names.XZ}
_inner_files: WeakKeyDictionary[Blob, tuple[Budget, int]] = WeakKeyDictionary()
"""For each file inside another: the budget of the outermost, and how deep it lies."""


def can_read(mime_type: str | None) -> bool:
    return bool(reader_of(mime_type) or registered_reader(mime_type))


def read(blob: Blob) -> Reading:
    """The file's content. Its inner files are read when they are asked for, on its budget."""
    with naming(blob.name):
        if reader := registered_reader(blob.mime_type):
            from ..document.markdown import write

            return blob.payload.remember(reader, lambda: write(read_with(reader, blob)))
        if not can_read(blob.mime_type):
            kind = blob.mime_type or "a file of unknown type"
            reason = refusal(blob.mime_type) or f"{kind} cannot be converted to text or images"
            raise UnsupportedFileError(reason)
        member_name = blob.name if blob.mime_type in _NAMING_THEIR_MEMBER else None
        key = ("reading", blob.mime_type, blob.charset, member_name)
        return blob.payload.remember(key, lambda: _read_on_budget(blob))


def _read_on_budget(blob: Blob) -> Reading:
    shared, depth = _inner_files.get(blob) or (Budget(), 0)
    before = replace(shared, depth=depth)
    if blob.mime_type == names.PDF:
        reading = pdf_reading(blob, after := replace(before))
    else:
        reading, after = workers.run(partial(_read, reader_of(blob.mime_type), blob, before))
    text = sum(len(part) for part in reading.parts if isinstance(part, str))
    shared.spend(
        size=after.bytes - before.bytes,
        members=after.members - before.members,
        characters=max(text - blob.payload.size, 0),
    )
    for part in reading.parts:
        if isinstance(part, Blob):
            shared.check(depth=depth + 1)
            _inner_files[part] = shared, depth + 1
    return reading


def _read(reader: str | None, blob: Blob, budget: Budget) -> tuple[Reading, Budget]:
    """The job that a worker runs."""
    from ..document.markdown import write

    module = import_module(f"filecontent.readers.{reader}")
    try:
        document = module.read(blob, budget)
    except LockedFileError:
        if not may_be_locked_office(blob):
            raise
        document = Document.of([InnerFile(without_default_password(blob))])
    return write(document, blob.payload.size), budget


def needs_vision(blob: Blob, pages: list[str]) -> UnsupportedFileError:
    """The error for a file whose `pages` are only pictures."""
    what, way_out = "it is an image, with no text to read", ""
    if family_of(blob.mime_type) != "images":
        listed = ", ".join(pages[:3]) + (f" and {len(pages) - 3} more" if len(pages) > 3 else "")
        what = f"it has scanned pages or images with no text to read ({listed})"
    if blob.mime_type == names.PDF:
        way_out = ", or leave them out with select_pages (--pages)"
    return UnsupportedFileError(f"{what}; choose a model with vision{way_out}", blob.name)
