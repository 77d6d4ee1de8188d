"""Work in a thread that learns when the task which waits for it has been cancelled."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """Ends a thread's work when nobody waits for it any more."""


async def in_thread(function: Callable[[], T]) -> T:
    """Each call has a thread of its own.

    Work may wait long for a worker process. In a pool of threads it would hold up all that came
    after it, and in the loop's own pool also name lookups and the application's `to_thread`.
    """
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    thread = ThreadPoolExecutor(1, "filecontent")
    token = _cancelled.set(cancelled := Event())
    try:
        return await asyncio.wrap_future(thread.submit(copy_context().run, function))
    finally:
        thread.shutdown(wait=False)
        cancelled.set()
        _cancelled.reset(token)


def stop_if_cancelled() -> None:
    if (cancelled := _cancelled.get()) and cancelled.is_set():
        raise Cancelled
