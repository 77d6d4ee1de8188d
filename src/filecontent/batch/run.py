"""Asking about the files of a batch, some at a time."""

from __future__ import annotations

import hashlib
import json
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..answers import json_schema_of
from ..client import Client
from ..client.parts import Model, ask_in_parts
from ..content import FileContent
from ..convert import LOCKABLE, unlock
from ..errors import (
    AuthenticationError,
    FileContentError,
    FileRefusedError,
    InvalidInputError,
    LockedFileError,
    MissingExtraError,
    ProviderError,
    RateLimitError,
)
from ..finding import Found, Source, find, identity
from ..fit import Profile
from ..loading import check_language, check_type, in_language, load
from ..message import ChatMessage
from ..network import BlockingRuntime, finish
from ..wire.base import present
from .answers import AnswerReader
from .results import Results, recorded, released, withheld

_RATE_LIMIT_ROUNDS = 5
_LONGEST_WAIT = 120
_SAME_ERRORS = 10

_InTurn = Callable[[Callable[[], ChatMessage]], ChatMessage]
"""Makes one request, when the batch's pace allows it."""


@dataclass
class Tally:
    total: int
    answered: int = 0
    failed: int = 0
    resumed: int = 0
    """Those of the answered and failed whose results an earlier run left."""
    left_out: Counter[str] = field(default_factory=Counter, compare=False)
    """By reason, the files in folders and globs that are not in the total."""


def run_batch(
    client: Client,
    sources: Iterable[str | os.PathLike[str]],
    prompt: str,
    output: str | os.PathLike[str],
    *,
    schema: dict[str, Any] | type[Any] | None = None,
    system: str | None = None,
    strict: bool | None = None,
    gitignore: bool = True,
    exclude: Iterable[str] = (),
    concurrency: int = 4,
    requests_per_minute: float | None = None,
    allow_private: bool = False,
    password: str | None = None,
    mime_type: str | None = None,
    language: str | None = None,
    in_parts: bool = False,
    on_progress: Callable[[Tally], None] | None = None,
    **params: Any,
) -> Tally:
    """Ask `prompt` about each file, and write one line of JSON for each to `output`.

    A second run with the same `output` asks only about the files that have no answer yet, or
    have changed. A bad file gets an `error` line. A bad key or model name stops the batch.

    Args:
        sources: Paths, folders, globs and URLs.
        schema: A JSON Schema or a type for the answer, which is validated and written as JSON.
        system: A system message, for every request.
        strict: A file of which anything would be lost gets an error.
        gitignore: In folders and globs, leave out what git ignores.
        exclude: More patterns to leave out of them, as in a `.gitignore`.
        concurrency: How many files are in memory, and requests under way, at a time.
        password: For the PDFs and Office files that are locked.
        mime_type: With a charset, if need be, for the files whose bytes do not tell.
        language: Of the writing in scans and the speech in recordings, such as "ko".
        in_parts: Read a file that does not fit in parts, as `Client.ask_in_parts` does.
        params: As for `Client.chat`.
    """
    if concurrency < 1 or (requests_per_minute is not None and requests_per_minute <= 0):
        raise InvalidInputError("The concurrency and the rate must be above zero.")
    strict = client.strict if strict is None else strict
    check_type(mime_type)
    check_language(language)
    schema = None if schema is None else json_schema_of(schema)
    reader = AnswerReader(schema)
    output = os.fspath(output)
    given = [sources] if isinstance(sources, str | os.PathLike) else sources
    found = find(given, gitignore=gitignore, exclude=exclude)
    found.files = [file for file in found.files if identity(file.location) != identity(output)]
    found.check_any()
    settings = {name: value for name, value in params.items() if name != "max_tokens"}
    settings |= {"mime_type": mime_type} if mime_type else {}
    settings |= {"language": language} if language else {}
    settings |= {"system": system} if system else {}
    asked = json.dumps([client.model, prompt, schema, settings], sort_keys=True, default=str)
    job = hashlib.sha256(asked.encode()).hexdigest()[:12]
    identities = {identity(recorded(source.location)) for source in found.files}
    results = Results(output, job, identities, params.get("max_tokens"))
    pause = 60 / requests_per_minute if requests_per_minute else 0

    def ask(file: FileContent, in_turn: _InTurn) -> ChatMessage:
        async def send(messages: list[ChatMessage], params: dict[str, Any]) -> ChatMessage:
            return in_turn(lambda: client.chat(messages, **params))

        async def profile() -> Profile:
            return client.profile()

        file, given = (
            in_language(file, language),
            params | {"schema": schema} | present(strict=strict),
        )
        try:
            if not in_parts:
                opening = [ChatMessage.from_system(system)] if system else []
                question = ChatMessage.from_user(content_parts=[file, prompt])
                return finish(send([*opening, question], given))
            model = Model(client.model, BlockingRuntime(), profile, send)
            return finish(ask_in_parts(model, file, prompt, system, concurrency, given))
        except LockedFileError:
            if not password or file.mime_type not in LOCKABLE:
                raise
        return ask(unlock(file, password), in_turn)

    def loader(source: Source) -> FileContent:
        return load(source.location, mime_type, allow_private, source.name)

    try:
        batch = _Batch(found, loader, ask, reader, results, bool(strict), pause, on_progress)
        return batch.run(concurrency)
    finally:
        results.close()


class _Batch:
    def __init__(
        self,
        found: Found,
        load: Callable[[Source], FileContent],
        ask: Callable[[FileContent, _InTurn], ChatMessage],
        reader: AnswerReader,
        results: Results,
        strict: bool,
        pause: float,
        on_progress: Callable[[Tally], None] | None,
    ) -> None:
        self._waiting = iter(found.files)
        self._load = load
        self._ask = ask
        self._reader = reader
        self._results = results
        self._strict = strict
        self._pause = pause
        self._on_progress = on_progress
        self._tally = Tally(len(found.files), left_out=found.left_out)
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._next_start = 0.0
        self._had_reply = False
        self._streak: Counter[tuple[int | None, str | None]] = Counter()
        """The provider's errors since its last reply."""
        self._fatal: BaseException | None = None

    def run(self, concurrency: int) -> Tally:
        self._under_way = threading.Semaphore(concurrency)  # a file in parts makes several requests
        if self._on_progress:
            self._on_progress(self._tally)
        # Events, because an interrupted `Thread.join` can leave a thread looking finished.
        finished = [threading.Event() for _ in range(min(concurrency, self._tally.total))]
        for event in finished:
            threading.Thread(target=self._work, args=(event,), daemon=True).start()
        try:
            for event in finished:
                while not event.wait(0.2):  # Windows delivers Ctrl-C only between waits
                    pass
        except KeyboardInterrupt:
            self._stop.set()
            for event in finished:  # the requests under way are paid for, so keep their answers
                event.wait()
            raise
        if self._fatal:
            raise self._fatal
        return self._tally

    def _work(self, finished: threading.Event) -> None:
        try:
            while not self._stop.is_set() and (source := next(self._waiting, None)) is not None:
                self._process(source)
        except _Stopped:
            pass
        except BaseException as error:
            self._halt(error)
        finally:
            finished.set()

    def _halt(self, error: BaseException) -> None:
        self._fatal = self._fatal or error
        self._stop.set()

    def _process(self, source: Source) -> None:
        result: dict[str, Any] = {"source": recorded(source.location)}
        earlier = None
        try:
            file = self._load(source)
            result["sha256"] = file.sha256
            earlier = self._results.paid_for(result["source"], file.sha256)
            if earlier and self._resume(earlier):
                return
            reply = self._ask(file, self._in_turn)
            self._had_reply = True
            self._streak.clear()
            result |= {"usage": reply.meta.get("usage"), "lost": _lost(reply)}
            if "notes" in reply.meta:
                result["parts"] = [delivery["name"] for delivery in reply.meta["report"]]
            if reply.meta["finish_reason"] == "length":
                result["max_tokens"] = self._results.max_tokens
            result["reply"] = reply.text
            result["answer"] = self._reader.answer(reply)
            del result["reply"]
        except FileContentError as error:
            if _is_hopeless(error):
                raise
            result["error"] = str(error)
            # A file that failed before is no news: it must not keep the rest from their turn.
            if not self._results.has_line(result["source"]) and self._is_ominous(error):
                self._halt(error)
        if earlier and "usage" not in result:
            result = withheld(earlier, result["error"])
        # A file that cannot be read today keeps the answer that it already has.
        if "sha256" in result or not self._results.has_answer(result["source"]):
            self._results.add(result)
        self._count(failed="error" in result, resumed=False)

    def _resume(self, earlier: dict[str, Any]) -> bool:
        """Count a result that is paid for, unless it is an answer that `strict` does not allow."""
        result = released(earlier)
        if self._strict and "answer" in result and result.get("lost"):
            return False
        if result != earlier:
            self._results.add(result)
        self._count(failed="error" in result, resumed=True)
        return True

    def _in_turn(self, request: Callable[[], ChatMessage]) -> ChatMessage:
        rounds = 0
        while True:
            try:
                with self._under_way:
                    self._keep_pace()
                    return request()
            except RateLimitError as error:  # the client itself holds the next request back
                rounds += 1
                if rounds == _RATE_LIMIT_ROUNDS or (error.retry_after or 0) > _LONGEST_WAIT:
                    raise

    def _keep_pace(self) -> None:
        with self._lock:
            start = max(self._next_start, time.monotonic())
            self._next_start = start + self._pause
        if self._stop.wait(start - time.monotonic()):
            raise _Stopped

    def _is_ominous(self, error: FileContentError) -> bool:
        """Whether an error that may be about one file now seems to be about all."""
        if not isinstance(error, ProviderError) or isinstance(error, FileRefusedError):
            return False
        self._streak[error.status, error.code] += 1
        # 403 is a bad key to some providers, and a banned file to some gateways.
        is_bad_key = error.status == 403 and not self._had_reply
        return is_bad_key or self._streak[error.status, error.code] >= _SAME_ERRORS

    def _count(self, *, failed: bool, resumed: bool) -> None:
        with self._lock:
            self._tally.failed += failed
            self._tally.answered += not failed
            self._tally.resumed += resumed
            if self._on_progress:
                self._on_progress(self._tally)


class _Stopped(Exception):
    """The batch ended while this file waited for its turn."""


def _lost(reply: ChatMessage) -> list[str]:
    report = reply.meta["report"]
    if len(report) == 1:
        return list(report[0]["lost"])
    return [f"{part['name']}: {loss}" for part in report for loss in part["lost"]]


def _is_hopeless(error: FileContentError) -> bool:
    """Whether every other file is sure to meet the same error."""
    if isinstance(error, RateLimitError):
        return "too large" not in str(error)  # OpenAI's 429 for one file past the tokens per minute
    if isinstance(error, ProviderError):
        is_bad_key = isinstance(error, AuthenticationError) and error.status != 403
        return is_bad_key or error.status == 404
    return isinstance(error, MissingExtraError) and error.name is None
