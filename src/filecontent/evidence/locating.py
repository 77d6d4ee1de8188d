"""`locate`: where a file says what a quote says."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ..convert import blob_of, read
from ..convert.cache import Folder, caching
from ..convert.documents import Source
from ..document.places import Place
from ..errors import InvalidTypeError
from ..messages.files import FileContent, ImageContent
from .boxes import tightened
from .searchable import Match, Text


def locate(
    source: Source, quote: str, *, ocr: bool = True, cache: Folder | None = None
) -> list[Place]:
    """The places where a file says this, for its first 100 occurrences, or none if it does not.

    Line breaks, hyphenation, letter case and punctuation may differ. Words and numbers may not.

    Args:
        source: A `FileContent`, which is read only once for many quotes, or a file's path.
        quote: Words that follow one another in the file. An ellipsis stands for nothing.
        ocr: Whether the text in scans and pictures is recognised, if the `ocr` extra is installed.
        cache: A folder that keeps conversions. By default it is FILECONTENT_CACHE, or none.
    """
    if not isinstance(quote, str):
        raise InvalidTypeError(f"The quote must be a str, not {type(quote).__name__}.")
    content = (
        FileContent.from_file_path(source) if isinstance(source, str | os.PathLike) else source
    )
    with caching(cache):
        return places_of(content, text_of(content, ocr).find(quote), ocr)


def text_of(content: FileContent | ImageContent, ocr: bool) -> Text:
    """It is made once, and goes when the file goes."""
    blob = blob_of(content)
    key = ("searchable", blob.name, blob.mime_type, blob.language, ocr)
    return blob.payload.remember(key, lambda: Text(read(content, ocr=ocr)))  # type: ignore[arg-type]


def places_of(
    content: FileContent | ImageContent, matches: Iterable[Match], ocr: bool
) -> list[Place]:
    """Each once, with boxes as tight as the file allows."""
    pieces = [piece for match in matches for piece in match.pieces]
    return list(dict.fromkeys(tightened(content, pieces, ocr))) if pieces else []
