"""The files that the tools were given, which are all that a model can name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from threading import Lock
from typing import NamedTuple, TypeAlias

from .. import workers
from ..cancelling import Threads
from ..convert import read
from ..convert.cache import Folder
from ..convert.loading import Loader
from ..document.model import Document
from ..errors import FileContentError, FileError, InvalidInputError, InvalidTypeError, listed, shown
from ..messages.files import FileContent
from ..sources.finding import Source, find, omissions
from ..telemetry import progress

Given: TypeAlias = FileContent | str | os.PathLike[str]
Sources: TypeAlias = Given | Iterable[Given]


class File:
    """One state of one file. A changed file is another `File`, so others can key on this one."""

    def __init__(
        self, name: str, load: Callable[[], FileContent], read: Callable[[FileContent], Document]
    ) -> None:
        self.name = name
        """Unique in its collection. The places of its blocks begin with it."""
        self._load, self._read = load, read
        self._content: FileContent | None = None
        self._document: Document | None = None
        self._lock = Lock()

    def content(self) -> FileContent:
        self._content = self._content or self._load()
        return self._content

    def document(self) -> Document:
        with self._lock:
            self._document = self._document or self._read(self.content())
        return self._document


class Readout(NamedTuple):
    documents: dict[File, Document]
    unread: dict[str, str]
    """Why, by name. A result that would have covered these files must say so."""

    def notes(self) -> list[str]:
        names = [f"{shown(name)} ({why})" for name, why in self.unread.items()]
        return [f"Not read: {listed(names)}."] if names else []


def _loaded(source: Source) -> FileContent:
    return Loader(None, None, False, lambda _: None).load(source.location, source.name)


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
        is_many = isinstance(sources, Iterable) and not isinstance(sources, str | bytes)
        given = list(sources) if is_many else [sources]  # type: ignore[arg-type]
        for one in given:
            if not isinstance(one, FileContent | str | os.PathLike):
                raise InvalidTypeError(f"Expected files or paths, not {type(one).__name__}.")
        self.cache, self.ocr = cache, ocr
        self._contents = [one for one in given if isinstance(one, FileContent)]
        self._paths = [one for one in given if isinstance(one, str | os.PathLike)]
        self._gitignore, self._exclude, self._load = gitignore, list(exclude), load
        self._known: dict[object, File] = {}
        self.left_out = ""
        """What the rules for folders left out, in words."""
        self.refresh()

    @property
    def files(self) -> list[File]:
        return list(self._known.values())

    def refresh(self) -> None:
        """Take in new and changed files, and forget those that are gone."""
        found = find(self._paths, gitignore=self._gitignore, exclude=self._exclude)
        known: dict[object, File] = {}
        names: set[str] = set()

        def add(state: object, name: str, load: Callable[[], FileContent]) -> None:
            names.add(name := _unique(name, names))
            known[name, state] = self._known.get((name, state)) or File(
                name, lambda: _named(load(), name), self._read
            )

        for content in self._contents:
            add(id(content), content.filename or "file", lambda c=content: c)  # type: ignore[misc]
        for source in found.files:
            add(_state(source), source.name or "download", lambda s=source: self._load(s))  # type: ignore[misc]
        self._known, self.left_out = known, omissions(found.left_out)

    def named(self, name: str) -> tuple[File, str]:
        """The file that a model means, and the full path of what it means, which may be inside."""
        for file in self.files:
            if name == file.name or name.startswith(f"{file.name}/"):
                return file, name
        alike = [f for f in self.files if f"/{f.name}".casefold().endswith(f"/{name}".casefold())]
        if len(alike) == 1:
            return alike[0], alike[0].name
        names = listed([shown(file.name) for file in alike or self.files])
        raise InvalidInputError(f"There is no file {shown(name)}. The files are: {names}.")

    def read(self, files: Sequence[File] | None = None) -> Readout:
        """Of these files, or of all. One that cannot be read spares the others."""
        files = self.files if files is None else files
        outcomes: dict[int, Document | BaseException] = {}
        threads: Threads[Document] = Threads()
        try:
            calls = [file.document for file in files]
            for index, outcome in threads.outcomes(calls, workers.files_at_once):
                outcomes[index] = outcome
                progress.report("Reading" if files[1:] else "", len(outcomes), len(files))
        finally:
            threads.cancel()
        readout = Readout({}, {})
        for index, file in enumerate(files):
            if isinstance(outcome := outcomes[index], Document):
                readout.documents[file] = outcome
            elif isinstance(outcome, FileContentError):
                why = outcome.reason if isinstance(outcome, FileError) else str(outcome)
                readout.unread[file.name] = why
            else:
                raise outcome
        return readout

    def _read(self, content: FileContent) -> Document:
        return read(content, ocr=self.ocr, cache=self.cache)


def _state(source: Source) -> object:
    with suppress(OSError, ValueError):  # it is not on this disk, or is reported where it is read
        status = os.stat(source.location)
        return source.location, status.st_ino, status.st_size, status.st_mtime_ns
    return source.location


def _unique(name: str, taken: set[str]) -> str:
    number, unique = 1, name
    while unique in taken:
        stem, extension = os.path.splitext(name)
        unique = f"{stem} ({(number := number + 1)}){extension}"
    return unique


def _named(content: FileContent, name: str) -> FileContent:
    from copy import copy

    if content.filename != name:
        content = copy(content)
        content.filename = name
    return content
