"""The fit of an agent's whole history, whichever framework holds it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..data.payload import Payload
from ..fit import Media, Profile, Report, Result
from ..messages.chat_message import ChatMessage, ChatRole
from ..messages.files import FileContent
from ..messages.parts import TextContent, ToolCall, ToolCallResult
from ..providers import PROVIDERS, provider_of
from ..providers.hosts import HOSTS
from ..wire.base import labelled
from .fitting import Options, fitted
from .tool_errors import with_tool_errors


class Target(NamedTuple):
    model: str
    profile: str | None = None


def target_of(provider: str, name: str, url: object = None) -> Target:
    """As for a `Client`, a server that is not the vendor's own is taken for an imitation."""
    name = name or "unknown"
    if provider not in PROVIDERS | HOSTS:
        return Target(f"openai-chat/{name}", "compatible")
    record, _ = provider_of(model := f"{provider}/{name}")
    is_own = not url or re.fullmatch(record.hosts, urlsplit(str(url)).hostname or "")
    return Target(model, None if is_own or not record.is_imitated else "compatible")


def classes_of(model: object) -> set[str]:
    """By name, since importing a class would need its vendor's package."""
    return {kind.__name__ for kind in type(model).__mro__}


_REMEMBERED_BYTES = 256 * 2**20


class Held(NamedTuple):
    """A file as a framework holds it."""

    data: bytes | str
    """Raw, or as base64."""
    mime_type: str | None
    name: str | None
    extra: dict[str, Any]
    part: Any


class Kept(str):
    """A framework's part that is no file of ours to fit. It goes through the fit as its text."""

    part: Any

    @classmethod
    def of(cls, part: Any, text: str = "") -> Kept:
        kept = cls(text if text.strip() else "-")  # the fit leaves blank text out
        kept.part = part
        return kept


@dataclass
class Entry:
    """One speaker's content in a history."""

    role: ChatRole
    items: Sequence[Held | Kept]
    message: int
    """The index of the framework's message."""
    call: ToolCall | None = None
    """What a tool's entry answers."""
    fitted: list[Any] | None = None
    """The framework's parts to send, where there are files."""
    following: list[Any] = field(default_factory=list)
    """Those of a user message that is to come next, with files that a result cannot hold."""
    has_failed: bool = False
    """Whether a tool gave files of which none can be sent."""

    @property
    def files(self) -> list[Held]:
        return [item for item in self.items if isinstance(item, Held)]


class Payloads:
    """Frameworks keep only bytes. This finds their payload again, and with it its conversions."""

    def __init__(self) -> None:
        self._known: dict[bytes | str, Payload] = {}
        self._lock = Lock()

    def of(self, files: Sequence[Held]) -> list[Payload]:
        """The least used make room, but never those that are asked for."""
        with self._lock:
            known = self._known
            found = []
            for file in files:
                payload = known.pop(file.data, None) or Payload(file.data)
                known[file.data] = payload
                found.append(payload)
            size = sum(map(len, known))
            for old in list(known)[: len(known) - len({file.data for file in files})]:
                if size > _REMEMBERED_BYTES:
                    size -= len(old)
                    del known[old]
            return found


@dataclass
class HistoryFitter:
    """`text` and `media` make the framework's parts. `media` gets the original if it is intact."""

    model: str | None
    profile: Profile | str | None
    options: Options
    text: Callable[[str], Any]
    media: Callable[[Media, Any], Any]
    payloads: Payloads = field(default_factory=Payloads)

    def fit(self, entries: Sequence[Entry], target: Target) -> Report:
        """Fill in each entry's `fitted`, `following` and `has_failed`."""
        held = [file for entry in entries for file in entry.files]
        if not held:
            return Report()
        files = [
            FileContent.from_payload(payload, file.mime_type, file.name, file.extra)
            for file, payload in zip(held, self.payloads.of(held), strict=True)
        ]
        take = iter(files).__next__
        messages = [_message(entry, at, take) for at, entry in enumerate(entries)]
        model, profile = Target(self.model) if self.model else target
        accepted = self.profile or profile
        fit = partial(fitted, model=model, profile=accepted, options=self.options)
        turns, report, sent = with_tool_errors(messages, fit, strict=self.options.strict)

        def spelled(part: Any) -> Any:
            if isinstance(part, Media):
                is_intact = part.payload == files[sent[part.origin]].payload
                return self.media(part, held[sent[part.origin]].part if is_intact else None)
            return part.held.part if isinstance(part.held, Kept) else self.text(part.text)

        entry = None
        for turn in turns:
            result = turn.parts[0] if isinstance(turn.parts[0], Result) else None
            parts = result.parts if result else turn.parts
            if turn.meta:
                entry = entries[turn.meta["entry"]]
                entry.fitted = [*map(spelled, labelled(parts))] if entry.files else None
                entry.has_failed = bool(result and result.error)
            elif entry and entry.call:
                entry.following = [*map(spelled, labelled(parts))]
        for delivery in report:
            delivery.message = entries[delivery.message].message
        return report


def _message(entry: Entry, at: int, take: Callable[[], FileContent]) -> ChatMessage:
    items = entry.items or [Kept.of(None)]
    parts = [take() if isinstance(item, Held) else TextContent(item) for item in items]
    content = [ToolCallResult(parts, entry.call, False)] if entry.call else parts
    return ChatMessage(entry.role, content, None, {"entry": at})
