"""A batch's hold on the requests that its threads send. Converting a file is no part of it."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

current: ContextVar[Pace | None] = ContextVar("pace", default=None)


class Stopped(Exception):
    """The batch ended while a request waited for its turn."""


class Pace:
    """It blocks, so it is not for an event loop."""

    def __init__(
        self, at_once: int, per_minute: float | None, chat_path: str, stop: threading.Event
    ) -> None:
        self.chat_path = chat_path
        """Only requests to it count towards the rate: uploads and probes do not."""
        self.under_way = threading.Semaphore(at_once)
        self._pause = 60 / per_minute if per_minute else 0
        self._stop = stop
        self._turn = threading.Lock()
        self._next_start = 0.0

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = current.set(self)
        try:
            yield
        finally:
            current.reset(token)

    def sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise Stopped

    def wait_for_turn(self) -> None:
        with self._turn:
            self.sleep(self._next_start - time.monotonic())
            self._next_start = time.monotonic() + self._pause
