"""Fitting a whole history: each file's form, then images, then the size of the body."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..errors import InvalidInputError, InvalidTypeError
from ..message import ChatMessage
from .files import Uploads
from .layout import Layout
from .profile import Profile
from .report import Report
from .reporting import delivery_of
from .room import Room
from .turns import Turn


class Plan:
    """The turns that a model is sent for `messages`, and the report on their files.

    Args:
        measure: The size of the body that holds these turns. It is last called with the final ones.
        upload: Whether large files go to the provider's Files API.
        refused: Attachments, by their number, that must take their most cautious form.
    """

    def __init__(
        self,
        messages: Sequence[ChatMessage],
        profile: Profile,
        measure: Callable[[list[Turn]], int],
        *,
        upload: bool = False,
        refused: frozenset[int] = frozenset(),
    ) -> None:
        uploads = Uploads(profile.upload_types if upload else frozenset())
        layout = Layout(messages, profile, uploads, refused)
        room, limit = Room(layout), profile.max_request_bytes
        while (size := measure(layout.turns)) > (limit or size):
            if not room.make(size - (limit or 0)):
                raise room.refusal(size)
        self.turns = layout.turns
        self.attachments = layout.attachments
        self.report = Report(map(delivery_of, layout.roots))


def checked_messages(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    listed = list(messages) if isinstance(messages, Iterable) else [messages]
    if not listed:
        raise InvalidInputError("There are no messages to send.")
    for message in listed:
        if not isinstance(message, ChatMessage):
            kind = f"{type(message).__module__}.{type(message).__name__}"
            raise InvalidTypeError(f"Expected filecontent's ChatMessage objects, not {kind}.")
    return listed
