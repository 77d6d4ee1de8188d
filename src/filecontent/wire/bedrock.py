"""Amazon Bedrock's Converse API."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar
from urllib.parse import quote

from ..data.media_types import extension, names
from ..data.payload import Payload
from ..document import markers
from ..fit import Media, Result, Turn, TurnText, content_of
from ..messages.parts import ReasoningContent, ToolCall
from .anthropic import output_limit, spelled_tool
from .base import (
    Call,
    Function,
    Json,
    Wire,
    alternating,
    bridged,
    cache_marked,
    labelled,
    present,
    system_text,
)
from .body import Base64, dumps, joined, materialised
from .draft import FAILED, CallDraft, Draft
from .framing import AwsEventStream
from .schemas import claude_enforces, for_claude
from .thinking import Thinking, drop_stale_thinking, in_order, without_thinking

_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "guardrail_intervened": "content_filter",
    "content_filtered": "content_filter",
    "malformed_model_output": FAILED,
    "malformed_tool_use": FAILED,
}
_FORMATS = {names.JPEG: "jpeg", "video/3gpp": "three_gp"}


class Bedrock(Wire):
    framing = AwsEventStream
    has_documents = True
    carries = (
        r"image/|audio/|video/|application/(pdf|msword|.*\.document$|vnd.ms-excel$|.*\.sheet$)"
    )
    places: ClassVar[dict[str, str]] = {
        "max_tokens": "inferenceConfig.maxTokens",
        "temperature": "inferenceConfig.temperature",
        "top_p": "inferenceConfig.topP",
        "stop": "inferenceConfig.stopSequences",
    }
    stream_params: ClassVar[Json] = {}
    call_id_pattern = r"[\w-]{1,64}"
    retried = frozenset({429, 500, 502, 503, 504})

    def path(self, model: str, stream: bool) -> str:
        return f"/model/{quote(model, safe='')}/converse{'-stream' if stream else ''}"

    def body(self, call: Call) -> Json:
        body = super().body(call)
        drop_stale_thinking(body, call.profile.binds_thinking, call.params)
        return body

    def recovery(self, said: str, params: Mapping[str, Any]) -> Json | None:
        return without_thinking(said, params)

    def conversation(self, call: Call) -> Json:
        speller = _Speller(self, call)
        body: Json = {
            "messages": alternating(bridged(call.turns), speller.turn, "assistant", "content")
        }
        fields = call.params.get("additionalModelRequestFields")
        thinking = fields.get("thinking") if isinstance(fields, Mapping) else None
        if limit := output_limit(call, thinking):
            body["inferenceConfig"] = {"maxTokens": limit}
        if system := system_text(call.turns):
            body["system"] = [{"text": system}]
        used = (part.tool_name for part in content_of(call.turns) if isinstance(part, ToolCall))
        if called := dict.fromkeys(used):
            # A history with calls is rejected unless it declares tools. The caller's replace these.
            body |= self.tools([Function(name, None, {"type": "object"}, None) for name in called])
        return body

    def can_enforce(self, call: Call, tools: list[Json], answer: Json | None = None) -> bool:
        profile = call.profile
        return profile.takes_schema and claude_enforces(tools, answer, profile.schema_limits)

    def schema(self, schema: Json) -> Json:
        structure = {"jsonSchema": {"name": "answer", "schema": dumps(for_claude(schema)).decode()}}
        return {"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}}

    def tools(self, tools: list[Function | Json]) -> Json:
        spelled = [_tool_spec(tool) if isinstance(tool, Function) else tool for tool in tools]
        return {"toolConfig": {"tools": spelled}}

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        # boto3 encodes bytes itself, and would encode base64 a second time.
        return {"modelId": model, **materialised(body, lambda leaf: leaf.payload.data)}

    def read(self, response: Json, draft: Draft) -> None:
        for index, block in enumerate(response["output"]["message"]["content"]):
            _read_block(index, block, draft)
        _read_usage(response.get("usage"), draft)
        draft.end(response["stopReason"], _FINISH_REASONS)

    def read_event(self, event: Json, draft: Draft) -> None:
        ((name, data),) = event.items()
        if name in ("contentBlockStart", "contentBlockDelta"):
            block = data.get("start") or data.get("delta") or {}
            _read_block(data.get("contentBlockIndex", 0), block, draft)
        elif name == "messageStop":
            draft.end(data["stopReason"], _FINISH_REASONS)
        elif name == "metadata":
            _read_usage(data.get("usage"), draft)


def _tool_spec(tool: Function) -> Json:
    spec = spelled_tool(tool)
    spec["inputSchema"] = {"json": spec.pop("input_schema")}
    return {"toolSpec": spec}


class _Speller:
    def __init__(self, wire: Wire, call: Call) -> None:
        self._call_id = wire.call_id
        self._is_claude = call.profile.cite_pdfs
        self._cache_marked = cache_marked(call.turns)
        self._documents = 0
        # Claude wants citations on for all documents that can have them, or for none.
        self._cites = any(
            "citations" in (part.options or ())
            or (self._is_claude and isinstance(part, Media) and part.mime_type == names.PDF)
            for part in content_of(call.turns)
            if isinstance(part, TurnText | Media)
        )

    def turn(self, turn: Turn) -> list[Json]:
        parts = [part for part in in_order(turn) if not isinstance(part, dict)]
        blocks = [block for part in labelled(parts) for block in self._blocks(part)]
        if any("document" in block for block in blocks) and not any("text" in b for b in blocks):
            blocks.insert(0, {"text": "[Attached file]"})  # a document may not stand alone
        return blocks

    def _blocks(self, part: Any) -> Iterator[Json]:
        if isinstance(part, TurnText | Media):
            yield from self._content(part)
            yield from self._cache_point(part)
        elif isinstance(part, ToolCall):
            call = {"toolUseId": self._call_id(part), "name": part.tool_name}
            yield {"toolUse": call | {"input": part.arguments}}
        elif isinstance(part, Result):
            content = [block for inner in labelled(part.parts) for block in self._content(inner)]
            result: Json = {
                "toolUseId": self._call_id(part.call),
                "content": content or [{"text": "(empty)"}],
            }
            yield {"toolResult": result | ({"status": "error"} if part.error else {})}
            for inner in part.parts:
                yield from self._cache_point(inner)
        elif self._is_claude and (reasoning := _reasoning(part)):
            yield Thinking({"reasoningContent": reasoning}, part)

    def _cache_point(self, part: TurnText | Media) -> Iterator[Json]:
        if part.options and id(part) in self._cache_marked:
            if isinstance(part, Media) and part.kind == "document" and part.mime_type != names.PDF:
                yield {"text": "[End of file]"}  # rejected straight after such a document
            yield {
                "cachePoint": present(type="default", ttl=part.options["cache_control"].get("ttl"))
            }

    def _content(self, part: TurnText | Media) -> Iterator[Json]:
        if isinstance(part, Media):
            file_format = _FORMATS.get(part.mime_type) or extension(part.mime_type)[1:]
            block = {"format": file_format, "source": {"bytes": Base64(part.payload)}}
            yield (
                self._document(part, part.name, block)
                if part.kind == "document"
                else {part.kind: block}
            )
        elif part.document:
            yield {"text": markers.label(part.document)}
            data = (
                {"text": joined(part.held)}
                if self._cites
                else {"bytes": Base64(Payload(part.text.encode()))}
            )
            yield self._document(part, part.document, {"format": "txt", "source": data})
        else:
            yield {"text": joined(part.held)}

    def _document(self, part: TurnText | Media, name: str, block: Json) -> Json:
        """A name has a small alphabet and must be unique. The real one is in the label before."""
        self._documents += 1
        words = " ".join(re.findall("[A-Za-z0-9]+", name))[:100].strip() or "document"
        cited = self._cites and block["format"] in ("pdf", "txt")
        fields = present(
            name=f"{words} ({self._documents})",
            context=(part.options or {}).get("context"),
            citations={"enabled": True} if cited else None,
        )
        return {"document": block | fields}


def _reasoning(part: ReasoningContent) -> Json | None:
    if data := part.extra.get("redacted"):
        return {"redactedContent": Base64(Payload(data))}
    if signature := part.extra.get("signature"):
        return {"reasoningText": {"text": part.reasoning_text, "signature": signature}}
    return None


def _read_block(index: int, block: Json, draft: Draft) -> None:
    """A whole block, or a piece of one from a stream."""
    draft.say_in(index, block.get("text"))
    if cited := block.get("citationsContent"):
        for content in cited.get("content") or ():
            draft.say_in(index, content.get("text"))
        draft.cite(cited.get("citations"))
    if citation := block.get("citation"):
        draft.cite([citation])
    if use := block.get("toolUse"):
        if "name" in use:
            draft.calls[index] = CallDraft(use["name"], use["toolUseId"], use.get("input"))
            draft.order[index] = {"kind": "tool_call"}
        else:
            draft.calls[index].argument_text.append(use["input"])
    if reasoning := block.get("reasoningContent"):
        reasoning = reasoning.get("reasoningText", reasoning)
        draft.thoughts[index].text.append(reasoning.get("text", ""))
        signed = present(
            signature=reasoning.get("signature"), redacted=reasoning.get("redactedContent")
        )
        draft.thoughts[index].extra |= signed
        draft.order[index] = {"kind": "reasoning"}


def _read_usage(usage: Json | None, draft: Draft) -> None:
    if usage:
        cached = usage.get("cacheReadInputTokens", 0)
        written = usage.get("cacheWriteInputTokens", 0)
        prompt = usage.get("inputTokens", 0) + written + cached
        draft.count(prompt, usage.get("outputTokens"), cached, written)
