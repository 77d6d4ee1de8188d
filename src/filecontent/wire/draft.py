"""A reply as it takes shape, from one response or from a stream of events."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson

from ..messages.chat_message import ChatMessage, ChatRole
from ..messages.files import FileContent
from ..messages.parts import Part, ReasoningContent, TextContent, ToolCall
from .thinking import ORDER, PREFIX, fingerprint

FAILED = "error"
PAUSED = "pause_turn"
CUT_SHORT = ("length", "content_filter", FAILED, PAUSED)
"""The finish reasons of a reply that is not whole. With any other, all that came is kept."""


@dataclass
class CallDraft:
    name: str = ""
    id: str | None = None
    arguments: dict[str, Any] | None = None
    argument_text: list[str] = field(default_factory=list)
    extra: dict[str, Any] | None = None

    def finished(self) -> ToolCall | None:
        """None if the arguments are not a whole JSON object."""
        try:
            text = "".join(self.argument_text)
            arguments = orjson.loads(text) if text.strip() else self.arguments or {}
        except orjson.JSONDecodeError:
            return None
        is_object = isinstance(arguments, dict)
        return ToolCall(self.name, arguments, self.id, self.extra) if is_object else None


@dataclass
class ThoughtDraft:
    text: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)


class Draft:
    def __init__(self) -> None:
        self.text: list[str] = []
        self.calls: defaultdict[Hashable, CallDraft] = defaultdict(CallDraft)
        self.thoughts: defaultdict[Hashable, ThoughtDraft] = defaultdict(ThoughtDraft)
        self.files: list[FileContent] = []
        self.order: dict[int, dict[str, Any]] = {}
        """Each block's kind, by index, for the APIs that want a reply back as they gave it."""
        self.meta: dict[str, Any] = {}
        self.notes: dict[str, Any] = {}
        """What a wire format has to remember from one event to the next."""
        self.finish_reason: str | None = None
        """Set only when the provider has said that the reply is over."""

    def say(self, text: object) -> None:
        if not isinstance(text, str | None):
            raise TypeError
        if text:
            self.text.append(text)

    def say_in(self, index: int, text: str | None) -> None:
        """`say`, as part of the block with this index."""
        self.say(text)
        if text:
            self.order.setdefault(index, {"kind": "text", "length": 0})["length"] += len(text)

    def bind(self, body: dict[str, Any]) -> None:
        """Keep with Claude's reasoning a fingerprint of the request that it answers."""
        if self.order and self.thoughts:
            prefix = fingerprint(body)
            for thought in self.thoughts.values():
                thought.extra[PREFIX] = prefix

    def _order_matters(self) -> bool:
        kinds = [step["kind"] for step in self.order.values()]
        if "reasoning" not in kinds:
            return "server" in kinds
        usual = ["reasoning"] * len(self.thoughts) + ["text"] * bool(self.text)
        return kinds != usual + ["tool_call"] * len(self.calls)

    def refuse(self, text: str | None) -> None:
        if text:
            self.meta["refusal"] = self.meta.get("refusal", "") + text

    def cite(self, citations: list[Any] | None) -> None:
        if citations:
            self.meta.setdefault("citations", []).extend(citations)

    def identify(self, model: str | None, reply_id: str | None) -> None:
        self.meta |= {key: value for key, value in (("model", model), ("id", reply_id)) if value}

    def count(
        self,
        prompt: int | None,
        completion: int | None,
        cached: int | None = None,
        written: int | None = None,
    ) -> None:
        """`prompt` includes what the cache gave or was given, and `completion` the reasoning."""
        prompt, completion = prompt or 0, completion or 0
        self.meta["usage"] = {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
            "cached_tokens": cached or 0,
        }
        if written:
            self.meta["usage"]["cache_write_tokens"] = written

    def end(self, reason: str | None, meanings: Mapping[str, str]) -> None:
        """Record the provider's reason for stopping. One that is unknown stays as it is."""
        if reason:
            self.meta["provider_finish_reason"] = reason
            self.finish_reason = meanings.get(reason) or meanings.get(reason.lower(), reason)

    def message(self) -> ChatMessage:
        """What has arrived. Its finish reason is "error" unless the reply ended properly."""
        calls = [call.finished() for call in self.calls.values()]
        reason = self.finish_reason or FAILED
        if reason not in CUT_SHORT:
            if "refusal" in self.meta:
                reason = "content_filter"
            elif calls:
                reason = "tool_calls" if all(calls) else FAILED
        elif calls:  # even arguments that parse may be only the start of what was meant
            calls.pop()
        parts: list[Part] = [
            ReasoningContent("".join(thought.text), thought.extra)
            for thought in self.thoughts.values()
        ]
        parts += [TextContent("".join(self.text))] if self.text else []
        parts += self.files
        parts += filter(None, calls)
        meta = self.meta | {"finish_reason": reason}
        # A reply that was cut may hold a server's call without its result, which is rejected.
        if (reason == PAUSED or reason not in CUT_SHORT) and self._order_matters():
            meta[ORDER] = list(self.order.values())
        return ChatMessage(ChatRole.ASSISTANT, parts, None, meta)
