"""One call's jobs on a cluster, with the outcomes that they would have on this machine."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from io import BytesIO
from typing import Any

from distributed import KilledWorker

from .. import limits
from ..cancelling import stop_if_cancelled
from ..data.payload import Payload
from ..errors import ClusterError, ConversionError
from ..telemetry import progress
from .cluster import Cluster
from .hosting import Reply
from .local import too_slow
from .protocol import JobPacker, Unpacker

_TICK_SECONDS = 0.25
_MOST_LOSSES = 3
_DEADLY = "each Dask worker that was given it died"


class RemoteCall:
    def __init__(self, cluster: Cluster) -> None:
        self.watched = 0
        """The job that was last attended to."""
        self._cluster = cluster
        self._started: dict[Future[Reply], tuple[int, dict[int, Payload]]] = {}
        self._losses: Counter[int] = Counter()

    def outcomes(
        self, jobs: Sequence[Callable[[], Any]], seconds_each: float, task: str
    ) -> list[Any]:
        waiting = deque(enumerate(jobs))
        outcomes: list[Any] = [None] * len(jobs)
        seconds_left: float = limits.MAX_SECONDS  # waiting for a slot does not count
        progress.report(task, done := 0, len(jobs))
        try:
            while waiting or self._started:
                stop_if_cancelled()
                side_by_side = min(self._cluster.slots(), len(jobs))
                while waiting and (not self._started or self._cluster.has_free_slot()):
                    self._start(*waiting.popleft())
                for pending in wait(self._started, _TICK_SECONDS, FIRST_COMPLETED).done:
                    if not (collected := self._collect(pending)):
                        waiting.appendleft((self.watched, jobs[self.watched]))
                        continue
                    outcome, seconds = collected
                    outcomes[self.watched] = outcome
                    if (seconds_left := seconds_left - seconds / side_by_side) < 0:
                        raise too_slow(limits.MAX_SECONDS)
                    seconds_left = min(seconds_left + seconds_each, limits.MAX_SECONDS)
                    progress.report(task, done := done + 1, len(jobs))
        finally:
            for pending in self._started:
                self._cluster.forget(pending)
        return outcomes

    def _start(self, at: int, job: Callable[[], Any]) -> None:
        self.watched = at
        packer = JobPacker(packed := BytesIO())
        packer.dump(job)
        self._started[self._cluster.start(packed.getvalue(), packer.payloads)] = at, packer.payloads

    def _collect(self, pending: Future[Reply]) -> tuple[Any, float] | None:
        """The outcome and its seconds. None if the job's file was lost with a worker."""
        self.watched, payloads = self._started.pop(pending)
        try:
            reply = pending.result()
        except KilledWorker:
            raise ConversionError(_DEADLY) from None
        except ImportError as error:
            raise ClusterError("A Dask worker that has joined lacks this filecontent.") from error
        except CancelledError:
            self._cluster.survey()
            self._losses[self.watched] += 1
            if self._losses[self.watched] > _MOST_LOSSES:
                raise ConversionError(_DEADLY) from None
            return None
        except OSError as error:
            raise self._cluster.lost() from error
        finally:
            self._cluster.forget(pending)
        result = reply.outcome.result()
        if reply.ends_call:
            raise result
        if not reply.outcome.error:
            result = Unpacker(BytesIO(result), payloads).load()
        return result, reply.seconds
