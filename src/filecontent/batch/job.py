"""What is asked about each file of a batch, and whether another try would lose less of it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..client.in_parts.planning import Planner
from ..client.in_parts.prompts import Prompt, for_reading
from ..convert.cache import Folder
from ..convert.loading import Loader
from ..errors import DoesNotFitError, FileError
from ..evidence.asking import asking
from ..fit import Profile
from ..fit.forms import with_members
from ..messages.files import FileContent
from ..request import FittedRequest
from ..sources.finding import Source
from .results import Result
from .unpacking import Unpacked, unpacked


@dataclass(frozen=True, kw_only=True)
class Job:
    model: str
    prompt: str
    system: str | None
    schema: dict[str, Any] | None
    params: dict[str, Any] = field(repr=False)
    strict: bool
    accept_lost: frozenset[str]
    cache: Folder | None
    ocr: bool
    in_parts: bool
    cite: bool
    each_file: bool
    is_excluded: Callable[[str], bool]
    loader: Loader
    profile: Callable[[], Profile]
    """It may ask the server, which a run that only resumes has no need to."""

    @property
    def max_tokens(self) -> int | None:
        return self.params.get("max_tokens")

    @property
    def question(self) -> Prompt:
        params = self.params | {"schema": self.schema, "strict": self.strict, "ocr": self.ocr}
        params |= {"accept_lost": self.accept_lost, "cache": self.cache}
        params |= {"cite": True} if self.cite else {}
        return Prompt(self.prompt, self.system, params)

    def hashes(self) -> tuple[str, str]:
        """Of all that shapes an answer; and as 0.1.0 wrote it, with how the request is sent."""
        return self._hash("max_tokens", "timeout", "extra_headers"), self._hash("max_tokens")

    def _hash(self, *without: str) -> str:
        """Stored results hold it, so its recipe cannot change."""
        settings = {name: value for name, value in self.params.items() if name not in without}
        said = self.loader
        optional = {"mime_type": said.mime_type, "language": said.language, "system": self.system}
        switches = {"cite": self.cite, "each_file": self.each_file}
        settings |= {name: value for name, value in (optional | switches).items() if value}
        asked = [self.model, self.prompt, self.schema, settings]
        spelled = json.dumps(asked, sort_keys=True, default=str)
        return hashlib.sha256(spelled.encode()).hexdigest()[:12]

    def load(self, source: Source) -> FileContent:
        return self.loader.load(source.location, source.name)

    def unpacked(self, file: FileContent) -> Unpacked | None:
        """The files in it, if each is a source of its own."""
        inside = unpacked(file, self.is_excluded) if self.each_file else None
        for member in inside.files.values() if inside else ():
            self.loader.described(member)
        return inside

    def planned(self, file: FileContent) -> list[FittedRequest]:
        """The requests that the file would take, without running OCR or speech."""
        return self.loader.opened(file, self._planned)

    def _planned(self, file: FileContent) -> list[FittedRequest]:
        model, profile, asked = self.model, self.profile(), self.question
        messages, params = asked.about([file]), asked.params
        if self.cite:
            messages, params = asking(messages, params)
        try:
            return [FittedRequest(messages, model, profile, params, dry=True)]
        except DoesNotFitError:
            if not self.in_parts:
                raise
        return planned_parts([file], asked, model, profile)


def planned_parts(
    files: Sequence[FileContent], question: Prompt, model: str, profile: Profile
) -> list[FittedRequest]:
    """A request for each part. Those that combine the answers come on top."""
    asked = for_reading(question, profile)
    parts = Planner(model, profile, asked).parts(files)
    histories = (asked.about([piece.file for piece in part]) for part in parts)
    return [FittedRequest(history, model, profile, asked.params, dry=True) for history in histories]


def losses(report: Sequence[dict[str, Any]]) -> list[str]:
    if len(report) == 1:
        return list(report[0]["lost"])
    return [f"{part['name']}: {loss}" for part in report for loss in part["lost"]]


def planned_losses(requests: Sequence[FittedRequest]) -> list[str]:
    return losses([part for request in requests for part in request.report.to_dicts()])


def awaits_recognition(requests: Sequence[FittedRequest]) -> bool:
    """Whether OCR or a transcript would add to these planned requests."""
    forms = with_members(form for request in requests for form in request.fitting.forms)
    return any(form.is_planned for form in forms)


def means(job: Job) -> list[str]:
    """The ways beside plain text in which a file can reach the model in this run."""
    kinds = (kind.partition("/")[0] for kind in job.profile().types)
    ways = {kind if kind in ("image", "audio", "video") else "document" for kind in kinds}
    return sorted(ways | {"ocr"} if job.ocr else ways)


def new_means(job: Job, earlier: Result) -> set[str]:
    """Those that were not there for an answer that lost something, unless others are gone."""
    if not earlier.get("lost"):
        return set()
    now, then = set(means(job)), set(earlier.get("means", ()))
    return now - then if now - {"ocr"} >= then - {"ocr"} else set()


def is_accepted(job: Job, file: FileContent | None, earlier: Result) -> bool:
    """Whether a strict run accepts what an earlier answer lacks."""
    if "accepted" in earlier and set(earlier["accepted"]) <= job.accept_lost:
        return True
    if not job.accept_lost or file is None:
        return False
    try:
        return set(earlier["lost"]) <= set(planned_losses(job.planned(file)))
    except FileError:
        return False


def would_lose_less(job: Job, file: FileContent, earlier: Result) -> bool:
    try:
        requests = job.planned(file)
    except FileError:
        return False
    lost = planned_losses(requests)
    if awaits_recognition(requests) and not job.profile().sees_images:
        return "means" in earlier and "ocr" in new_means(job, earlier)
    if "means" not in earlier:  # 0.1.0 wrote none, and had other words for some losses
        return len(lost) < len(earlier["lost"])
    return not set(earlier["lost"]) <= set(lost)
