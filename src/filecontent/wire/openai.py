"""OpenAI's Responses API."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from ..errors import InvalidInputError
from ..fit import Media, Result, Turn, TurnText
from ..messages.chat_message import ChatRole
from ..messages.parts import ReasoningContent, ToolCall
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
from .draft import FAILED, CallDraft, Draft, ThoughtDraft
from .openai_chat import answer_format, cache_breakpoint, enforceable

_FINISH_REASONS = {
    "completed": "stop",
    "incomplete": "length",
    "max_output_tokens": "length",
    "content_filter": "content_filter",
    "max_messages": "length",
    "reasoning_deadline_exceeded": "length",
    **dict.fromkeys(("failed", "cancelled", "queued", "in_progress"), FAILED),
}
_COMMENTARY = "commentary"


class Responses(Wire):
    carries = "image/|audio/|application/"
    places: ClassVar[dict[str, str]] = {"max_tokens": "max_output_tokens"}
    call_id_pattern = r"[\w-]{1,64}"

    def path(self, model: str, stream: bool) -> str:
        return "/responses"

    def conversation(self, call: Call) -> Json:
        if call.params.get("stop"):
            raise InvalidInputError('The Responses API has no stop sequences: use "openai-chat".')
        items = [item for turn in call.turns for item in self._items(turn)]
        # By default OpenAI would keep the request, files and all, for 30 days or more.
        return {"model": call.model, "input": items, "store": False}

    def _items(self, turn: Turn) -> Iterator[Json]:
        if turn.role is ChatRole.TOOL:
            yield self._result(turn.parts[0])
        elif turn.role is ChatRole.USER:
            yield {"role": "user", "content": _content(turn.parts)}
        else:
            for part in turn.parts:
                if isinstance(part, ReasoningContent) and part.extra.get("encrypted_content"):
                    yield _reasoning(part)
                elif isinstance(part, ReasoningContent) and part.extra.get("phase") == _COMMENTARY:
                    yield {
                        "role": "assistant",
                        "content": part.reasoning_text,
                        "phase": _COMMENTARY,
                    }
            if text := text_of(turn.parts):
                is_final = (turn.meta or {}).get("phase") == "final_answer"
                phase = "final_answer" if is_final and turn.role is ChatRole.ASSISTANT else None
                yield present(role=turn.role.value, content=text, phase=phase)
            for part in turn.parts:
                if isinstance(part, ToolCall):
                    call = {"name": part.tool_name, "arguments": dumps(part.arguments).decode()}
                    yield {"type": "function_call", "call_id": self.call_id(part), **call}

    def _result(self, result: Result) -> Json:
        output: object = result_text(result)
        if any(isinstance(part, Media) for part in result.parts):
            output = _content([TurnText("Error:")] * result.error + result.parts)
        call_id = self.call_id(result.call)
        return {"type": "function_call_output", "call_id": call_id, "output": output}

    def schema(self, schema: Json) -> Json:
        return {"text": {"format": {"type": "json_schema", **answer_format(schema)}}}

    def tools(self, tools: list[Function | Json]) -> Json:
        return {"tools": [_tool(tool) for tool in tools]}

    def read(self, response: Json, draft: Draft) -> None:
        self._read_end(response, draft, with_text=True)

    def read_event(self, event: Json, draft: Draft) -> None:
        match event.get("type"):
            case "response.output_item.added":
                draft.notes["phase"] = event["item"].get("phase")
            case "response.output_text.delta" if draft.notes.get("phase") != _COMMENTARY:
                draft.say(event["delta"])
            case "response.output_item.done":
                _read_item(event["item"], draft, with_text=False)
            case "response.completed" | "response.incomplete" | "response.failed" as name:
                ended = {"status": name.removeprefix("response."), "output": []} | event["response"]
                self._read_end(ended, draft, with_text=not draft.text)

    def _read_end(self, response: Json, draft: Draft, with_text: bool) -> None:
        draft.identify(response.get("model"), response.get("id"))
        if response["output"]:  # the whole reply, which replaces what the stream has said of it
            draft.calls.clear()
            draft.thoughts.clear()
            draft.meta.pop("citations", None)
            draft.meta.pop("refusal", None)
        for item in response["output"] or ():
            _read_item(item, draft, with_text)
        if usage := response.get("usage"):
            details = usage.get("input_tokens_details") or {}
            cache = details.get("cached_tokens"), details.get("cache_write_tokens")
            draft.count(usage.get("input_tokens"), usage.get("output_tokens"), *cache)
        cause = (response.get("incomplete_details") or {}).get("reason")
        meanings = {cause: FAILED} if cause else {}  # whatever the cause, the reply is not whole
        draft.end(cause or response.get("status", "completed"), meanings | _FINISH_REASONS)


def _tool(tool: Function | Json) -> Json:
    if not isinstance(tool, Function):
        return tool
    tool = enforceable(tool)
    return {"type": "function", **tool.spelled(), "strict": bool(tool.strict)}


def _content(parts: list[TurnText | Media]) -> list[Json]:
    return [_part(part) | cache_breakpoint(part) for part in labelled(parts, has_filename_field)]


def _part(part: TurnText | Media) -> Json:
    if isinstance(part, TurnText):
        return {"type": "input_text", "text": joined(part.held)}
    url = Base64.data_url(part.payload, part.mime_type)
    by_id = present(file_id=part.file_id)
    detail = part.options.get("detail")
    if part.kind == "image":
        return {"type": "input_image", "detail": detail or "auto"} | (by_id or {"image_url": url})
    if part.kind == "audio":
        return {"type": "input_audio"} | (by_id or {"audio_url": url})
    file = present(type="input_file", detail="high" if detail == "original" else detail)
    return file | (by_id or {"filename": part.filename, "file_data": url})


def _reasoning(part: ReasoningContent) -> Json:
    text = part.reasoning_text
    return present(
        type="reasoning",
        id=part.extra.get("id"),
        summary=[{"type": "summary_text", "text": text}] if text else [],
        encrypted_content=part.extra["encrypted_content"],
    )


def _read_item(item: Json, draft: Draft, with_text: bool) -> None:
    match item.get("type"):
        case "message" if item.get("phase") == _COMMENTARY:
            # What the model says as it works is no part of its answer, which may have to be JSON.
            remarks = [p.get("text") or p.get("refusal") or "" for p in item.get("content") or ()]
            draft.thoughts[len(draft.thoughts)] = ThoughtDraft(remarks, {"phase": _COMMENTARY})
        case "message":
            draft.meta |= present(phase=item.get("phase"))
            for part in item.get("content") or ():
                draft.say(part.get("text") if with_text else None)
                draft.refuse(part.get("refusal"))
                draft.cite(part.get("annotations"))
        case "function_call":
            call = CallDraft(item["name"], item["call_id"], argument_text=[item["arguments"]])
            draft.calls[len(draft.calls)] = call
        case "reasoning":
            summary = "\n".join(part["text"] for part in item.get("summary") or ())
            extra = present(id=item.get("id"), encrypted_content=item.get("encrypted_content"))
            draft.thoughts[len(draft.thoughts)] = ThoughtDraft([summary], extra)
