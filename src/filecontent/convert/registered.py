"""Readers that the application brings. They run in its own process, where they were made."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..data.blob import Blob
from ..data.media_types import canonical
from ..document.model import Document, Verbatim
from ..errors import InvalidInputError, InvalidTypeError, UnsupportedFileError, shown
from ..messages.files import FileContent

Reader = Callable[[FileContent], str]

_readers: dict[str, Reader] = {}


def register_reader(types: str | Iterable[str], function: Reader | None) -> None:
    """Let `function(file)` give the text of files of these types, in place of our own readers.

    It is called once for a file, when the model does not take the file as it is, and by `to_text`.
    One for "image/png" also reads scanned pages and the pictures inside other files.
    What it raises reaches the caller.

    Args:
        types: Media types, such as "application/pdf" or "audio/*". An exact type goes first.
        function: None takes back what was registered for these types.
    """
    if not (function is None or callable(function)):
        raise InvalidTypeError(f"A reader is a function, not {type(function).__name__}.")
    for mime_type in [_checked(kind) for kind in ([types] if isinstance(types, str) else types)]:
        if function is None:
            _readers.pop(mime_type, None)
        else:
            _readers[mime_type] = function


def _checked(given: str) -> str:
    if not (isinstance(given, str) and (mime_type := canonical(given))):
        raise InvalidInputError(f'{shown(str(given))} is no media type such as "audio/*".')
    return mime_type


def registered_reader(mime_type: str | None) -> Reader | None:
    if not (_readers and mime_type):
        return None
    patterns = (mime_type, mime_type.partition("/")[0] + "/*", "*/*")
    return next(filter(None, map(_readers.get, patterns)), None)


def registered_text(blob: Blob) -> str:
    """What the reader for its type says, or nothing if there is none."""
    reader = registered_reader(blob.mime_type)
    extra = {"language": blob.language} if blob.language else {}
    file = FileContent.from_payload(blob.payload, blob.mime_type, blob.name or None, extra)
    text = reader(file) if reader else ""
    if not isinstance(text, str):
        raise InvalidTypeError(f"A registered reader must give a str, not {type(text).__name__}.")
    return text


def registered_document(blob: Blob) -> Document:
    if not (text := registered_text(blob)).strip():
        raise UnsupportedFileError("the reader that is registered for it found no text")
    return Document.of([Verbatim(text)])
