"""A dry run: each file is fitted to the model, and its request counted instead of sent."""

from __future__ import annotations

from ..messages.files import FileContent
from ..models.prices import spent
from .job import Job, awaits_recognition, planned_losses
from .results import Result, Results, content_key
from .runner import Course, OnProgress
from .tally import Forecast, Tally


class Forecasting(Course):
    def __init__(self, job: Job, results: Results, tally: Tally, on_progress: OnProgress) -> None:
        super().__init__(job, results, tally, on_progress)
        self._counted: dict[tuple[str, str], Result] = {}
        tally.forecast = self._forecast = Forecast(cost_with_answers=0 if job.max_tokens else None)

    def _twin(self, result: Result) -> Result | None:
        return super()._twin(result) or self._counted.get(content_key(result))

    def _ask(self, file: FileContent, result: Result) -> None:
        requests = self._job.planned(file)
        tokens = [request.tokens.likely for request in requests]
        is_uncounted = len(requests) > 1 or awaits_recognition(requests)
        lost = planned_losses(requests)
        self._counted[content_key(result)] = result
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
