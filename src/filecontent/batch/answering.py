"""A real run: from a reply to a file's result."""

from __future__ import annotations

from collections import Counter

from ..errors import (
    AuthenticationError,
    FileContentError,
    FileRefusedError,
    ProviderError,
    RateLimitError,
)
from ..messages.files import FileContent
from .answers import AnswerReader
from .asking import Asker
from .job import Job
from .losses import losses, means
from .results import Result, Results
from .runner import Course, OnProgress
from .tally import Tally

_SAME_ERRORS = 10


class Answering(Course):
    def __init__(
        self,
        job: Job,
        results: Results,
        tally: Tally,
        on_progress: OnProgress,
        asker: Asker,
        reader: AnswerReader,
    ) -> None:
        super().__init__(job, results, tally, on_progress)
        self._asker = asker
        self._reader = reader
        self._had_reply = False
        self._streak: Counter[tuple[int | None, str | None]] = Counter()
        """The provider's errors since its last reply."""

    def _ask(self, file: FileContent, result: Result) -> None:
        reply = self._job.opened(file, self._asker.ask)
        self._had_reply = True
        self._streak.clear()
        result |= {"usage": reply.meta.get("usage"), "lost": losses(reply.meta["report"])}
        if result["lost"]:
            result["means"] = means(self._job)
        if "notes" in reply.meta:
            result["parts"] = [delivery["name"] for delivery in reply.meta["report"]]
        if reply.meta["finish_reason"] == "length":
            result["max_tokens"] = self._job.max_tokens
        result["reply"] = reply.text
        result["answer"] = self._reader.answer(reply)
        del result["reply"]

    def _is_ominous(self, error: FileContentError) -> bool:
        # A rate limit that gets here is about one file's size.
        is_about_file = isinstance(error, FileRefusedError | RateLimitError)
        if is_about_file or not isinstance(error, ProviderError):
            return False
        self._streak[error.status, error.code] += 1
        # 403 is a bad key to some providers, and a banned file to some gateways.
        is_bad_key = isinstance(error, AuthenticationError) and not self._had_reply
        return is_bad_key or self._streak[error.status, error.code] >= _SAME_ERRORS
