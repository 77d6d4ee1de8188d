"""Work in threads, which learns when nobody waits for it any more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import TYPE_CHECKING, Generic, TypeVar
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")

WAIT_SECONDS = 0.2
"""The longest single wait for a lock or a thread. Windows delivers Ctrl-C only between them."""

_cancelled: ContextVar[tuple[Event, ...]] = ContextVar("cancelled", default=())
_spare_threads: WeakKeyDictionary[object, list[ThreadPoolExecutor]] = WeakKeyDictionary()
"""Those of each event loop, with which they end. The loop stands still while a thread starts."""
_MOST_SPARE = 64


class Cancelled(BaseException):
    """Ends a thread's work when nobody waits for it any more."""


def cancellable(cancelled: Event) -> Context:
    """A copy of the context, for a thread whose work ends once `cancelled` is set."""
    context = copy_context()
    context.run(_cancelled.set, (*_cancelled.get(), cancelled))
    return context


class Threads(Generic[T]):
    """Calls that run side by side, each in a thread and a copy of the context.

    The threads are daemons, since an executor's would keep the process alive after Ctrl-C.
    """

    def __init__(self, cancelled: Event | None = None) -> None:
        self._cancelled = cancelled or Event()
        self._outcomes: SimpleQueue[tuple[int, T | BaseException]] = SimpleQueue()
        # Events, because an interrupted `Thread.join` can leave a thread looking finished.
        self._begun: set[Event] = set()

    def outcomes(
        self, calls: Iterable[Callable[[], T]], at_once: Callable[[], int]
    ) -> Iterator[tuple[int, T | BaseException]]:
        """Each call's index, and its result or error, as they end. None begins once cancelled."""
        running = 0
        for index, call in enumerate(calls):
            while running >= at_once():
                yield self._next()
                running -= 1
            if self._cancelled.is_set():
                break
            context = cancellable(self._cancelled)
            Thread(target=context.run, args=(self._run, index, call), daemon=True).start()
            running += 1
        for _ in range(running):
            yield self._next()

    def cancel(self) -> None:
        """Conversions end soon. A request cannot be stopped."""
        self._cancelled.set()

    def wait(self) -> None:
        """After `cancel`, for the calls that have begun."""
        for ended in self._begun.copy():
            while not ended.wait(WAIT_SECONDS):
                pass

    def _run(self, index: int, call: Callable[[], T]) -> None:
        self._begun.add(ended := Event())  # here, where Ctrl-C cannot come between
        try:
            if self._cancelled.is_set():
                raise Cancelled
            self._outcomes.put((index, call()))
        except BaseException as error:  # for the thread that waits
            self._outcomes.put((index, error))
        ended.set()
        self._begun.remove(ended)

    def _next(self) -> tuple[int, T | BaseException]:
        while True:
            with suppress(Empty):
                return self._outcomes.get(timeout=WAIT_SECONDS)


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
    if any(cancelled.is_set() for cancelled in _cancelled.get()):
        raise Cancelled
