"""The course of one file through a batch, real or dry: resumed, failed or asked about."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from weakref import WeakValueDictionary

from ..errors import (
    AuthenticationError,
    ClusterError,
    FileContentError,
    LimitError,
    MissingExtraError,
    ProviderError,
    RateLimitError,
)
from ..messages.files import FileContent
from ..sources import buckets
from ..sources.finding import Source
from .citations import needs_a_look
from .job import Job, is_accepted, new_means, would_lose_less
from .results import Result, Results, as_copy, content_key, recorded, released, withheld
from .tally import Tally
from .unpacking import Unpacked

OnProgress = Callable[[Tally], None] | None
Spread = Callable[[Sequence[Callable[[], None]]], None]
"""Does these tasks, several at a time."""

_NOT_REACHED = "The batch was stopped before this file: run it again to resume."


class Course(ABC):
    def __init__(self, job: Job, results: Results, tally: Tally, on_progress: OnProgress) -> None:
        self._job = job
        self._results = results
        self._tally = tally
        self._on_progress = on_progress
        self._lock = threading.Lock()
        self._turns = WeakValueDictionary[tuple[str, str], threading.Lock]()
        self._inner: dict[str, list[str]] = {}
        """By each mail or archive that was opened, the sources in it."""

    @abstractmethod
    def _ask(self, file: FileContent, result: Result) -> None:
        """Fill in the result of a file that has no answer yet."""

    def _is_ominous(self, error: FileContentError) -> bool:
        """Whether an error that may be about one file now seems to be about all."""
        return False

    def take(self, spread: Spread, source: Source) -> None:
        name = recorded(source.location)
        if inside := self._take(source, {"source": name}):
            self._open(name, inside)
            spread([partial(self._take_member, name, *member) for member in inside.files.items()])

    def _open(self, name: str, inside: Unpacked) -> None:
        self._results.opened(name, inside.files)
        with self._lock:
            self._inner[name] = [f"{name}/{path}" for path in inside.files]
            self._tally.total += len(inside.files) + bool(inside.unread) - 1
            self._tally.left_out += inside.left_out
        if inside.unread:
            self._fail({"source": name}, None, f"Not unpacked: {'; '.join(inside.unread)}")

    def _take_member(self, outer: str, path: str, file: FileContent) -> None:
        name = f"{outer}/{path}"
        self._take(Source(name, file.filename), {"source": name, "member": path}, file)

    def _take(
        self, source: Source, result: Result, member: FileContent | None = None
    ) -> Unpacked | None:
        """Gives the files in it, if they are to be taken in its place."""
        earlier, is_resumed = None, True
        try:
            if member or not (earlier := self._current_version(source, result)):
                file = member or self._job.load(source)
                if not member and (inside := self._job.unpacked(file)):
                    return inside
                result["sha256"] = file.sha256
                earlier = self._results.paid_for(result, file.filename or "")
                if not (earlier and self._stands(earlier, file)):
                    is_resumed = False
                    self._answer(file, result)
        except MemoryError:
            error = LimitError("there is not enough memory for it", source.name)
            self._fail(result, earlier, str(error))
        except FileContentError as error:
            if _is_hopeless(error) or "answer" in result:  # an answer that could not be written
                raise
            # A file that failed before is no news: it must not keep the rest from their turn.
            is_new = not self._results.has_line(result["source"])
            self._fail(result, earlier, str(error))
            if is_new and self._is_ominous(error):
                raise
        else:
            if earlier and is_resumed:
                self._resume(earlier, result)
            else:
                self._count(result, resumed=False)
        return None

    def not_reached(self, sources: Sequence[Source]) -> list[Result]:
        """Stand-ins for the files without a line, so that no table looks complete that is not."""
        outer = (recorded(source.location) for source in sources)
        names = (name for it in outer for name in self._inner.get(it, [it]))
        missing = (it for it in names if not self._results.has_line(it))
        return [{"source": name, "error": _NOT_REACHED} for name in missing]

    def _fail(self, result: Result, earlier: Result | None, error: str) -> None:
        result["error"] = error
        if earlier and "usage" not in result:
            result = withheld(earlier, error)
        # A file that cannot be read today keeps the answer that it already has.
        if "sha256" in result or not self._results.has_answer(result["source"]):
            self._results.add(result)
        self._count(result, resumed=False)

    def _current_version(self, source: Source, result: Result) -> Result | None:
        """The line that stands for an object in a bucket, which then need not be fetched."""
        if buckets.is_bucket(source.location) and (version := buckets.version_of(source.location)):
            result["version"] = version
            earlier = self._results.paid_for_version(result["source"], version)
            if earlier and self._stands(earlier, None):
                return earlier
        return None

    def _stands(self, earlier: Result, file: FileContent | None) -> bool:
        """A result that is paid for does, unless this run must or can lose less of the file."""
        has_lost = "answer" in released(earlier) and earlier.get("lost")
        if self._job.strict and has_lost and not is_accepted(self._job, file, earlier):
            return False
        if not new_means(self._job, earlier):
            return True
        return file is not None and not would_lose_less(self._job, file, earlier)

    def _twin(self, result: Result) -> Result | None:
        """The answer about another file with the same content."""
        return self._results.twin_of(result)

    def _answer(self, file: FileContent, result: Result) -> None:
        """Identical files take turns, so that only the first is paid for."""
        with self._lock:
            turn = self._turns.setdefault(content_key(result), threading.Lock())
        with turn:
            if (twin := self._twin(result)) and self._stands(twin, file):
                result |= as_copy(twin, file.filename or "")
            else:
                self._ask(file, result)
            self._results.add(result)

    def _resume(self, earlier: Result, found: Result) -> None:
        result = released(earlier) | ({"version": found["version"]} if "version" in found else {})
        if untried := new_means(self._job, earlier):  # they were no help, which is now known
            result["means"] = sorted({*untried, *earlier.get("means", ())})
        if result != earlier:
            self._results.add(result)
        self._count(result, resumed=True)

    def _count(self, result: Result, *, resumed: bool) -> None:
        with self._lock:
            self._tally.failed += "error" in result
            self._tally.answered += "error" not in result
            self._tally.resumed += resumed
            self._tally.identical += "same_as" in result and not resumed
            self._tally.to_check += needs_a_look(result)
            if self._tally.forecast and "error" in result:
                self._tally.forecast.errors[result["source"]] = result["error"]
            if self._on_progress:
                self._on_progress(self._tally)


def _is_hopeless(error: FileContentError) -> bool:
    """Whether every other file is sure to meet the same error."""
    if isinstance(error, RateLimitError):
        return not error.is_too_large
    if isinstance(error, ProviderError):
        is_bad_key = isinstance(error, AuthenticationError) and error.status != 403
        return is_bad_key or error.status == 404
    lacks_extra = isinstance(error, MissingExtraError) and error.name is None
    return lacks_extra or isinstance(error, ClusterError)
