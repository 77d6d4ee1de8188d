"""Haystack's own classes, which its components insist on, to and from ours."""

from collections.abc import Sequence
from dataclasses import asdict, is_dataclass
from functools import partial
from typing import Any

from .. import (
    ChatMessage,
    ChatRole,
    FileContent,
    ImageContent,
    TextContent,
    ToolCall,
    ToolCallResult,
)
from ..errors import MissingExtraError
from ..fit import Media, Profile, Result, TurnText
from ..messages.parts import Attachment, json_text
from ..providers import provider_of
from ..request import resolve_profile
from ..wire.base import labelled
from .fitting import fitted
from .tool_errors import with_tool_errors

try:
    from haystack import component, default_from_dict, default_to_dict
    from haystack.dataclasses import ChatMessage as HaystackMessage
except ImportError:
    raise MissingExtraError.of("haystack", "This integration") from None


def to_haystack(message: ChatMessage) -> HaystackMessage:
    """The same message, as it is. `FileFitter` also fits its files to a model."""
    return HaystackMessage.from_dict(message.to_dict())


def from_haystack(message: HaystackMessage) -> ChatMessage:
    answer = message.tool_call_result
    if answer and _is_plain_data(answer.result):
        # Haystack lets a tool return a dict or a number, but from 3.6 refuses to serialize it.
        origin = ToolCall.from_dict(answer.origin.to_dict())
        result = ToolCallResult(json_text(answer.result), origin, answer.error)
        return ChatMessage(ChatRole.TOOL, [result], message.name, message.meta)
    return ChatMessage.from_dict(message.to_dict())


def _is_plain_data(result: object) -> bool:
    if isinstance(result, list | tuple):
        return bool(result) and not any(map(is_dataclass, result))
    return not (isinstance(result, str) or is_dataclass(result))


@component
class FileFitter:
    """Fits the files in Haystack messages to a model. Put it before the chat generator.

    Args:
        model: "provider/name" of the generator's model; `OpenAIChatGenerator` is "openai-chat".
        profile: What the model accepts, as for `prepare`.
        ocr: As for `prepare`.
    """

    def __init__(
        self, model: str, profile: Profile | str | None = None, *, ocr: bool = True
    ) -> None:
        self.model = model
        self.profile = profile
        self.ocr = ocr
        accepted = resolve_profile(profile, model)
        if not provider_of(model)[0].haystack_sends_sound:
            accepted = accepted.replace(types={t for t in accepted.types if "audio/" not in t})
        self._accepted = accepted

    @component.output_types(messages=list[HaystackMessage], report=list[dict[str, Any]])
    def run(self, messages: list[HaystackMessage]) -> dict[str, Any]:
        history = [from_haystack(message) for message in messages]
        fit = partial(fitted, model=self.model, profile=self._accepted, strict=False, ocr=self.ocr)
        turns, report, sent = with_tool_errors(history, fit, strict=False)
        files = [file for message in history for file in message.attachments()]
        originals = [files[number] for number in sent]
        changed = [
            ChatMessage(turn.role, _parts(turn.parts, originals), turn.name, turn.meta or {})
            for turn in turns
        ]
        return {"messages": [*map(to_haystack, changed)], "report": report.to_dicts()}

    def to_dict(self) -> dict[str, Any]:
        profile: Any = self.profile
        if isinstance(profile, Profile):
            profile = {name: _plain(value) for name, value in asdict(profile).items()}
        return default_to_dict(self, model=self.model, profile=profile, ocr=self.ocr)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "FileFitter":
        settings = data["init_parameters"]
        if isinstance(settings.get("profile"), dict):
            settings = settings | {"profile": Profile(**settings["profile"])}
        return default_from_dict(cls, data | {"init_parameters": settings})


def _plain(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(value)
    return list(value) if isinstance(value, tuple) else value


def _parts(parts: list[Any], originals: Sequence[Attachment]) -> list[Any]:
    return [_part(part, originals) for part in labelled(parts)]


def _part(part: Any, originals: Sequence[Attachment]) -> Any:
    if isinstance(part, TurnText):
        return TextContent(part.text)
    if isinstance(part, Result):
        inner = _parts(part.parts, originals)
        is_text = all(isinstance(item, TextContent) for item in inner)
        result = "\n\n".join(item.text for item in inner) if is_text else inner
        return ToolCallResult(result, part.call, part.error)
    if not isinstance(part, Media):
        return part
    original = originals[part.origin]
    if part.kind == "image":
        detail = part.options.get("detail")
        meta = original.meta if isinstance(original, ImageContent) else {}
        return ImageContent(part.payload.base64, part.mime_type, detail, meta, validation=False)
    extra = original.extra if isinstance(original, FileContent) else {}
    return FileContent.from_payload(part.payload, part.mime_type, part.filename, extra)
