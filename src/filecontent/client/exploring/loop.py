"""Asking the model, and running its calls, until it answers or a limit is reached."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ...answers import AnswerType, unfenced
from ...answers.validation import unusable
from ...document.losses import Loss
from ...errors import (
    ContextLengthError,
    DoesNotFitError,
    IncompleteReplyError,
    InvalidInputError,
    InvalidTypeError,
    LostContentError,
    ProviderError,
    UnsupportedFileError,
    UnusableAnswerError,
)
from ...evidence.asking import asking
from ...fit import Profile
from ...fit.room import room_for_prompt
from ...messages.chat_message import ChatMessage
from ...messages.parts import TextContent
from ...providers import provider_of
from ...request import FittedRequest, refuse_losses, with_json_schema
from ...telemetry import progress
from ...telemetry.log import log
from ...telemetry.spans import Span
from ...tools import FileTools
from ...tools.collection import Sources
from ...tools.file_tools import collection_of
from ...tools.results import SIZE
from ..citing import Check, Citing
from ..extraction import total_usage
from ..in_parts import Model
from .calls import is_stuck, run, typed_call, with_typed_call
from .coverage import Coverage
from .opening import LEAST_SIZE, outline_of, outlined, tools_for
from .transcript import CITE_QUERIES, Question, Transcript
from .whole import contents_within

_ASSUMED_ROOM = 28_000
"""Tokens, where the context is not known."""
_FILLED = 0.9
"""Of the room. The rest is for the estimate's error."""
_MOST_IDLE_STEPS = 3
_FOR_TOOLS = ("tool_choice", "parallel_tool_calls")
_NUDGE = "That reply was empty or not valid. Call a tool with a JSON object, or give your answer."
_INSTEAD = "Choose another model, or use ask_in_parts (--in-parts)"
_STOPS = {
    "max_steps": "at the limit on steps",
    "max_total_tokens": "at the limit on tokens",
    "no_progress": "because its calls were repeated or not valid",
    "context": "because its context was full",
}


async def explore(
    model: Model,
    sources: Sources | FileTools,
    question: Question,
    max_steps: int,
    max_total_tokens: int | None,
    params: dict[str, Any],
) -> ChatMessage:
    if not isinstance(question.text, str) or not question.text.strip():
        raise InvalidInputError("The question must be a text that is not blank.")
    if max_steps < 1 or (max_total_tokens is not None and max_total_tokens < 1):
        raise InvalidInputError("max_steps and max_total_tokens must be above zero.")
    if not all(isinstance(message, ChatMessage) for message in question.history):
        raise InvalidTypeError("history is a list of ChatMessage objects.")
    if params.get("tools"):
        raise InvalidInputError("explore has its own tools. To add others, use FileTools and chat.")
    with Span("explore") as span:
        tools = await model.runtime.work(lambda: _tools_of(sources, params))
        run = Exploration(model, await model.profile(), tools, params, max_total_tokens)
        reply = await run.sent_whole(question) or await run.explored(question, max_steps)
        span.describe(lambda: {"filecontent.explore.steps": run.steps})
        return reply


def _tools_of(sources: Sources | FileTools, params: Mapping[str, Any]) -> FileTools:
    if isinstance(sources, FileTools):
        collection_of(sources).refresh()
    else:
        sources = FileTools(sources, params["cache"], ocr=params["ocr"])
    if not (collection := collection_of(sources)).files:
        raise InvalidInputError(f"There are no files to explore. {collection.left_out}".strip())
    return sources


class Exploration:
    """Of one question."""

    transcript: Transcript

    def __init__(
        self,
        model: Model,
        profile: Profile,
        tools: FileTools,
        params: dict[str, Any],
        max_total_tokens: int | None,
    ) -> None:
        self._model, self._profile, self._work = model, profile, model.runtime.work
        self._tools, self._files = tools, collection_of(tools)
        self._schema, self._params = params.get("schema"), with_json_schema(params)
        self._room = int((room_for_prompt(profile, params) or _ASSUMED_ROOM) * _FILLED)
        self._tokens_left = max_total_tokens or float("inf")
        self._replies: list[ChatMessage] = []
        self._last_tokens = self.steps = 0

    async def sent_whole(self, question: Question) -> ChatMessage | None:
        """The reply to one ordinary request, if the files fit it."""
        room = int(min(self._room, self._tokens_left))
        files = await self._work(lambda: contents_within(self._files.files, self._profile, room))
        if files is None:
            return None
        messages = question.messages(files)
        if await self._work(lambda: self._tokens(messages, self._params)) > room:
            return None
        try:
            reply = await self._model.chat(messages, self._params)
        except LostContentError:
            raise
        except DoesNotFitError:
            return None
        if self._files.left_out:
            log.warning("%s", self._files.left_out)
        return reply

    async def explored(self, question: Question, max_steps: int) -> ChatMessage:
        if provider_of(self._model.name)[0].is_embedded:
            raise DoesNotFitError(
                f"The files do not fit {self._model.name}, and the embedded model cannot call "
                f"tools to explore them. {_INSTEAD}."
            )
        outline = await self._work(lambda: outline_of(self._tools, self._size()))
        in_outline = outlined(self._tools, self._size())
        offered = await self._work(lambda: tools_for(self._tools, self._profile))
        has_sql = any(tool["name"] == "sql" for tool in offered)
        given = self._params
        if given.get("cite"):  # from the first step on, since any step may give the answer
            (instruction,), self._params = asking([], given)
            self._schema = self._params.get("schema")
            text = f"{question.text}\n\n{CITE_QUERIES * has_sql}{instruction.text}"
            question = replace(question, text=text)
        self.transcript = Transcript(question, outline, self._params.get("schema"), has_sql)
        ending = await self._steps(offered, max_steps)
        reply = ending if isinstance(ending, ChatMessage) else None
        if reply and self._schema is not None:
            self.transcript.entries.append(reply)
            reply = self._in_form(reply)
        reply = reply or await self._last_request([tool["name"] for tool in offered])
        sent = [finding for finding in self.transcript.findings if finding.was_sent]
        if given.get("cite"):
            from .evidence import Witness

            witness = Witness(self._tools, in_outline, sent, question.history)
            reply = await self._cited(reply, given, lambda c: self._work(partial(witness.check, c)))
        explored = await self._work(lambda: Coverage(self._files, sent).to_dict())
        if isinstance(ending, str):
            explored["stopped"] = ending
            stop = f"The model was stopped {_STOPS[ending]}, and answered from what it had."
            explored["not_read"].insert(0, stop)
        usages = [usage for each in self._replies if (usage := each.meta.get("usage"))]
        reply.meta["explored"] = explored | {"steps": self.steps, "usage": usages}
        if usages:
            reply.meta["usage"] = total_usage(self._replies)
        return reply

    async def _steps(self, offered: list[dict[str, Any]], max_steps: int) -> ChatMessage | str:
        """The model's answer, or why it was stopped."""
        params = self._params | {"schema": None, "tools": offered}
        names, idle = [tool["name"] for tool in offered], 0
        while idle < _MOST_IDLE_STEPS:
            if self.steps == max_steps:
                return "max_steps"
            progress.report("Exploring", self.steps, max_steps)
            try:
                reply = await self._reply(params)
            except ContextLengthError:
                if not self.steps:
                    raise
                return "context"
            except ProviderError as error:
                if not self.steps and error.status in (400, 404) and "tool" in str(error).lower():
                    error.args = (
                        f"{error} (exploring needs a model that calls tools. {_INSTEAD})",
                    )
                raise
            if reply is None:
                return "max_total_tokens"
            self.steps += 1
            reply = with_typed_call(reply, names)
            if calls := reply.tool_calls:
                if is_stuck(calls, self.transcript):
                    break
                self.transcript.entries.append(reply)
                size = self._size(len(calls))
                is_new = await self._work(
                    partial(run, calls, self._tools, names, size, self.transcript)
                )
                idle = 0 if is_new else idle + 1
            elif _is_answer(reply):
                return reply
            else:
                said = ChatMessage.from_assistant("…")  # for hosts whose roles must alternate
                self.transcript.entries += [said, ChatMessage.from_user(_NUDGE)]
                idle += 1
        return "no_progress"

    async def _cited(self, reply: ChatMessage, params: dict[str, Any], check: Check) -> ChatMessage:
        """Missing quotes are asked about once more, if the limit on tokens leaves room."""

        async def again(turns: list[ChatMessage], _: dict[str, Any]) -> ChatMessage:
            said = ChatMessage.from_assistant(reply.text)  # its reasoning is of another request
            return await self._without_tools([said, turns[-1]])

        citing = Citing(again, [], params, check)
        has_room = self._last_tokens <= self._tokens_left
        return await (citing.finished(reply) if has_room else citing.checked(reply))

    async def _without_tools(self, turns: Sequence[ChatMessage] = ()) -> ChatMessage:
        params = {k: v for k, v in self._params.items() if k not in _FOR_TOOLS}
        reply = await self._reply(params, turns)
        assert reply is not None
        return reply

    async def _last_request(self, names: list[str]) -> ChatMessage:
        reply = await self._without_tools()
        if not _is_answer(reply):
            raise unusable("The model gave no answer: its last reply was blank.", reply)
        if (typed := typed_call(reply.text or "", names)) and not typed[0]:
            raise unusable(f"The model wrote a tool call in place of an answer. {_INSTEAD}.", reply)
        return reply

    async def _reply(
        self, params: dict[str, Any], turns: Sequence[ChatMessage] = ()
    ) -> ChatMessage | None:
        """None if a step would leave no tokens for the last request, with one more result."""
        is_step = bool(params.get("tools"))
        await self._work(self._refuse_losses)
        while True:
            messages, tokens = await self._work(lambda: self._fitted(params, turns))
            if is_step and 2 * tokens + self._size() // 2 > self._tokens_left:
                return None
            try:
                reply = await self._model.chat(messages, params)
            except ContextLengthError:
                self._room = int(min(self._room, tokens) * _FILLED)
                if not self.transcript.remove_oldest():
                    raise
                continue
            except IncompleteReplyError as error:  # such as arguments that are not JSON
                if not is_step:
                    raise
                reply = error.partial
            self._replies.append(reply)
            self._last_tokens = (reply.meta.get("usage") or {}).get("total_tokens") or tokens
            self._tokens_left -= self._last_tokens
            for finding in self.transcript.findings:
                finding.was_sent |= not finding.is_removed
            return reply

    def _fitted(
        self, params: dict[str, Any], turns: Sequence[ChatMessage]
    ) -> tuple[list[ChatMessage], int]:
        """The next request and its tokens, without as many old results as it has no room for."""
        spelled = self.transcript.with_calls if params.get("tools") else self.transcript.as_text
        while True:
            tokens = self._tokens(messages := [*spelled(), *turns], params)
            if tokens <= self._room or not self.transcript.remove_oldest():
                return messages, tokens

    def _tokens(self, messages: list[ChatMessage], params: dict[str, Any]) -> int:
        """More than the room, if the model cannot take the messages."""
        params = params | {"strict": False}
        try:
            request = FittedRequest(messages, self._model.name, self._profile, params, dry=True)
        except (DoesNotFitError, UnsupportedFileError):
            return self._room + 1
        return request.planned_tokens()

    def _size(self, results: int = 1) -> int:
        """The bytes of each of so many results. Digits can take a token each."""
        return max(LEAST_SIZE, min(SIZE, self._room // max(2, results + 1)))

    def _refuse_losses(self) -> None:
        """With `strict`, before the model is sent anything more."""
        if not self._params["strict"]:
            return
        coverage = Coverage(self._files, self.transcript.findings)
        can_look = self._profile.sees_images
        lost = [
            (file.name, [loss for loss in losses if not (can_look and loss.is_in_figure)])
            for file, losses in coverage.losses().items()
        ]
        lost += [
            (name, [Loss("files", f"any of it ({why})")])
            for name, why in coverage.readout.unread.items()
        ]
        refuse_losses(lost, self._params["accept_lost"], self._model.name)

    def _in_form(self, reply: ChatMessage) -> ChatMessage | None:
        """The reply, if it is valid under the schema, though nothing enforced that."""
        others = [part for part in reply.parts if not isinstance(part, TextContent)]
        reply = replace(reply, _content=[*others, TextContent(unfenced(reply.text or ""))])
        with suppress(UnusableAnswerError, InvalidInputError):  # or a schema in a vendor's dialect
            AnswerType(self._schema).read(reply)
            return reply
        return None


def _is_answer(reply: ChatMessage) -> bool:
    """A refusal or a reply that was cut off counts, as it does in `chat`."""
    ending = reply.meta["finish_reason"]
    return ending != "error" and (ending != "stop" or bool((reply.text or "").strip()))
