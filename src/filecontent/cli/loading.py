"""From the command line's sources to files."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ..convert.loading import Loader, WithheldError
from ..data.media_types import names
from ..errors import ContextLengthError, FileError, InvalidInputError, LockedFileError, shown
from ..messages.files import FileContent
from ..sources.finding import Source, find, omissions
from ..sources.paths import is_bucket, is_url, without_secrets
from . import terminal
from .piped import with_piped


class _NoPasswordError(LockedFileError):
    """As opposed to a wrong one."""


def loader_of(arguments: Namespace, *, may_ask: bool = True) -> Loader:
    password_for = partial(_password, may_ask=may_ask)
    return Loader(arguments.type, arguments.language, arguments.allow_private, password_for)


def load_all(arguments: Namespace, *, may_stay_locked: bool = False) -> list[FileContent]:
    return load_each(find_all(arguments), arguments, may_stay_locked=may_stay_locked)


def given_sources(arguments: Namespace) -> list[str]:
    """Those on the command line or, in their place, "-" for what is piped in."""
    if arguments.sources.count("-") > 1:
        raise InvalidInputError("Standard input (-) can be given only once.")
    loader_of(arguments)  # a bad option is refused before any waiting
    # A conversation's standard input is what the user says.
    given = arguments.sources if arguments.command == "chat" else with_piped(arguments.sources)
    if not given and arguments.command not in ("ask", "chat"):
        raise InvalidInputError("Name a source, or pipe a file in.")
    return given


def find_all(arguments: Namespace) -> list[Source]:
    return files_in(given_sources(arguments), arguments)


def files_in(given: list[str], arguments: Namespace) -> list[Source]:
    """The single files in these sources. Says what was left out."""
    found = find(given, gitignore=arguments.gitignore, exclude=arguments.exclude)
    if given:
        found.check_any()
    if found.left_out:
        terminal.note(omissions(found.left_out, found.secrets))
    return found.files


def load_each(
    sources: list[Source], arguments: Namespace, *, may_stay_locked: bool = False
) -> list[FileContent]:
    loader, files = loader_of(arguments), []
    for source in sources:
        try:
            files.append(load_one(source, loader))
        except WithheldError as error:
            if not files and source is sources[-1]:  # nothing else is left
                raise
            terminal.note(f"note: {error}")
    files = [unlocked(file, loader, may_stay_locked) for file in files]
    return _selected(files, arguments.pages) if arguments.pages else files


@contextmanager
def offering_exclusion(sources: list[Source]) -> Iterator[None]:
    """An error about a file that the user did not name says how to go on without it."""
    try:
        yield
    except FileError as error:
        is_found = any(source.name == error.name and not source.is_named for source in sources)
        if is_found and not isinstance(error, ContextLengthError):
            error.reason = f"{error.reason.rstrip('.')}. To leave it out, use --exclude PATTERN."
        raise


def _selected(files: list[FileContent], pages: str) -> list[FileContent]:
    from ..convert import blob_of, has_pages, select_pages

    paged = [has_pages(blob_of(file)) for file in files]
    if not any(paged):
        raise InvalidInputError(
            "--pages is for PDFs, TIFFs, slides and sheets, and none of these files has any."
        )
    return [select_pages(f, pages) if has else f for f, has in zip(files, paged, strict=True)]


def load_one(source: Source, loader: Loader) -> FileContent:
    if source.location == "-":
        return loader.described(FileContent.from_bytes(sys.stdin.buffer, filename="stdin"))
    if is_url(source.location) and not is_bucket(source.location):
        terminal.note(f"Downloading from {without_secrets(source.location).split('/')[2]} …")
    return loader.load(source.location, source.name)


def unlocked(file: FileContent, loader: Loader, may_stay_locked: bool = False) -> FileContent:
    try:
        return loader.opened(file, _unless_locked)
    except _NoPasswordError:
        if not may_stay_locked:
            raise
    return file


def _unless_locked(file: FileContent) -> FileContent:
    from ..convert import blob_of, may_be_locked_office, pdf_facts, reading_for

    try:
        blob = blob_of(file)
        if blob.mime_type == names.PDF:
            pdf_facts(blob)
        elif may_be_locked_office(blob):
            reading_for(blob)
    except InvalidInputError as error:  # any other fault is reported where the file is used
        if isinstance(error, LockedFileError):
            raise
    return file


def _password(file: FileContent, *, may_ask: bool) -> str:
    given = os.environ.get("FILECONTENT_PASSWORD")
    if password := given or (_asked_password(file) if may_ask else None):
        return password
    raise _NoPasswordError("it needs a password: set FILECONTENT_PASSWORD", file.filename)


def _asked_password(file: FileContent) -> str | None:
    if not any(map(terminal.is_terminal, (sys.stdin, sys.stderr))):  # getpass opens it itself
        return None
    from getpass import getpass

    try:
        return getpass(f"Password for {shown(file.filename or 'the file')}: ")
    except EOFError:
        return None
