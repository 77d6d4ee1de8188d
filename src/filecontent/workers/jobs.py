"""Running jobs in workers, within the limits on time and memory.

A job is a `functools.partial` of a function that a worker can import. A `Payload` in it stays in
the worker, with all that it remembers, for as long as the following jobs name it too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from ..cancelling import stop_if_cancelled
from ..errors import FileError, MissingExtraError
from .local import LocalCall
from .pool import CORES, jobs_at_once
from .protocol import assigned_limits

if TYPE_CHECKING:
    from distributed import Client

    from .cluster import Cluster
    from .remote import RemoteCall

T = TypeVar("T")

_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(cluster: str | Client | None) -> Iterator[None]:
    """Within this block, files are converted on a Dask cluster. Leaving it cancels that work.

    A new thread takes part only if it runs in a copy of the context.

    Args:
        cluster: A scheduler's address, or a `distributed.Client`, which stays open. With None,
            files are converted on this machine.
    """
    with nullcontext() if cluster is None else closing(_connected(cluster)) as connected:
        token = _cluster.set(connected)
        try:
            yield
        finally:
            _cluster.reset(token)


def _connected(cluster: str | Client) -> Cluster:
    try:
        from .cluster import Cluster
    except ModuleNotFoundError as error:
        raise MissingExtraError.of("dask", "Converting on a cluster") from error
    return Cluster(cluster)


def slots() -> int:
    """How many jobs run at once: on this machine, or in the threads that the cluster has now."""
    return cluster.slots() if (cluster := _cluster.get()) else jobs_at_once()


def files_at_once() -> int:
    """How many files to have under way, so that no slot waits while one is loaded or travels."""
    return slots() * (2 if _cluster.get() else 1) + 1


def threads_each(jobs: int) -> int:
    """How many threads each of so many jobs may use. On a cluster, a job has one slot."""
    return 1 if _cluster.get() else max(min(CORES, jobs_at_once()) // jobs, 1)


def run(job: Callable[[], T]) -> T:
    return value_of(run_each([job])[0])


def value_of(outcome: T | FileError) -> T:
    """Of one that `run_each` gave. An error is raised."""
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
    call = _new_call()
    try:
        return call.outcomes(jobs, seconds_each, task)
    except FileError as error:
        error.name = names[call.watched] if names else None
        raise


def _new_call() -> LocalCall | RemoteCall:
    if cluster := _cluster.get():
        from .remote import RemoteCall

        return RemoteCall(cluster)
    return LocalCall(assigned_limits(), stop_if_cancelled)
