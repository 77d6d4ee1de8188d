"""The workers of this process, which start on first need and stay warm.

Whoever waits for a worker also watches it, and one thread stops those that stay idle. The pools of
the standard library, loky and Pebble either import the application's main module again, or cannot
stop one job and keep the others.
"""

from __future__ import annotations

import atexit
import os
from contextlib import suppress
from dataclasses import dataclass
from threading import Condition, Event, RLock, Thread
from typing import TYPE_CHECKING

from ..cancelling import stop_if_cancelled
from .cores import chosen_workers, usable_cores

if TYPE_CHECKING:
    from .process import Worker

CORES = usable_cores()
_MOST = CORES + 2  # so that a small file need not wait for large ones
_SMALL_BYTES = 256 * 1024
"""A job up to this size may have one worker beyond the most."""
_CANCEL_SECONDS = 0.5  # rare enough for thousands to wait at once
_SWEEP_SECONDS = 1


def jobs_at_once() -> int:
    return chosen_workers() or CORES


@dataclass(eq=False)
class _Waiter:
    size: int | None
    call: Condition


class Pool:
    def __init__(self) -> None:
        self._reset()

    def follow_process(self) -> Pool:
        """From now on, it ends with this process and leaves its workers out of a fork."""
        atexit.register(self.stop_idle)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self.before_fork,
                after_in_parent=self.after_fork_in_parent,
                after_in_child=self.after_fork_in_child,
            )
        return self

    def _reset(self) -> None:
        self._change = RLock()
        self._idle: list[Worker] = []
        self._lent: set[Worker] = set()
        self._extra: Worker | None = None
        """The one beyond the most, while it is lent."""
        self._queue: list[_Waiter] = []
        self._called: _Waiter | None = None
        self._is_turn_of_oldest = False
        self._chosen: int | None = None
        """The user's own most, which has no worker beyond it."""
        self._sweeper: tuple[Thread, Event] | None = None

    def borrow(self, size: int | None = None) -> Worker:
        """`size` is the job's in bytes, if that is known."""
        with self._change:
            self._chosen = chosen_workers()
            self._queue.append(waiter := _Waiter(size, Condition(self._change)))
            try:
                self._call_next()
                while self._called is not waiter:
                    waiter.call.wait(_CANCEL_SECONDS)
                    stop_if_cancelled()
                worker = self._warm() or _new_worker()
                if self._is_full():
                    self._extra = worker
                else:
                    self._is_turn_of_oldest = not self._is_turn_of_oldest
                return self._lend(worker)
            finally:
                self._queue.remove(waiter)
                self._call_next()

    def _call_next(self) -> None:
        """The oldest takes turns with the smallest, or among equals the newest.

        So a backlog does not hold up a small job, and small jobs cannot starve a large one.
        """
        waiters = self._queue
        if self._is_full():
            small = (w for w in waiters if w.size is not None and w.size <= _SMALL_BYTES)
            waiters = [] if self._extra or self._chosen else list(small)
        elif self._is_turn_of_oldest:
            waiters = waiters[:1]
        self._called = min(reversed(waiters), key=lambda w: w.size or 0, default=None)
        if self._called:
            self._called.call.notify()

    def _is_full(self) -> bool:
        return len(self._lent - {self._extra}) >= (self._chosen or _MOST)

    def borrow_spare(self, *, may_start: bool) -> Worker | None:
        """One more for the same call, if a core is free."""
        with self._change:
            if len(self._lent) >= (self._chosen or CORES):
                return None
            worker = self._warm() or (_new_worker() if may_start else None)
            return worker and self._lend(worker)

    def take_back(self, worker: Worker) -> None:
        """One that is still at its job is stopped."""
        is_usable = worker.is_usable
        with self._change:
            self._lent.discard(worker)
            if worker is self._extra:
                self._extra = None
            self._idle += [worker] * is_usable
            self._call_next()
            if is_usable and not self._sweeper:
                self._start_sweeper()
        if not is_usable:
            worker.stop()

    def _lend(self, worker: Worker) -> Worker:
        self._lent.add(worker)
        return worker

    def _warm(self) -> Worker | None:
        self._stop_unusable()
        return self._idle.pop() if self._idle else None

    def _stop_unusable(self) -> None:
        for worker in [worker for worker in self._idle if not worker.is_usable]:
            self._idle.remove(worker)
            worker.stop()

    def _start_sweeper(self) -> None:
        """A worker that left by itself would stay a zombie, since only its parent can reap it."""
        thread = Thread(target=self._sweep, args=[ended := Event()], name="filecontent-idle")
        thread.daemon = True
        with suppress(RuntimeError):  # the interpreter is ending, or out of threads
            thread.start()
            self._sweeper = thread, ended

    def _sweep(self, ended: Event) -> None:
        while not ended.wait(_SWEEP_SECONDS):
            with self._change:
                self._stop_unusable()
                if not self._idle and not ended.is_set():
                    self._sweeper = None
                    return

    def stop_idle(self) -> None:
        with self._change:
            while self._idle:
                self._idle.pop().stop()
            if not self._sweeper:
                return
            (thread, ended), self._sweeper = self._sweeper, None
            ended.set()
        thread.join(_SWEEP_SECONDS)

    def before_fork(self) -> None:
        self.stop_idle()  # Python warns of a fork beside a thread
        self._change.acquire()  # a fork must not inherit the pipes of a worker that is starting

    def after_fork_in_parent(self) -> None:
        self._change.release()

    def after_fork_in_child(self) -> None:
        for worker in (*self._idle, *self._lent):
            worker.disown()
        self._reset()


def _new_worker() -> Worker:
    from .process import Worker  # a program that converts nothing does not load `subprocess`

    return Worker()


POOL = Pool().follow_process()
QUERY_POOL = Pool().follow_process()
"""Apart, so that reading neither holds up a query nor takes the place of its loaded tables."""
