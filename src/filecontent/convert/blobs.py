"""A message's file as a blob, and its name in whatever goes wrong with it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..data.blob import Blob, language_of
from ..document.reading import Reading
from ..errors import FileError, InvalidTypeError, byte_size, shown
from ..messages.files import FileContent, ImageContent
from ..telemetry.log import log


def blob_of(file: FileContent | ImageContent) -> Blob:
    """The file with its true type, whatever type it states."""
    if not isinstance(file, FileContent | ImageContent):
        raise InvalidTypeError(
            f"Expected a FileContent, not {type(file).__name__}: use FileContent.from_file_path."
        )
    name = file.filename or "" if isinstance(file, FileContent) else ""
    with naming(name):
        blob = Blob.of(file.payload, name, file.mime_type)
    stated = file.extra.get("language") if isinstance(file, FileContent) else None
    return replace(blob, language=language_of(stated)) if stated else blob


def reading_size(reading: Reading) -> int:
    """Its characters, and the bytes of its inner files."""
    size = sum(len(part) for part in reading.parts if isinstance(part, str))
    return size + sum(part.payload.size for part in reading.parts if isinstance(part, Blob))


@contextmanager
def logged(done: str, blob: Blob) -> Iterator[None]:
    """Tells the log of work on a file, once it has ended well."""
    start = time.monotonic()
    yield
    size, seconds = byte_size(blob.payload.size), time.monotonic() - start
    log.info("%s %s (%s, %s) in %.2f s", done, shown(blob.name), blob.mime_type, size, seconds)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Give the file's name to a `FileError` that has none."""
    try:
        yield
    except FileError as error:
        error.name = error.name or name
        raise
