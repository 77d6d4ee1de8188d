"""Files that are read in the background, for callers who can wait only so long."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from threading import Event, Thread
from typing import Any
from weakref import WeakSet

from ..cancelling import Cancelled, cancellable, stop_if_cancelled
from ..document.model import Document
from ..errors import FileError
from .collection import Collection, File, Sources

_LOOK_SECONDS = 0.02


@dataclass
class Wait:
    until: float
    pending: set[File] = field(default_factory=set)
    """Those that were needed, and not read in time."""


_wait: ContextVar[Wait | None] = ContextVar("wait", default=None)


@contextmanager
def waiting(until: float) -> Iterator[Wait]:
    """Meanwhile, a file that is not read by this `time.monotonic()` counts as unread."""
    token = _wait.set(wait := Wait(until))
    try:
        yield wait
    finally:
        _wait.reset(token)


class BackgroundCollection(Collection):
    """Its reading goes on when a caller stops waiting, until `stopped` is set."""

    def __init__(self, sources: Sources, stopped: Event, **options: Any) -> None:
        super().__init__(sources, **options)
        self._stopped, self._context = stopped, copy_context()
        self._queued: WeakSet[File] = WeakSet()

    def _convert(self, files: Sequence[File]) -> None:
        if not (wait := _wait.get()):
            # Small files first, so that most can soon be searched.
            self._queued.update(files)
            try:
                return super()._convert(sorted(files, key=lambda file: file.size))
            finally:
                self._queued.difference_update(files)
        # Some files of many were asked for by name, and do not wait for their turn.
        is_all = len(files) == sum(not file.is_read for file in self.files)
        if first := [file for file in files if not (is_all and file in self._queued)]:
            context = self._context.copy().run(cancellable, self._stopped)
            Thread(target=context.run, args=(self._in_background, first), daemon=True).start()
        while time.monotonic() < wait.until and not all(file.is_read for file in files):
            stop_if_cancelled()
            time.sleep(_LOOK_SECONDS)
        return None

    def _in_background(self, files: Sequence[File]) -> None:
        with suppress(Cancelled):
            self._convert(files)

    def _document(self, file: File) -> Document:
        if (wait := _wait.get()) and not file.is_read:
            wait.pending.add(file)
            raise FileError("still being read", file.name)
        return file.document()
