"""What spans say, under OpenTelemetry's conventions for generative AI."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import SplitResult

from ..fit import Report
from ..messages.chat_message import ChatMessage
from ..messages.parts import (
    Attachment,
    Part,
    ReasoningContent,
    TextContent,
    ToolCall,
    ToolCallResult,
)
from ..providers import provider_of

_TRACED_PARAMS = ("max_tokens", "temperature", "top_p", "top_k", "seed")


def of_call(
    model: str,
    server: SplitResult | None,
    messages: list[ChatMessage],
    params: Mapping[str, Any],
    stream: bool,
) -> dict[str, Any]:
    provider, name = provider_of(model)
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider.traced_as or provider.name,
        "gen_ai.request.model": name,
        **{f"gen_ai.request.{param}": params.get(param) for param in _TRACED_PARAMS},
        "gen_ai.request.stream": stream,
        "gen_ai.output.type": "text" if params.get("schema") is None else "json",
        "gen_ai.input.messages": _captured(messages),
        "server.address": server and server.hostname,
        "server.port": server and (server.port or (443 if server.scheme == "https" else 80)),
    }


def of_files(report: Report, attachments: Sequence[Attachment]) -> dict[str, Any]:
    """Lists with one item for each file: an SDK keeps only so many attributes."""
    return {
        "filecontent.files.name": [delivery.name for delivery in report],
        "filecontent.files.mime_type": [delivery.mime_type or "" for delivery in report],
        "filecontent.files.size": [delivery.size for delivery in report],
        "filecontent.files.sha256": [attachment.sha256 for attachment in attachments],
        "filecontent.files.delivery": [delivery.sent_as for delivery in report],
    }


def of_reply(reply: ChatMessage) -> dict[str, Any]:
    usage = reply.meta.get("usage", {})
    return {
        "gen_ai.response.model": reply.meta.get("model"),
        "gen_ai.response.id": reply.meta.get("id"),
        "gen_ai.response.finish_reasons": [reply.meta["finish_reason"]],
        "gen_ai.usage.input_tokens": usage.get("prompt_tokens"),
        "gen_ai.usage.output_tokens": usage.get("completion_tokens"),
        "gen_ai.usage.cache_read.input_tokens": usage.get("cached_tokens"),
        "gen_ai.usage.cache_creation.input_tokens": usage.get("cache_write_tokens"),
        "gen_ai.output.messages": _captured([reply], finish_reason=reply.meta["finish_reason"]),
    }


def _captured(messages: list[ChatMessage], **more: str) -> str | None:
    """The caller's own messages, and never the text that a file was converted to."""
    choice = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    if choice.lower() not in ("true", "span_only", "span_and_event"):
        return None
    import json

    from ..telemetry.redaction import redact

    spelled = [{"role": m.role.value, "parts": [*map(_part, m.parts)], **more} for m in messages]
    return json.dumps(redact(spelled), default=str)


def _part(part: Part) -> dict[str, Any]:
    if isinstance(part, TextContent):
        return {"type": "text", "content": part.text}
    if isinstance(part, ReasoningContent):
        return {"type": "reasoning", "content": part.reasoning_text}
    if isinstance(part, ToolCall):
        return {
            "type": "tool_call",
            "id": part.id,
            "name": part.tool_name,
            "arguments": part.arguments,
        }
    if isinstance(part, ToolCallResult):
        response = part.result if isinstance(part.result, str) else [*map(_part, part.parts)]
        return {"type": "tool_call_response", "id": part.origin.id, "response": response}
    traced = part.to_trace_dict()
    return {"type": "attachment"} | {
        k: traced.get(k) for k in ("filename", "mime_type", "size", "sha256")
    }
