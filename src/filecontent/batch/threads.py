"""Working through a batch's files, some at a time, until it is stopped."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from ..cancelling import Cancelled, Threads
from ..client.pace import Stopped

T = TypeVar("T")


def each_in_threads(
    work: Callable[[T], None], items: Sequence[T], at_once: int, stop: threading.Event
) -> BaseException | None:
    """The error or interruption that set `stop`, if any, once the work under way has ended.

    Conversions are then cancelled. A second interruption is raised, and waits for nothing.
    """
    errors: list[BaseException] = []

    def attempt(item: T) -> None:
        try:
            work(item)
        except (Stopped, Cancelled):
            pass
        except BaseException as error:  # raised again in the caller's thread
            errors.append(error)
            stop.set()

    threads: Threads[None] = Threads(stop)
    try:
        for _ in threads.outcomes((partial(attempt, item) for item in items), lambda: at_once):
            pass
    except BaseException as interruption:  # whatever a signal's handler raises
        errors.insert(0, interruption)
    threads.cancel()
    threads.wait()  # the requests under way are paid for, so keep their answers
    return errors[0] if errors else None
