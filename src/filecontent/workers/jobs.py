"""Running jobs in workers, within the limits on time and memory.

A job is a `functools.partial` of a function that a worker can import. A `Payload` in it stays in
the worker, with all that it remembers, for as long as the following jobs name it too.
"""

from __future__ import annotations

import selectors
import time
from collections import deque
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any, TypeVar

from .. import limits, progress
from ..cancelling import stop_if_cancelled
from ..errors import FileError, LimitError
from .messages import JobPacker
from .pool import POOL, TICK_SECONDS

if TYPE_CHECKING:
    from .process import Worker

T = TypeVar("T")

# Unlike epoll, poll needs no descriptor of its own.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def run(job: Callable[[], T]) -> T:
    (outcome,) = run_each([job])
    if isinstance(outcome, FileError):
        try:
            raise outcome
        finally:
            del outcome  # or its traceback would keep the file alive until a garbage collection
    return outcome


def run_each(
    jobs: Sequence[Callable[[], T]],
    *,
    names: Sequence[str] = (),
    seconds_each: float = 1,
    task: str = "",
) -> list[T | FileError]:
    """Each job's result or error, in order, from all the cores that are free.

    A worker that crashes or passes a limit ends them all. So does any exception in the caller.

    Args:
        names: Of each job's file, to say which one stopped a worker.
        task: What to call the work, if its progress is worth showing.
        seconds_each: What each finished job adds to `limits.MAX_SECONDS`.
    """
    if not jobs:
        return []
    with _Selector() as selector:
        call = _Call(jobs, seconds_each, selector)
        try:
            return call.outcomes(task)
        except FileError as error:
            error.name = names[call.watched] if names else None
            raise
        finally:
            for worker in call.workers:
                POOL.take_back(worker)


def _size(job: Callable[[], object]) -> int:
    packer = JobPacker(packed := BytesIO())
    packer.dump(job)
    return packed.tell() + sum(payload.size for payload in packer.payloads.values())


class _Call:
    def __init__(
        self,
        jobs: Sequence[Callable[[], Any]],
        seconds_each: float,
        selector: selectors.BaseSelector,
    ) -> None:
        self.workers: list[Worker] = []
        self.watched = 0
        """The job that was last attended to."""
        self._waiting = deque(enumerate(jobs))
        self._outcomes: list[Any] = [None] * len(jobs)
        self._seconds_each = seconds_each
        self._selector = selector

    def outcomes(self, task: str) -> list[Any]:
        stop_if_cancelled()
        progress.report(task, done := 0, len(self._outcomes))
        self._employ(POOL.borrow(_size(self._waiting[0][1])))
        self._employ_spares(may_start=False)
        deadline, tick = time.monotonic() + limits.MAX_SECONDS, time.monotonic() + TICK_SECONDS
        while self._selector.get_map():
            for key, _ in self._selector.select(TICK_SECONDS):
                self._collect(*key.data)
                progress.report(task, done := done + 1, len(self._outcomes))
                latest = time.monotonic() + limits.MAX_SECONDS
                deadline = min(deadline + self._seconds_each, latest)
            if (now := time.monotonic()) >= tick and self._selector.get_map():
                self._watch(is_late=now > deadline)
                tick = now + TICK_SECONDS
        return self._outcomes

    def _watch(self, *, is_late: bool) -> None:
        stop_if_cancelled()
        for key in self._selector.get_map().values():  # the longest at its job comes first
            worker, self.watched = key.data
            if is_late:
                most = f"{limits.MAX_SECONDS:g} seconds"
                raise LimitError(f"converting it takes more than {most} (limits.MAX_SECONDS)")
            worker.check_memory()
        self._employ_spares(may_start=True)  # only now is it worth a process's start

    def _employ_spares(self, *, may_start: bool) -> None:
        while self._waiting and (worker := POOL.borrow_spare(may_start=may_start)):
            self._employ(worker)

    def _employ(self, worker: Worker) -> None:
        self.workers.append(worker)
        self._give_next(worker)

    def _give_next(self, worker: Worker) -> None:
        self.watched, job = self._waiting.popleft()
        worker.give(job)
        self._selector.register(worker.channel, selectors.EVENT_READ, (worker, self.watched))

    def _collect(self, worker: Worker, at: int) -> None:
        self._selector.unregister(worker.channel)
        self.watched = at
        value, error, cause = worker.outcome()
        if error:
            error.__cause__ = cause
            if not isinstance(error, FileError):
                raise error
        self._outcomes[at] = error or value
        if self._waiting:
            self._give_next(worker)
        else:
            self.workers.remove(worker)
            POOL.take_back(worker)
