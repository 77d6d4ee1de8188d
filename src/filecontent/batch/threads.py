"""Working through a batch's files, some at a time, until it is stopped."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..cancelling import Cancelled, cancellable
from ..client.pace import Stopped

T = TypeVar("T")


def each_in_threads(
    work: Callable[[T], None], items: Sequence[T], at_once: int, stop: threading.Event
) -> BaseException | None:
    """The error or interruption that set `stop`, if any, once the work under way has ended.

    Conversions are then cancelled. A second interruption is raised, and waits for nothing.
    """
    waiting = iter(items)
    errors: list[BaseException] = []

    def keep_working(finished: threading.Event) -> None:
        try:
            while not stop.is_set() and (item := next(waiting, None)) is not None:
                work(item)
        except (Stopped, Cancelled):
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
            threading.Thread(target=cancellable(stop).run, args=args, daemon=True).start()
            started.append(event)
        for event in started:
            while not event.wait(0.2):  # Windows delivers Ctrl-C only between waits
                pass
    except BaseException as interruption:  # whatever a signal's handler raises
        errors.insert(0, interruption)
    stop.set()
    for event in started:  # the requests under way are paid for, so keep their answers
        event.wait()
    return errors[0] if errors else None
