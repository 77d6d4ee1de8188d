"""From messages to turns: each file's content in its place, or in the nearest legal one."""

from __future__ import annotations

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..document import markers
from ..errors import InvalidInputError, InvalidTypeError
from ..messages.chat_message import ChatMessage, ChatRole
from ..messages.files import FileContent, ImageContent
from ..messages.parts import ReasoningContent, TextContent, ToolCall, ToolCallResult
from ..models.profile import Profile
from .turns import Media, Result, Turn, TurnText

Content = list[TurnText | Media]
UserPart = str | os.PathLike[str] | TextContent | FileContent | ImageContent
Messages = str | Sequence[ChatMessage | UserPart]  # mypy infers no mixed list for two sequences
"""A history, or the text or the parts of one user message."""


def as_list(messages: Messages) -> list[Any]:
    is_many = isinstance(messages, Iterable) and not isinstance(messages, str)
    return list(messages) if is_many else [messages]


def checked_messages(messages: Messages) -> list[ChatMessage]:
    """The history, with each path loaded. A string is always text, and never names a file."""
    listed = as_list(messages)
    if listed and all(map(_is_user_part, listed)):
        parts = [FileContent.from_file_path(p) if isinstance(p, os.PathLike) else p for p in listed]
        return [ChatMessage.from_user(content_parts=parts)]
    if not listed:
        raise InvalidInputError("There are no messages to send.")
    for message in listed:
        if not isinstance(message, ChatMessage):
            kind = f"{type(message).__module__}.{type(message).__name__}"
            raise InvalidTypeError(
                f"Expected filecontent's ChatMessage objects, not {kind}. "
                "Or give only the parts of one message: texts, paths and files."
            )
    return listed


def _is_user_part(item: object) -> bool:
    return isinstance(item, str | os.PathLike | TextContent | FileContent | ImageContent)


def turns_of(
    messages: Sequence[ChatMessage], contents: Iterator[Content], profile: Profile
) -> list[Turn]:
    """`contents` gives what stands for each attachment, in the order of the history."""
    builder = _Builder(contents, profile)
    for message in messages:
        builder.add(message)
    builder.end_tool_results()
    # Without its blank last message, a history would ask the model to go on with its own turn.
    last = builder.turns[-1].role if builder.turns else None
    if last is None or (messages[-1].role is ChatRole.USER and last is not ChatRole.USER):
        raise InvalidInputError("The last message is blank: there is nothing to ask.")
    return builder.turns


class _Builder:
    def __init__(self, contents: Iterator[Content], profile: Profile) -> None:
        self.turns: list[Turn] = []
        self._contents = contents
        self._profile = profile
        self._after_results: Content = []
        self._made_ids: defaultdict[str, deque[str]] = defaultdict(deque)
        self._calls = 0

    def add(self, message: ChatMessage) -> None:
        role = message.role
        own: list[Any] = []
        moved: Content = []
        for part in message.parts:
            if isinstance(part, TextContent):
                if part.text and not part.text.isspace():  # some APIs reject blank text
                    own.append(TurnText(part.text))
            elif isinstance(part, (FileContent, ImageContent)):
                (own if role is ChatRole.USER else moved).extend(next(self._contents))
            elif isinstance(part, ToolCallResult):
                self._add_result(part, message.meta)
            elif isinstance(part, ToolCall):
                own.append(self._with_id(part))
            elif isinstance(part, ReasoningContent):
                own += [part] if role is ChatRole.ASSISTANT else []
            else:
                raise InvalidTypeError(f"A message cannot hold a {type(part).__name__}.")
        if role is ChatRole.TOOL:
            self._after_results += own + moved
            return
        self.end_tool_results()
        # Only user turns take files. An assistant's go first: its calls' results must come next.
        if moved and role is ChatRole.ASSISTANT:
            self._add_user_turn(
                [TurnText("[The assistant's next message has these files]"), *moved]
            )
        if own:
            self.turns.append(Turn(role, own, message.name, message.meta))
        if moved and role is ChatRole.SYSTEM:
            self._add_user_turn([TurnText("[The system message has these files]"), *moved])

    def end_tool_results(self) -> None:
        if self._after_results:
            self._add_user_turn(self._after_results)
            self._after_results = []

    def _add_user_turn(self, content: Content) -> None:
        self.turns.append(Turn(ChatRole.USER, content))

    def _with_id(self, call: ToolCall) -> ToolCall:
        """Some APIs give calls no id. Others need one to pair a call with its result."""
        self._calls += 1
        if call.id:
            return call
        made = f"call{self._calls:05}"
        self._made_ids[call.tool_name].append(made)
        return replace(call, id=made)

    def _add_result(self, answer: ToolCallResult, meta: dict[str, Any]) -> None:
        call = answer.origin
        if not call.id:
            waiting = self._made_ids[call.tool_name]
            call = replace(call, id=waiting.popleft() if waiting else "call00000")
        parts: Content = []
        for part in answer.parts:
            if isinstance(part, TextContent):
                parts += [TurnText(part.text)] if part.text.strip() else []
            elif all(map(self._may_be_in_result, content := next(self._contents))):
                parts += content
            else:
                parts.append(TurnText("[A file from this result follows in the next user message]"))
                tool = markers.quoted(call.tool_name)
                self._after_results += [TurnText(f"[From the result of the tool {tool}]"), *content]
        self.turns.append(Turn(ChatRole.TOOL, [Result(call, parts, answer.error)], meta=meta))

    def _may_be_in_result(self, part: TurnText | Media) -> bool:
        if isinstance(part, TurnText):
            return True
        limit = self._profile.max_tool_result_bytes
        is_small = limit is None or part.payload.size <= limit
        return is_small and part.mime_type in self._profile.tool_result_types
