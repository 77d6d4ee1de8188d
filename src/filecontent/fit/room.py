"""Making a body that is too large smaller, by the mildest steps that will do."""

from __future__ import annotations

from ..convert import read
from ..errors import DoesNotFitError, FileError, byte_size
from ..readers.registry import family_of
from .files import File
from .layout import Layout

# An image keeps all that a model can see of it in the first size, and stays usable in the second.
_GOOD_IMAGE_BYTES = 400_000
_LEAST_IMAGE_BYTES = 30_000
_USUAL_PICTURE_BYTES = 150_000


class Room:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._limit = byte_size(layout.profile.max_request_bytes or 0)
        self._in_vain: set[tuple[File, int]] = set()
        """Conversions that saved nothing, each with the size that images were allowed."""

    def make(self, excess: int) -> bool:
        """Take the mildest step toward a smaller body; False if there is none left.

        The latest message gives way first, since providers cache the part of a request that is
        the same as last time. A step goes as far as should be enough, since each costs a layout.
        """
        excess = excess * 3 // 4 + 1  # in raw bytes
        files = self._layout.files()[::-1]
        by_message: dict[int, list[File]] = {}
        for file in files:
            by_message.setdefault(file.message, []).append(file)
        groups = list(by_message.values())

        # The latest message whose documents can free enough is as far back as this step goes.
        for at, group in enumerate(groups):
            natives = self._convertible(group, _GOOD_IMAGE_BYTES)
            if _total(natives) >= excess and _total(natives := self._shrinking(natives)) >= excess:
                shrunk = self._shrink_images(groups[: at + 1], excess, _GOOD_IMAGE_BYTES)
                return shrunk or self._convert(natives, excess, _GOOD_IMAGE_BYTES)
        natives = self._convertible(files, _GOOD_IMAGE_BYTES)
        return (
            self._shrink_images(groups, excess, _GOOD_IMAGE_BYTES)
            or self._convert(self._shrinking(natives) or natives, excess, _GOOD_IMAGE_BYTES)
            or self._shrink_images(groups, excess, _LEAST_IMAGE_BYTES)
            or self._convert(
                self._convertible(files, _LEAST_IMAGE_BYTES), excess, _LEAST_IMAGE_BYTES
            )
            or self._leave_out_illustrations(files, excess)
        )

    def _inline_image_sizes(self, files: list[File]) -> list[int]:
        renditions = (sheet.rendition for file in files for sheet in file.sheets if sheet.rendition)
        sizes = ((rendition.mime_type, rendition.payload.size) for rendition in renditions)
        return [size for kind, size in sizes if not self._layout.uploads.takes(kind, size)]

    def _shrink_images(self, groups: list[list[File]], excess: int, floor: int) -> bool:
        """Cap each message's images in turn, at the largest size that saves `excess`."""
        caps = self._layout.byte_caps.copy()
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
        if caps == self._layout.byte_caps:
            return False
        self._layout.byte_caps = caps
        self._layout.update()
        return True

    def _convertible(self, files: list[File], floor: int) -> list[File]:
        inline = (file for file in files if file.parts is None and not file.is_uploaded)
        return [
            f for f in inline if family_of(f.blob.mime_type) and (f, floor) not in self._in_vain
        ]

    def _shrinking(self, natives: list[File]) -> list[File]:
        """Those that look set to be smaller once converted. A scan often is not."""
        per_picture = _USUAL_PICTURE_BYTES if self._layout.profile.sees_images else 0

        def converted_size(file: File) -> int:
            try:
                parts = read(file.blob).parts
            except FileError:
                return _size(file)
            return sum(len(part) if isinstance(part, str) else per_picture for part in parts)

        return [file for file in natives if converted_size(file) < _size(file)]

    def _convert(self, natives: list[File], excess: int, floor: int) -> bool:
        """Convert as few as hold `excess`: the latest that is enough, or else the largest."""
        files = [file for file in natives if _size(file) >= excess][:1]
        for file in () if files else sorted(natives, key=_size, reverse=True):
            if excess > 0:
                files.append(file)
                excess -= _size(file)
        if not files:
            return False
        layout = self._layout
        caps, layout.byte_caps = layout.byte_caps, {}  # the room that this frees may spare images
        before = {file: (file.is_document, file.why[:], file.lost[:]) for file in files}
        try:
            for file in files:
                why = f"the request passed the limit of {self._limit}{self._hint(file)}"
                layout.chooser.convert(file, why)
            layout.update()
            undone = in_vain = [f for f in files if self._least_size(f, floor) >= _size(f)]
        except FileError:  # a long scan, say, becomes more images than the model takes
            undone, in_vain = files, files if len(files) == 1 else []
        for file in undone:
            file.parts, file.sheets = None, []
            file.is_document, file.why, file.lost = before[file]
        self._in_vain.update((file, floor) for file in in_vain)
        if undone == files:
            layout.byte_caps = caps
        if undone and not in_vain:  # one at a time shows which
            return self._convert(files[:1], 1, floor)
        if undone:
            layout.update()
        return True

    def _least_size(self, converted: File, floor: int) -> int:
        """Illustrations do not count at the last, since they can still be left out."""
        text = sum(len(part) for part in converted.parts or () if isinstance(part, str))
        is_last = floor == _LEAST_IMAGE_BYTES
        images = [] if is_last and not converted.pages else self._inline_image_sizes([converted])
        return text + sum(min(size, floor) for size in images)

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
        self._layout.update()
        return True

    def _hint(self, file: File) -> str:
        layout = self._layout
        can_upload = file.blob.mime_type in layout.profile.upload_types - layout.uploads.types
        return " (upload=True avoids that)" if can_upload else ""

    def refusal(self, size: int) -> DoesNotFitError:
        largest = max(self._layout.roots, key=_size, default=None)
        return DoesNotFitError(
            f"the request is {byte_size(size)} in its smallest form, and this model takes "
            f"{self._limit}{self._hint(largest) if largest else ''}. Send fewer files or "
            "pages (select_pages), start a new conversation, or choose another model",
            largest.name if largest else None,
        )


def _size(file: File) -> int:
    return file.blob.payload.size


def _total(files: list[File]) -> int:
    return sum(map(_size, files))


def _saved(sizes: list[int], cap: int) -> int:
    return sum(size - cap for size in sizes if size > cap)
