"""One call's jobs in this machine's workers, watched for time and memory."""

from __future__ import annotations

import selectors
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any

from ..errors import LimitError
from ..telemetry import progress
from .pool import POOL, Pool
from .protocol import TICK_SECONDS, JobPacker, Selector

if TYPE_CHECKING:
    from .process import Worker


def too_slow(seconds: float) -> LimitError:
    return LimitError(
        f"converting it takes more than {seconds:g} seconds (limits.MAX_SECONDS)",
        limit="MAX_SECONDS",
        allowed=seconds,
    )


def _size(job: Callable[[], object]) -> int:
    packer = JobPacker(packed := BytesIO())
    packer.dump(job)
    return packed.tell() + sum(payload.size for payload in packer.payloads.values())


class LocalCall:
    def __init__(
        self, limits: dict[str, int], stop_if_cancelled: Callable[[], None], pool: Pool = POOL
    ) -> None:
        """`limits` are those of whoever asks, which on a cluster is another process."""
        self.watched = 0
        """The job that was last attended to."""
        self._limits = limits
        self._pool = pool
        self._stop_if_cancelled = stop_if_cancelled
        self._workers: list[Worker] = []
        self._waiting: deque[tuple[int, Callable[[], Any]]] = deque()
        self._outcomes: list[Any] = []
        self._selector = Selector()
        self._deadline = 0.0

    def outcomes(
        self, jobs: Sequence[Callable[[], Any]], seconds_each: float = 1, task: str = ""
    ) -> list[Any]:
        self._waiting.extend(enumerate(jobs))
        self._outcomes = [None] * len(jobs)
        try:
            self._attend(seconds_each, task)
        finally:
            self._selector.close()
            for worker in self._workers:
                self._dismiss(worker)
        return self._outcomes

    def _attend(self, seconds_each: float, task: str) -> None:
        self._stop_if_cancelled()
        progress.report(task, done := 0, len(self._outcomes))
        first = self._pool.borrow(_size(self._waiting[0][1]))
        most = self._limits["MAX_SECONDS"]
        self._deadline = time.monotonic() + most
        self._employ(first)
        self._employ_spares(may_start=False)
        tick = time.monotonic() + TICK_SECONDS
        while self._selector.get_map():
            for key, _ in self._selector.select(TICK_SECONDS):
                self._collect(*key.data)
                progress.report(task, done := done + 1, len(self._outcomes))
                self._deadline = min(self._deadline + seconds_each, time.monotonic() + most)
            if (now := time.monotonic()) >= tick and self._selector.get_map():
                self._watch()
                tick = now + TICK_SECONDS

    def _check(self, worker: Worker) -> None:
        self._stop_if_cancelled()
        if time.monotonic() > self._deadline:
            raise too_slow(self._limits["MAX_SECONDS"])
        worker.check_memory(self._limits["MAX_MEMORY_BYTES"])

    def _watch(self) -> None:
        for key in self._selector.get_map().values():  # the longest at its job comes first
            worker, self.watched = key.data
            self._check(worker)
        self._employ_spares(may_start=True)  # only now is it worth a process's start

    def _employ_spares(self, *, may_start: bool) -> None:
        while self._waiting and (worker := self._pool.borrow_spare(may_start=may_start)):
            self._employ(worker)

    def _employ(self, worker: Worker) -> None:
        self._workers.append(worker)
        worker.channel.on_stall = partial(self._check, worker)
        self._give_next(worker)

    def _give_next(self, worker: Worker) -> None:
        self.watched, job = self._waiting.popleft()
        worker.give(job, self._limits)
        self._selector.register(worker.channel.socket, selectors.EVENT_READ, (worker, self.watched))

    def _collect(self, worker: Worker, at: int) -> None:
        self._selector.unregister(worker.channel.socket)
        self.watched = at
        self._outcomes[at] = worker.outcome().result()
        if self._waiting:
            self._give_next(worker)
        else:
            self._workers.remove(worker)
            self._dismiss(worker)

    def _dismiss(self, worker: Worker) -> None:
        worker.channel.on_stall = None  # or it would keep this call's results alive
        self._pool.take_back(worker)
