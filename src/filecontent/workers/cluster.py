"""The caller's side of a Dask cluster: the connection, and the files and jobs that are on it."""

from __future__ import annotations

import asyncio
import pickle
import time
import weakref
from concurrent.futures import Future as Pending
from operator import call
from pkgutil import resolve_name
from threading import Lock
from typing import Any
from uuid import uuid4

from dask.task_spec import Task
from distributed import Client, Future

from ..cancelling import Cancelled, stop_if_cancelled
from ..data.payload import Payload
from ..errors import ClusterError, InvalidTypeError, shown
from . import hosting
from .hosting import Reply, Request
from .protocol import assigned_limits

CONNECT_SECONDS = 10
"""For the scheduler to answer, and again for a first worker to join."""
DESERTED_SECONDS = 60
"""For a worker to come back when all have gone."""
_SURVEY_SECONDS = 2


class Cluster:
    def __init__(self, given: str | Client) -> None:
        self._is_ours = isinstance(given, str)
        self._client: Any = _client_for(given)
        self._name = f"The Dask cluster at {self._client.scheduler.address}"
        self._files: dict[int, tuple[Future[Any], weakref.finalize[Any, Any]]] = {}
        self._jobs: dict[Pending[Reply], Future[Reply]] = {}
        self._sending, self._surveying = Lock(), Lock()
        self._slots, self._room = 1, float("inf")
        self._surveyed, self._manned = float("-inf"), time.monotonic()
        self._is_closed = False
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise ClusterError(f"{self._name} has no workers.") from None
        ours = hosting.installation()
        # First by name alone: a worker with another version may not have this module.
        versions = self._client.run(resolve_name, "filecontent:__version__", on_error="return")
        for address, version in versions.items():
            if isinstance(version, ImportError | AttributeError):
                raise ClusterError(f"The Dask worker at {address} does not have filecontent.")
            if isinstance(version, str):  # or it has just left
                ours.check(ours._replace(version=version), address)
        for address, theirs in self._client.run(hosting.installation, on_error="ignore").items():
            ours.check(theirs, address)

    def slots(self) -> int:
        self.survey()
        return self._slots

    def has_free_slot(self) -> bool:
        """Each slot has a job waiting behind the one that it runs."""
        return len(self._jobs) < 2 * self._slots

    def survey(self) -> None:
        """Follows the workers as they come and go, and raises if there is no use in waiting."""
        with self._surveying:
            self._check_open()
            if (now := time.monotonic()) - self._surveyed < _SURVEY_SECONDS:
                return
            try:
                workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
            except OSError as error:
                raise self.lost() from error
            if workers:
                self._manned = now
                self._slots = sum(one["nthreads"] for one in workers)
                self._room = min(hosting.room(w["memory_limit"], w["nthreads"]) for w in workers)
            elif now - self._manned > DESERTED_SECONDS:
                raise ClusterError(f"{self._name} has no workers left.")
            self._surveyed = now

    def _check_open(self) -> None:
        if self._is_closed or self._client.status != "running":
            raise self.lost()

    def lost(self) -> BaseException:
        return Cancelled() if self._is_closed else ClusterError(f"{self._name} has gone away.")

    def start(self, job: bytes, payloads: dict[int, Payload]) -> Pending[Reply]:
        """Give what this returns to `forget`, whether or not it is done."""
        request = Request(job, [*payloads], assigned_limits(), hosting.installation())
        arguments = [pickle.dumps(request), *map(self._file, payloads.values())]
        # By name, so that the scheduler needs no filecontent.
        serve = Task(None, resolve_name, f"{hosting.__name__}:serve")
        with self._sending:
            self._check_open()
            future = self._client.submit(call, serve, *arguments, key=_key("convert"), retries=0)
            loop = self._client.loop.asyncio_loop
            pending = asyncio.run_coroutine_threadsafe(self._reply(future), loop)
            self._jobs[pending] = future
        return pending

    async def _reply(self, future: Future[Reply]) -> Reply:
        """Unlike a future that is done, a reply cannot be lost again with its worker."""
        reply: Reply = await self._client.gather(future, asynchronous=True)
        return reply

    def forget(self, pending: Pending[Reply]) -> None:
        """A job that is still running is stopped."""
        if future := self._jobs.pop(pending, None):
            future.release()

    def _file(self, payload: Payload) -> Future[Any]:
        """It is sent once and stays while the caller has it, or again if its worker is lost.

        It is no part of a task, since Dask keeps its last thousand messages about tasks.
        """
        hosting.check_room("it", payload.size, self._room)
        while not ((known := self._files.get(payload.serial)) and known[0].status == "finished"):
            stop_if_cancelled()
            self.survey()
            try:
                (sent,) = self._client.scatter({_key("file"): hosting.Held(payload)}).values()
            except OSError:  # its worker has just gone, or all have
                time.sleep(_SURVEY_SECONDS)
            else:
                release = weakref.finalize(payload, self._files.pop, payload.serial, None)
                self._files[payload.serial] = sent, release
        return known[0]

    def close(self) -> None:
        self._is_closed = True
        with self._sending:
            for pending in [*self._jobs]:
                self.forget(pending)
            for future, release in [*self._files.values()]:
                future.release()
                release()
        if self._is_ours:
            self._client.close()


def _key(kind: str) -> str:
    return f"filecontent_{kind}-{uuid4().hex}"


def _client_for(given: str | Client) -> Any:
    if isinstance(given, Client):
        if given.asynchronous or given.status != "running":
            raise ClusterError("The Dask client must be open, and not asynchronous.")
        return given
    if not isinstance(given, str):
        kind = type(given).__name__
        raise InvalidTypeError(f"cluster must be an address or a distributed.Client, not {kind}")
    problem = f"No Dask scheduler answers at {shown(given)}. An address is like tcp://host:8786."
    if not given.strip():  # Dask would start a cluster of its own
        raise ClusterError(problem)
    try:
        return Client(given, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:  # TypeError: tls:// without certificates
        raise ClusterError(problem) from error
