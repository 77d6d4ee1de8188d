"""The workers of this process, which start on first need and stay warm.

No thread of ours runs in the caller: whoever waits for a worker also watches it. The pools of the
standard library, loky and Pebble either import the application's main module again, or cannot
stop one job and keep the others.
"""

from __future__ import annotations

import atexit
import os
from threading import Condition
from typing import TYPE_CHECKING

from ..cancelling import stop_if_cancelled

if TYPE_CHECKING:
    from .process import Worker

TICK_SECONDS = 0.05
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MOST = CORES + 2  # so that a small file need not wait for large ones


class Pool:
    def __init__(self) -> None:
        self._change = Condition()
        self._idle: list[Worker] = []
        self._lent: set[Worker] = set()

    def borrow(self) -> Worker:
        with self._change:
            while len(self._lent) >= _MOST:
                stop_if_cancelled()
                self._change.wait(TICK_SECONDS)
            return self._lend(self._warm() or _new_worker())

    def borrow_spare(self, *, may_start: bool) -> Worker | None:
        """One more for the same call, if a core is free."""
        with self._change:
            if len(self._lent) >= CORES:
                return None
            worker = self._warm() or (_new_worker() if may_start else None)
            return worker and self._lend(worker)

    def take_back(self, worker: Worker) -> None:
        """One that is still at its job is stopped."""
        is_usable = worker.is_usable
        with self._change:
            self._lent.discard(worker)
            self._idle += [worker] * is_usable
            self._change.notify()
        if not is_usable:
            worker.stop()

    def _lend(self, worker: Worker) -> Worker:
        self._lent.add(worker)
        return worker

    def _warm(self) -> Worker | None:
        for worker in [worker for worker in self._idle if not worker.is_usable]:
            self._idle.remove(worker)
            worker.stop()
        return self._idle.pop() if self._idle else None

    def stop_idle(self) -> None:
        with self._change:
            while self._idle:
                self._idle.pop().stop()

    def before_fork(self) -> None:
        self._change.acquire()  # a fork must not inherit the pipes of a worker that is starting

    def after_fork_in_parent(self) -> None:
        self._change.release()

    def after_fork_in_child(self) -> None:
        for worker in (*self._idle, *self._lent):
            worker.disown()
        self._change, self._idle, self._lent = Condition(), [], set()


def _new_worker() -> Worker:
    from .process import Worker  # a program that converts nothing does not load `subprocess`

    return Worker()


POOL = Pool()
atexit.register(POOL.stop_idle)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=POOL.before_fork,
        after_in_parent=POOL.after_fork_in_parent,
        after_in_child=POOL.after_fork_in_child,
    )
