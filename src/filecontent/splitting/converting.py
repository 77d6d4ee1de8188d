"""A file as the document that one model gets of it, cut into parts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..convert import can_read_pictures, document_for
from ..convert.selecting import as_file
from ..data.blob import Blob
from ..data.cost import Cost, summed
from ..data.media_types import detect, names
from ..data.payload import Payload
from ..document import markers
from ..document.cutting import cut
from ..document.losses import Loss
from ..document.model import (
    Block,
    Document,
    Embedded,
    Figure,
    InnerFile,
    Note,
    Paragraph,
    Picture,
)
from ..document.reading import not_shown
from ..document.walking import every_block, mapped
from ..errors import ConversionError, FileError, LimitError, UnsupportedFileError
from ..fit import Terms
from ..fit.choose import choose, converted
from ..fit.forms import File, Form
from ..fit.room import Room
from ..readers.registry import family_of
from ..readers.text.plain_text import decode, guessed_encoding
from . import naming
from .native import Part, load_of, native_parts
from .pictures import Shown, can_show, shown_pictures

_LEGIBLE_SIDE = 1024
_SIZE_LIMITS = ("max_pages", "max_pdf_bytes", "max_file_bytes", "max_request_bytes")
_NUMBERED = ("page", "slide", "sheet")


def best_form(file: File, room: Room) -> Form:
    """The form that it would have if it were small."""
    return choose([file], _terms(file, room))[0]


def _terms(file: File, room: Room) -> Terms:
    profile = room.profile.replace(max_documents=None, **dict.fromkeys(_SIZE_LIMITS))
    if not can_show(file, room.for_insets.inside(file.blob)):
        profile = profile.replace(types={t for t in profile.types if not t.startswith("image/")})
    return Terms(profile, ocr=room.ocr)


class Conversion:
    """Some sections of a file, with the pictures and inner files that its parts will hold."""

    def __init__(self, form: Form, room: Room, sections: slice = slice(None)) -> None:
        self._blob = form.file.blob
        self._pictures: dict[tuple[Blob | None, Picture], Shown] = {}
        self._loads: dict[Blob, Cost] = {}
        self.document = self._converted(form, room, sections)
        self._room = room.around(self._marker(form))
        self._is_text = family_of(self._blob.mime_type) == "text"
        self._encoding = "utf-8"
        match self.document.sections:
            case [section] if self._is_text and self.document.lost and section.blocks:
                # A part has the file's own bytes, so it gets the remark on their encoding anew.
                remark, *blocks = section.blocks
                if isinstance(remark, Note) and remark.kind == "remark":
                    self._encoding = guessed_encoding(self._blob.payload.data)
                    bare = replace(section, blocks=tuple(blocks))
                    self.document = replace(self.document, sections=(bare,))
                    most = self._room.most.minus(room.of_lines(remark.markdown(), ""))
                    self._room = replace(room, most=most)

    def _marker(self, form: Form) -> str:
        """Any of its text that has the marker of a file, or what could pass for one."""
        if any(isinstance(block, InnerFile) for block in _blocks(self.document)):
            return "<file>"
        return next((t for t in form.parts if isinstance(t, str) and markers.is_imitated(t)), "")

    def _converted(self, form: Form, room: Room, sections: slice) -> Document:
        file, terms = form.file, _terms(form.file, room)
        sees = terms.profile.sees_images
        form = converted(file, terms, Cost()) if form.payload else form
        ocr = room.ocr and not sees
        is_scan = sees and form.pages and not form.is_one_image
        if is_scan and can_read_pictures(room.ocr) and not can_show(file, room, _LEGIBLE_SIDE):
            with suppress(UnsupportedFileError):  # its pages hold no text
                converted(file, terms._replace(recognised=frozenset({file.position})), Cost())
                ocr = True
        document = document_for(file.blob, ocr=ocr, only_pages=ocr and sees)
        if sections != slice(None):
            kept = document.sections[sections]
            pages = {None, *(int(it.location.name) for it in kept if it.location)}
            lost = tuple(loss for loss in document.lost if loss.place.page in pages)
            document = replace(document, sections=kept, lost=lost)
        return self._filled(document, file, room)

    def _filled(self, document: Document, file: File, room: Room) -> Document:
        own = every_block(block for section in document.sections for block in section.blocks)
        insets = [block for block in own if isinstance(block, Figure | InnerFile)]
        figures = {
            one.picture: one for one in insets if isinstance(one, Figure) and not one.is_recognised
        }
        for picture, found in shown_pictures([*figures.values()], file, room.for_insets).items():
            self._pictures[file.blob, picture] = found

        def filled(block: Block) -> list[Block]:
            if isinstance(block, Figure):
                return [replace(block, source=file.blob)]
            if not isinstance(block, InnerFile) or block.why_unread:
                return [block]
            if block.document:
                inner = self._filled(block.document, file, room.inside(block.blob))
                return [replace(block, document=inner)]
            member = File(block.blob, file.image_options, 0, (*file.position, 0))
            try:
                return list(self._inner(block, best_form(member, room.for_insets), room.for_insets))
            except (LimitError, ConversionError):
                raise
            except FileError as error:  # which does not keep the rest from the model
                return [replace(block, why_unread=error.reason)]

        sections = (replace(it, blocks=mapped(it.blocks, filled)) for it in document.sections)
        return replace(document, sections=tuple(sections)) if insets else document

    def _inner(self, block: InnerFile, form: Form, room: Room) -> Iterator[InnerFile]:
        """The file as it is, or the files that it is cut into, or its document."""
        blob, inside = block.blob, room.inside(block.blob)
        if form.payload and (load := load_of(form, room)).is_within(room.most):
            blob = replace(
                blob, payload=form.payload, mime_type=(form.transcoding or blob).mime_type
            )
            self._loads[blob] = load
            yield replace(block, blob=blob)
            return
        found = list(native_parts(form.file, inside)) if form.payload else [slice(None)]
        labels = iter(naming.told_apart(blob.name, [p.place for p in found if isinstance(p, Part)]))
        for part in found:
            if isinstance(part, Part):
                smaller = Blob(part.payload, part.mime_type, next(labels))
                self._loads[smaller] = part.load.plus(room.of_name(blob))
                yield replace(block, blob=smaller)
            else:
                yield replace(block, document=self._converted(form, inside, part))

    def cost_of(self, document: Document) -> Cost:
        """Of some of it, as a part."""
        loads = [self._room.of_text(document.markdown())]
        if self._pictures or self._loads:
            blocks = list(_blocks(document))
            keys = {(one.source, one.picture) for one in blocks if isinstance(one, Figure)}
            loads += (self._pictures[key].load for key in keys if key in self._pictures)
            files = (one.blob for one in blocks if isinstance(one, InnerFile) and not one.document)
            loads += (self._loads.get(blob, Cost()) for blob in files)
        return summed(loads)

    def parts(self) -> Iterator[Part]:
        room = self._room
        for piece in cut(self.document, self.cost_of, room.most):
            left = room.most.plus(room.for_place).minus(piece.cost)
            choices = naming.choices(piece.first, piece.last)
            place = next((one for one in choices if room.of_text(one).is_within(left)), "")
            if file := self._file(self._held(piece.document)):
                yield Part(*file, place, piece.cost)

    def _held(self, document: Document) -> Document:
        """With its pictures, and with what it lacks among its losses."""
        own = list(document.lost)
        unseen: dict[Picture, Figure] = {}

        def held(block: Block) -> list[Block]:
            if isinstance(block, Figure):
                if found := self._pictures.get((block.source, block.picture)):
                    own.extend(replace(loss, place=block.place) for loss in found.lost)
                    return [replace(block, picture=found.picture)]
                if not block.is_recognised:
                    unseen[block.picture] = block
                return [Paragraph(block.markdown(), place=block.place)]
            if isinstance(block, InnerFile) and block.document:
                return [replace(block, document=self._held(block.document))]
            if isinstance(block, InnerFile) and block.why_unread:
                own.append(Loss("files", f"{block.blob.name}: {block.why_unread}"))
            return [block]

        sections = tuple(replace(it, blocks=mapped(it.blocks, held)) for it in document.sections)
        own += not_shown([*unseen.values()])
        # A figure that has become a marker can no longer tell what was lost of it.
        return Document(sections, tuple({replace(it, is_in_figure=False): None for it in own}))

    def _file(self, document: Document) -> tuple[Payload, str] | None:
        """Plain text or an image, if that says it all and would be read back as it is."""
        blocks = list(_blocks(document))
        if not any(it.location and it.location.kind in _NUMBERED for it in document.sections):
            match blocks:
                case [Figure(Embedded(image), is_page=True)] if not document.lost:
                    return Payload(image), str(detect(Payload(image)))
            if not any(isinstance(block, Figure | InnerFile) for block in blocks):
                if not (text := document.markdown().strip("\n")).strip() and not document.lost:
                    return None
                kind = self._blob.mime_type
                kind = kind if kind in (names.CSV, names.TSV) else names.TEXT
                data = self._encoded(text, document.lost)
                if data and detect(Payload(data), declared=kind) == kind:
                    return Payload(data), kind
        return as_file(document), names.DOCUMENT

    def _encoded(self, text: str, lost: tuple[Loss, ...]) -> bytes | None:
        """None if plain text cannot say what is lost."""
        if "\x1b$" in text:  # it would be read as Japanese in seven bits
            return None
        if lost and not (self._is_text and all(loss.kind == "characters" for loss in lost)):
            return None
        if lost and not text.isascii():
            if self._encoding == "utf-8":
                return None
            with suppress(FileError):
                again, doubts = decode(data := text.encode(self._encoding, "replace"))
                if again == text and doubts:
                    return data
            return None  # on its own it would be read otherwise than the whole was
        return text.encode(errors="replace")


def _blocks(document: Document) -> Iterator[Block]:
    """With those of its inner files."""
    for block in every_block(one for section in document.sections for one in section.blocks):
        yield block
        if isinstance(block, InnerFile) and block.document:
            yield from _blocks(block.document)
