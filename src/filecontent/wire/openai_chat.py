"""OpenAI's Chat Completions, which llama.cpp, vLLM and many others imitate."""

from __future__ import annotations

from typing import Any, ClassVar

from ..fit import Media, Result, Text, Turn
from ..media_types import extension
from ..message import ChatRole
from ..parts import ToolCall
from .base import (
    Call,
    Function,
    Json,
    Wire,
    has_filename_field,
    labelled,
    present,
    result_text,
    text_of,
)
from .body import Base64, dumps, joined
from .draft import FAILED, Draft

_FINISH_REASONS = {"function_call": "tool_calls", "model_length": "length", "error": FAILED}


class OpenAIChat(Wire):
    carries = "image/|application/pdf|audio/(wav|mpeg)"
    has_media_results = False
    stream_params: ClassVar[Json] = {"stream": True, "stream_options": {"include_usage": True}}

    def path(self, model: str, stream: bool) -> str:
        return "/chat/completions"

    def conversation(self, call: Call) -> Json:
        return {"model": call.model, "messages": [self.message(turn) for turn in call.turns]}

    def message(self, turn: Turn) -> Json:
        parts = turn.parts
        if turn.role is ChatRole.TOOL:
            return self.result(parts[0])
        message: Json = {"role": turn.role._value_}
        if len(parts) == 1 and isinstance(parts[0], Text) and not parts[0].options:
            message["content"] = joined(parts[0].held)
        elif any(isinstance(p, Media) or (isinstance(p, Text) and p.options) for p in parts):
            message["content"] = [self.part(part) for part in labelled(parts, self.names_itself)]
        else:
            # One string, since some imitations make a message of each part.
            calls = [self._call(part) for part in parts if isinstance(part, ToolCall)]
            message["content"] = text_of(parts) or (None if calls else "")
            message |= {"tool_calls": calls} if calls else {}
        if turn.name:
            message["name"] = turn.name
        return message

    def names_itself(self, media: Media) -> bool:
        return has_filename_field(media)

    def result(self, result: Result) -> Json:
        call_id = self.call_id(result.call)
        return {"role": "tool", "tool_call_id": call_id, "content": result_text(result)}

    def _call(self, call: ToolCall) -> Json:
        function = {"name": call.tool_name, "arguments": dumps(call.arguments).decode()}
        return {"id": self.call_id(call), "type": "function", "function": function}

    def part(self, part: Text | Media) -> Json:
        spelled = (
            {"type": "text", "text": joined(part.held)}
            if isinstance(part, Text)
            else self.media(part)
        )
        return spelled | cache_breakpoint(part)

    def media(self, media: Media) -> Json:
        if media.kind == "audio":
            audio = {"data": Base64(media.payload), "format": extension(media.mime_type)[1:]}
            return {"type": "input_audio", "input_audio": audio}
        url = Base64.data_url(media.payload, media.mime_type)
        if media.kind == "image":
            image = present(url=url, detail=media.options.get("detail"))
            return {"type": "image_url", "image_url": image}
        if media.file_id:
            return {"type": "file", "file": {"file_id": media.file_id}}
        return {"type": "file", "file": {"filename": media.filename, "file_data": url}}

    def schema(self, schema: Json) -> Json:
        described = {"name": "answer", "schema": schema, "strict": is_strict(schema)}
        return {"response_format": {"type": "json_schema", "json_schema": described}}

    def tools(self, tools: list[Function | Json]) -> Json:
        return {"tools": [function_tool(tool) for tool in tools]}

    def read(self, response: Json, draft: Draft) -> None:
        self._read(response, "message", draft)
        draft.finish_reason = draft.finish_reason or ("stop" if response["choices"][0] else None)

    def read_event(self, event: Json, draft: Draft) -> None:
        self._read(event, "delta", draft)

    def _read(self, data: Json, key: str, draft: Draft) -> None:
        draft.identify(data.get("model"), data.get("id"))
        if usage := data.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            draft.count(usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)
        for choice in data.get("choices") or ():
            if not choice.get("index"):
                # Some imitations answer a request for a stream with the whole message.
                self._read_message(choice.get(key, choice.get("message")) or {}, draft)
                draft.end(choice.get("finish_reason"), _FINISH_REASONS)

    def _read_message(self, message: Json, draft: Draft) -> None:
        _read_content(message.get("content"), draft)
        draft.refuse(message.get("refusal"))
        if thought := message.get("reasoning_content") or message.get("reasoning"):
            draft.thoughts[0].text.append(thought)
        for delta in message.get("tool_calls") or ():
            # Imitations leave the index out, or give every call the same: a new id is a new call.
            index, call_id = delta.get("index"), delta.get("id")
            begun = (key for key in reversed(draft.calls) if key[0] == index)  # type: ignore[index]
            call = draft.calls[(index, call_id) if call_id else next(begun, (index, None))]
            function = delta.get("function") or {}
            call.id, call.name = call.id or call_id, call.name or function.get("name") or ""
            if isinstance(arguments := function.get("arguments"), dict):
                call.arguments = arguments
            else:
                call.argument_text.append(arguments or "")


def _read_content(content: Any, draft: Draft) -> None:
    for chunk in content if isinstance(content, list) else [{"text": content}]:
        draft.say(chunk.get("text"))
        for thought in chunk.get("thinking") or ():
            draft.thoughts[0].text.append(thought.get("text", ""))


def function_tool(tool: Function | Json) -> Json:
    if isinstance(tool, Function):
        return {"type": "function", "function": tool.spelled() | present(strict=tool.strict)}
    return tool


def cache_breakpoint(part: Text | Media) -> Json:
    mark = part.options and part.options.get("prompt_cache_breakpoint")
    return {"prompt_cache_breakpoint": mark} if mark else {}


def is_strict(schema: Any) -> bool:
    """OpenAI enforces a schema only if each object requires all its keys and allows no others."""
    if isinstance(schema, list):
        return all(map(is_strict, schema))
    if not isinstance(schema, dict):
        return True
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema.get("properties", ()))
    ):
        return False
    return all(map(is_strict, schema.values()))
