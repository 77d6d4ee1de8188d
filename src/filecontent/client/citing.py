"""`cite=True`: ask for quotes, check them, and ask once more about those that are missing."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..answers import AnswerType
from ..convert.cache import caching
from ..errors import FileContentError, IncompleteReplyError, InvalidInputError, UnusableAnswerError
from ..evidence import fields, prose
from ..evidence.asking import asking
from ..evidence.model import Claim, Evidence
from ..messages.chat_message import ChatMessage
from ..messages.parts import Attachment, TextContent
from ..network import Runtime
from ..request import with_json_schema
from ..telemetry.log import log
from ..wire.draft import CUT_SHORT
from .extraction import total_usage

Chat = Callable[[list[ChatMessage], dict[str, Any]], Awaitable[ChatMessage]]
Check = Callable[[Sequence[Claim]], Awaitable[list[Evidence]]]
"""Gives the evidence for each claim, in their order."""

_MOST_NAMED = 30


def files_of(messages: Sequence[ChatMessage]) -> list[Attachment]:
    return list({id(file): file for one in messages for file in one.attachments()}.values())


def against_files(
    runtime: Runtime, files: Sequence[Attachment], params: Mapping[str, Any]
) -> Check:
    """Checks claims against the files, away from the event loop."""

    @cache
    def checker() -> Callable[[Sequence[Claim]], list[Evidence]]:
        from ..evidence.checking import Checker

        return Checker(files, params.get("ocr", True)).check

    def check(claims: Sequence[Claim]) -> list[Evidence]:
        if not files:
            return [Evidence(claim.quote, (), "unchecked") for claim in claims]
        with caching(params.get("cache")):
            return checker()(claims)

    return lambda claims: runtime.work(lambda: check(claims))


async def cited(
    chat: Chat, messages: Sequence[ChatMessage], params: Mapping[str, Any], check: Check
) -> ChatMessage:
    """The reply, with its `meta["evidence"]`. `chat` sends one ordinary request."""
    citing = Citing(chat, messages, params, check)
    return await citing.finished(await chat(citing.messages, citing.params))


class Citing:
    """One question. Send its `messages` and `params`, and give the reply to `finished`."""

    def __init__(
        self,
        chat: Chat,
        messages: Sequence[ChatMessage],
        params: Mapping[str, Any],
        check: Check,
        form: AnswerType | None = None,
    ) -> None:
        """`form` judges an answer, where the schema alone does not."""
        self._chat, self._check, self._form = chat, check, form
        self._schema = with_json_schema(dict(params)).get("schema")
        self.messages, self.params = asking(messages, params)

    async def pieces(
        self, pieces: AsyncGenerator[str | ChatMessage], stream: bool
    ) -> AsyncGenerator[str | ChatMessage]:
        """Prose passes as it comes. JSON is held back, since a value may yet be corrected."""
        holder, is_prose = prose.Holder(), self._schema is None
        async with aclosing(pieces):
            async for piece in pieces:
                if isinstance(piece, ChatMessage):
                    reply = await self.finished(piece, is_shown=stream and is_prose)
                    yield (reply.text or "")[holder.given :]
                    yield reply
                elif not piece or is_prose:
                    yield holder.passed(piece)

    async def checked(self, reply: ChatMessage) -> ChatMessage:
        """The reply without its quotes, and with their evidence. Nothing is sent."""
        return (await self._read(reply)).message([reply])

    async def finished(self, reply: ChatMessage, is_shown: bool = False) -> ChatMessage:
        """`checked`, after one more request if a quote is missing. Text that `is_shown` stays."""
        first = await self._read(reply)
        if not first.missing or not self._is_usable(first):
            return first.message([reply])
        question = ChatMessage.from_user(self._question(first, is_shown))
        try:
            again = await self._chat([*self.messages, reply, question], self.params)
        except FileContentError as error:
            log.warning("Asking again for missing quotes failed: %s", type(error).__name__)
            partial = error.partial if isinstance(error, IncompleteReplyError) else None
            return first.message([reply, partial] if partial else [reply])
        second = await (self._requoted(first, again) if is_shown else self._read(again))
        is_better = self._is_usable(second) and len(second.missing) < len(first.missing)
        return (second if is_better else first).message([reply, again])

    async def _read(self, reply: ChatMessage) -> _Answer:
        text = reply.text or ""
        if not text or not _is_whole(reply):
            return _Answer(reply, text, [])
        if self._schema is not None:
            text, claims = fields.parted(text, self._schema)
            labels = [{"field": claim.field} for claim in claims]
            return _Answer(reply, text, await self._evidence(claims, labels))
        text, quotes = prose.parted(text)
        own = dict.fromkeys(prose.of_vendor(reply.meta.get("citations") or ()))
        last = max((number for number, _ in quotes), default=0)
        quotes += enumerate(own, last + 1)
        return _Answer(reply, text, await self._numbered(quotes))

    async def _requoted(self, first: _Answer, again: ChatMessage) -> _Answer:
        given = dict(prose.quotes_in(again.text or "")) if _is_whole(again) else {}
        quotes = [
            (
                one["number"],
                given.get(one["number"], one["quote"]) if _is_missing(one) else one["quote"],
            )
            for one in first.evidence
        ]
        return _Answer(first.reply, first.text, await self._numbered(quotes))

    async def _numbered(self, quotes: prose.Quotes) -> list[dict[str, Any]]:
        claims = [Claim(quote) for _, quote in quotes]
        return await self._evidence(claims, [{"number": number} for number, _ in quotes])

    async def _evidence(
        self, claims: Sequence[Claim], labels: Sequence[dict[str, Any]]
    ) -> list[dict[str, Any]]:
        checked = await self._check(claims) if claims else []
        return [label | one.to_dict() for label, one in zip(labels, checked, strict=True)]

    def _is_usable(self, answer: _Answer) -> bool:
        if self._schema is None or not _is_whole(answer.reply):
            return bool(answer.evidence)
        try:
            (self._form or AnswerType(self._schema)).read(answer.message([]))
        except UnusableAnswerError:
            return False
        except InvalidInputError:  # a vendor's own dialect, which only that vendor can judge
            return bool(answer.evidence)
        return True

    def _question(self, answer: _Answer, is_shown: bool) -> str:
        lines = [
            f"{one.get('field', [one.get('number')])} "
            + (f'"{one["quote"]}"' if one["quote"] else "(no quote)")
            for one in answer.missing[:_MOST_NAMED]
        ]
        if more := len(answer.missing) - len(lines):
            lines.append(f"and {more} more")
        if is_shown:
            task = (
                'For each, give only a line such as [1] "words copied exactly from the file". '
                "Leave it out if the files do not say what you said."
            )
        else:
            task = (
                "Give the whole answer again in the same form, with each quote copied exactly. "
                "Correct whatever the files do not bear out."
            )
        return "\n".join(["These quotes are not in the files:", *lines, task])


@dataclass(frozen=True)
class _Answer:
    reply: ChatMessage
    text: str
    evidence: list[dict[str, Any]]

    @property
    def missing(self) -> list[dict[str, Any]]:
        return [one for one in self.evidence if _is_missing(one)]

    def message(self, replies: list[ChatMessage]) -> ChatMessage:
        """For the caller, with the usage of all the `replies` that it took."""
        reply = self.reply
        parts = [TextContent(self.text) if isinstance(p, TextContent) else p for p in reply.parts]
        meta = reply.meta | {"evidence": self.evidence}
        if len(replies) > 1 and (usage := total_usage(replies)):
            meta["usage"] = usage
        return ChatMessage(reply.role, parts, reply.name, meta)


def _is_missing(evidence: Mapping[str, Any]) -> bool:
    return bool(evidence["status"] == "missing")


def _is_whole(reply: ChatMessage) -> bool:
    return reply.meta.get("finish_reason") not in CUT_SHORT and not reply.tool_calls
