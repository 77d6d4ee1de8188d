"""The files of a batch's results once more, for the review page's crops."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from functools import lru_cache

from ..convert.blobs import blob_of
from ..convert.reading import blocks_for
from ..convert.unlocking import LOCKABLE
from ..errors import FileContentError
from ..messages.files import FileContent
from ..sources.finding import Source, identity
from ..sources.paths import is_url
from .job import Job
from .results import Result, home, recorded
from .unpacking import Unpacked


class Reloader:
    def __init__(self, job: Job, sources: Iterable[Source]) -> None:
        self._job = job
        self._sources = {identity(recorded(source.location)): source for source in sources}
        self._unpacked = lru_cache(maxsize=2)(self._unpack)
        self._lock = threading.Lock()

    def load(self, result: Result) -> FileContent | None:
        """Under the name that its places have. None if it is gone or has changed."""
        try:
            file = self._file(result)
            if file is None or file.sha256 != result.get("sha256"):
                return None
            name = result.get("name", file.filename)
            file = FileContent.from_payload(file.payload, file.mime_type, name, file.extra)
            loader = self._job.loader
            may_be_locked = blob_of(file).mime_type in LOCKABLE and loader.password_for(file)
            return loader.opened(file, _readable) if may_be_locked else file
        except FileContentError:  # the page shows its quotes instead
            return None

    def _file(self, result: Result) -> FileContent | None:
        location = home(result)
        if location not in self._sources and is_url(location):  # only this run's are fetched
            return None
        source = self._sources.get(location) or Source(location, None)
        if "member" not in result:
            return self._job.load(source)
        with self._lock:  # so that threads do not each unpack it
            inside = self._unpacked(source)
        return inside.files.get(result["member"]) if inside else None

    def _unpack(self, source: Source) -> Unpacked | None:
        return self._job.unpacked(self._job.load(source))


def _readable(file: FileContent) -> FileContent:
    blocks_for(blob_of(file))
    return file
