"""From a source to an unlocked file, as the commands and batches do it."""

from __future__ import annotations

import codecs
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ..data.blob import language_of
from ..data.media_types import canonical, detect
from ..errors import FileError, InvalidInputError, LockedFileError, shown
from ..messages.files import FileContent
from ..sources.buckets import Listed
from ..sources.finding import find, omissions
from ..sources.paths import is_bucket, is_url
from ..sources.withholding import secret_in
from ..telemetry.log import log
from .blobs import blob_of
from .unlocking import LOCKABLE, unlock

T = TypeVar("T")


class WithheldError(FileError):
    """An object that was found in a bucket, and not named, has turned out to be a secret."""


@dataclass(frozen=True)
class Loader:
    """What the user has said of all the sources of a command or a batch."""

    mime_type: str | None = None
    language: str | None = None
    allow_private: bool = False
    password_for: Callable[[FileContent], str | None] = lambda _: None
    """Is called only for a file that has turned out to be locked."""

    def __post_init__(self) -> None:
        if self.mime_type is not None:
            _check_type(self.mime_type)
        if self.language is not None and not language_of(self.language):
            raise InvalidInputError(
                f'Give a language as two letters, such as "ko", not {shown(self.language)}.'
            )

    def load(self, source: str, name: str | None = None) -> FileContent:
        """The file at a path, in a bucket or at a URL. It may still be locked."""
        if is_url(source) and not is_bucket(source):
            file = FileContent.from_url(source.strip(), allow_private=self.allow_private)
            return self.described(file)
        file = FileContent.from_file_path(source, filename=name)
        is_unjudged = isinstance(source, Listed) and source.may_be_secret
        if is_unjudged and (secret := secret_in(source, file.payload.data)):
            raise WithheldError(f"a file {secret} is left out unless you name it", file.filename)
        return self.described(file)

    def described(self, file: FileContent) -> FileContent:
        """One type is given for many files, so it is left off those whose bytes say otherwise."""
        given = self.mime_type
        if given and detect(file.payload, file.filename, given) == canonical(given):
            file.mime_type = given
        if self.language:
            file.extra["language"] = self.language
        return file

    def opened(self, file: FileContent, use: Callable[[FileContent], T]) -> T:
        """`use` of the file, which is unlocked if it turns out to need that."""
        try:
            return use(file)
        except LockedFileError:
            if blob_of(file).mime_type not in LOCKABLE or not (password := self.password_for(file)):
                raise
        return use(unlock(file, password))


def files_in(places: Iterable[str | os.PathLike[str]]) -> Iterator[FileContent]:
    """Those of paths, folders, globs and buckets, one at a time. What is left out is logged."""
    found = find(places)
    found.check_any()
    if found.left_out:
        log.warning("%s", omissions(found.left_out, found.secrets))
    for source in found.files:
        try:
            yield Loader().load(source.location, source.name)
        except WithheldError as error:
            log.warning("%s", error)


def _check_type(mime_type: str) -> None:
    if not canonical(mime_type):
        raise InvalidInputError('Give a media type, such as "text/plain; charset=cp1251".')
    charset = mime_type.lower().partition("charset=")[2].partition(";")[0].strip("\"' ")
    try:
        codecs.lookup(charset or "utf-8")
    except LookupError:
        raise InvalidInputError(f"There is no charset called {shown(charset)}.") from None
