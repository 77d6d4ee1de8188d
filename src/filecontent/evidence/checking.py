"""Checking a model's claims against the files that it was given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice

from ..convert.blobs import blob_of
from ..convert.documents import read
from ..convert.picture_text import can_recognise, recognised
from ..convert.pictures import image_facts
from ..data.blob import Blob
from ..document.model import Document, Field, Figure, InnerFile, Note, Page, Paragraph, Section
from ..document.places import Place
from ..document.walking import every_block
from ..errors import FileError
from ..messages.files import FileContent, ImageContent
from .locating import places_of, text_of
from .model import Claim, Evidence
from .searchable import Match, Text
from .values import holds

MOST_OCCURRENCES = 10
"""Of one quote. More would tell a reader nothing, and each costs a look at its page."""
_LOGO_PIXELS = 600 * 200


class Checker:
    """Reads the files when the first quote needs them, and once only."""

    def __init__(self, files: Sequence[FileContent | ImageContent], ocr: bool) -> None:
        self._files = [_as_file(file) for file in files]
        self._ocr = ocr

    def check(self, claims: Sequence[Claim]) -> list[Evidence]:
        """The evidence for each claim, in their order."""
        return [self._evidence(claim) for claim in claims]

    def _evidence(self, claim: Claim) -> Evidence:
        quote = claim.quote
        if not quote.strip():
            return Evidence(quote, (), "missing")
        if not (found := list(islice(self._occurrences(quote), MOST_OCCURRENCES))):
            return Evidence(quote, (), "unchecked" if self._lacks_text else "missing")
        if claim.field is None:
            return Evidence(quote, self._places(found), "found")
        is_held = cache(partial(holds, quote, claim.value))
        holding = [(at, match) for at, match in found if is_held(self._texts[at].setting(match))]
        return Evidence(quote, self._places(holding or found), "found" if holding else "derived")

    def _occurrences(self, quote: str) -> Iterator[tuple[int, Match]]:
        for at, text in self._texts.items():
            yield from ((at, match) for match in text.find(quote))

    def _places(self, found: list[tuple[int, Match]]) -> tuple[Place, ...]:
        places: list[Place] = []
        for at in dict(found):
            matches = [match for file, match in found if file == at]
            try:
                places += places_of(self._files[at], matches, self._ocr)
            except FileError:  # only the tighter boxes are lost
                places += (piece.place for match in matches for piece in match.pieces)
        return tuple(dict.fromkeys(places))

    @cached_property
    def _texts(self) -> dict[int, Text]:
        """By the file's position. A model may take as it is a file that we cannot read."""
        texts = {}
        for at, file in enumerate(self._files):
            try:
                texts[at] = text_of(file, self._ocr)
            except FileError:
                continue
        return texts

    @cached_property
    def _lacks_text(self) -> bool:
        """Whether the model may have seen or heard words that we have not."""
        if self._files and not self._texts:
            return True
        for at, file in enumerate(self._files):
            try:
                if at in self._texts:
                    if _has_gap(read(file, ocr=self._ocr), self._ocr):
                        return True
                elif not _is_illustration(blob_of(file), self._ocr):
                    return True
            except FileError:
                return True
        return False


def _as_file(file: FileContent | ImageContent) -> FileContent:
    if isinstance(file, FileContent):
        return file
    return FileContent.from_payload(file.payload, file.mime_type, None)


def _has_gap(document: Document, ocr: bool) -> bool:
    """Whether a page, or all of it, has no text. An inner file that is unread reached no model
    either, unless it is an image, a recording or a PDF."""
    unread = {loss.place.page for loss in document.lost if loss.kind == "characters"}
    has_words = False
    for section in document.sections:
        is_worded = _has_words(section)
        has_words |= is_worded
        for block in every_block(section.blocks):
            match block:
                case Figure(is_recognised=False) if block.is_page:
                    return True
                case Figure(place=Place(page=int(page))) if page in unread and not is_worded:
                    return True
                case InnerFile(blob, None) if _goes_as_it_is(blob) and not _is_illustration(
                    blob, ocr
                ):
                    return True
                case InnerFile(_, Document() as inner) if _has_gap(inner, ocr):
                    return True
    is_sound = any(loss.kind == "sound" for loss in document.lost)
    blocks = every_block(one for section in document.sections for one in section.blocks)
    return not has_words and (is_sound or any(isinstance(one, Figure) for one in blocks))


def _has_words(section: Section) -> bool:
    """Apart from the reader's own remarks, and what stands in the margins."""
    return any(
        not isinstance(block, Paragraph) or block.text
        for block in section.blocks
        if not isinstance(block, Figure)
        and not (isinstance(block, Note) and block.kind == "remark")
        and not (isinstance(block, Field) and block.is_margin)
    )


def _goes_as_it_is(blob: Blob) -> bool:
    return (blob.mime_type or "").startswith(("image/", "audio/", "video/", "application/pdf"))


def _is_illustration(blob: Blob, ocr: bool) -> bool:
    """An image too small to be a page or a receipt, or one in which OCR saw no writing at all."""
    if not (blob.mime_type or "").startswith("image/"):
        return False
    facts = image_facts(blob)
    if facts.width * facts.height <= _LOGO_PIXELS:
        return True
    if not (ocr and can_recognise()) or facts.frames > 1:
        return False
    [seen] = recognised(blob, [Page(0)])
    return isinstance(seen, Document) and not (seen.blocks or seen.lost)
