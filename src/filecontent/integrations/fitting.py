"""The fit, for a request that another library will spell and send."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from ..convert.cache import Folder
from ..data.media_types import names
from ..fit import Media, Profile, Report, TurnText
from ..messages.chat_message import ChatMessage
from ..messages.parts import Attachment, TextContent, checked_parts
from ..request import FittedRequest, resolve_profile
from ..wire.base import labelled

T = TypeVar("T")


class Parts(list[T]):
    """Content parts in a framework's types, with the `report` on their files."""

    report: Report


class Options(NamedTuple):
    """As for `prepare`."""

    strict: bool
    accept_lost: Iterable[str]
    ocr: bool
    cache: Folder | None


def fitted(
    messages: Sequence[ChatMessage],
    model: str,
    profile: Profile | str | None,
    options: Options,
) -> FittedRequest:
    accepted = resolve_profile(profile, model)
    # The framework will not turn citations on, without which Claude on Bedrock sees no pictures.
    text_only = accepted.text_only_types | ({names.PDF} if accepted.cite_pdfs else set())
    accepted = accepted.replace(text_only_types=text_only, options=accepted.options & {"detail"})
    return FittedRequest(messages, model, accepted, options._asdict())


def parts_of(
    content: Sequence[str | Attachment],
    model: str,
    profile: Profile | str | None,
    options: Options,
    text: Callable[[str], T],
    media: Callable[[Media], T],
) -> Parts[T]:
    message = ChatMessage.from_user(content_parts=content)
    request = fitted([message], model, profile, options)
    parts = Parts(
        text(part.text) if isinstance(part, TurnText) else media(part)
        for turn in request.turns
        for part in labelled(turn.parts)
    )
    parts.report = request.report
    return parts


def as_they_are(
    content: Sequence[str | Attachment], text: Callable[[str], T], file: Callable[[Attachment], T]
) -> Parts[T]:
    parts = Parts(
        text(part.text) if isinstance(part, TextContent) else file(part)
        for part in checked_parts(content)
    )
    parts.report = Report()
    return parts
