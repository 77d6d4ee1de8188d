"""A file in, its text and losses out. Nothing is printed or asked, so it can run anywhere."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..convert import (
    LOCKABLE,
    blob_of,
    has_pages,
    read_with_pictures,
    select_pages,
    to_text,
    unlock,
)
from ..convert.loading import in_language, load
from ..data.blob import Blob
from ..errors import FileError, LockedFileError, listed
from ..messages.files import FileContent

Losses = list[tuple[str, list[str]]]
"""What is lost of a file ("") and of each file in it ("/inner.zip/a.wav")."""


class Converted(NamedTuple):
    text: str
    losses: Losses


def convert(
    source: str | FileContent,
    *,
    mime_type: str | None = None,
    language: str | None = None,
    pages: str | None = None,
    password: str | None = None,
    allow_private: bool = False,
    ocr: bool = True,
) -> Converted:
    """`pages` and `password` apply only to a file that has pages or a lock."""
    file = load(source, mime_type, allow_private) if isinstance(source, str) else source
    file = in_language(file, language)
    try:
        return _converted(file, pages, ocr)
    except LockedFileError:
        if blob_of(file).mime_type not in LOCKABLE:
            raise
        if not password:
            reason = "it needs a password: set FILECONTENT_PASSWORD"
            raise LockedFileError(reason, file.filename) from None
    return _converted(unlock(file, password), pages, ocr)


def _converted(file: FileContent, pages: str | None, ocr: bool) -> Converted:
    if pages and has_pages(blob_of(file)):
        file = select_pages(file, pages)
    text = to_text(file, ocr=ocr)
    losses = [(inner, lost) for inner, lost in _losses(blob_of(file), "", ocr) if lost]
    return Converted(text if text.endswith("\n") else text + "\n", losses)


def _losses(blob: Blob, inner: str, ocr: bool) -> Iterator[tuple[str, list[str]]]:
    try:
        reading = read_with_pictures(blob, ocr=ocr)
    except FileError as error:  # of an inner file, which the text only marks as unread
        yield inner, [f"all of it ({error.reason})"]
        return
    scans = len(reading.pages)
    unread = [f"{scans} scanned page{'s' * (scans > 1)} with no text to read"] if scans else []
    if unseen := [figure.label for figure in reading.figures if not figure.is_page]:
        unread.append(f"images not shown: {listed(unseen)}")
    yield inner, [*unread, *reading.lost]
    for part in reading.parts:
        if isinstance(part, Blob):
            yield from _losses(part, f"{inner}/{part.name}", ocr)
