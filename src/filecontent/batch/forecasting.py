"""A dry run: each file is fitted to the model, and its request counted instead of sent."""

from __future__ import annotations

from ..client.parts.planning import Planner
from ..client.parts.prompts import for_reading
from ..content import FileContent
from ..errors import DoesNotFitError
from ..fit import Profile
from ..fit.forms import with_members
from ..prices import spent
from ..request import Request
from .course import Course, OnProgress, losses
from .job import Job
from .results import Result, Results
from .tally import Forecast, Tally


class Forecasting(Course):
    def __init__(
        self, job: Job, results: Results, tally: Tally, on_progress: OnProgress, profile: Profile
    ) -> None:
        super().__init__(job, results, tally, on_progress)
        self._profile = profile
        tally.forecast = self._forecast = Forecast(cost_with_answers=0 if job.max_tokens else None)

    def _ask(self, file: FileContent, result: Result) -> None:
        requests = self._job.opened(file, self._requests)
        tokens = [request.tokens.likely for request in requests]
        forms = with_members([form for request in requests for form in request.fitting.forms])
        is_uncounted = len(requests) > 1 or any(form.is_planned for form in forms)
        lost = losses([part for request in requests for part in request.report.to_dicts()])
        with self._lock:
            sums = self._forecast
            sums.files += 1
            sums.tokens += sum(tokens)
            sums.uncounted += is_uncounted
            for count in tokens:
                sums.cost = self._plus(sums.cost, count, 0)
                most = self._job.max_tokens
                sums.cost_with_answers = self._plus(sums.cost_with_answers, count, most)
            if lost:
                sums.lost[result["source"]] = lost

    def _plus(self, cost: float | None, tokens: int, answer: int | None) -> float | None:
        if cost is None:
            return None
        more = spent(self._job.model, {"prompt_tokens": tokens, "completion_tokens": answer})
        return None if more is None else cost + more

    def _requests(self, file: FileContent) -> list[Request]:
        model, profile, asked = self._job.model, self._profile, self._job.question
        try:
            return [Request(asked.about([file]), model, profile, asked.params, dry=True)]
        except DoesNotFitError:
            if not self._job.in_parts:
                raise
        asked = for_reading(asked, profile)
        parts = Planner(model, profile, asked).parts([file])
        histories = (asked.about([piece.file for piece in part]) for part in parts)
        return [Request(messages, model, profile, asked.params, dry=True) for messages in histories]
