"""The files in some sources as they are now, at little cost while nothing changes."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ..errors import FileContentError, InvalidInputError
from ..sources.buckets import Listed
from ..sources.finding import Source, counted, find, matches
from ..sources.paths import is_url
from ..sources.walking import State, is_link, state_of
from ..telemetry.log import log

RELIST_SECONDS = 300
"""How long a bucket's list of objects is taken to hold."""
_SECOND = 10**9
_MOVED = "The working directory has changed, so new and changed files are not seen."


class Entry(NamedTuple):
    """It is equal for as long as the file stays the same."""

    source: Source
    state: State | None = None
    """Of a file on disk, when it was found to be no secret and no link that leads away."""
    version: object = None
    """Of an object in a bucket."""


class Listing:
    def __init__(self, sources: list[str], gitignore: bool, exclude: Iterable[str]) -> None:
        patterns = [exclude] if isinstance(exclude, str) else list(exclude)
        self._find = partial(find, gitignore=gitignore, exclude=patterns)
        self._paths = [source for source in sources if not is_url(source)]
        self._urls = [source for source in sources if is_url(source)]
        self._links = {path for path in self._paths if _is_link(path)}
        is_relative = not all(map(os.path.isabs, self._paths))
        self.folder = os.getcwd() if is_relative else ""
        """Where relative paths start."""
        self._list_disk()
        self._remote, self._listed_at = self._find(self._urls), time.monotonic()

    @property
    def left_out(self) -> str:
        words = counted(self._local.left_out + self._remote.left_out + self._swapped)
        return f"{words} {_MOVED}".strip() if self._has_moved() else words

    def entries(self) -> Iterator[Entry]:
        for source in self._local.files:
            state = self._local.states.get(source.location)
            if state or not source.is_named or source.location == "-":
                yield Entry(source, state)
        for source in self._remote.files:
            at = source.location
            yield Entry(source, version=(at.version, at.size) if isinstance(at, Listed) else None)

    def missing(self) -> Iterator[Source]:
        """Those that were named and not found. Only a download shows that of a URL."""
        for source in self._local.files:
            if source.is_named and source.location != "-" and not state_of(source.location):
                yield source
        for source in self._remote.files:
            if source.name is not None and not isinstance(source.location, Listed):
                yield source

    def update(self) -> bool:
        """Whether anything was listed again."""
        is_stale = not self._has_moved() and self._has_changed()
        if is_stale:
            self._list_disk()
        if self._urls and time.monotonic() - self._listed_at > RELIST_SECONDS:
            self._listed_at, is_stale = time.monotonic(), True
            try:
                self._remote = self._find(self._urls)
            except FileContentError as error:
                log.warning("The earlier list of files stays: %s", error)
        return is_stale

    def _has_moved(self) -> bool:
        """Elsewhere, the same relative paths would give files that were never meant."""
        return bool(self.folder) and os.getcwd() != self.folder

    def _has_changed(self) -> bool:
        return (
            not self._is_settled
            or any(state_of(path) != state for path, state in self._local.states.items())
            or self._matches != [*map(matches, self._paths)]
        )

    def _list_disk(self) -> None:
        began, found = time.time_ns(), [*map(matches, self._paths)]
        paths = [path for path in self._paths if path in self._links or not _is_link(path)]
        try:
            local = self._find(paths)
        except OSError as error:  # its message has the absolute path
            log.warning("%s", error)
            raise InvalidInputError("No file is given out: a .gitignore cannot be read.") from error
        swapped = set(self._paths) - set(paths)
        local.states |= {path: state_of(path) for path in swapped}
        self._local, self._matches = local, found
        self._swapped = Counter("swapped for a link" for _ in swapped)
        # A second change within one tick of the disk's clock would leave the same state.
        times = (state.modified for state in local.states.values() if state)
        self._is_settled = not any(abs(began - at) < _tick(at) for at in times)


def _is_link(source: str) -> bool:
    """Of a glob, the folder that it starts in."""
    return "\0" not in source and is_link(os.path.normpath(matches(source)[0]))


def _tick(nanoseconds: int) -> int:
    return _SECOND // 20 if nanoseconds % _SECOND else 2 * _SECOND
