"""Gemini's generateContent, which unlike the Interactions API keeps no copy of the request."""

from __future__ import annotations

import re
from typing import Any, ClassVar
from urllib.parse import quote

from ..data.media_types import names
from ..fit import Media, Result, Turn, TurnText
from ..messages.files import FileContent
from ..messages.parts import ReasoningContent, ToolCall
from .base import Call, Function, Json, Wire, alternating, labelled, present, system_text, text_of
from .body import Base64, joined, materialised
from .draft import FAILED, CallDraft, Draft

_REFUSALS = (
    "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII IMAGE_SAFETY "
    "IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION MODEL_ARMOR ESCALATION"
)
_FAILURES = (
    "OTHER IMAGE_OTHER NO_IMAGE MALFORMED_FUNCTION_CALL MALFORMED_RESPONSE UNEXPECTED_TOOL_CALL "
    "TOO_MANY_TOOL_CALLS MISSING_THOUGHT_SIGNATURE PUP_LIMITED_DISABLED"
)
_FINISH_REASONS = {
    "STOP": "stop",
    "MAX_TOKENS": "length",
    "CONTINUATION": "length",
    **dict.fromkeys(_REFUSALS.split(), "content_filter"),
    **dict.fromkeys(_FAILURES.split(), FAILED),
}
_OWN_SPELLING = {
    names.MP3: "audio/mp3",
    names.M4A: "audio/m4a",
    "video/x-msvideo": "video/avi",
    "video/x-ms-wmv": "video/wmv",
}
# Gemini 3 refuses a call without a signature; this one stands for calls made by other models.
_FOREIGN_SIGNATURE = "skip_thought_signature_validator"
_SUBSCHEMAS = {"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"}
_GENERATION_PARAMS = (
    "temperature top_p top_k seed max_output_tokens stop_sequences presence_penalty "
    "frequency_penalty response_mime_type response_schema response_json_schema thinking_config "
    "media_resolution"
)


def _camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda letter: letter[1].upper(), name)


class Gemini(Wire):
    carries = ""
    places: ClassVar[dict[str, str]] = {
        "max_tokens": "generationConfig.maxOutputTokens",
        "stop": "generationConfig.stopSequences",
        **{name: f"generationConfig.{_camel_case(name)}" for name in _GENERATION_PARAMS.split()},
    }
    stream_params: ClassVar[Json] = {}
    call_id_pattern = ".+"
    retried = frozenset({408, 429, 500, 502, 503, 504, 529})

    def path(self, model: str, stream: bool) -> str:
        method = "streamGenerateContent?alt=sse" if stream else "generateContent"
        return f"/models/{quote(model.removeprefix('models/'), safe='')}:{method}"

    def place(self, param: str) -> str:
        return self._places.get(param) or _camel_case(param)

    def body(self, call: Call) -> Json:
        body = super().body(call)
        if chosen := call.params.get("tool_config") or call.params.get("toolConfig"):
            body["toolConfig"] = chosen  # in place of the mode that a strict tool implies
        return body

    def conversation(self, call: Call) -> Json:
        body: Json = {"contents": alternating(call.turns, self._parts, "model", "parts")}
        if system := system_text(call.turns):
            body["systemInstruction"] = {"parts": [{"text": system}]}
        return body

    def _parts(self, turn: Turn) -> list[Json]:
        parts: list[Json] = []
        signature = None
        for part in labelled(turn.parts):
            if isinstance(part, TurnText):
                parts.append(present(text=joined(part.held), thoughtSignature=signature))
                signature = None
            elif isinstance(part, Media):
                parts.append(_media(part) | _resolution(part))
            elif isinstance(part, Result):
                parts.append({"functionResponse": self._result(part)})
            elif isinstance(part, ReasoningContent):
                signature = part.extra.get("thought_signature", signature)
            else:
                parts.append(self._call(part, is_first=not any("functionCall" in p for p in parts)))
        return parts

    def _call(self, call: ToolCall, is_first: bool) -> Json:
        signature = (call.extra or {}).get("thought_signature")
        return present(
            functionCall={"id": self.call_id(call), "name": call.tool_name, "args": call.arguments},
            thoughtSignature=signature or (_FOREIGN_SIGNATURE if is_first else None),
        )

    def _result(self, result: Result) -> Json:
        return present(
            id=self.call_id(result.call),
            name=result.call.tool_name,
            response={"error" if result.error else "output": text_of(labelled(result.parts))},
            parts=[_media(part) for part in result.parts if isinstance(part, Media)] or None,
        )

    def schema(self, schema: Json) -> Json:
        config = {"responseMimeType": "application/json", "responseJsonSchema": _schema(schema)}
        return {"generationConfig": config}

    def tools(self, tools: list[Function | Json]) -> Json:
        functions = [t.spelled("parametersJsonSchema") for t in tools if isinstance(t, Function)]
        own = [tool for tool in tools if not isinstance(tool, Function)]
        body: Json = {"tools": [{"functionDeclarations": functions}, *own] if functions else own}
        if any(isinstance(tool, Function) and tool.strict for tool in tools):
            body["toolConfig"] = {"functionCallingConfig": {"mode": "VALIDATED"}}
        return body

    def continuation(self, draft: Draft) -> Json | None:
        token = draft.notes.pop("continuation_token", None)
        if not token or draft.meta.get("provider_finish_reason") != "CONTINUATION":
            return None
        draft.notes["earlier_usage"] = draft.meta.get("usage", {})
        return {"continuation_token": token}

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        config = materialised(body, lambda leaf: leaf.payload.data)
        contents, generation = config.pop("contents"), config.pop("generationConfig", {})
        return present(model=model, contents=contents, config=(config | generation) or None)

    def read(self, response: Json, draft: Draft) -> None:
        self.read_event(response, draft)

    def read_event(self, event: Json, draft: Draft) -> None:
        draft.identify(event.get("modelVersion"), event.get("responseId"))
        if usage := event.get("usageMetadata"):
            _count(usage, draft)
        if blocked := (event.get("promptFeedback") or {}).get("blockReason"):
            draft.end(blocked, {blocked: "content_filter"})
        for candidate in (event.get("candidates") or ())[:1]:
            for part in (candidate.get("content") or {}).get("parts") or ():
                _read_part(part, draft)
            draft.notes |= present(continuation_token=candidate.get("continuationToken"))
            draft.end(candidate.get("finishReason"), _FINISH_REASONS)


def _schema(schema: Any) -> Any:
    """Gemini knows no `const`, and allows no description or the like beside a `$ref`."""
    if isinstance(schema, list):
        return [_schema(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    spelled = dict(schema)
    for key in schema.keys() & {"properties", "$defs", "definitions"}:
        spelled[key] = {name: _schema(each) for name, each in schema[key].items()}
    for key in schema.keys() & _SUBSCHEMAS:
        spelled[key] = _schema(schema[key])
    if type(schema.get("const")) in (str, int, float):  # all that its `enum` can hold
        spelled["enum"] = [spelled.pop("const")]
    if "$ref" in schema and not all(key.startswith("$") for key in schema):
        spelled.setdefault("anyOf", [{"$ref": spelled.pop("$ref")}])
    return spelled


def _count(usage: Json, draft: Draft) -> None:
    """Each request of a continued reply is billed."""
    earlier = draft.notes.get("earlier_usage", {})
    completion = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
    draft.count(
        earlier.get("prompt_tokens", 0) + usage.get("promptTokenCount", 0),
        earlier.get("completion_tokens", 0) + completion,
        earlier.get("cached_tokens", 0) + usage.get("cachedContentTokenCount", 0),
    )


def _media(media: Media) -> Json:
    mime_type = _OWN_SPELLING.get(media.mime_type, media.mime_type)
    if media.file_id:
        return {"fileData": {"mimeType": mime_type, "fileUri": media.file_id}}
    return {"inlineData": {"mimeType": mime_type, "data": Base64(media.payload)}}


def _resolution(media: Media) -> Json:
    level: Any = media.options.get("media_resolution")
    if not level:
        return {}
    level = "MEDIA_RESOLUTION_" + level.upper().removeprefix("MEDIA_RESOLUTION_")
    return {"mediaResolution": {"level": level}}


def _read_part(part: Json, draft: Draft) -> None:
    signature = present(thought_signature=part.get("thoughtSignature"))
    if call := part.get("functionCall"):
        made = CallDraft(call["name"], call.get("id"), call.get("args"), extra=signature or None)
        draft.calls[len(draft.calls)] = made
        return
    if signature:
        draft.thoughts[0].extra |= signature
    if part.get("thought"):
        draft.thoughts[0].text.append(part.get("text", ""))
    elif made_file := part.get("inlineData"):
        draft.files.append(FileContent(made_file["data"], made_file.get("mimeType")))
    else:
        draft.say(part.get("text"))
