"""`ChatMessage`, with Haystack's constructors, properties and dict format."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol, Self, TypeVar

from ..errors import FileContentError, InvalidInputError, InvalidTypeError, shown
from .files import FileContent, ImageContent
from .parts import (
    Attachment,
    Part,
    ReasoningContent,
    TextContent,
    ToolCall,
    ToolCallResult,
    checked_parts,
    part_from_dict,
    to_dicts,
)
from .reply_types import DeliveryDict, Usage, as_usage

T = TypeVar("T")


class _CallToolResult(Protocol):
    @property
    def content(self) -> Sequence[object]: ...


McpResult = _CallToolResult | Mapping[str, Any]


class ChatRole(StrEnum):
    """Who a message is from."""

    USER = "user"
    """The person or program that asks."""
    SYSTEM = "system"
    """Instructions that hold for the whole conversation."""
    ASSISTANT = "assistant"
    """The model."""
    TOOL = "tool"
    """A tool that answers one of the model's calls."""

    @staticmethod
    def from_str(string: str) -> ChatRole:
        """The role of this name, such as "user"."""
        try:
            return ChatRole(string)
        except ValueError:
            known = ", ".join(ChatRole)
            problem = f"Unknown chat role {shown(str(string))}. Supported roles are: {known}."
            raise InvalidInputError(problem) from None


@dataclass
class ChatMessage:
    """One turn of a conversation. Build it with a `from_...` method.

    A file in a system or assistant message is moved to a user turn when it is sent.
    """

    _role: ChatRole
    _content: Sequence[Part]
    _name: str | None = None
    _meta: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_user(
        cls,
        text: str | None = None,
        meta: dict[str, Any] | None = None,
        name: str | None = None,
        *,
        content_parts: Sequence[str | TextContent | Attachment] | None = None,
    ) -> Self:
        """From `text`, or from `content_parts`: texts, images and files in any order."""
        if text is None and content_parts is None:
            raise InvalidInputError("Either text or content_parts must be provided.")
        if text is not None and content_parts is not None:
            raise InvalidInputError("Only one of text or content_parts can be provided.")
        content = checked_parts(content_parts) if text is None else [_text(text)]
        if not content:
            raise InvalidInputError("The user message must contain at least one content part.")
        return cls(ChatRole.USER, content, name, meta or {})

    @classmethod
    def from_system(
        cls, text: str, meta: dict[str, Any] | None = None, name: str | None = None
    ) -> Self:
        """Instructions for the model, which go at the start of a history."""
        return cls(ChatRole.SYSTEM, [_text(text)], name, meta or {})

    @classmethod
    def from_assistant(
        cls,
        text: str | None = None,
        meta: dict[str, Any] | None = None,
        name: str | None = None,
        tool_calls: Sequence[ToolCall] | None = None,
        *,
        reasoning: str | ReasoningContent | None = None,
    ) -> Self:
        """A turn of the model's, for a history that you write or restore yourself."""
        content: list[Part] = []
        if isinstance(reasoning, ReasoningContent):
            content.append(reasoning)
        elif reasoning:
            content.append(ReasoningContent(_text(reasoning).text))
        if text is not None:
            content.append(_text(text))
        return cls(ChatRole.ASSISTANT, [*content, *(tool_calls or ())], name, meta or {})

    @classmethod
    def from_tool(
        cls,
        tool_result: str | Attachment | Sequence[str | TextContent | Attachment] | McpResult,
        origin: ToolCall,
        error: bool = False,
        meta: dict[str, Any] | None = None,
    ) -> Self:
        """The answer to the call `origin`: a string, JSON data, texts and files, or an MCP result.

        Where an API takes no file in a tool result, the file follows in a user turn. The images,
        sound and blobs of an MCP result become files, and its links are not fetched.
        """
        from .mcp_results import from_mcp

        if mcp := from_mcp(tool_result):
            tool_result, error = mcp[0] or "", error or mcp[1]
        is_list = isinstance(tool_result, list | tuple)
        result: Any = checked_parts(tool_result) if is_list else tool_result
        return cls(ChatRole.TOOL, [ToolCallResult(result, origin, error)], None, meta or {})

    def __len__(self) -> int:
        return len(self._content)

    def is_from(self, role: ChatRole | str) -> bool:
        """Whether the message has this role, given as a `ChatRole` or as a name such as "user"."""
        return self._role == ChatRole.from_str(role)

    def _all(self, kind: type[T]) -> list[T]:
        return [part for part in self._content if isinstance(part, kind)]

    def _first(self, kind: type[T]) -> T | None:
        return next((part for part in self._content if isinstance(part, kind)), None)

    @property
    def role(self) -> ChatRole:
        """Who the message is from: the user, the system, the assistant or a tool."""
        return self._role

    @property
    def name(self) -> str | None:
        """The name of the speaker, if one was given."""
        return self._name

    @property
    def meta(self) -> dict[str, Any]:
        """A plain dict that is stored with the message.

        In a reply, `finish_reason` tells why the model stopped: "stop" when it was done,
        "tool_calls" to call a tool, "length" when it was cut off, or "content_filter" when it
        refused. A reason that we do not know is passed on, and the reply counts as whole.

        A reply also has `provider`, `provider_finish_reason`, `usage` and `report` here and, where
        the server gives them, `model`, `id`, `refusal` and `citations`.
        """
        return self._meta

    @property
    def report(self) -> list[DeliveryDict]:
        """What became of each file that this reply is about. Other messages have an empty one."""
        return list(self._meta.get("report") or ())

    @property
    def usage(self) -> Usage:
        """The tokens that this reply took. All are 0 if no server counted them."""
        return as_usage(self._meta.get("usage"))

    @property
    def parts(self) -> Sequence[Part]:
        """Every part, in order."""
        return self._content

    @property
    def texts(self) -> list[str]:
        """Every text of the message, in order."""
        return [part.text for part in self._all(TextContent)]

    @property
    def text(self) -> str | None:
        """The first text, or None if there is none. `texts` has them all."""
        return next(iter(self.texts), None)

    @property
    def files(self) -> list[FileContent]:
        """The attached files, in order. `attachments` also gives images and tools' files."""
        return self._all(FileContent)

    @property
    def file(self) -> FileContent | None:
        """The first of `files`, or None."""
        return self._first(FileContent)

    @property
    def images(self) -> list[ImageContent]:
        """The `ImageContent` parts, in order."""
        return self._all(ImageContent)

    @property
    def image(self) -> ImageContent | None:
        """The first of `images`, or None."""
        return self._first(ImageContent)

    @property
    def tool_calls(self) -> list[ToolCall]:
        """The calls that the model asks for. Answer each with `ChatMessage.from_tool`."""
        return self._all(ToolCall)

    @property
    def tool_call(self) -> ToolCall | None:
        """The first of `tool_calls`, or None."""
        return self._first(ToolCall)

    @property
    def tool_call_results(self) -> list[ToolCallResult]:
        """The results that a tool's message holds."""
        return self._all(ToolCallResult)

    @property
    def tool_call_result(self) -> ToolCallResult | None:
        """The first of `tool_call_results`, or None."""
        return self._first(ToolCallResult)

    @property
    def reasonings(self) -> list[ReasoningContent]:
        """The model's reasoning, if the provider gives it, and the Responses API's commentary.

        It is sent back only to the family of models that wrote it. Claude 5.5 and later reject
        their earlier thinking if anything before it has changed, so it is then left out. A 21st
        image or a later system message is such a change.
        """
        return self._all(ReasoningContent)

    @property
    def reasoning(self) -> ReasoningContent | None:
        """The first of `reasonings`, or None."""
        return self._first(ReasoningContent)

    def attachments(self) -> Iterator[Attachment]:
        """Every file and image, those inside tool results too."""
        for part in self._content:
            if isinstance(part, (FileContent, ImageContent)):
                yield part
            elif isinstance(part, ToolCallResult) and isinstance(part.result, list | tuple):
                yield from (inner for inner in part.result if isinstance(inner, Attachment))

    def to_dict(self, attachment: Callable[[Attachment], Any] | None = None) -> dict[str, Any]:
        """Haystack's dict format. `attachment`, if given, serializes each file and image."""
        content = to_dicts(self._content, attachment)
        role = self._role._value_
        return {"role": role, "meta": self._meta, "name": self._name, "content": content}

    def to_trace_dict(self) -> dict[str, Any]:
        """`to_dict` with a placeholder for every payload, wherever it sits."""
        from ..telemetry.redaction import redact

        return redact(self.to_dict(lambda attachment: attachment))  # type: ignore[no-any-return]

    _to_trace_dict = to_trace_dict  # the name that Haystack's tracer looks for

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The reverse of `to_dict`. It also reads the earlier forms that Haystack reads."""
        try:
            if "_role" in data:
                data = {key.removeprefix("_"): value for key, value in data.items()}
            role, content = ChatRole.from_str(data["role"]), data["content"]
            if isinstance(content, str):
                content = [{"text": content}]
            parts = [part_from_dict(part) for part in content]
            return cls(role, parts, data.get("name"), data.get("meta") or {})
        except FileContentError:
            raise
        except KeyError as error:
            raise InvalidInputError(f"The message dict lacks the field {error}.") from None
        except (TypeError, AttributeError) as error:
            raise InvalidTypeError(f"Not a serialized ChatMessage: {error}") from None

    def to_openai_dict_format(self, require_tool_call_ids: bool = True) -> dict[str, Any]:
        """This message in Chat Completions' format, as it is. `prepare` also fits it to a model."""
        from .openai_format import to_openai

        return to_openai(self, require_tool_call_ids)

    @classmethod
    def from_openai_dict_format(cls, message: Mapping[str, Any]) -> ChatMessage:
        """From one message in Chat Completions' format."""
        from .openai_format import from_openai

        return from_openai(message)

    def __repr__(self) -> str:
        from ..telemetry.redaction import redact_text

        shown_fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return redact_text(f"{type(self).__name__}({shown_fields})")

    def _repr_html_(self) -> str:
        from ..integrations.notebook import message_html

        return message_html(self)


def _text(text: object) -> TextContent:
    if not isinstance(text, str):
        hint = " Files go in content_parts=[...]." if isinstance(text, list | Attachment) else ""
        raise InvalidTypeError(f"Text must be a str, not {type(text).__name__}.{hint}")
    return TextContent(text)
