"""A conversation after fitting: only things that the model accepts, in no API's spelling."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..data.media_types import extension, from_name
from ..data.payload import Payload
from ..document import markers
from ..messages.chat_message import ChatRole
from ..messages.parts import ReasoningContent, ToolCall

Options = Mapping[str, Any]


@dataclass(slots=True)
class TurnText:
    held: str | list[str]
    """A file's text stays in pieces, since joining a large one would stall an event loop."""
    options: Options | None = None
    document: str | None = None
    """The name of the file whose text this is, if it is to be sent as a citable document."""

    @property
    def text(self) -> str:
        return self.held if isinstance(self.held, str) else "".join(self.held)

    @property
    def pieces(self) -> list[str]:
        return [self.held] if isinstance(self.held, str) else self.held


@dataclass(slots=True)
class Media:
    """A file or picture that goes as bytes."""

    payload: Payload
    mime_type: str
    name: str
    """The real name, which the model has to be told; empty if there is none to tell."""
    options: Options
    origin: int
    """Which of the history's attachments it comes from, counted from 0."""
    file_id: str | None = None
    """The provider's id, if the bytes are uploaded and not sent inline."""
    pixels: tuple[int, int] | None = None
    """An image's width and height, if we could decode it."""
    pages: int = 0
    """A PDF's, if they have been counted."""

    @property
    def kind(self) -> str:
        """ "image", "audio", "video" or "document"."""
        kind = self.mime_type.partition("/")[0]
        return kind if kind in ("image", "audio", "video") else "document"

    @property
    def filename(self) -> str:
        """A name whose extension agrees with the type, since providers go by either."""
        name = markers.printable(self.name) or f"file-{self.origin + 1}"
        return name if from_name(name) == self.mime_type else name + extension(self.mime_type)


@dataclass(slots=True)
class Result:
    """A tool's answer."""

    call: ToolCall
    parts: list[TurnText | Media]
    error: bool


@dataclass(slots=True)
class Turn:
    """Media is only in user turns and results, and results are only in tool turns."""

    role: ChatRole
    parts: list[Any]
    name: str | None = None
    meta: dict[str, Any] | None = None


def content_of(turns: Iterable[Turn]) -> Iterator[TurnText | Media | ToolCall | ReasoningContent]:
    """Every part, with those inside tool results in their place."""
    for turn in turns:
        for part in turn.parts:
            if isinstance(part, Result):
                yield from part.parts
            else:
                yield part


def text_length(turns: Iterable[Turn]) -> int:
    """The characters of all their texts."""
    length = 0
    for part in content_of(turns):
        if isinstance(part, TurnText):
            length += len(part.held) if isinstance(part.held, str) else sum(map(len, part.held))
    return length
