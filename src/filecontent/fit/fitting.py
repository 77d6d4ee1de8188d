"""Fitting a whole history: each file's form, then the images, then the turns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..convert import blob_of
from ..errors import DoesNotFitError
from ..messages.chat_message import ChatMessage, ChatRole
from ..messages.files import FileContent
from ..messages.parts import Attachment
from ..models.profile import Profile
from ..sources.paths import check_size
from .choose import choose
from .content import content_for
from .conversation import turns_of
from .forms import File, Form, Terms
from .pictures import Images, images_of
from .turns import Media, Turn, TurnText


class Fitting(NamedTuple):
    """A history with a form for each file, whose tokens and bytes are yet to be counted."""

    messages: Sequence[ChatMessage]
    terms: Terms
    attachments: list[Attachment]
    files: list[File]
    forms: list[Form]
    """One for each attachment."""
    images: Images
    contents: list[list[TurnText | Media]]
    """What stands in the turns for each attachment."""
    turns: list[Turn]
    refusal: DoesNotFitError | None = None
    """If there is one, it has no turns: the model takes too few images."""


def _files(found: list[tuple[int, Attachment]], terms: Terms) -> list[File]:
    files = [
        File(blob_of(attachment), options_of(attachment, terms.profile), at, (origin,))
        for origin, (at, attachment) in enumerate(found)
    ]
    for file in files:
        check_size(file.blob.payload.size, file.name)
    return files


def arranged(messages: Sequence[ChatMessage], terms: Terms) -> Fitting:
    """The one fit that these terms give. reductions.py looks for the terms."""
    found = [(at, part) for at, message in enumerate(messages) for part in message.attachments()]
    files, attachments = _files(found, terms), [part for _, part in found]
    forms: list[Form] = []
    try:
        forms = choose(files, terms)
        images = images_of(forms, terms, messages)
    except DoesNotFitError as error:  # a scan's pages may be too many as images
        return Fitting(messages, terms, attachments, files, forms, {}, [], [], error)
    contents = [content_for(form, images, terms) for form in forms]
    turns = turns_of(messages, iter(contents), terms.profile)
    if terms.profile.needs_user_first:
        _open_with_user(turns)
    return Fitting(messages, terms, attachments, files, forms, images, contents, turns)


def _open_with_user(turns: list[Turn]) -> None:
    first = next((at for at, turn in enumerate(turns) if turn.role is not ChatRole.SYSTEM), 0)
    if turns[first].role is ChatRole.ASSISTANT:
        turns.insert(first, Turn(ChatRole.USER, [TurnText("[The conversation begins]")]))


def options_of(attachment: Attachment, profile: Profile) -> dict[str, Any]:
    """The keys of its `extra` that this provider knows, in one spelling. The rest is not sent."""
    given = (
        attachment.extra if isinstance(attachment, FileContent) else {"detail": attachment.detail}
    )
    if not given:
        return {}
    options = {
        **given,
        "media_resolution": given.get("media_resolution", given.get("mediaResolution")),
    }
    if isinstance(citations := options.get("citations"), dict):
        options["citations"] = citations.get("enabled")
    if isinstance(resolution := options["media_resolution"], dict):
        options["media_resolution"] = resolution.get("level")
    if options.get("cache_control") in (True, "ephemeral"):
        options["cache_control"] = {"type": "ephemeral"}
    known = ((key, value) for key, value in options.items() if key in profile.options)
    return {key: value for key, value in known if _is_option(key, value)}


def _is_option(key: str, value: Any) -> bool:
    """A value that no provider would take is the user's own data under the same key."""
    match key:
        case "citations":
            return value is True
        case "title" | "context":
            return isinstance(value, str) and bool(value)
        case "detail":
            return value in ("auto", "low", "high", "original")
        case "media_resolution":
            level = str(value).lower().removeprefix("media_resolution_")
            return level in ("low", "medium", "high", "ultra_high")
    return isinstance(value, dict) and bool(value)
