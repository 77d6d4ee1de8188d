"""Anthropic's Messages API."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from ..document.markers import printable
from ..fit import Media, Result, Text, Turn, content_of
from ..parts import ReasoningContent, ToolCall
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
from .draft import FAILED, CallDraft, Draft, ThoughtDraft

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
# Today's version of the API, and with it the SDK, rejects these. The one before still takes them.
_SAMPLING_PARAMS = ("temperature", "top_p", "top_k")
_VERSION_WITH_SAMPLING = "2023-06-01"


class Anthropic(Wire):
    has_documents = True
    places: ClassVar[dict[str, str]] = {"stop": "stop_sequences"}
    call_id_pattern = r"[\w-]{1,128}"

    def path(self, model: str, stream: bool) -> str:
        return "/v1/messages"

    def conversation(self, call: Call) -> Json:
        speller = _Speller(self, call.turns)
        messages = alternating(
            call.turns, lambda t: speller.blocks(t.parts), "assistant", "content"
        )
        # Required. It is the most that every model, and the SDK without streaming, allows.
        max_tokens = 4096 if call.model.startswith("claude-3") else 8192
        system = system_text(call.turns)
        return present(model=call.model, max_tokens=max_tokens, system=system, messages=messages)

    def headers(self, body: Json) -> dict[str, str]:
        samples = not body.keys().isdisjoint(_SAMPLING_PARAMS)
        return {"anthropic-version": _VERSION_WITH_SAMPLING} if samples else {}

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        kwargs = super().sdk_kwargs(model, body)
        if sampling := {name: kwargs.pop(name) for name in _SAMPLING_PARAMS if name in kwargs}:
            kwargs |= {"extra_body": sampling, "extra_headers": self.headers(body)}
        return kwargs

    def schema(self, schema: Json) -> Json:
        return {"output_config": {"format": {"type": "json_schema", "schema": closed(schema)}}}

    def tools(self, tools: list[Function | Json]) -> Json:
        return {
            "tools": [t.spelled("input_schema") if isinstance(t, Function) else t for t in tools]
        }

    def read(self, response: Json, draft: Draft) -> None:
        draft.identify(response.get("model"), response.get("id"))
        for index, block in enumerate(response["content"]):
            _read_block(index, block, draft)
        _read_usage(response.get("usage"), draft)
        _read_stop({"stop_reason": "end_turn"} | response, draft)

    def read_event(self, event: Json, draft: Draft) -> None:
        match event.get("type"):
            case "message_start":
                draft.identify(event["message"].get("model"), event["message"].get("id"))
                _read_usage(event["message"].get("usage"), draft)
            case "content_block_start":
                _read_block(event["index"], event["content_block"], draft)
            case "content_block_delta":
                _read_delta(event["index"], event["delta"], draft)
            case "message_delta":
                _read_usage(event.get("usage"), draft)
                draft.notes["stop"] = event["delta"]
            case "message_stop":
                _read_stop(draft.notes.get("stop", {}), draft)


class _Speller:
    def __init__(self, wire: Wire, turns: list[Turn]) -> None:
        self._call_id = wire.call_id
        self._cache_marked = cache_marked(turns)
        # The API wants citations on for all documents or for none.
        self._cites = any(
            isinstance(part, Text | Media) and part.options and "citations" in part.options
            for part in content_of(turns)
        )

    def blocks(self, parts: Iterable[Any]) -> list[Json]:
        return [block for part in labelled(parts, _has_title) if (block := self._block(part))]

    def _block(self, part: Any) -> Json | None:
        if isinstance(part, Text | Media):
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
        return _thinking(part)

    def _content(self, part: Text | Media) -> Json:
        if isinstance(part, Text):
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


def closed(schema: Any) -> Any:
    """Claude takes only schemas whose objects say that they allow no other keys."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    default = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return default | {key: closed(value) for key, value in schema.items()}


def _read_block(index: int, block: Json, draft: Draft) -> None:
    match block["type"]:
        case "text":
            draft.say(block.get("text"))
            draft.cite(block.get("citations"))
        case "tool_use":
            draft.calls[index] = CallDraft(block["name"], block["id"], block.get("input"))
        case "thinking":
            extra = present(signature=block.get("signature") or None)
            draft.thoughts[index] = ThoughtDraft([block.get("thinking", "")], extra)
        case "redacted_thinking":
            draft.thoughts[index].extra["redacted"] = block["data"]


def _read_delta(index: int, delta: Json, draft: Draft) -> None:
    match delta["type"]:
        case "text_delta":
            draft.say(delta["text"])
        case "citations_delta":
            draft.cite([delta["citation"]])
        case "input_json_delta" if index in draft.calls:  # else a tool that the server runs
            draft.calls[index].argument_text.append(delta["partial_json"])
        case "thinking_delta":
            draft.thoughts[index].text.append(delta["thinking"])
        case "signature_delta":
            draft.thoughts[index].extra["signature"] = delta["signature"]


def _read_usage(usage: Json | None, draft: Draft) -> None:
    counts = draft.notes.setdefault("usage", {})  # a stream gives them in two events
    counts |= present(**(usage or {}))
    cached = counts.get("cache_read_input_tokens", 0)
    prompt = counts.get("input_tokens", 0) + counts.get("cache_creation_input_tokens", 0) + cached
    draft.count(prompt, counts.get("output_tokens"), cached)


def _read_stop(message: Json, draft: Draft) -> None:
    draft.refuse((message.get("stop_details") or {}).get("explanation"))
    draft.end(message.get("stop_reason"), _FINISH_REASONS)
