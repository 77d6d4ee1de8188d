"""Waiting by blocking the thread."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import httpcore2

from ..cancelling import WAIT_SECONDS, Threads
from .runtime import WRITE_BYTES, Content, Lock, Runtime, keep_out_of_log

T = TypeVar("T")


def finish(coroutine: Awaitable[T]) -> T:
    """Run a coroutine that waits only on a `BlockingRuntime`."""
    try:
        next(coroutine.__await__())
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise RuntimeError("a blocking call tried to suspend")


class BlockingRuntime(Runtime):
    _trace = staticmethod(keep_out_of_log)

    def _owner(self) -> int:
        return os.getpid()  # forks that shared a connection would get each other's replies

    def _has_ended(self, owner: int) -> bool:
        return owner != os.getpid()

    def _pool(self, **options: Any) -> Any:
        return httpcore2.ConnectionPool(**options)

    def _stream(self, content: Content) -> Iterator[bytes]:
        return content.slices(WRITE_BYTES)

    async def _handle(self, pool: Any, request: httpcore2.Request) -> httpcore2.Response:
        return pool.handle_request(request)  # type: ignore[no-any-return]

    async def pieces(self, response: httpcore2.Response) -> AsyncGenerator[bytes]:
        for piece in response.iter_stream():
            yield piece

    async def close_response(self, response: httpcore2.Response) -> None:
        response.close()

    async def close(self) -> None:
        for pool in self._take_pools(lambda owner: owner == self._owner()):
            pool.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def work(self, function: Callable[[], T]) -> T:
        return function()

    async def as_completed(
        self, calls: Sequence[Callable[[], Awaitable[T]]], at_once: int
    ) -> AsyncGenerator[tuple[int, T]]:
        def run(call: Callable[[], Awaitable[T]]) -> T:
            return finish(call())

        threads: Threads[T] = Threads()
        try:
            for index, end in threads.outcomes((partial(run, c) for c in calls), lambda: at_once):
                if isinstance(end, BaseException):
                    threads.cancel()
                    threads.wait()
                    raise end
                yield index, end
        finally:
            threads.cancel()

    def _lock(self) -> Lock:
        return _ThreadLock()


class _ThreadLock:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        while not self._lock.acquire(timeout=WAIT_SECONDS):
            pass

    async def __aexit__(self, *_: object) -> None:
        self._lock.release()
