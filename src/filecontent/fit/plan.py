"""Fitting a whole history: each file's form, then images, then the size of the body."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from ..convert import family_of, read, source_of
from ..errors import DoesNotFitError, FileError, InvalidInputError, InvalidTypeError, byte_size
from ..media_types import names
from ..message import ChatMessage, ChatRole
from ..parts import Attachment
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
_USUAL_PICTURE_BYTES = 150_000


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
        self._byte_caps: dict[int, int] = {}
        self._must_stay: set[File] = set()
        found = [
            (at, part) for at, message in enumerate(messages) for part in message.attachments()
        ]
        self.attachments = [attachment for _, attachment in found]
        try:
            self._choose(found, first=set())
        except DoesNotFitError:
            # A scan's pages may be too many as images. Then text gives up its place to it.
            scans = {f.origin for f in self._files() if f.source.mime_type == names.PDF and f.pages}
            if not scans:
                raise
            self._choose(found, first=scans)
        limit = profile.max_request_bytes
        while (size := measure(self.turns)) > (limit or size):
            if not self._make_room(size - (limit or 0)):
                raise self._too_large(size, limit or 0)
        self.report = Report(map(delivery_of, self._roots))

    def _choose(self, found: list[tuple[int, Attachment]], first: set[int]) -> None:
        self._chooser = Chooser(self._profile, self._uploads, self._refused)
        self._roots = [self._file(n, at, attachment) for n, (at, attachment) in enumerate(found)]
        for file in sorted(self._roots, key=lambda file: file.origin not in first):
            self._chooser.choose(file)
        self._lay_out()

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
        """Take the mildest step toward a smaller body; False if there is none left.

        The latest message gives way first, since providers cache the part of a request that is
        the same as last time. A step goes as far as should be enough, since each costs a layout.
        """
        excess = excess * 3 // 4 + 1  # in raw bytes
        files = self._files()[::-1]
        by_message: dict[int, list[File]] = {}
        for file in files:
            by_message.setdefault(file.message, []).append(file)
        groups = list(by_message.values())

        # The latest message whose documents can free enough is as far back as this step goes.
        for at, group in enumerate(groups):
            natives = self._convertible(group)
            if _total(natives) >= excess and _total(natives := self._shrinking(natives)) >= excess:
                return self._shrink_images(
                    groups[: at + 1], excess, _GOOD_IMAGE_BYTES
                ) or self._convert(natives, excess)
        natives = self._convertible(files)
        return (
            self._shrink_images(groups, excess, _GOOD_IMAGE_BYTES)
            or self._convert(self._shrinking(natives), excess)
            or self._shrink_images(groups, excess, _LEAST_IMAGE_BYTES)
            or self._convert(natives, excess)
            or self._leave_out_illustrations(files, excess)
        )

    def _inline_image_sizes(self, files: list[File]) -> list[int]:
        renditions = (sheet.rendition for file in files for sheet in file.sheets if sheet.rendition)
        sizes = ((rendition.mime_type, rendition.payload.size) for rendition in renditions)
        return [size for kind, size in sizes if not self._uploads.takes(kind, size)]

    def _shrink_images(self, groups: list[list[File]], excess: int, floor: int) -> bool:
        """Cap each message's images in turn, at the largest size that saves `excess`."""
        caps = self._byte_caps.copy()
        for files in groups:
            sizes, message = self._inline_image_sizes(files), files[0].message
            largest = min(max(sizes, default=0), caps.get(message, 2**62))
            if excess <= 0 or largest <= floor:
                continue
            # Caps come from a fixed ladder, so that the next turn mostly arrives at the same one.
            cap = floor
            while (higher := cap * 11 // 10) < largest and _saved(sizes, higher) >= excess:
                cap = higher
            caps[message] = cap
            # Encoders end below a cap, often by half: the next step can ask for more.
            excess -= _saved(sizes, cap) + sum(cap // 2 for size in sizes if size > cap)
        if caps == self._byte_caps:
            return False
        self._byte_caps = caps
        self._lay_out()
        return True

    def _convertible(self, files: list[File]) -> list[File]:
        inline = (file for file in files if file.parts is None and not file.is_uploaded)
        return [f for f in inline if family_of(f.source.mime_type) and f not in self._must_stay]

    def _shrinking(self, natives: list[File]) -> list[File]:
        """Those that are smaller once converted. A scan often is not."""
        per_picture = _USUAL_PICTURE_BYTES if self._profile.sees_images else 0

        def converted_size(file: File) -> int:
            try:
                parts = read(file.source).parts
            except FileError:
                return _size(file)
            return sum(len(part) if isinstance(part, str) else per_picture for part in parts)

        return [file for file in natives if converted_size(file) < _size(file)]

    def _convert(self, natives: list[File], excess: int) -> bool:
        """Convert as few as hold `excess`: the latest that is enough, or else the largest."""
        files = [file for file in natives if _size(file) >= excess][:1]
        for file in () if files else sorted(natives, key=_size, reverse=True):
            if excess > 0:
                files.append(file)
                excess -= _size(file)
        if not files:
            return False
        limit = byte_size(self._profile.max_request_bytes or 0)
        caps, self._byte_caps = self._byte_caps, {}  # the room that this frees may spare the images
        before = [(file.is_document, file.why[:], file.lost[:]) for file in files]
        try:
            for file in files:
                why = f"the request passed the limit of {limit}{self._hint(file)}"
                self._chooser.convert(file, why)
            self._lay_out()
        except FileError:  # a long scan, say, becomes more images than the model takes
            self._byte_caps = caps
            for file, state in zip(files, before, strict=True):
                file.parts, file.sheets = None, []
                file.is_document, file.why, file.lost = state
            if len(files) > 1:
                return self._convert(files[:1], 1)
            self._must_stay.update(files)
            self._lay_out()
        return True

    def _leave_out_illustrations(self, files: list[File], excess: int) -> bool:
        wanted = excess
        for file in files:
            sheets = [s for s in file.sheets if s.rendition and not s.pictures[0].is_page]
            while sheets and excess > 0:
                rendition = sheets.pop().rendition
                excess -= rendition.payload.size if rendition else 0
                file.illustrations_allowed = sum(len(sheet.pictures) for sheet in sheets)
        if excess == wanted:
            return False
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


def _total(files: list[File]) -> int:
    return sum(map(_size, files))


def _saved(sizes: list[int], cap: int) -> int:
    return sum(size - cap for size in sizes if size > cap)


def checked_messages(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    listed = list(messages) if isinstance(messages, Iterable) else [messages]
    if not listed:
        raise InvalidInputError("There are no messages to send.")
    for message in listed:
        if not isinstance(message, ChatMessage):
            kind = f"{type(message).__module__}.{type(message).__name__}"
            raise InvalidTypeError(f"Expected filecontent's ChatMessage objects, not {kind}.")
    return listed
