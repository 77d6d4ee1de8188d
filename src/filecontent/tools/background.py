"""Files that are read in the background, for callers who can wait only so long."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from threading import Event, Thread
from typing import Any

from ..cancelling import Cancelled, cancellable, stop_if_cancelled
from ..document.model import Document
from ..errors import FileError
from .collection import Collection, File, Sources

_LOOK_SECONDS = 0.02


@dataclass(eq=False)
class Wait:
    until: float
    goes_first: bool
    pending: set[File] = field(default_factory=set)
    """Those that were needed, and not read in time."""


_wait: ContextVar[Wait | None] = ContextVar("wait", default=None)
_is_urgent: ContextVar[bool] = ContextVar("is_urgent", default=False)


class BackgroundCollection(Collection):
    """Its reading goes on when a caller stops waiting, until `stopped` is set."""

    def __init__(self, sources: Sources, stopped: Event, **options: Any) -> None:
        super().__init__(sources, **options)
        self._stopped, self._context = stopped, copy_context()
        self._queued: set[File] = set()
        self._first: set[Wait] = set()

    @contextmanager
    def waiting(self, until: float, *, goes_first: bool) -> Iterator[Wait]:
        """Meanwhile, `read` counts a file as unread if it is not read by this `time.monotonic()`.

        Args:
            goes_first: Whether only the files that the caller needs are begun meanwhile.
        """
        token = _wait.set(wait := Wait(until, goes_first))
        if goes_first:
            self._first.add(wait)
        try:
            yield wait
        finally:
            self._first.discard(wait)
            _wait.reset(token)

    def _convert(self, files: Sequence[File]) -> None:
        if not (wait := _wait.get()):
            self._queued.update(files)
            try:
                super()._convert(files)
            finally:
                self._queued.difference_update(files)
            return
        if needed := [file for file in files if wait.goes_first or file not in self._queued]:
            context = self._context.copy().run(cancellable, self._stopped)
            work = self._in_background, needed, wait.goes_first
            Thread(target=context.run, args=work, daemon=True).start()
        while time.monotonic() < wait.until and not all(file.is_read for file in files):
            _pause()

    def _in_background(self, files: Sequence[File], is_urgent: bool) -> None:
        _is_urgent.set(is_urgent)
        with suppress(Cancelled):
            self._convert(files)

    def _in_turn(self, files: Sequence[File]) -> Iterator[File]:
        for file in sorted(files, key=lambda file: file.size):  # so that most are soon searched
            while self._first and not _is_urgent.get():
                _pause()
            yield file

    def _document(self, file: File) -> Document:
        if (wait := _wait.get()) and not file.is_read:
            wait.pending.add(file)
            raise FileError("still being read", file.name)
        return file.document()


def _pause() -> None:
    stop_if_cancelled()
    time.sleep(_LOOK_SECONDS)
