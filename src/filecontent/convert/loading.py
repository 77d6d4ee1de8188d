"""From a source to a file, as the commands and batches do it."""

from __future__ import annotations

import codecs

from ..data.blob import language_of
from ..data.media_types import canonical, detect
from ..errors import FileError, InvalidInputError, shown
from ..messages.files import FileContent
from ..sources.buckets import Listed
from ..sources.paths import is_bucket, is_url
from ..sources.withholding import secret_in


class WithheldError(FileError):
    """An object that was found in a bucket, and not named, has turned out to be a secret."""


def check_type(mime_type: str | None) -> None:
    if mime_type is None:
        return
    if not canonical(mime_type):
        raise InvalidInputError('Give a media type, such as "text/plain; charset=cp1251".')
    charset = mime_type.lower().partition("charset=")[2].partition(";")[0].strip("\"' ")
    try:
        codecs.lookup(charset or "utf-8")
    except LookupError:
        raise InvalidInputError(f"There is no charset called {shown(charset)}.") from None


def check_language(language: str | None) -> None:
    if language is not None and not language_of(language):
        raise InvalidInputError(
            f'Give a language as two letters, such as "ko", not {shown(language)}.'
        )


def in_language(file: FileContent, language: str | None) -> FileContent:
    if language:
        file.extra["language"] = language
    return file


def load(
    source: str, mime_type: str | None, allow_private: bool, name: str | None = None
) -> FileContent:
    if is_url(source) and not is_bucket(source):
        return typed(FileContent.from_url(source.strip(), allow_private=allow_private), mime_type)
    file = FileContent.from_file_path(source, filename=name)
    is_unjudged = isinstance(source, Listed) and source.may_be_secret
    if is_unjudged and (secret := secret_in(source, file.payload.data)):
        raise WithheldError(f"a file {secret} is left out unless you name it", file.filename)
    return typed(file, mime_type)


def typed(file: FileContent, mime_type: str | None) -> FileContent:
    """One type is given for many files, so it is left off those whose bytes say otherwise."""
    if mime_type and detect(file.payload, file.filename, mime_type) == canonical(mime_type):
        file.mime_type = mime_type
    return file
