"""The parts of a message other than files, and every part's place in Haystack's dict format."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ..errors import InvalidInputError, InvalidTypeError
from .files import FileContent, ImageContent

Attachment = FileContent | ImageContent


class _PlainPart:
    def to_dict(self) -> dict[str, Any]:
        return asdict(self)  # type: ignore[call-overload,no-any-return]

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(**data)


@dataclass
class TextContent(_PlainPart):
    text: str


@dataclass
class ReasoningContent(_PlainPart):
    """A model's reasoning. `extra` holds what its provider needs to be given it back."""

    reasoning_text: str
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass
class ToolCall(_PlainPart):
    tool_name: str
    arguments: dict[str, Any]
    id: str | None = None
    extra: dict[str, Any] | None = None


@dataclass
class ToolCallResult:
    result: str | Sequence[TextContent | Attachment]
    origin: ToolCall
    error: bool

    def __post_init__(self) -> None:
        if isinstance(self.result, Attachment):
            self.result = [self.result]

    @property
    def parts(self) -> Sequence[TextContent | Attachment]:
        """The result as a list. Haystack also lets a dict or a number in, which becomes JSON."""
        if isinstance(self.result, list | tuple):
            return checked_parts(self.result)
        return [
            TextContent(self.result if isinstance(self.result, str) else json_text(self.result))
        ]

    def to_dict(self, attachment: Callable[[Attachment], Any] | None = None) -> dict[str, Any]:
        is_list = isinstance(self.result, list | tuple)
        return {
            "result": to_dicts(self.parts, attachment) if is_list else self.result,
            "origin": self.origin.to_dict(),
            "error": self.error,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        if missing := [name for name in ("result", "origin", "error") if name not in data]:
            raise InvalidInputError(
                "Fields `result`, `origin`, `error` are required for a ToolCallResult; "
                f"this dict lacks {', '.join(missing)}."
            )
        result: Any = data["result"]
        if isinstance(result, list):
            result = [part_from_dict(part) for part in result]
        return cls(result, ToolCall.from_dict(data["origin"]), data["error"])


Part = TextContent | ToolCall | ToolCallResult | ReasoningContent | Attachment

# Each kind of part with its key in a message's dict, and a field that only it has: Haystack also
# reads parts that are not wrapped in their key, which is how pydantic dumps them.
_PART_KINDS: tuple[tuple[Any, str, str], ...] = (
    (FileContent, "file", "base64_data"),
    (ImageContent, "image", "base64_image"),
    (ToolCall, "tool_call", "tool_name"),
    (ToolCallResult, "tool_call_result", "origin"),
    (ReasoningContent, "reasoning", "reasoning_text"),
)


def to_dicts(
    parts: Sequence[Part], attachment: Callable[[Attachment], Any] | None
) -> list[dict[str, Any]]:
    dicts: list[dict[str, Any]] = []
    for part in parts:
        if isinstance(part, TextContent):
            dicts.append({"text": part.text})
        elif isinstance(part, ToolCallResult):
            dicts.append({"tool_call_result": part.to_dict(attachment)})
        elif key := next((key for kind, key, _ in _PART_KINDS if isinstance(part, kind)), None):
            if attachment and isinstance(part, Attachment):
                dicts.append({key: attachment(part)})
            else:
                dicts.append({key: part.to_dict()})
        else:
            raise InvalidTypeError(f"A message cannot hold a {type(part).__name__}.")
    return dicts


def part_from_dict(data: Mapping[str, Any]) -> Any:
    if "text" in data:
        return TextContent(data["text"])
    for kind, key, own_field in _PART_KINDS:
        if key in data:
            return kind.from_dict(data[key])
        if own_field in data:
            return kind.from_dict(data)
    keys = ", ".join(key for _, key, _ in _PART_KINDS)
    raise InvalidInputError(f"Unsupported content part: it needs one of the keys text, {keys}.")


def checked_parts(parts: Any) -> list[TextContent | Attachment]:
    if isinstance(parts, str | bytes | Mapping) or not hasattr(parts, "__iter__"):
        raise InvalidTypeError(f"Expected a list of parts, not one {type(parts).__name__}.")
    content = [TextContent(part) if isinstance(part, str) else part for part in parts]
    for part in content:
        if not isinstance(part, (TextContent, FileContent, ImageContent)):
            kind = f"{type(part).__module__}.{type(part).__name__}"
            raise InvalidTypeError(f"A part must be text, an image or a FileContent, not {kind}.")
    return content


def json_text(value: object) -> str:
    import json

    try:
        return json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError):
        kind = type(value).__name__
        raise InvalidTypeError(
            f"A tool's result must be text, parts or JSON, not {kind}."
        ) from None
