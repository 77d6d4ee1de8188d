"""From the command line's sources to the files that the tools work on."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence

from ..convert import blob_of, has_pages, select_pages
from ..errors import InvalidInputError, shown
from ..messages.files import FileContent
from ..sources.finding import Source, identity
from ..sources.paths import is_bucket, is_url, without_secrets
from ..sources.walking import state_of
from ..tools.collection import Collection, Readout
from . import terminal
from .loading import files_in, given_sources, load_each, loader_of, unlocked


class Attached:
    """Sources that were given together, with the options that were given for them."""

    def __init__(self, given: list[str], arguments: Namespace) -> None:
        self.given, self.arguments = given, arguments
        self.sources = files_in(given, arguments)
        # Now, since only the main thread can ask for a password, and a pipe is read only once.
        named = [source for source in self.sources if source.is_named]
        self._states = {source.location: state_of(source.location) for source in named}
        files = load_each(named, arguments, may_stay_locked=True) if named else []
        self.loaded = dict(zip((source.location for source in named), files, strict=True))

    def load(self, source: Source) -> FileContent:
        loader = loader_of(self.arguments, may_ask=False)
        file = self.loaded.get(source.location)
        if file and self._states[source.location] == state_of(source.location):
            return unlocked(file, loader)
        file = unlocked(loader.load(source.location, source.name), loader)
        pages = self.arguments.pages
        return select_pages(file, pages) if pages and has_pages(blob_of(file)) else file


def collection_of(attached: Sequence[Attached], ocr: bool) -> Collection:
    owners = {identity(source.location): one for one in attached for source in one.sources}
    sources: dict[str, str | FileContent] = {}
    for one in attached:
        for given in one.given:
            is_unnamed = given == "-" or (is_url(given) and not is_bucket(given))
            sources[given] = one.loaded[given.strip()] if is_unnamed else given
    return Collection(
        list(sources.values()),
        ocr=ocr,
        gitignore=all(one.arguments.gitignore for one in attached),
        exclude=[pattern for one in attached for pattern in one.arguments.exclude],
        load=lambda source: owners.get(identity(source.location), attached[-1]).load(source),
    )


def collect(arguments: Namespace) -> Collection:
    """For `search` and `sql`."""
    query = arguments.query
    if query is not None and not arguments.sources and os.path.isfile(query):
        raise InvalidInputError(
            f"The first argument must be the query, not the file {shown(without_secrets(query))}."
        )
    attached = Attached(given_sources(arguments), arguments)
    piped = attached.loaded.get("-")
    if arguments.command == "sql" and piped and piped.mime_type == "text/plain":
        piped.mime_type = "text/csv"  # it has no name to say so
    return collection_of([attached], arguments.ocr)


def note_unread(readout: Readout) -> int:
    """Names each file that could not be read, and gives the exit status."""
    for name, why in readout.unread.items():
        terminal.note(f"error: {shown(name)} was not read: {why}")
    return 1 if readout.unread else 0
