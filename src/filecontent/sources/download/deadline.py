"""One deadline for a whole blocking download.

A socket's timeout starts anew with each byte, so a server that drips would never reach it.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import httpcore2

from ...cancelling import WAIT_SECONDS
from ...network import BlockingRuntime

T = TypeVar("T")


class DeadlineRuntime(BlockingRuntime):
    """Raises `TimeoutError`, as `asyncio.timeout` does, once `deadline` has passed."""

    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline = deadline

    def _remaining(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def _pool(self, **options: Any) -> Any:
        return super()._pool(network_backend=_Backend(self._remaining), **options)

    async def work(self, function: Callable[[], T]) -> T:
        """In a thread that can be left behind, since a DNS lookup cannot be interrupted."""
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([outcome], min(self._remaining(), WAIT_SECONDS)).done:
            pass  # Windows notices Ctrl-C only between waits
        return outcome.result()


class _Backend(httpcore2.SyncBackend):
    def __init__(self, remaining: Callable[[], float]) -> None:
        self._remaining = remaining

    def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore2.NetworkStream:
        seconds = self._remaining()
        stream = super().connect_tcp(host, port, min(seconds, timeout or seconds))
        return _Stream(stream, self._remaining)


class _Stream(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream, remaining: Callable[[], float]) -> None:
        self._stream = stream
        self._remaining = remaining

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._remaining())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._remaining())

    def start_tls(
        self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, self._remaining())
        return _Stream(secured, self._remaining)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def close(self) -> None:
        self._stream.close()
