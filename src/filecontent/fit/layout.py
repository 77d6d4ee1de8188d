"""The forms that the files of a history take, and the turns that they make."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from ..convert import blob_of
from ..errors import DoesNotFitError
from ..message import ChatMessage, ChatRole
from ..parts import Attachment
from ..sources import check_size
from .choose import Chooser
from .conversation import turns_of
from .files import File, Uploads
from .options import options_of
from .profile import Profile


class Layout:
    """Each file's form and the `turns` that follow from it, within every limit but the body's."""

    def __init__(
        self,
        messages: Sequence[ChatMessage],
        profile: Profile,
        uploads: Uploads,
        refused: frozenset[int],
    ) -> None:
        self._messages = messages
        self._refused = refused
        self.profile = profile
        self.uploads = uploads
        self.byte_caps: dict[int, int] = {}
        """A lower size for the images of some messages."""
        found = [
            (at, part) for at, message in enumerate(messages) for part in message.attachments()
        ]
        self.attachments = [attachment for _, attachment in found]
        try:
            self._choose(found, scans_first=False)
        except DoesNotFitError:  # a scan's pages may be too many as images
            self._choose(found, scans_first=True)

    def _choose(self, found: list[tuple[int, Attachment]], scans_first: bool) -> None:
        self.chooser = Chooser(self.profile, self.uploads, self._refused, scans_first)
        self.roots = [self._file(n, at, attachment) for n, (at, attachment) in enumerate(found)]
        for at in self.chooser.in_order([file.blob for file in self.roots]):
            self.chooser.choose(self.roots[at])
        self.update()

    def _file(self, origin: int, message: int, attachment: Attachment) -> File:
        blob = blob_of(attachment)
        file = File(blob, options_of(attachment, self.profile), origin, message)
        check_size(blob.payload.size, file.name)
        if attachment.mime_type and blob.mime_type != attachment.mime_type:
            file.why.append(f"its type is {blob.mime_type}, not {attachment.mime_type} as stated")
        return file

    def files(self) -> list[File]:
        return [file for root in self.roots for file in root.family()]

    def update(self) -> None:
        files = self.files()
        if self.profile.sees_images and (pictured := [file for file in files if file.pictures]):
            from . import pictures

            replies = (message.role is ChatRole.ASSISTANT for message in self._messages)
            pictures.arrange(pictured, self.profile, list(accumulate(replies, initial=0)))
            documents = sum(file.is_document for file in files)
            pictures.render(pictured, self.profile, documents, self.byte_caps, self._refused)
        contents = (root.content(self.uploads) for root in self.roots)
        self.turns = turns_of(self._messages, contents, self.profile)
