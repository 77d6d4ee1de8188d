"""The form that one file takes: as it is, or as text, pictures and the files inside it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..blob import Blob
from ..convert import read
from ..document import markers
from ..document.model import Figure as Picture
from .turns import Media, Options, Text

if TYPE_CHECKING:
    from ..readers.images.values import Rendition

PENDING_ID = "-" * 96
"""Stands for an upload's id until there is one. No real id is longer."""


@dataclass(eq=False)
class Sheet:
    """One image in the request. It holds several pictures if the model takes too few images."""

    pictures: list[Picture]
    rendition: Rendition | None = None
    """None if it could not be decoded."""


@dataclass(eq=False)
class File:
    blob: Blob
    options: Options
    origin: int
    """Which of the history's attachments this is, or is inside of."""
    message: int
    parts: list[str | Picture | File] | None = None
    """What it was converted to; None while it goes as it is."""
    why: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    is_document: bool = False
    """Whether it takes one of the request's document blocks."""
    is_uploaded: bool = False
    sheets: list[Sheet] = field(default_factory=list)
    illustrations_allowed: int | None = None
    """Set when the body has no room for all of them."""

    @property
    def name(self) -> str:
        return self.blob.name or f"attachment {self.origin + 1}"

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts or () if isinstance(part, Picture)]

    @property
    def pages(self) -> list[Picture]:
        return [picture for picture in self.pictures if picture.is_page]

    @property
    def is_one_image(self) -> bool:
        is_image = (self.blob.mime_type or "").startswith("image/")
        return is_image and len(self.parts or ()) == len(self.pictures) == 1

    def family(self) -> Iterator[File]:
        """This file and all the files inside it."""
        yield self
        for part in self.parts or ():
            if isinstance(part, File):
                yield from part.family()

    def content(self, uploads: Uploads) -> list[Text | Media]:
        """What stands in the conversation in place of this file."""
        blob = self.blob
        if self.parts is None:
            file_id = PENDING_ID if self.is_uploaded else None
            kind = str(blob.mime_type)
            return [Media(blob.payload, kind, blob.name, self.options, self.origin, file_id)]
        if self.is_one_image and self.sheets:
            return [self._image(self.sheets[0], blob.name, self.options, uploads)]
        pieces = list(self._pieces(uploads))
        if self.is_document:
            text = "\n".join(piece for piece in pieces if isinstance(piece, str))
            rest = [piece for piece in pieces if not isinstance(piece, str)]
            label = [Text(markers.label(self.name))] if "title" in self.options else []
            return [*label, Text(text, self.options, document=self.name), *rest]
        opening, closing = markers.of_file(blob, read(blob))
        content = _joined([opening, *pieces, closing])
        content[-1].options = self.options
        return content

    def _pieces(self, uploads: Uploads) -> Iterator[str | Text | Media]:
        sheets = [sheet for sheet in self.sheets if sheet.rendition]
        shown = {picture for sheet in sheets for picture in sheet.pictures}
        ending_with = {sheet.pictures[-1]: sheet for sheet in sheets}
        # A cache mark belongs after the whole file, not after each of its images.
        options = {k: v for k, v in self.options.items() if k in ("detail", "media_resolution")}
        for part in self.parts or ():
            if isinstance(part, str):
                yield part
            elif isinstance(part, File):
                for inner in part.content(uploads):
                    yield inner.text if isinstance(inner, Text) else inner
            else:
                yield markers.picture(part.label, is_shown=part in shown)
                if sheet := ending_with.get(part):
                    if len(sheet.pictures) > 1:
                        yield f"[The next image holds the last {len(sheet.pictures)} pictures]"
                    yield self._image(sheet, "", options, uploads)

    def _image(self, sheet: Sheet, name: str, options: Options, uploads: Uploads) -> Media:
        assert sheet.rendition
        payload, kind = sheet.rendition.payload, sheet.rendition.mime_type
        file_id = PENDING_ID if uploads.takes(kind, payload.size) else None
        return Media(payload, kind, name, options, self.origin, file_id)


@dataclass(frozen=True)
class Uploads:
    """Which files go to the provider's Files API. For a small one, that is not worth a request."""

    types: frozenset[str]
    from_bytes: int = 500_000

    def takes(self, mime_type: str | None, size: int) -> bool:
        return mime_type in self.types and size >= self.from_bytes


def _joined(pieces: list[str | Text | Media]) -> list[Text | Media]:
    content: list[Text | Media] = []
    lines: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            lines.append(piece)
        else:
            content += [Text("\n".join(lines)), piece] if lines else [piece]
            lines = []
    return [*content, Text("\n".join(lines))]
