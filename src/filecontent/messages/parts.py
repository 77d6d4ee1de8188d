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
        """Returns the fields as a dict, in Haystack's format."""
        return asdict(self)  # type: ignore[call-overload,no-any-return]

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Rebuilds a part from the dict that `to_dict` returned."""
        return cls(**data)


@dataclass
class TextContent(_PlainPart):
    """A piece of text in a message. `ChatMessage.from_user` also takes plain strings."""

    text: str
    """The text itself."""


@dataclass
class ReasoningContent(_PlainPart):
    """The reasoning that a model showed before its answer."""

    reasoning_text: str
    """The reasoning as text."""
    extra: dict[str, Any] = field(default_factory=dict)
    """What the provider needs when the reasoning is sent back, such as a signature."""


@dataclass
class ToolCall(_PlainPart):
    """A model's request to run one of your tools. Answer it with `ChatMessage.from_tool`."""

    tool_name: str
    """The name of the tool to run."""
    arguments: dict[str, Any]
    """The arguments that the model chose, by name."""
    id: str | None = None
    """The provider's identifier, which ties the result to this call."""
    extra: dict[str, Any] | None = None
    """What the provider needs when the call is sent back, such as a signature."""


@dataclass
class ToolCallResult:
    """What a tool gave in answer to a `ToolCall`."""

    result: str | Sequence[TextContent | Attachment]
    """The tool's output: a string, or a list of texts, files and images."""
    origin: ToolCall
    """The call that this answers."""
    error: bool
    """Whether the tool failed, in which case `result` says why."""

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
        """Returns a dict in Haystack's format. `attachment`, if given, serializes each file."""
        is_list = isinstance(self.result, list | tuple)
        return {
            "result": to_dicts(self.parts, attachment) if is_list else self.result,
            "origin": self.origin.to_dict(),
            "error": self.error,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Rebuilds a result from the dict that `to_dict` returned."""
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
