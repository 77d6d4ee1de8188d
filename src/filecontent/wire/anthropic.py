"""Anthropic's Messages API."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, ClassVar

import orjson

from ..document.markers import printable
from ..fit import Media, Result, Turn, TurnText, content_of
from ..messages.chat_message import ChatRole
from ..messages.parts import ReasoningContent, TextContent, ToolCall
from .base import (
    Call,
    Function,
    Json,
    Wire,
    alternating,
    cache_marked,
    labelled,
    present,
    system_text,
)
from .body import Base64, joined
from .draft import FAILED, PAUSED, CallDraft, Draft, ThoughtDraft
from .schemas import claude_enforces, for_claude
from .thinking import Thinking, drop_stale_thinking, in_order, without_thinking

_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
    "schema_enforcement_failed": FAILED,
}
_MAX_TITLE = 200
# Today's version of the API, and with it the SDK, rejects these. The one before takes them,
# for models up to Claude 4.6.
_SAMPLING_PARAMS = ("temperature", "top_p", "top_k")
_VERSION_WITH_SAMPLING = "2023-06-01"
_USUAL_OUTPUT = 8192
# The SDK refuses more without streaming: the reply might take over ten minutes, in which an idle
# connection is often dropped. For the slow Opus 4 and 4.1 it allows only the usual.
_LONGEST_UNSTREAMED = 21_333
_SLOW_MODELS = r"opus-4(-[01]\b|[-@]2025)|4-opus"


class Anthropic(Wire):
    has_documents = True
    places: ClassVar[dict[str, str]] = {"stop": "stop_sequences"}
    call_id_pattern = r"[\w-]{1,128}"

    def path(self, model: str, stream: bool) -> str:
        return "/v1/messages"

    def body(self, call: Call) -> Json:
        body = super().body(call)
        drop_stale_thinking(body, call.profile.binds_thinking, call.params)
        return body

    def recovery(self, said: str, params: Mapping[str, Any]) -> Json | None:
        return without_thinking(said, params)

    def conversation(self, call: Call) -> Json:
        turns = call.turns
        if paused := call.params.get("_paused"):
            turns = [*turns, paused]
        speller = _Speller(self, turns)
        messages = alternating(turns, lambda t: speller.blocks(in_order(t)), "assistant", "content")
        max_tokens = output_limit(call, call.params.get("thinking")) or (
            4096 if call.model.startswith("claude-3") else _USUAL_OUTPUT
        )
        system = system_text(call.turns)
        return present(model=call.model, max_tokens=max_tokens, system=system, messages=messages)

    def continuation(self, draft: Draft) -> Json | None:
        """The server pauses a long run of its own tools, and goes on when given the turn back."""
        if draft.finish_reason != PAUSED:
            return None
        reply = draft.message()
        parts = [TurnText(p.text) if isinstance(p, TextContent) else p for p in reply.parts]
        paused = Turn(ChatRole.ASSISTANT, parts, meta=reply.meta)
        return present(_paused=paused, container=draft.notes.get("container"))

    def headers(self, body: Json) -> dict[str, str]:
        samples = not body.keys().isdisjoint(_SAMPLING_PARAMS)
        return {"anthropic-version": _VERSION_WITH_SAMPLING} if samples else {}

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        kwargs = super().sdk_kwargs(model, body)
        if sampling := {name: kwargs.pop(name) for name in _SAMPLING_PARAMS if name in kwargs}:
            kwargs |= {"extra_body": sampling, "extra_headers": self.headers(body)}
        return kwargs

    def can_enforce(self, call: Call, tools: list[Json], answer: Json | None = None) -> bool:
        profile = call.profile
        return profile.takes_schema and claude_enforces(tools, answer, profile.schema_limits)

    def schema(self, schema: Json) -> Json:
        return {"output_config": {"format": {"type": "json_schema", "schema": for_claude(schema)}}}

    def tools(self, tools: list[Function | Json]) -> Json:
        return {"tools": [spelled_tool(t) if isinstance(t, Function) else t for t in tools]}

    def read(self, response: Json, draft: Draft) -> None:
        _begin(response, draft)
        for index, block in enumerate(response["content"], draft.notes["first"]):
            _read_block(index, block, draft)
        _read_stop({"stop_reason": "end_turn"} | response, draft)

    def read_event(self, event: Json, draft: Draft) -> None:
        index = draft.notes.get("first", 0) + event.get("index", 0)
        match event.get("type"):
            case "message_start":
                _begin(event["message"], draft)
            case "content_block_start":
                _read_block(index, event["content_block"], draft)
            case "content_block_delta":
                _read_delta(index, event["delta"], draft)
            case "message_delta":
                _read_usage(event.get("usage"), draft)
                draft.notes["stop"] = event["delta"]
            case "message_stop":
                _read_stop(draft.notes.get("stop", {}), draft)


def output_limit(call: Call, thinking: object) -> int | None:
    """The `max_tokens` for a caller who names none. Thinking counts toward it."""
    if (most := call.profile.max_output_tokens) is None:
        return None
    limit = _USUAL_OUTPUT if re.search(_SLOW_MODELS, call.model) else _LONGEST_UNSTREAMED
    if context := call.profile.context_tokens:  # a small one has little room beside the prompt
        limit = min(limit, context // 8)
    budget = thinking.get("budget_tokens") if isinstance(thinking, Mapping) else None
    if isinstance(budget, int) and budget >= limit:  # which would be rejected
        limit = budget + _USUAL_OUTPUT
    return min(most, limit)


def spelled_tool(tool: Function) -> Json:
    strict = {"input_schema": for_claude(tool.parameters), "strict": True} if tool.strict else {}
    return tool.spelled("input_schema") | strict


class _Speller:
    def __init__(self, wire: Wire, turns: list[Turn]) -> None:
        self._call_id = wire.call_id
        self._cache_marked = cache_marked(turns)
        # The API wants citations on for all documents or for none.
        self._cites = any(
            isinstance(part, TurnText | Media) and part.options and "citations" in part.options
            for part in content_of(turns)
        )

    def blocks(self, parts: Iterable[Any]) -> list[Json]:
        return [block for part in labelled(parts, _has_title) if (block := self._block(part))]

    def _block(self, part: Any) -> Json | None:
        if isinstance(part, TurnText | Media):
            block = self._content(part)
            if part.options and id(part) in self._cache_marked:
                block["cache_control"] = part.options["cache_control"]
            return block
        if isinstance(part, ToolCall):
            call = {"id": self._call_id(part), "name": part.tool_name, "input": part.arguments}
            return {"type": "tool_use", **call}
        if isinstance(part, Result):
            return present(
                type="tool_result",
                tool_use_id=self._call_id(part.call),
                content=self.blocks(part.parts) or None,
                is_error=part.error or None,
            )
        if isinstance(part, dict):  # of a tool that the server runs
            return part
        thinking = _thinking(part)
        return thinking and Thinking(thinking, part)

    def _content(self, part: TurnText | Media) -> Json:
        if isinstance(part, TurnText):
            if not part.document:
                return {"type": "text", "text": joined(part.held)}
            name = part.document
            data: Json = {"type": "text", "media_type": "text/plain", "data": joined(part.held)}
        else:
            name, data = part.name or part.filename, {"type": "file", "file_id": part.file_id}
            if not part.file_id:
                data = {
                    "type": "base64",
                    "media_type": part.mime_type,
                    "data": Base64(part.payload),
                }
            if part.kind == "image":
                return {"type": "image", "source": data}
        options = part.options or {}
        return present(
            type="document",
            source=data,
            title=options.get("title") or printable(name)[:_MAX_TITLE],
            context=options.get("context"),
            citations={"enabled": True} if self._cites else None,
        )


def _has_title(media: Media) -> bool:
    return (
        media.kind == "document" and "title" not in media.options and len(media.name) < _MAX_TITLE
    )


def _thinking(part: ReasoningContent) -> Json | None:
    """Only Claude's own reasoning can be given back, since it has to be signed."""
    if data := part.extra.get("redacted"):
        return {"type": "redacted_thinking", "data": data}
    if signature := part.extra.get("signature"):
        return {"type": "thinking", "thinking": part.reasoning_text, "signature": signature}
    return None


def _begin(message: Json, draft: Draft) -> None:
    """After a pause, a message's blocks and tokens add to those that the draft has."""
    draft.identify(message.get("model"), message.get("id"))
    first = max(draft.order, default=-1) + 1
    draft.notes |= {"first": first, "usage": {}, "spent": draft.meta.get("usage", {})}
    draft.finish_reason = None
    _read_usage(message.get("usage"), draft)


def _read_block(index: int, block: Json, draft: Draft) -> None:
    match block["type"]:
        case "text":
            draft.say_in(index, block.get("text"))
            draft.cite(block.get("citations"))
        case "tool_use":
            draft.calls[index] = CallDraft(block["name"], block["id"], block.get("input"))
            draft.order[index] = {"kind": "tool_call"}
        case "thinking":
            extra = present(signature=block.get("signature") or None)
            draft.thoughts[index] = ThoughtDraft([block.get("thinking", "")], extra)
            draft.order[index] = {"kind": "reasoning"}
        case "redacted_thinking":
            draft.thoughts[index].extra["redacted"] = block["data"]
            draft.order[index] = {"kind": "reasoning"}
        case kind if kind.endswith(("_tool_use", "_tool_result")):
            draft.order[index] = {"kind": "server", "block": block}


def _read_delta(index: int, delta: Json, draft: Draft) -> None:
    match delta["type"]:
        case "text_delta":
            draft.say_in(index, delta["text"])
        case "citations_delta":
            draft.cite([delta["citation"]])
        case "input_json_delta" if index in draft.calls:
            draft.calls[index].argument_text.append(delta["partial_json"])
        case "input_json_delta" if index in draft.order:  # of a tool that the server runs
            inputs = draft.notes.setdefault("inputs", {})
            inputs.setdefault(index, []).append(delta["partial_json"])
        case "thinking_delta":
            draft.thoughts[index].text.append(delta["thinking"])
        case "signature_delta":
            draft.thoughts[index].extra["signature"] = delta["signature"]


def _read_usage(usage: Json | None, draft: Draft) -> None:
    counts = draft.notes.setdefault("usage", {})  # a stream gives them in two events
    counts |= present(**(usage or {}))
    cached = counts.get("cache_read_input_tokens", 0)
    written = counts.get("cache_creation_input_tokens", 0)
    prompt = counts.get("input_tokens", 0) + written + cached
    spent = draft.notes.get("spent", {})
    draft.count(
        prompt + spent.get("prompt_tokens", 0),
        counts.get("output_tokens", 0) + spent.get("completion_tokens", 0),
        cached + spent.get("cached_tokens", 0),
        written + spent.get("cache_write_tokens", 0),
    )


def _read_stop(message: Json, draft: Draft) -> None:
    for index, pieces in draft.notes.pop("inputs", {}).items():
        with suppress(orjson.JSONDecodeError):  # there is no input, or the reply was cut
            draft.order[index]["block"]["input"] = orjson.loads("".join(pieces))
    if container := message.get("container"):
        draft.notes["container"] = container["id"]
    draft.refuse((message.get("stop_details") or {}).get("explanation"))
    draft.end(message.get("stop_reason"), _FINISH_REASONS)
