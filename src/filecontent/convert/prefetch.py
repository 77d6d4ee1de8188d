"""Reading the files of an archive or a mail on all cores, before they are asked for.

Each gets a small share of the budget. Its reading is used only if that much is still left in its
turn, so it is what it would have been then. One that fails, or needs more, is read in its turn.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple
from weakref import ref

from .. import limits, workers
from ..data.blob import Blob
from ..data.media_types import names
from ..document.reading import Converted
from ..errors import FileError
from ..readers.budget import Budget
from .blobs import reading_size

_Read = Callable[[Blob, Budget], Converted | None]

_MOST_FILES = 256
_MOST_BYTES = 32 * 1024**2
_JOB_BYTES = 32 * 1024  # less takes hardly longer to read than to hand over
_LEAST_BYTES = 1024  # what even an empty file counts as


class Done(NamedTuple):
    converted: Converted
    before: Budget
    after: Budget


class _BeyondShareError(Exception):
    """No `FileError`, which a reader might put up with."""


@dataclass
class _Share(Budget):
    withheld_bytes: int = 0
    withheld_members: int = 0
    """What the files before this one may spend meanwhile."""

    def check(self, *, size: int = 0, members: int = 0, depth: int = 0) -> None:
        try:
            super().check(
                size=size + self.withheld_bytes,
                members=members + self.withheld_members,
                depth=depth,
            )
        except FileError:
            raise _BeyondShareError from None

    def is_left_in(self, budget: Budget) -> bool:
        return (
            budget.bytes - self.bytes <= self.withheld_bytes
            and budget.members - self.members <= self.withheld_members
        )


class _Task(NamedTuple):
    blob: Blob
    share: _Share
    most: int
    """The size of the largest reading that may come back."""


class Siblings:
    """The files inside one file. It keeps none of them alive."""

    def __init__(self, blobs: Iterable[Blob]) -> None:
        self._waiting = {_key(blob): ref(blob) for blob in blobs}
        self._done: dict[object, tuple[_Share, Converted, Budget]] = {}

    def reading_of(self, blob: Blob, budget: Budget, read: _Read) -> Done | None:
        """None if it must be read now. `read` runs in a worker."""
        if self._waiting.pop(_key(blob), None):
            self._read(self._company_for(blob), budget, read)
        if not (done := self._done.pop(_key(blob), None)):
            return None
        share, converted, after = done
        return Done(converted, share, after) if share.is_left_in(budget) else None

    def _company_for(self, first: Blob) -> list[Blob]:
        """A model may take PDFs as they are, so they wait until one of them is asked for."""
        blobs, size = [first], first.payload.size
        for key, waiting in self._waiting.copy().items():
            blob = waiting()
            if not blob or blob.mime_type == names.PDF != first.mime_type:
                continue
            size += blob.payload.size
            if len(blobs) >= _MOST_FILES or size > _MOST_BYTES:
                break
            self._waiting.pop(key, None)
            blobs.append(blob)
        is_lone_pdf = [blob.mime_type for blob in blobs].count(names.PDF) == 1
        return blobs[1:] if is_lone_pdf else blobs  # alone, its pages have all the cores

    def _read(self, blobs: list[Blob], budget: Budget, read: _Read) -> None:
        if len(blobs) < 2:
            return
        jobs = list(_grouped(_tasks(blobs, budget)))
        try:
            outcomes = workers.run_each(
                [partial(_read_each, read, tasks) for tasks in jobs],
                seconds_each=limits.MAX_SECONDS,
            )
        except FileError:  # a worker was stopped: reading them in turn shows by which file
            self._waiting.clear()
            return
        for tasks, outcome in zip(jobs, outcomes, strict=True):
            for at, (converted, after) in (
                {} if isinstance(outcome, FileError) else outcome
            ).items():
                self._done[_key(tasks[at].blob)] = tasks[at].share, converted, after


def _key(blob: Blob) -> object:
    """It is the same for a copy that has a language."""
    return blob.payload.serial, blob.mime_type, blob.charset, blob.name


def _tasks(blobs: list[Blob], budget: Budget) -> Iterator[_Task]:
    """Half of what is left is shared out, in part evenly and in part by size."""
    total = sum(blob.payload.size for blob in blobs) or 1
    for blob in blobs:
        part = (1 / len(blobs) + blob.payload.size / total) / 4
        share = _Share(budget.bytes, budget.members, budget.characters, budget.depth)
        share.withheld_bytes = int((limits.MAX_EXPANDED_BYTES - budget.bytes) * (1 - part))
        share.withheld_members = int((limits.MAX_MEMBERS - budget.members) * (1 - part))
        yield _Task(blob, share, blob.payload.size + int(limits.MAX_CHARACTERS * part))


def _grouped(tasks: Iterable[_Task]) -> Iterator[list[_Task]]:
    """The largest first, so that the cores end together."""
    job: list[_Task] = []
    size = 0
    for task in sorted(tasks, key=lambda task: -task.blob.payload.size):
        job.append(task)
        if (size := size + task.blob.payload.size + _LEAST_BYTES) >= _JOB_BYTES:
            yield job
            job, size = [], 0
    if job:
        yield job


def _read_each(read: _Read, tasks: list[_Task]) -> dict[int, tuple[Converted, Budget]]:
    """The job. It gives those that went well, by their place."""
    done: dict[int, tuple[Converted, Budget]] = {}
    for at, (blob, share, most) in enumerate(tasks):
        with suppress(FileError, _BeyondShareError):
            converted = read(blob, after := replace(share))
            if converted and reading_size(converted.reading) <= most:
                done[at] = converted, after
    return done
