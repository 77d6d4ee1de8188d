"""Fitting a whole history: each file's form, then images, then the size of the body."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate

from ..convert import family_of, source_of
from ..errors import DoesNotFitError, FileError, InvalidInputError, InvalidTypeError, byte_size
from ..message import Attachment, ChatMessage, ChatRole
from ..sources import check_size
from .choose import Chooser
from .conversation import turns_of
from .files import File, Uploads
from .options import options_of
from .profile import Profile
from .report import Report
from .reporting import delivery_of
from .turns import Turn

# An image keeps all that a model can see of it in the first size, and stays usable in the second.
_GOOD_IMAGE_BYTES = 400_000
_LEAST_IMAGE_BYTES = 30_000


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
        self._messages = messages
        self._profile = profile
        self._refused = refused
        self._uploads = Uploads(profile.upload_types if upload else frozenset())
        self._chooser = Chooser(profile, self._uploads, refused)
        self._byte_caps: dict[int, int] = {}
        self._must_stay: set[File] = set()
        found = [
            (at, part) for at, message in enumerate(messages) for part in message.attachments()
        ]
        self.attachments = [attachment for _, attachment in found]
        self._roots = [self._file(n, at, attachment) for n, (at, attachment) in enumerate(found)]
        for file in self._roots:
            self._chooser.choose(file)
        self._lay_out()
        limit = profile.max_request_bytes
        while (size := measure(self.turns)) > (limit or size):
            if not self._make_room(size - (limit or 0)):
                raise self._too_large(size, limit or 0)
        self.report = Report(map(delivery_of, self._roots))

    def _file(self, origin: int, message: int, attachment: Attachment) -> File:
        source = source_of(attachment)
        file = File(source, options_of(attachment, self._profile), origin, message)
        check_size(source.payload.size, file.name)
        if attachment.mime_type and source.mime_type != attachment.mime_type:
            file.why.append(f"its type is {source.mime_type}, not {attachment.mime_type} as stated")
        return file

    def _files(self) -> list[File]:
        return [file for root in self._roots for file in root.family()]

    def _lay_out(self) -> None:
        files = self._files()
        if self._profile.sees_images and (pictured := [file for file in files if file.pictures]):
            from . import pictures

            replies = (message.role is ChatRole.ASSISTANT for message in self._messages)
            pictures.arrange(pictured, self._profile, list(accumulate(replies, initial=0)))
            documents = sum(file.is_document for file in files)
            pictures.render(pictured, self._profile, documents, self._byte_caps, self._refused)
        contents = (root.content(self._uploads) for root in self._roots)
        self.turns = turns_of(self._messages, contents, self._profile)

    def _make_room(self, excess: int) -> bool:
        """Take one step toward a smaller body; False if there is none left.

        The latest message gives way first, since providers cache the part of a request that is
        the same as last time.
        """
        excess = excess * 3 // 4 + 1  # in raw bytes
        by_message: dict[int, list[File]] = {}
        for file in reversed(self._files()):
            by_message.setdefault(file.message, []).append(file)
        for files in by_message.values():
            if self._shrink_images(files, excess, _GOOD_IMAGE_BYTES):
                return True
            natives = self._convertible(files)
            if sum(map(_size, natives)) >= excess:
                return self._convert_one(natives, excess)
        if natives := self._convertible(self._files()[::-1]):
            return self._convert_one(natives, excess)
        groups = by_message.values()
        return any(
            self._shrink_images(files, excess, _LEAST_IMAGE_BYTES) for files in groups
        ) or any(self._leave_out_illustrations(file, excess) for files in groups for file in files)

    def _inline_image_sizes(self, files: list[File]) -> list[int]:
        renditions = (sheet.rendition for file in files for sheet in file.sheets if sheet.rendition)
        sizes = ((rendition.mime_type, rendition.payload.size) for rendition in renditions)
        return [size for kind, size in sizes if not self._uploads.takes(kind, size)]

    def _shrink_images(self, files: list[File], excess: int, floor: int) -> bool:
        """Cap one message's images at the largest size that saves `excess`."""
        sizes = self._inline_image_sizes(files)
        message = files[0].message
        largest = min(max(sizes, default=0), self._byte_caps.get(message, 2**62))
        if largest <= floor:
            return False
        # Caps come from a fixed ladder, so that the next turn mostly arrives at the same one.
        cap = floor
        while (higher := cap * 11 // 10) < largest:
            if sum(size - higher for size in sizes if size > higher) < excess:
                break
            cap = higher
        self._byte_caps[message] = cap
        self._lay_out()
        return True

    def _convertible(self, files: list[File]) -> list[File]:
        inline = (file for file in files if file.parts is None and not file.is_uploaded)
        return [f for f in inline if family_of(f.source.mime_type) and f not in self._must_stay]

    def _convert_one(self, natives: list[File], excess: int) -> bool:
        file = next((f for f in natives if _size(f) >= excess), max(natives, key=_size))
        limit = byte_size(self._profile.max_request_bytes or 0)
        before = (file.is_document, file.why[:], file.lost[:], self._byte_caps)
        self._byte_caps = {}  # the room that this frees may spare the images
        try:
            self._chooser.convert(
                file, f"the request passed the limit of {limit}{self._hint(file)}"
            )
            self._lay_out()
        except FileError:  # a long scan, say, becomes more images than the model takes
            file.parts, file.sheets = None, []
            file.is_document, file.why, file.lost, self._byte_caps = before
            self._must_stay.add(file)
            self._lay_out()
        return True

    def _leave_out_illustrations(self, file: File, excess: int) -> bool:
        sheets = [
            sheet for sheet in file.sheets if sheet.pictures and not sheet.pictures[0].is_page
        ]
        if not sheets:
            return False
        while sheets and excess > 0:
            rendition = sheets.pop().rendition
            excess -= rendition.payload.size if rendition else 0
        file.illustrations_allowed = sum(len(sheet.pictures) for sheet in sheets)
        self._lay_out()
        return True

    def _hint(self, file: File) -> str:
        can_upload = file.source.mime_type in self._profile.upload_types and not self._uploads.types
        return " (upload=True avoids that)" if can_upload else ""

    def _too_large(self, size: int, limit: int) -> DoesNotFitError:
        largest = max(self._roots, key=_size, default=None)
        return DoesNotFitError(
            f"the request is {byte_size(size)} in its smallest form, and this model takes "
            f"{byte_size(limit)}{self._hint(largest) if largest else ''}. Send fewer files or "
            "pages (select_pages), start a new conversation, or choose another model",
            largest.name if largest else None,
        )


def _size(file: File) -> int:
    return file.source.payload.size


def checked_messages(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    listed = [messages] if isinstance(messages, ChatMessage | str) else list(messages)
    if not listed:
        raise InvalidInputError("There are no messages to send.")
    for message in listed:
        if not isinstance(message, ChatMessage):
            kind = f"{type(message).__module__}.{type(message).__name__}"
            raise InvalidTypeError(f"Expected filecontent's ChatMessage objects, not {kind}.")
    return listed  # type: ignore[return-value]
