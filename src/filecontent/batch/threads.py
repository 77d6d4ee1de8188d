"""Working through a batch's files, some at a time, until it is stopped."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextvars import copy_context
from typing import TypeVar

from ..client.pace import Stopped

T = TypeVar("T")


def each_in_threads(
    work: Callable[[T], None], items: Sequence[T], at_once: int, stop: threading.Event
) -> None:
    """An error or an interruption sets `stop`, and is raised once the work under way has ended."""
    waiting = iter(items)
    errors: list[BaseException] = []

    def keep_working(finished: threading.Event) -> None:
        try:
            while not stop.is_set() and (item := next(waiting, None)) is not None:
                work(item)
        except Stopped:
            pass
        except BaseException as error:  # raised again in the caller's thread
            errors.append(error)
            stop.set()
        finally:
            finished.set()

    # Events, because an interrupted `Thread.join` can leave a thread looking finished.
    started: list[threading.Event] = []
    try:
        for _ in range(min(at_once, len(items))):
            event = threading.Event()
            args = keep_working, event
            threading.Thread(target=copy_context().run, args=args, daemon=True).start()
            started.append(event)
        for event in started:
            while not event.wait(0.2):  # Windows delivers Ctrl-C only between waits
                pass
    finally:
        stop.set()
        for event in started:  # the requests under way are paid for, so keep their answers
            event.wait()
    if errors:
        raise errors[0]
