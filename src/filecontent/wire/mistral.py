"""Mistral's chat API: Chat Completions with its own file parts, and no unknown key allowed."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from ..fit import Media, Result, Turn, TurnText
from ..messages.parts import ReasoningContent
from .base import Call, Json, bridged, present
from .body import Base64, joined
from .openai_chat import OpenAIChat


class Mistral(OpenAIChat):
    carries = "image/|audio/|application/"
    stream_params: ClassVar[Json] = {"stream": True}
    call_id_pattern = "[a-zA-Z0-9]{9}"
    retried = frozenset({429, 500, 502, 503, 504})

    def path(self, model: str, stream: bool) -> str:
        return "/v1/chat/completions"

    def conversation(self, call: Call) -> Json:
        turns = [Turn(turn.role, turn.parts) for turn in bridged(call.turns)]  # without names
        return super().conversation(replace(call, turns=turns))

    def add_reasoning(self, message: Json, turn: Turn, model: str) -> None:
        thoughts = [
            {"type": "thinking", "thinking": [{"type": "text", "text": part.reasoning_text}]}
            | part.extra["thinking_chunk"]
            for part in turn.parts
            if isinstance(part, ReasoningContent) and "thinking_chunk" in part.extra
        ]
        if thoughts:
            said = [self.part(part) for part in turn.parts if isinstance(part, TurnText)]
            message["content"] = thoughts + said

    def names_itself(self, media: Media) -> bool:
        return False  # nothing says that the model is shown `document_name`

    def result(self, result: Result) -> Json:
        return super().result(result) | present(name=result.call.tool_name or None)

    def part(self, part: TurnText | Media) -> Json:
        if isinstance(part, TurnText):
            return {"type": "text", "text": joined(part.held)}
        if part.file_id:
            return {"type": "file", "file_id": part.file_id}
        if part.kind == "audio":
            return {"type": "input_audio", "input_audio": Base64(part.payload)}
        url = Base64.data_url(part.payload, part.mime_type)
        if part.kind == "document":
            return {"type": "document_url", "document_url": url, "document_name": part.filename}
        detail = part.options.get("detail")
        image = present(url=url, detail="high" if detail == "original" else detail)
        return {"type": "image_url", "image_url": image}
