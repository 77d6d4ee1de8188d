"""Getting the model's reply about one file, at the batch's pace."""

from __future__ import annotations

import threading
from typing import Any

from ..client import Client
from ..client.in_parts import Model, ask_in_parts
from ..client.pace import Pace
from ..errors import RateLimitError
from ..fit import Profile
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..network import BlockingRuntime, finish
from ..providers import provider_of
from .job import Job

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
