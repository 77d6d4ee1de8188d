"""What of a file an answer lacks, and whether another try would lack less."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import FileError
from ..fit.forms import with_members
from ..messages.files import FileContent
from ..request import Request
from .job import Job
from .results import Result


def losses(report: Sequence[dict[str, Any]]) -> list[str]:
    if len(report) == 1:
        return list(report[0]["lost"])
    return [f"{part['name']}: {loss}" for part in report for loss in part["lost"]]


def planned_losses(requests: Sequence[Request]) -> list[str]:
    return losses([part for request in requests for part in request.report.to_dicts()])


def awaits_recognition(requests: Sequence[Request]) -> bool:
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
