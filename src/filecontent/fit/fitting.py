"""Fitting a whole history: each file's form, then the images, then the turns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..convert import blob_of
from ..errors import DoesNotFitError
from ..messages.chat_message import ChatMessage, ChatRole
from ..messages.parts import Attachment
from ..sources.paths import check_size
from .choose import choose
from .content import content_for
from .conversation import turns_of
from .forms import File, Form, Terms
from .options import options_of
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
