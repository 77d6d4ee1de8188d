"""OpenAI's Chat Completions, which llama.cpp, vLLM and many others imitate."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from ..data.media_types import extension
from ..fit import Media, Result, Turn, TurnText
from ..messages.chat_message import ChatRole
from ..messages.parts import ToolCall
from . import chat_reasoning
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
from .schemas import strict

_INTERRUPTIONS = "error abort aborted canceled cancelled insufficient_system_resource network_error"
_FINISH_REASONS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(
        ("length", "model_length", "max_tokens", "model_context_window_exceeded"), "length"
    ),
    **dict.fromkeys(_INTERRUPTIONS.split(), FAILED),
    "function_call": "tool_calls",
    "sensitive": "content_filter",
}
_WANTS_REASONING = r"deepseek-(flash|v[4-9]|reasoner|chat)"
_UNKNOWN_FIELD = "unsupported|unknown|unrecognized|not permitted|not allowed"
_REASONING_FIELD = rf"messages.*\b({'|'.join(chat_reasoning.FIELDS)})\b"


class OpenAIChat(Wire):
    carries = "image/|application/pdf|audio/(wav|mpeg)"
    has_media_results = False
    stream_params: ClassVar[Json] = {"stream": True, "stream_options": {"include_usage": True}}

    def path(self, model: str, stream: bool) -> str:
        return "/chat/completions"

    def conversation(self, call: Call) -> Json:
        messages = [self.message(turn) for turn in call.turns]
        if not call.params.get("_without_reasoning"):
            for turn, message in zip(call.turns, messages, strict=True):
                is_text = len(turn.parts) == 1 and isinstance(turn.parts[0], TurnText)
                if not is_text and turn.role is ChatRole.ASSISTANT:
                    self.add_reasoning(message, turn, call.model)
        return {"model": call.model, "messages": messages}

    def add_reasoning(self, message: Json, turn: Turn, model: str) -> None:
        message |= chat_reasoning.replayed(turn.parts, model)
        if "tool_calls" in message and re.match(_WANTS_REASONING, model):
            message.setdefault("reasoning_content", "")  # even for another model's call
        calls = (part for part in turn.parts if isinstance(part, ToolCall))
        for call, spelled in zip(calls, message.get("tool_calls", ()), strict=False):
            spelled |= chat_reasoning.signed(call.extra, model)

    def recovery(self, said: str, params: Mapping[str, Any]) -> Json | None:
        """Another host of the same model may not know the field that its reasoning came in."""
        if re.search(_UNKNOWN_FIELD, said) and re.search(_REASONING_FIELD, said):
            return (
                None if params.get("_without_reasoning") else {**params, "_without_reasoning": True}
            )
        return None

    def message(self, turn: Turn) -> Json:
        parts = turn.parts
        message: Json = {"role": turn.role._value_}
        if len(parts) == 1 and isinstance(parts[0], TurnText) and not parts[0].options:
            message["content"] = joined(parts[0].held)
        elif turn.role is ChatRole.TOOL:
            return self.result(parts[0])
        elif any(isinstance(p, Media) or (isinstance(p, TurnText) and p.options) for p in parts):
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

    def part(self, part: TurnText | Media) -> Json:
        spelled = (
            {"type": "text", "text": joined(part.held)}
            if isinstance(part, TurnText)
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
        return {"response_format": {"type": "json_schema", "json_schema": answer_format(schema)}}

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
            details = usage.get("prompt_tokens_details") or {}
            cache = details.get("cached_tokens"), details.get("cache_write_tokens")
            prompt, completion = usage.get("prompt_tokens"), usage.get("completion_tokens") or 0
            if prompt:  # xAI bills reasoning as output, but has it only in the total
                completion = max(completion, (usage.get("total_tokens") or 0) - prompt)
            draft.count(prompt, completion, *cache)
        for choice in data.get("choices") or ():
            if not choice.get("index"):
                # Some imitations answer a request for a stream with the whole message.
                self._read_message(choice.get(key, choice.get("message")) or {}, draft)
                draft.end(choice.get("finish_reason"), _FINISH_REASONS)

    def _read_message(self, message: Json, draft: Draft) -> None:
        _read_content(message.get("content"), draft)
        draft.refuse(message.get("refusal"))
        chat_reasoning.read(message, draft)
        for delta in message.get("tool_calls") or ():
            # Imitations leave the index out, or give every call the same: a new id is a new call.
            index, call_id = delta.get("index"), delta.get("id")
            begun = (key for key in reversed(draft.calls) if key[0] == index)  # type: ignore[index]
            call = draft.calls[(index, call_id) if call_id else next(begun, (index, None))]
            function = delta.get("function") or {}
            call.id, call.name = call.id or call_id, call.name or function.get("name") or ""
            call.extra = chat_reasoning.signature_in(delta) or call.extra
            if isinstance(arguments := function.get("arguments"), dict):
                call.arguments = arguments
            else:
                call.argument_text.append(arguments or "")


def _read_content(content: Any, draft: Draft) -> None:
    for chunk in content if isinstance(content, list) else [{"text": content}]:
        draft.say(chunk.get("text"))
        if "thinking" in chunk:  # Mistral's
            thought = draft.thoughts[0]
            thought.text += [piece.get("text", "") for piece in chunk["thinking"] or ()]
            kept = thought.extra.setdefault("thinking_chunk", {})
            kept |= present(signature=chunk.get("signature"))


def function_tool(tool: Function | Json) -> Json:
    if isinstance(tool, Function):
        tool = enforceable(tool)
        return {"type": "function", "function": tool.spelled() | present(strict=tool.strict)}
    return tool


def cache_breakpoint(part: TurnText | Media) -> Json:
    mark = part.options and part.options.get("prompt_cache_breakpoint")
    return {"prompt_cache_breakpoint": mark} if mark else {}


def answer_format(schema: Json) -> Json:
    """A schema with no strict form still guides the model, though nothing enforces it."""
    enforced = strict(schema)
    return {"name": "answer", "schema": enforced or schema, "strict": enforced is not None}


def enforceable(tool: Function) -> Function:
    """A strict tool in the form that the API accepts, or not strict if it has no such form."""
    if not tool.strict:
        return tool
    enforced = strict(tool.parameters)
    return replace(tool, parameters=enforced or tool.parameters, strict=enforced is not None)
