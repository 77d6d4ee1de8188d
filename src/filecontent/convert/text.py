"""A file as one text."""

from __future__ import annotations

from ..data.blob import Blob
from ..document import markers
from ..document.model import Figure
from ..errors import ConversionError, FileError, LimitError
from ..messages.files import FileContent
from .blobs import blob_of
from .picture_text import read_with_pictures


def to_text(file: FileContent, *, ocr: bool = True) -> str:
    """All of a file's text, as a text-only model would get it. Markers stand for pictures.

    Args:
        ocr: Whether the text in scans and pictures is recognised, if the `ocr` extra is installed.
    """
    return _text_of(blob_of(file), ocr)


def _text_of(blob: Blob, ocr: bool) -> str:
    reading = read_with_pictures(blob, ocr=ocr)
    return "\n".join(_text_of_part(part, blob, ocr) for part in reading.parts)


def _text_of_part(part: str | Figure | Blob, parent: Blob, ocr: bool) -> str:
    if isinstance(part, str):
        return part
    if isinstance(part, Figure):
        return markers.picture(part.label, is_shown=False)
    try:
        text = _text_of(part, ocr)
    except (LimitError, ConversionError) as error:
        raise error.inside(parent.name) from error.__cause__
    except FileError as error:
        return markers.unread(part.name, error.reason)
    opening, closing = markers.of_file(part, read_with_pictures(part, ocr=ocr))
    return f"{opening}\n{text}\n{closing}"
