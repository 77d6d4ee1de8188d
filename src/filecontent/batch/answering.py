"""A real run: asking about a file at the batch's pace, and making a result of the reply."""

from __future__ import annotations

import threading
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from ..answers import AnswerType, whole_text
from ..client import Client
from ..client.citing import against_files, cited, files_of
from ..client.in_parts import Model, ask_in_parts
from ..client.pace import Pace
from ..errors import (
    AuthenticationError,
    FileContentError,
    FileRefusedError,
    ProviderError,
    RateLimitError,
    UnusableAnswerError,
)
from ..fit import Profile
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..network import BlockingRuntime, finish
from ..providers import provider_of
from .job import Job, losses, means
from .results import Result, Results
from .runner import Course, OnProgress
from .tally import Tally

_LONGEST_DETAILS = 1000


class AnswerReader:
    def __init__(self, schema: dict[str, Any] | type[Any] | None) -> None:
        self._form = None if schema is None else AnswerType(schema)
        self.schema = self._form.schema if self._form else None

    def answer(self, reply: ChatMessage) -> Any:
        """The reply's text or, with a schema, its JSON value.

        An error stands where the answer would, so it may quote the reply.
        """
        if reply.meta["finish_reason"] == "content_filter":
            why = reply.meta.get("refusal") or reply.meta.get("provider_finish_reason")
            raise UnusableAnswerError(f"The model refused to answer: {why}")
        if self._form is None:
            return whole_text(reply)
        try:
            return self._form.read_as_json(reply)
        except UnusableAnswerError as error:
            if details := " ".join(error.details.split())[:_LONGEST_DETAILS]:
                error.args = (f"{error} ({details})",)
            raise


_RATE_LIMIT_ROUNDS = 5
_LONGEST_WAIT = 120


class Asker:
    def __init__(
        self,
        client: Client,
        job: Job,
        concurrency: int,
        per_minute: float | None,
        stop: threading.Event,
    ) -> None:
        provider, name = provider_of(client.model)
        self._client = client
        self._job = job
        self._concurrency = concurrency
        self._is_embedded = provider.is_embedded
        self._pace = Pace(concurrency, per_minute, provider.wire.path(name, stream=False), stop)

    def ask(self, file: FileContent) -> ChatMessage:
        asked = self._job.question
        with self._pace.in_force():
            if not self._job.in_parts:
                return finish(self._send(asked.about([file]), asked.params))
            model = Model(self._client.model, BlockingRuntime(), self._profile, self._send)
            return finish(
                ask_in_parts(model, file, asked.text, asked.system, self._concurrency, asked.params)
            )

    async def _profile(self) -> Profile:
        return self._client.profile()

    async def _send(self, messages: list[ChatMessage], params: dict[str, Any]) -> ChatMessage:
        if self._is_embedded:  # it has no `Server` to keep the pace
            if params.get("cite"):  # which may take two requests
                check = against_files(BlockingRuntime(), files_of(messages), params)
                return await cited(self._send, messages, params, check)
            with self._pace.under_way:
                self._pace.wait_for_turn()
                return self._client.chat(messages, **params)
        rounds = 0
        while True:
            try:
                return self._client.chat(messages, **params)
            except RateLimitError as error:  # the client itself holds the next request back
                rounds += 1
                is_futile = error.is_too_large or (error.retry_after or 0) > _LONGEST_WAIT
                if is_futile or rounds == _RATE_LIMIT_ROUNDS:
                    raise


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
        reply = self._job.loader.opened(file, self._asker.ask)
        self._had_reply = True
        self._streak.clear()
        result |= {"usage": reply.meta.get("usage"), "lost": losses(reply.meta["report"])}
        if result["lost"]:
            result["means"] = means(self._job)
            if self._job.strict:
                result["accepted"] = sorted(self._job.accept_lost)
        if "notes" in reply.meta:
            result["parts"] = [delivery["name"] for delivery in reply.meta["report"]]
        if reply.meta["finish_reason"] == "length":
            result["max_tokens"] = self._job.max_tokens
        result["reply"] = reply.text
        result["answer"] = self._reader.answer(reply)
        del result["reply"]
        if self._job.cite:
            result |= {
                "name": file.filename or "",
                "evidence": reply.meta.get("evidence", []),
                "model": self._job.model,
                "time": datetime.now(UTC).isoformat(timespec="seconds"),
            }

    def _is_ominous(self, error: FileContentError) -> bool:
        # A rate limit that gets here is about one file's size.
        is_about_file = isinstance(error, FileRefusedError | RateLimitError)
        if is_about_file or not isinstance(error, ProviderError):
            return False
        self._streak[error.status, error.code] += 1
        # 403 is a bad key to some providers, and a banned file to some gateways.
        is_bad_key = isinstance(error, AuthenticationError) and not self._had_reply
        return is_bad_key or self._streak[error.status, error.code] >= _SAME_ERRORS
