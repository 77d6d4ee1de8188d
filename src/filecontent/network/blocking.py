"""Waiting by blocking the thread."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextvars import copy_context
from itertools import islice
from typing import Any, TypeVar

import httpcore2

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
        from queue import SimpleQueue

        ended: SimpleQueue[tuple[int, Any, BaseException | None]] = SimpleQueue()

        def run(index: int) -> None:
            try:
                ended.put((index, finish(calls[index]()), None))
            except BaseException as error:  # raised again in the caller's thread
                ended.put((index, None, error))

        waiting, running = iter(range(len(calls))), 0
        for _ in calls:
            for index in islice(waiting, at_once - running):
                # An executor's threads would keep the process alive after Ctrl-C.
                threading.Thread(target=copy_context().run, args=(run, index), daemon=True).start()
                running += 1
            index, result, error = ended.get()
            running -= 1
            if error:
                for _ in range(running):  # a thread cannot be stopped
                    ended.get()
                raise error
            yield index, result

    def _lock(self) -> Lock:
        return _ThreadLock()


class _ThreadLock:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        self._lock.acquire()

    async def __aexit__(self, *_: object) -> None:
        self._lock.release()
