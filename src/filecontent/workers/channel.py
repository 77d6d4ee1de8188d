"""The caller's end of the connection to a worker, which never waits unwatched."""

from __future__ import annotations

import selectors
import socket
import sys
from collections.abc import Callable
from io import RawIOBase
from typing import Any

from .protocol import TICK_SECONDS, Selector

# An application may have SIGPIPE at its default, by which writing to a dead worker would kill it.
_NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)
_SO_NOSIGPIPE_ON_MACOS = 0x1022


class Channel(RawIOBase):
    def __init__(self, end: socket.socket) -> None:
        self.socket = end
        self.on_stall: Callable[[], None] | None = None
        """Called for each tick in which nothing moves. It raises to give up."""
        end.setblocking(False)
        if sys.platform == "darwin":
            end.setsockopt(socket.SOL_SOCKET, _SO_NOSIGPIPE_ON_MACOS, 1)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            try:
                return self.socket.recv_into(buffer)
            except BlockingIOError:
                self._wait(selectors.EVENT_READ)

    def write(self, data: Any) -> int:
        """All of it."""
        whole = rest = memoryview(data).cast("B")
        while rest:
            try:
                # In pieces, since Windows would copy any amount into a buffer of its own.
                rest = rest[self.socket.send(rest[: 1024**2], _NO_SIGPIPE) :]
            except BlockingIOError:
                self._wait(selectors.EVENT_WRITE)
        return len(whole)

    def is_ready(self, event: int = selectors.EVENT_READ, seconds: float = 0) -> bool:
        with Selector() as selector:
            selector.register(self.socket, event)
            return bool(selector.select(seconds))

    def _wait(self, event: int) -> None:
        if not self.is_ready(event, TICK_SECONDS) and self.on_stall:
            self.on_stall()
