"""The form in which a file is cut: as it is where the model takes that, and otherwise converted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..convert import can_read, can_read_pictures, is_recording, reading_for, way_to_hear
from ..data.blob import Blob
from ..data.cost import Cost
from ..data.media_types import names
from ..document import markers
from ..errors import DoesNotFitError, UnsupportedFileError
from ..fit import Terms
from ..fit.choose import choose, converted
from ..fit.forms import File, Form
from ..fit.room import Room
from .naming import told_apart
from .pdfs import PdfCutter
from .pictures import can_show
from .pieces import Piece
from .script import Inset, Script
from .scripting import Converted, script_of
from .sound import sound_pieces

_LEGIBLE_SIDE = 1024
_SIZE_LIMITS = ("max_pages", "max_pdf_bytes", "max_file_bytes", "max_request_bytes")


def best_form(file: File, room: Room) -> Form:
    """The form that it would have if it were small."""
    return choose([file], _terms(file, room))[0]


def _terms(file: File, room: Room) -> Terms:
    profile = room.profile.replace(max_documents=None, **dict.fromkeys(_SIZE_LIMITS))
    if not can_show(file, room.for_insets.inside(file.blob)):
        profile = profile.replace(types={t for t in profile.types if not t.startswith("image/")})
    return Terms(profile, ocr=room.ocr)


def load_of(form: Form, room: Room) -> Cost:
    """Of a file that goes as it is."""
    assert form.payload is not None
    kind = str((form.transcoding or form.file.blob).mime_type)
    label = room.of_text(markers.label(form.file.name))
    return room.of_native(form.payload, kind, form.file.options).plus(label)


def native_pieces(form: Form, room: Room) -> Iterator[Piece | Converted]:
    """Smaller files of the same kind, and in their place whatever has to be converted to be cut."""
    file, kind = form.file, form.file.blob.mime_type
    if not can_read(kind):
        raise DoesNotFitError(f"it is too large, and cannot be cut{way_to_hear(kind)}", file.name)
    as_text = partial(converted, file, _terms(file, room), Cost())
    if kind == names.PDF and room.most.documents:
        cutter, text = PdfCutter(file, room), None
        for found in cutter.pieces():
            if isinstance(found, Piece):
                yield found
            else:
                text = text or as_text()
                yield Converted(text, *found)
        if any(isinstance(part, Blob) for part in reading_for(file.blob).parts):
            yield Converted(text or as_text(), cutter.end)
    elif is_recording(kind) and not file.is_video and (pieces := sound_pieces(file, room)):
        yield from pieces
    else:
        yield Converted(as_text())


def script_for(source: Converted, room: Room) -> Script:
    return script_of(_legible(source, room), room, _members)


def _legible(source: Converted, room: Room) -> Converted:
    """A scan goes as text if its pages would have to be too small to read."""
    form, file = source.form, source.form.file
    is_scan = form.pages and not form.is_one_image
    if is_scan and can_read_pictures(room.ocr) and not can_show(file, room, _LEGIBLE_SIDE):
        terms = _terms(file, room)._replace(recognised=frozenset({file.position}))
        with suppress(UnsupportedFileError):  # its pages hold no text
            return source._replace(form=converted(file, terms, Cost()))
    return source


def _members(form: Form, room: Room) -> Iterator[Inset | Converted]:
    blob = form.file.blob
    if form.payload is None:
        yield _legible(Converted(form), room)
    elif (load := load_of(form, room)).is_within(room.most):
        kind = (form.transcoding or blob).mime_type
        yield Inset(replace(blob, payload=form.payload, mime_type=kind), load)
    else:
        found = list(native_pieces(form, room.inside(blob)))
        labels = iter(told_apart(blob.name, [p.place for p in found if isinstance(p, Piece)]))
        for piece in found:
            if isinstance(piece, Piece):
                inner = Blob(piece.payload, piece.mime_type, next(labels))
                yield Inset(inner, piece.load.plus(room.of_name(blob)))
            else:
                yield _legible(piece, room)
