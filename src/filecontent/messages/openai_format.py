"""Single messages to and from Chat Completions' dicts, for programs written for Haystack."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ..data.media_types import extension
from ..errors import FileContentError, InvalidInputError
from .chat_message import ChatMessage, ChatRole
from .files import FileContent, ImageContent
from .parts import Attachment, TextContent, ToolCall


def to_openai(message: ChatMessage, require_tool_call_ids: bool) -> dict[str, Any]:
    def id_of(call: ToolCall, key: str) -> dict[str, str]:
        if call.id is None and require_tool_call_ids:
            raise InvalidInputError("A ToolCall needs an id to be used with OpenAI.")
        return {} if call.id is None else {key: call.id}

    if not message.is_from(ChatRole.ASSISTANT):
        if message.tool_calls:
            raise InvalidInputError("Tool calls are only supported in assistant messages.")
        if len(message) == len(message.reasonings):
            raise InvalidInputError("Only assistant messages can be empty.")
    spelled: dict[str, Any] = {"role": message.role.value}
    if message.name is not None:
        spelled["name"] = message.name
    if message.is_from(ChatRole.USER):
        parts = [
            _part(part) for part in message.parts if isinstance(part, TextContent | Attachment)
        ]
        return spelled | {
            "content": message.text if len(message) == len(message.texts) == 1 else parts
        }
    if any(message.attachments()) or (len(message) > 1 and message.tool_call_result):
        raise InvalidInputError(
            f"One {message.role} message cannot hold this in OpenAI's format. "
            "filecontent.prepare spreads it over several."
        )
    if answer := message.tool_call_result:
        content = answer.result if isinstance(answer.result, str) else [*map(_part, answer.parts)]
        return spelled | {"content": content} | id_of(answer.origin, "tool_call_id")
    for call in message.tool_calls:
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        function = {
            "type": "function",
            "function": {"name": call.tool_name, "arguments": arguments},
        }
        spelled.setdefault("tool_calls", []).append(function | id_of(call, "id"))
    if message.texts or not message.tool_calls:
        spelled["content"] = "\n".join(message.texts)
    if (refusal := message.meta.get("refusal")) and not message.tool_calls:
        parts = [{"type": "refusal", "refusal": refusal}]
        spelled |= {"refusal": refusal} if message.texts else {"content": parts}
    return spelled


def _part(part: TextContent | Attachment) -> dict[str, Any]:
    if isinstance(part, TextContent):
        return {"type": "text", "text": part.text}
    mime_type = part.mime_type or "application/octet-stream"
    url = f"data:{mime_type};base64,{part.payload.checked().base64}"
    if isinstance(part, FileContent):
        name = part.filename or "file" + extension(part.mime_type)
        return {"type": "file", "file": {"file_data": url, "filename": name}}
    detail = {"detail": part.detail} if part.detail else {}
    return {"type": "image_url", "image_url": {"url": url, **detail}}


def from_openai(message: Mapping[str, Any]) -> ChatMessage:
    try:
        return _message(message)
    except FileContentError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else "a field is malformed"
        raise InvalidInputError(f"Not a message in OpenAI's format: {problem}.") from None


def _message(message: Mapping[str, Any]) -> ChatMessage:
    role = ChatRole.from_str("system" if message["role"] == "developer" else message["role"])
    name = message.get("name")
    content = message.get("content")
    if not isinstance(content, str | list | tuple | None):
        raise InvalidInputError("The `content` field must be a string or a list of content parts.")
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    if not parts and role is not ChatRole.ASSISTANT:
        raise InvalidInputError(f"The `content` field is required for {role} messages.")
    if role is ChatRole.USER:
        return ChatMessage.from_user(content_parts=[*map(_read_part, parts)], name=name)
    may_refuse = role is ChatRole.ASSISTANT
    texts = [part["text"] for part in parts if not (may_refuse and part.get("type") == "refusal")]
    if role is ChatRole.SYSTEM:
        return ChatMessage.from_system("\n".join(texts), name=name)
    if role is ChatRole.TOOL:
        origin = ToolCall("", {}, message.get("tool_call_id"))
        return ChatMessage.from_tool(content if isinstance(content, str) else texts, origin)
    calls = [_read_call(call) for call in message.get("tool_calls") or ()]
    in_parts = "\n".join(part["refusal"] for part in parts if part.get("type") == "refusal")
    refusal = "\n".join(dict.fromkeys(filter(None, (message.get("refusal"), in_parts))))
    if not (parts or calls or refusal):
        raise InvalidInputError(
            "For assistant messages, either `content`, `tool_calls`, or `refusal` must be present."
        )
    text = "\n".join(texts) if texts else None
    return ChatMessage.from_assistant(text, {"refusal": refusal} if refusal else {}, name, calls)


def _read_call(call: Mapping[str, Any]) -> ToolCall:
    arguments = call["function"].get("arguments") or {}
    if isinstance(arguments, str):
        arguments = json.loads(arguments)
    return ToolCall(call["function"]["name"], arguments, call.get("id"))


def _read_part(part: Mapping[str, Any]) -> str | Attachment:
    if part["type"] == "image_url":
        image = part["image_url"]
        return ImageContent(*_read_data_url(image["url"]), detail=image.get("detail"))
    if part["type"] == "file":
        file = part["file"]
        return FileContent(*_read_data_url(file["file_data"]), filename=file.get("filename"))
    if part["type"] != "text" or not isinstance(part["text"], str):
        raise InvalidInputError(
            "Unsupported content part: it must be text, an image_url or a file."
        )
    return part["text"]


def _read_data_url(url: str) -> tuple[str, str | None]:
    header, separator, base64 = url.partition(";base64,")
    if not (separator and header.startswith("data:")):
        raise InvalidInputError("Only base64 data URLs can be read: download others with from_url.")
    return base64, header.removeprefix("data:") or None
