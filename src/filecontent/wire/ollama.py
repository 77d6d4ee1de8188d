"""Ollama's own chat API."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from ..fit import Media, Turn
from ..fit.room import reply_limit
from ..fit.tokens import of_prompt
from ..messages.chat_message import ChatRole
from ..messages.parts import ToolCall
from .base import Call, Function, Json, Wire, labelled, present, result_text, text_of
from .body import Base64, materialised
from .draft import CallDraft, Draft
from .framing import JsonLines
from .openai_chat import function_tool

_LEAST_CONTEXT = 4096
_ROOM_FOR_REPLY = 2048
_OPTIONS = "temperature top_p top_k min_p seed stop num_ctx num_predict repeat_penalty"


class Ollama(Wire):
    framing = JsonLines
    carries = "image/|audio/(wav|mpeg)"
    has_media_results = False
    places: ClassVar[dict[str, str]] = {
        "max_tokens": "options.num_predict",
        **{name: f"options.{name}" for name in _OPTIONS.split()},
    }
    call_id_pattern = ".+"
    retried = frozenset({429, 500, 502, 503})
    counts_context = True

    def path(self, model: str, stream: bool) -> str:
        return "/api/chat"

    def conversation(self, call: Call) -> Json:
        return {
            "model": call.model,
            "messages": [self._message(turn) for turn in call.turns],
            "stream": False,
            # Left to itself, Ollama drops the start of what passes its context and says nothing.
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": _context_for(call)},
        }

    def _message(self, turn: Turn) -> Json:
        if turn.role is ChatRole.TOOL:
            result = turn.parts[0]
            return {
                "role": "tool",
                "tool_name": result.call.tool_name,
                "content": result_text(result),
            }
        calls = [part for part in turn.parts if isinstance(part, ToolCall)]
        return present(
            role=turn.role.value,
            content=text_of(labelled(turn.parts)),
            images=[Base64(part.payload) for part in turn.parts if isinstance(part, Media)] or None,
            tool_calls=[
                {"function": {"name": c.tool_name, "arguments": c.arguments}} for c in calls
            ]
            or None,
        )

    def schema(self, schema: Json) -> Json:
        return {"format": schema}

    def tools(self, tools: list[Function | Json]) -> Json:
        return {"tools": [function_tool(_without_strict(tool)) for tool in tools]}

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        # The SDK takes a string for a path if such a file exists, so images go as bytes.
        kwargs: Json = materialised(body, lambda leaf: leaf.payload.data)
        # It has no such arguments, so only the size of the context guards against truncation.
        return {k: v for k, v in kwargs.items() if k not in ("truncate", "shift", "stream")}

    def read(self, response: Json, draft: Draft) -> None:
        self.read_event(response, draft)

    def read_event(self, event: Json, draft: Draft) -> None:
        message = event.get("message") or {}
        draft.say(message.get("content"))
        if thought := message.get("thinking"):
            draft.thoughts[0].text.append(thought)
        for call in message.get("tool_calls") or ():
            function = call["function"]
            made = CallDraft(function["name"], call.get("id"), function.get("arguments"))
            draft.calls[len(draft.calls)] = made
        if event.get("done"):
            draft.identify(event.get("model"), None)
            draft.count(event.get("prompt_eval_count"), event.get("eval_count"))
            draft.end(event.get("done_reason") or "stop", {})


def _without_strict(tool: Function | Json) -> Function | Json:
    """Ollama enforces no tool's schema, so the model is shown the one that was given."""
    return replace(tool, strict=None) if isinstance(tool, Function) else tool


def _context_for(call: Call) -> int:
    """A power of two, because each new size makes Ollama load the model again."""
    reply = max(_ROOM_FOR_REPLY, reply_limit(call.params) or 0)
    needed = max(of_prompt(call.turns, call.params, call.profile).most + reply, _LEAST_CONTEXT)
    context = 1 << (needed - 1).bit_length()
    return min(context, call.profile.context_tokens or context)
