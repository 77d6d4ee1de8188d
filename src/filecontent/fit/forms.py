"""The values that the fit chooses among. Tuples, since every request makes them anew."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import NamedTuple

from ..data.blob import Blob
from ..data.cost import Cost
from ..data.payload import Payload
from ..document.losses import Loss
from ..document.model import Figure
from ..models.profile import Profile
from .turns import Options

Position = tuple[int, ...]
"""An attachment's number in the history, then a member's number in each file around it."""

_WORTH_AN_UPLOAD = 500_000


class File(NamedTuple):
    """An attachment, or a file inside one."""

    blob: Blob
    options: Options
    message: int
    position: Position

    @property
    def origin(self) -> int:
        return self.position[0]

    @property
    def name(self) -> str:
        return self.blob.name or f"attachment {self.origin + 1}"

    @property
    def is_video(self) -> bool:
        return (self.blob.mime_type or "").startswith("video/")

    @property
    def image_options(self) -> Options:
        """Those that hold for each image in it. A cache mark, say, follows the whole file."""
        return {k: v for k, v in self.options.items() if k in ("detail", "media_resolution")}


class Form(NamedTuple):
    """One way to send a file: its `payload` as it is, or the `parts` that it is converted to."""

    file: File
    cost: Cost
    """Its size, pages and documents, with those of the files inside it. Images, which can still
    shrink, and tokens, which take a look in the file, are counted later."""
    payload: Payload | None = None
    parts: tuple[str | Figure | Form, ...] = ()
    is_citable: bool = False
    """Whether its text goes as a document of its own."""
    why: tuple[str, ...] = ()
    losses: tuple[Loss, ...] = ()
    markers: tuple[str, str] = ("", "")
    """What goes before and after its `parts`."""
    transcoding: Blob | None = None
    """The sound in another format, if that is what `payload` holds."""
    is_planned: bool = False
    """Whether a dry fit left out text that OCR or a transcript would add."""
    would_show_frames: bool = False
    """Of a video in a dry fit, which takes none."""

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self.parts if isinstance(part, Figure)]

    @property
    def pages(self) -> int:
        """How many of its figures are the content itself."""
        return sum(figure.is_page for figure in self.figures)

    @property
    def is_one_image(self) -> bool:
        is_image = (self.file.blob.mime_type or "").startswith("image/")
        return is_image and len(self.parts) == len(self.figures) == 1


def with_members(forms: Iterable[Form]) -> Iterator[Form]:
    for form in forms:
        yield form
        if form.parts:
            yield from with_members(part for part in form.parts if isinstance(part, Form))


class Terms(NamedTuple):
    """All that decides the fit of a history. Other terms give another fit; none is ever undone."""

    profile: Profile
    upload: bool = False
    """Whether large files go to the provider's Files API."""
    refused: frozenset[int] = frozenset()
    """Attachments, by their number, that must take their most cautious form."""
    scans_first: bool = False
    """Whether the longest scans choose first, and not the oldest files."""
    fewer_pages: int | None = None
    """A lower limit on the pages of PDFs that go as they are, if they count as images."""
    too_heavy: frozenset[Position] = frozenset()
    """Files that the body has no room for as they are."""
    too_long: frozenset[Position] = frozenset()
    """PDFs that the context has no room for as they are."""
    image_side: int | None = None
    """A lower side for all images, which the context has no room for as they are."""
    image_bytes: Mapping[int, int] = {}
    """A lower size for the images of some messages."""
    illustrations: Mapping[Position, int] = {}
    """How many there is room for, of files that have more."""
    recognised: frozenset[Position] = frozenset()
    """Scans that go as text even to a model with vision, which has no room for their pages."""
    dry: bool = False
    """Whether OCR, speech, transcoding and drawing are only planned. Such a fit cannot be sent."""
    ocr: bool = True
    """Whether the text in pictures may be recognised."""
    cache: str | PathLike[str] | None = None
    """The folder of conversions, for the token counts that are made after the fit."""

    @property
    def max_pages(self) -> int | None:
        return self.profile.max_pages if self.fewer_pages is None else self.fewer_pages

    def uploads(self, mime_type: str | None, size: int) -> bool:
        return self.upload and size >= _WORTH_AN_UPLOAD and mime_type in self.profile.upload_types

    def upload_hint(self, file: File) -> str:
        could = not self.upload and file.blob.mime_type in self.profile.upload_types
        return " (upload=True avoids that)" if could else ""
