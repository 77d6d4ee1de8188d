"""Work in a thread that learns when nobody waits for it any more."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import Context, ContextVar, copy_context
from threading import Event
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)
_spare_threads: WeakKeyDictionary[object, list[ThreadPoolExecutor]] = WeakKeyDictionary()
"""Those of each event loop, with which they end. The loop stands still while a thread starts."""
_MOST_SPARE = 64


class Cancelled(BaseException):
    """Ends a thread's work when nobody waits for it any more."""


def cancellable(cancelled: Event) -> Context:
    """A copy of the context, for a thread whose work ends once `cancelled` is set."""
    context = copy_context()
    context.run(_cancelled.set, cancelled)
    return context


async def in_thread(function: Callable[[], T]) -> T:
    """Each call has a thread of its own.

    Work may wait long for a worker process. In a pool of threads it would hold up all that came
    after it, and in the loop's own pool also name lookups and the application's `to_thread`.
    """
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    spare = _spare_threads.setdefault(asyncio.get_running_loop(), [])
    thread = spare.pop() if spare else ThreadPoolExecutor(1, "filecontent")
    context = cancellable(cancelled := Event())
    work = thread.submit(context.run, function)
    try:
        return await asyncio.wrap_future(work)
    finally:
        if work.done() and len(spare) < _MOST_SPARE:
            spare.append(thread)
        else:
            thread.shutdown(wait=False)
        cancelled.set()
        del work  # or an error's traceback would keep the file alive until a garbage collection


def stop_if_cancelled() -> None:
    if (cancelled := _cancelled.get()) and cancelled.is_set():
        raise Cancelled
