"""A Dask worker's side. It hands each job to a process of ours, and unpacks neither job nor result.

So a file costs the Dask worker only its bytes and those of its result. Nothing here raises for a
file, since Dask would log the task.
"""

from __future__ import annotations

import pickle
import shutil
import time
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from io import BytesIO
from pkgutil import resolve_name
from typing import NamedTuple

from ..data.payload import Payload
from ..errors import ClusterError, FileContentError, LimitError, byte_size
from .local import LocalCall
from .protocol import Outcome, OutcomePacker, Unpacker

_EXTRAS = {
    "formats": ("msoffcrypto", "py7zr", "pyarrow"),
    "heic": ("pi_heif",),
    "hwp": ("unhwp",),
    "ocr": ("rapidocr", "onnxruntime"),
    "speech": ("av", "faster_whisper", "safetensors"),
}
_COPIES = 4
"""Of a file or a result, that a Dask worker may hold while it receives, unpacks and sends it."""


class Installation(NamedTuple):
    version: str
    parts: frozenset[str]
    """All that is optional and changes what a file is read as."""

    def check(self, other: Installation, address: str) -> None:
        """That the worker at `address`, which has `other`, reads what this one does."""
        if other.version != self.version:
            versions = f"filecontent {other.version}, and this program has {self.version}"
            raise ClusterError(f"The Dask worker at {address} has {versions}.")
        if lacking := " and ".join(sorted(self.parts - other.parts)):
            raise ClusterError(f"The Dask worker at {address} lacks {lacking}, which is here.")


@cache
def installation() -> Installation:
    parts = {f'the "{name}" extra' for name, its in _EXTRAS.items() if all(map(find_spec, its))}
    if 'the "ocr" extra' in parts and shutil.which("tesseract"):
        parts.add("Tesseract")
    return Installation(resolve_name("filecontent:__version__"), frozenset(parts))


class Request(NamedTuple):
    job: bytes
    numbers: list[int]
    """By which the job names its payloads."""
    limits: dict[str, int]
    needs: Installation


class Reply(NamedTuple):
    outcome: Outcome
    """Its value is still packed."""
    seconds: float = 0
    ends_call: bool = False


@dataclass
class Held:
    """A payload that tells Dask its size."""

    payload: Payload

    def __sizeof__(self) -> int:
        return self.payload.size


def room(memory_limit: int | None, threads: int) -> float:
    """The largest file or result that does not bring a Dask worker near its nanny's limit."""
    return memory_limit // (threads * _COPIES) if memory_limit else float("inf")


def check_room(what: str, size: int, most: float) -> None:
    if size > most:
        limit = f"{byte_size(int(most))} that a Dask worker has room for (--memory-limit)"
        raise LimitError(f"{what} is larger than the {limit}", needed=size, allowed=most)


def serve(packed: bytes, *held: Held) -> Reply:
    from distributed import Reschedule, get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_cancelled() -> None:
        if task.state == "cancelled":  # Dask cannot stop a thread, and only marks its task
            raise Reschedule

    request: Request = pickle.loads(packed)
    payloads = {number: one.payload for number, one in zip(request.numbers, held, strict=True)}
    most = room(worker.memory_manager.memory_limit, worker.state.nthreads)
    job = partial(_packed_result, request.job, payloads, most)
    try:
        request.needs.check(installation(), worker.address)  # it may have joined in mid-run
        (result,) = LocalCall(request.limits, stop_if_cancelled).outcomes([job])
    except FileContentError as error:
        return Reply(Outcome(error=error), ends_call=True)
    if isinstance(result, Exception):
        return Reply(Outcome(error=result, cause=result.__cause__))
    value, seconds = result
    return Reply(Outcome(value), seconds)


def _packed_result(job: bytes, payloads: dict[int, Payload], most: float) -> tuple[bytes, float]:
    """It runs in our own process."""
    start = time.monotonic()
    value = Unpacker(BytesIO(job), payloads).load()()
    OutcomePacker(packed := BytesIO(), payloads).dump(value)
    check_room("what it converts to", packed.tell(), most)
    return packed.getvalue(), time.monotonic() - start
