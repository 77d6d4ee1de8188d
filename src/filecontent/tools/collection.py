"""The files that the tools were given, which are all that a model can name."""

from __future__ import annotations

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from math import inf
from threading import Lock
from typing import NamedTuple, TypeAlias
from unicodedata import normalize
from urllib.parse import unquote
from weakref import ref

from .. import workers
from ..cancelling import WAIT_SECONDS, Threads, stop_if_cancelled
from ..convert import read
from ..convert.cache import Folder, caching
from ..convert.loading import Loader, WithheldError
from ..document.markers import printable, quoted
from ..document.model import Document
from ..errors import (
    ClusterError,
    DownloadError,
    FileContentError,
    FileError,
    InvalidInputError,
    InvalidTypeError,
    UnreadablePathError,
    listed,
)
from ..messages.files import FileContent, ImageContent
from ..sources.finding import Source
from ..sources.paths import is_bucket, is_url, without_secrets
from ..sources.walking import state_of
from ..telemetry import progress
from .listing import Entry, Listing

Given: TypeAlias = FileContent | ImageContent | str | os.PathLike[str]
Sources: TypeAlias = Given | Iterable[Given]

RETRY_SECONDS = 60
"""After a failure that was not the file's fault, such as a download's."""
_KEPT_FILES = 4
_NOTE_BYTES = 500


class File:
    """One state of one file. A changed file is another `File`, so others can key on this one."""

    def __init__(
        self,
        name: str,
        load: Callable[[], FileContent],
        read: Callable[[FileContent], Document],
        size: int = 0,
    ) -> None:
        self.name = name
        """Unique in its collection. The places of its blocks begin with it."""
        self.size = size
        """In bytes, if that is known without loading it."""
        self._load, self._read = load, read
        self._content: Callable[[], FileContent | None] = lambda: None
        self._outcome: Document | FileContentError | None = None
        self._is_unloadable = False
        self._retry_at = inf
        self._lock = Lock()

    @property
    def is_read(self) -> bool:
        """Whether `document` has its answer, which may be an error."""
        return self._outcome is not None and time.monotonic() < self._retry_at

    @property
    def is_withheld(self) -> bool:
        """Whether it has turned out to be a secret, which a bucket's list does not show."""
        return isinstance(self._outcome, WithheldError)

    def content(self) -> FileContent:
        """It is loaded again once nobody holds it, so thousands of files are not all in memory."""
        if (content := self._content()) is None:
            if self._is_unloadable and self.is_read and isinstance(self._outcome, Exception):
                raise copy(self._outcome)
            try:
                self._content = ref(content := self._load())
            except FileContentError as error:
                if not isinstance(self._outcome, Document):
                    self._is_unloadable = True
                    self._remember(error)
                raise
        return content

    def document(self) -> Document:
        while not self._lock.acquire(timeout=WAIT_SECONDS):
            stop_if_cancelled()
        try:
            if not self.is_read:
                self._outcome, self._retry_at = self._read(self.content()), inf
        except FileContentError as error:
            self._remember(error)
        finally:
            self._lock.release()
        if isinstance(self._outcome, FileContentError):
            raise copy(self._outcome)  # a traceback on the kept one would hold the file's bytes
        assert self._outcome is not None
        return self._outcome

    def _remember(self, error: FileContentError) -> None:
        may_pass = isinstance(error, _UnavailableError | DownloadError | ClusterError)
        self._retry_at = time.monotonic() + RETRY_SECONDS if may_pass else inf
        self._outcome = copy(error)


class _UnavailableError(FileError):
    """The file's bytes cannot be had just now."""


class Readout(NamedTuple):
    documents: dict[File, Document]
    unread: dict[str, str]
    """Why, by name. A result that would have covered these files must say so."""

    def notes(self) -> list[str]:
        """Short enough for any result. Names and reasons cannot pass for markers."""
        named: list[str] = []
        for name, why in self.unread.items():
            entry = f"{_brief(name, 150)} ({_brief(why, 300)[1:-1]})"
            if named and len(", ".join([*named, entry]).encode()) > _NOTE_BYTES:
                break
            named.append(entry)
        more = len(self.unread) - len(named)
        return [f"Not read: {', '.join(named)}{f' and {more:,} more' * bool(more)}."] * bool(named)


def _loaded(source: Source) -> FileContent:
    return Loader().load(source.location, source.name)


class Collection:
    """Threads can share one."""

    def __init__(
        self,
        sources: Sources,
        *,
        cache: Folder | None = None,
        ocr: bool = True,
        gitignore: bool = True,
        exclude: Iterable[str] = (),
        load: Callable[[Source], FileContent] = _loaded,
    ) -> None:
        is_many = not isinstance(sources, str | bytes | os.PathLike)
        given = list(sources) if is_many and isinstance(sources, Iterable) else [sources]
        self._contents: list[FileContent] = []
        paths: list[str] = []
        for one in given:
            if isinstance(one, FileContent):
                self._contents.append(one)
            elif isinstance(one, ImageContent):
                self._contents.append(FileContent.from_payload(one.payload, one.mime_type, "image"))
            elif isinstance(one, str | os.PathLike):
                paths.append(os.fsdecode(one))
            else:
                raise InvalidTypeError(f"Expected files or paths, not {type(one).__name__}.")
        with caching(cache):  # an unusable one is the caller's error, and no result for a model
            self.cache, self.ocr = cache, ocr
        self._listing = Listing(paths, gitignore, exclude)
        for source in self._listing.missing():
            load(source)  # raises the error that says why
        self._loader = _Loader(load, self._listing.folder)
        self._known: dict[object, File] = {}
        self._lock = Lock()
        self._take_in()

    @property
    def files(self) -> list[File]:
        return [file for file in self._known.values() if not file.is_withheld]

    @property
    def left_out(self) -> str:
        """What the rules for folders left out, in words and without names."""
        return self._listing.left_out

    def refresh(self) -> None:
        """Take in new and changed files, and forget those that are gone."""
        with self._lock:
            if self._listing.update():
                self._take_in()

    def named(self, name: str) -> tuple[File, str]:
        """The file that a model means, and the full path of what it means, which may be inside."""
        files = self.files
        parts = name.replace("\\", "/").removeprefix("./").split("/")
        by_name = {file.name: file for file in files}
        if file := by_name.get(name):
            return file, name
        # The longest outer name first; as it is spelled, and then by its end in any letter case.
        longest = max((file.name.count("/") + 1 for file in files), default=0)
        cuts = [("/".join(parts[:n]), parts[n:]) for n in range(min(len(parts), longest), 0, -1)]
        for outer, inner in cuts:
            if file := by_name.get(outer):
                return file, "/".join([file.name, *filter(None, inner)])
        for outer, inner in cuts:
            end = _folded(outer)
            alike = [file for file in files if _folded(file.name).endswith(end)]
            alike = [file for file in alike if _folded(file.name) == end] or alike
            if len(alike) == 1:
                return alike[0], "/".join([alike[0].name, *filter(None, inner)])
            if alike:
                raise InvalidInputError(f"{_brief(name)} may be {_names(alike)}. Say which.")
        known = f"The files are: {_names(files)}." if files else "There are no files."
        raise InvalidInputError(f"There is no file {_brief(name)}. {known}")

    def read(self, files: Sequence[File] | None = None) -> Readout:
        """Of these files, or of all. One that cannot be read spares the others."""
        self._convert([f for f in (self.files if files is None else files) if not f.is_read])
        readout = Readout({}, {})
        for file in self.files if files is None else files:
            try:
                readout.documents[file] = self._document(file)
            except FileContentError as error:
                why = error.reason if isinstance(error, FileError) else str(error)
                readout.unread[file.name] = why
        return readout

    def _document(self, file: File) -> Document:
        return file.document()

    def _in_turn(self, files: Sequence[File]) -> Iterable[File]:
        return files

    def _convert(self, files: Sequence[File]) -> None:
        threads: Threads[Document] = Threads()
        try:
            calls = (file.document for file in self._in_turn(files))
            outcomes = threads.outcomes(calls, workers.files_at_once)
            for done, (_, outcome) in enumerate(outcomes, 1):
                if not isinstance(outcome, Document | FileContentError):
                    raise outcome
                progress.report("Reading" if files[1:] else "", done, len(files))
        finally:
            threads.cancel()

    def _take_in(self) -> None:
        known: dict[object, File] = {}
        names: Counter[str] = Counter()
        reader = partial(read, ocr=self.ocr, cache=self.cache)
        for content in self._contents:
            name = _unique(content.filename or "file", names)
            known[name] = self._known.get(name) or File(name, _held(content, name), reader)
        for entry in self._listing.entries():
            name = _unique(entry.source.name or _name_in(entry.source.location), names)
            load, size = partial(self._loader.load, entry, name), entry.state and entry.state.size
            known[name, entry] = self._known.get((name, entry)) or File(
                name, load, reader, size or 0
            )
        self._known = known


class _Loader:
    """Loads only what was listed, and keeps the bytes of few files."""

    def __init__(self, load: Callable[[Source], FileContent], folder: str) -> None:
        self._load, self._folder = load, folder
        self._recent: deque[FileContent] = deque(maxlen=_KEPT_FILES)
        self._irreplaceable: list[FileContent] = []

    def load(self, entry: Entry, name: str) -> FileContent:
        source, location = entry.source, entry.source.location
        is_on_disk = not (is_url(location) or location == "-")
        if is_on_disk:
            if self._folder and os.getcwd() != self._folder:
                source = source._replace(location=os.path.join(self._folder, location))
            self._check_unchanged(source.location, entry, name)
        try:
            content = _named(self._load(source), name)
        except UnreadablePathError as error:  # its message has the whole path
            why = "it cannot be opened: it is gone, forbidden or out of reach"
            raise _UnavailableError(why, name) from error
        except FileError as error:
            raise error.retold(error.reason, name) from None
        if is_on_disk:
            self._check_unchanged(source.location, entry, name)
        is_stream = is_on_disk and not os.path.isfile(source.location)
        if is_stream or content.payload.was_locked or not (is_on_disk or is_bucket(location)):
            self._irreplaceable.append(content)
        self._recent.append(content)
        return content

    def _check_unchanged(self, path: str, entry: Entry, name: str) -> None:
        """What it has become, such as a link or a key, has not been judged."""
        is_stream = entry.source.is_named and entry.state and not entry.state.size  # as a pipe
        if state_of(path) != entry.state and not (is_stream and not os.path.isfile(path)):
            raise _UnavailableError("it has just changed: try again", name)


def _unique(name: str, taken: Counter[str]) -> str:
    unique = name = printable(name)
    stem, extension = os.path.splitext(name)
    while unique in taken:
        taken[name] += 1
        unique = f"{stem} ({taken[name]}){extension}"
    taken[unique] = 1
    return unique


def _name_in(url: str) -> str:
    path = without_secrets(url).split("/")[3:]
    return unquote(path[-1]).replace("/", "_") if path and path[-1] else "download"


def _held(content: FileContent, name: str) -> Callable[[], FileContent]:
    named = _named(content, name)
    return lambda: named


def _named(content: FileContent, name: str) -> FileContent:
    if content.filename != name:
        content = copy(content)
        content.filename = name
    return content


def _folded(name: str) -> str:
    """Also alike are a name and its spelling in a marker, and accents as macOS stores them."""
    return "/" + normalize("NFC", quoted(name)[1:-1]).casefold()


def _brief(text: str, most: int = 300) -> str:
    whole = quoted(text)[1:-1].encode()
    return f'"{whole[:most].decode(errors="ignore")}{"…" * (len(whole) > most)}"'


def _names(files: Sequence[File]) -> str:
    return listed([_brief(file.name) for file in files])
