"""From the command line's sources to files."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from ..convert.loading import WithheldError, check_language, check_type, in_language, load, typed
from ..data.media_types import names
from ..errors import ContextLengthError, FileError, InvalidInputError, LockedFileError, shown
from ..messages.files import FileContent
from ..sources.finding import Source, find, omissions
from ..sources.paths import is_bucket, is_url, without_secrets
from . import terminal
from .piped import with_piped


def load_all(arguments: Namespace, *, may_stay_locked: bool = False) -> list[FileContent]:
    return load_each(find_all(arguments), arguments, may_stay_locked=may_stay_locked)


def find_all(arguments: Namespace) -> list[Source]:
    """The single files in the sources. Says what was left out."""
    if arguments.sources.count("-") > 1:
        raise InvalidInputError("Standard input (-) can be given only once.")
    check_type(arguments.type)
    check_language(arguments.language)
    # A conversation's standard input is what the user says.
    given = arguments.sources if arguments.command == "chat" else with_piped(arguments.sources)
    if not given and arguments.command not in ("ask", "chat"):
        raise InvalidInputError("Name a source, or pipe a file in.")
    found = find(given, gitignore=arguments.gitignore, exclude=arguments.exclude)
    if given:
        found.check_any()
    if found.left_out:
        terminal.note(omissions(found.left_out, found.secrets))
    return found.files


def load_each(
    sources: list[Source], arguments: Namespace, *, may_stay_locked: bool = False
) -> list[FileContent]:
    files = []
    for source in sources:
        try:
            files.append(in_language(_load(source, arguments), arguments.language))
        except WithheldError as error:
            if not files and source is sources[-1]:  # nothing else is left
                raise
            terminal.note(f"note: {error}")
    files = [_opened(file, may_stay_locked) for file in files]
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


def _load(source: Source, arguments: Namespace) -> FileContent:
    if source.location == "-":
        return typed(FileContent.from_bytes(sys.stdin.buffer, filename="stdin"), arguments.type)
    if is_url(source.location) and not is_bucket(source.location):
        terminal.note(f"Downloading from {without_secrets(source.location).split('/')[2]} …")
    return load(source.location, arguments.type, arguments.allow_private, source.name)


def _opened(file: FileContent, may_stay_locked: bool) -> FileContent:
    from ..convert import unlock

    if _is_locked(file):
        if password := os.environ.get("FILECONTENT_PASSWORD") or _asked_password(file):
            file = unlock(file, password)
        elif not may_stay_locked:
            raise LockedFileError("it needs a password: set FILECONTENT_PASSWORD", file.filename)
    return file


def _is_locked(file: FileContent) -> bool:
    from ..convert import blob_of, may_be_locked_office, pdf_facts, reading_for

    try:
        blob = blob_of(file)
        if blob.mime_type == names.PDF:
            pdf_facts(blob)
        elif may_be_locked_office(blob):
            reading_for(blob)
    except InvalidInputError as error:  # any other fault is reported where the file is used
        return isinstance(error, LockedFileError)
    return False


def _asked_password(file: FileContent) -> str | None:
    if not any(map(terminal.is_terminal, (sys.stdin, sys.stderr))):  # getpass opens it itself
        return None
    from getpass import getpass

    try:
        return getpass(f"Password for {shown(file.filename or 'the file')}: ")
    except EOFError:
        return None
