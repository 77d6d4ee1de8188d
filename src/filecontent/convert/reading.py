"""Getting a file's reading."""

from __future__ import annotations

from functools import partial
from importlib import import_module

from .. import workers
from ..blob import Blob
from ..document.reading import Reading
from ..errors import UnsupportedFileError
from ..media_types import names
from ..readers.budget import Budget
from ..readers.registry import family_of, reader_of
from .blobs import naming


def can_read(mime_type: str | None) -> bool:
    return reader_of(mime_type) is not None


def read(blob: Blob) -> Reading:
    """The file's content, converted once per payload."""
    with naming(blob.name):
        if not can_read(blob.mime_type):
            kind = blob.mime_type or "a file of unknown type"
            raise UnsupportedFileError(f"{kind} cannot be converted to text or images")
        member_name = blob.name if blob.mime_type == names.GZIP else None
        key = ("reading", blob.mime_type, blob.charset, member_name)
        return blob.payload.remember(key, lambda: workers.run(partial(_read, blob)))


def _read(blob: Blob) -> Reading:
    from ..document.markdown import write

    module = import_module(f"filecontent.readers.{reader_of(blob.mime_type)}")
    document = module.read(blob, Budget())
    return document if isinstance(document, Reading) else write(document, blob.payload.size)


def needs_vision(blob: Blob, pages: list[str]) -> UnsupportedFileError:
    """The error for a file whose `pages` are only pictures."""
    what, way_out = "it is an image, with no text to read", ""
    if family_of(blob.mime_type) != "images":
        listed = ", ".join(pages[:3]) + (f" and {len(pages) - 3} more" if len(pages) > 3 else "")
        what = f"it has scanned pages or images with no text to read ({listed})"
    if blob.mime_type == names.PDF:
        way_out = ", or leave them out with select_pages (--pages)"
    return UnsupportedFileError(f"{what}; choose a model with vision{way_out}", blob.name)
