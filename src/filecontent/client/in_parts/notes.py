"""Getting the model's notes on every part, or an error that names the part."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, NamedTuple

from ...answers.validation import unusable, whole_text
from ...errors import (
    ContextLengthError,
    DoesNotFitError,
    FileContentError,
    FileError,
    IncompleteReplyError,
    LimitError,
    shown,
)
from ...fit import Profile
from ...messages.chat_message import ChatMessage
from ...network import Runtime
from ...telemetry import progress
from .planning import Part, Planner, tokens_of
from .prompts import Attachment

_THROUGH = " … "
_ALIKE = 0.9
"""A part with this share of the tokens of one that was too long is not tried."""


class Model(NamedTuple):
    name: str
    runtime: Runtime
    profile: Callable[[], Awaitable[Profile]]
    chat: Callable[[list[ChatMessage], dict[str, Any]], Awaitable[ChatMessage]]


class Note(NamedTuple):
    text: str
    report: list[dict[str, Any]]
    """Of the files that it is about."""
    usage: dict[str, Any] | None


class _Unread(NamedTuple):
    part: Part
    was_cut_off: bool = False


def span(names: Sequence[str]) -> str:
    """One name for a run of files, or a run of runs."""
    if len(names) == 1:
        return names[0]
    return names[0].partition(_THROUGH)[0] + _THROUGH + names[-1].rpartition(_THROUGH)[2]


def _is_blank(reply: ChatMessage) -> bool:
    return reply.meta["finish_reason"] == "stop" and not (reply.text or "").strip()


def _too_many(parts: list[Part], allowed: int) -> LimitError:
    needed, tokens = len(parts) + 1, sum(map(tokens_of, parts))  # one more, for the answer
    error = LimitError(
        f"Reading in parts takes at least {needed:,} requests and about {tokens:,} tokens, and "
        f"max_requests is {allowed:,}. For a question or a sum, explore (--explore) takes a few.",
        limit="max_requests",
        needed=needed,
        allowed=allowed,
    )
    error.tokens = tokens
    return error


class NoteTaker:
    """For one pass over files that are known not to fit one request."""

    def __init__(self, model: Model, planner: Planner, concurrency: int) -> None:
        self._model = model
        self._planner = planner
        self._concurrency = concurrency
        self._too_long = math.inf
        """The fewest tokens, by our estimate, that the model has had no room for."""

    async def notes(
        self, files: Sequence[Attachment], task: str, max_requests: int | None = None
    ) -> list[Note]:
        """In the order of the files. `task` is what a progress bar says."""
        parts = await self._model.runtime.work(lambda: self._planner.parts(files))
        if len(parts) == 1:
            parts = await self._halved(parts[0]) or parts
        if max_requests is not None and len(parts) + 1 > max_requests:
            raise _too_many(parts, max_requests)
        places: list[Note | _Unread] = [_Unread(part) for part in parts]
        planned_for = math.inf
        while unread := [at for at, place in enumerate(places) if isinstance(place, _Unread)]:
            if len(unread) == len(places) and self._too_long < math.inf:
                if self._too_long < planned_for:
                    planned_for = self._too_long
                    places = await self._cut_afresh(files) or places
                unread = [0]  # one part finds a size that fits, for all
            outcomes = await self._outcomes([places[at] for at in unread], task)
            of_place = {unread[index]: outcome for index, outcome in outcomes.items()}
            places = [new for at, old in enumerate(places) for new in of_place.get(at, [old])]
        return [place for place in places if isinstance(place, Note)]

    async def _cut_afresh(self, files: Sequence[Attachment]) -> list[Note | _Unread]:
        """Pieces of the originals are named by their places, as pieces of pieces cannot be."""
        try:
            plan = partial(self._planner.parts, files, int(self._too_long))
            return [_Unread(part) for part in await self._model.runtime.work(plan)]
        except DoesNotFitError:  # something cannot be made so small, and may not need to be
            return []

    async def _outcomes(self, unread: list[Any], task: str) -> dict[int, Sequence[Note | _Unread]]:
        calls = [partial(self._outcome, each) for each in unread]
        outcomes = {}
        progress.report(task, 0, len(calls))
        async with aclosing(self._model.runtime.as_completed(calls, self._concurrency)) as ends:
            async for index, outcome in ends:
                outcomes[index] = outcome
                progress.report(task, len(outcomes), len(calls))
        return outcomes

    async def _outcome(self, unread: _Unread) -> Sequence[Note | _Unread]:
        progress.watcher.set(None)  # for this call alone, whose conversions would take the bar
        try:
            return await self._note_or_halves(*unread)
        except FileContentError as error:
            name = span([piece.alone.name for piece in unread.part])
            if isinstance(error, FileError):
                error.name = error.name or name
            else:
                error.args = (f"{shown(name)}: {error}",)
            raise

    async def _note_or_halves(self, part: Part, was_cut_off: bool) -> Sequence[Note | _Unread]:
        if tokens_of(part) >= self._too_long * _ALIKE and (halves := await self._halved(part)):
            return [_Unread(half, was_cut_off) for half in halves]
        try:
            reply = await self._reply(part)
        except DoesNotFitError as error:
            if isinstance(error, ContextLengthError):
                self._too_long = min(self._too_long, tokens_of(part))
            if not (halves := await self._halved(part)):
                raise
            return [_Unread(half, was_cut_off) for half in halves]
        # Half as much leaves more room for the notes, and less to say.
        is_first_cut = reply.meta["finish_reason"] == "length" and not was_cut_off
        if is_first_cut and (halves := await self._halved(part)):
            return [_Unread(half, True) for half in halves]
        if _is_blank(reply):
            raise unusable("The model gave no notes: its reply was blank.", reply)
        return [Note(whole_text(reply), reply.meta["report"], reply.meta.get("usage"))]

    async def _reply(self, part: Part) -> ChatMessage:
        prompt = self._planner.prompt
        ask = partial(self._model.chat, prompt.about([it.file for it in part]), prompt.params)
        try:
            reply = await ask()
        except IncompleteReplyError:
            return await ask()
        return await ask() if _is_blank(reply) else reply

    async def _halved(self, part: Part) -> list[Part]:
        tokens = int(min(tokens_of(part), self._too_long))
        return await self._model.runtime.work(lambda: self._planner.halved(part, tokens))
