"""Getting a file's reading, once."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from importlib import import_module
from weakref import WeakKeyDictionary

from .. import workers
from ..data.blob import Blob
from ..data.media_types import names, refusal
from ..document.model import Document, Figure, InnerFile
from ..document.reading import Reading
from ..errors import LockedFileError, MissingExtraError, UnsupportedFileError
from ..readers.budget import Budget
from ..readers.registry import family_of, reader_of
from .blobs import logged, naming
from .pdfs import pdf_document, short_pdf_document
from .prefetch import Siblings
from .registered import registered_document, registered_reader
from .sound import can_hear, recording_facts, transcript, transcript_sections
from .unlocking import may_be_locked_office, without_default_password
from .video import video_reading

_NAMING_THEIR_MEMBER = {names.BZIP2, names.GZIP, names.XZ}
_BEYOND_WORDS = "all sound but the words"
_inner_files: WeakKeyDictionary[Blob, tuple[Budget, int, Siblings]] = WeakKeyDictionary()
"""For each file inside another: the budget of the outermost, its depth, and those beside it."""


def can_read(mime_type: str | None) -> bool:
    if reader_of(mime_type) or registered_reader(mime_type):
        return True
    return is_recording(mime_type) and can_hear()


def is_recording(mime_type: str | None) -> bool:
    is_media = (mime_type or "").startswith(("audio/", "video/"))
    return is_media and not (reader_of(mime_type) or refusal(mime_type))


def reading_for(blob: Blob, *, dry: bool = False) -> Reading:
    """The file's content. Its inner files are read when they are asked for, on its budget.

    With `dry`, a recording is not listened to: `why` says what would be done.
    """
    with naming(blob.name):
        if reader := registered_reader(blob.mime_type):
            from ..document.markdown import write

            said = (reader, blob.language)
            return blob.payload.remember(said, lambda: write(registered_document(blob)))
        if not can_read(blob.mime_type):
            kind = blob.mime_type or "a file of unknown type"
            reason = refusal(blob.mime_type) or f"{kind} cannot be converted to text or images"
            raise UnsupportedFileError(reason + way_to_hear(blob.mime_type))
        if is_recording(blob.mime_type):
            return _planned(blob) if dry else _heard(blob)
        member_name = blob.name if blob.mime_type in _NAMING_THEIR_MEMBER else None
        key = ("reading", blob.mime_type, blob.charset, member_name)
        reading = blob.payload.remember(key, lambda: _read_on_budget(blob))
    return _with_language(reading, blob.language) if blob.language else reading


def _heard(blob: Blob) -> Reading:
    @logged("Transcribed", blob)
    def listen() -> Reading:
        reading = _watched(blob) if recording_facts(blob).has_video else _transcribed(blob)
        # No frame is needed as a scanned page is: a model that takes few images gets some of them.
        parts = (replace(p, is_page=False) if isinstance(p, Figure) else p for p in reading.parts)
        return replace(reading, parts=tuple(parts))

    return blob.payload.remember(("heard", blob.language), listen)


def _transcribed(blob: Blob) -> Reading:
    reading = transcript(blob)
    return replace(
        reading.after("[Not the sound itself, but an automatic transcript]"),
        why="its speech was transcribed",
        losses=(*reading.losses, _BEYOND_WORDS),
    )


def _watched(blob: Blob) -> Reading:
    reading = video_reading(blob)
    if not recording_facts(blob).has_sound:
        return reading
    reading = replace(reading, losses=(*reading.losses, _BEYOND_WORDS))
    if not transcript_sections(blob).sections:
        return reading
    return replace(
        reading.after("[Not the video itself, but frames and an automatic transcript]"),
        why=f"its speech was transcribed; {reading.why}",
    )


def _planned(blob: Blob) -> Reading:
    facts = recording_facts(blob)
    why = ["any speech would be transcribed"] if facts.has_sound else []
    why += ["its distinct frames would be taken"] if facts.has_video else []
    lost = (facts.missing, _BEYOND_WORDS if facts.has_sound else "")
    return Reading(("",), tuple(filter(None, lost)), why="; ".join(why))


def _with_language(reading: Reading, language: str) -> Reading:
    def inheriting(inner: Blob) -> Blob:
        _inner_files[heir := replace(inner, language=language)] = _inner_files[inner]
        return heir

    parts = (inheriting(part) if isinstance(part, Blob) else part for part in reading.parts)
    return replace(reading, parts=tuple(parts))


def _read_on_budget(blob: Blob) -> Reading:
    shared, depth, siblings = _inner_files.get(blob) or (Budget(), 0, None)
    before = replace(shared, depth=depth)
    with logged("Converted", blob):
        if siblings and (done := siblings.reading_of(blob, before, _read_ahead)):
            reading, before, after = done
        elif blob.mime_type == names.PDF:
            from ..document.markdown import write

            reading = write(pdf_document(blob, after := replace(before)), blob.payload.size)
        else:
            reading, after = workers.run(partial(_read, reader_of(blob.mime_type), blob, before))
    text = sum(len(part) for part in reading.parts if isinstance(part, str))
    shared.spend(
        size=after.bytes - before.bytes,
        members=after.members - before.members,
        characters=max(text - blob.payload.size, 0),
    )
    if members := [part for part in reading.parts if isinstance(part, Blob)]:
        shared.check(depth=depth + 1)
        ours = (m for m in members if reader_of(m.mime_type) and not registered_reader(m.mime_type))
        _inner_files.update(dict.fromkeys(members, (shared, depth + 1, Siblings(ours))))
    return reading


def _read_ahead(blob: Blob, budget: Budget) -> Reading | None:
    if blob.mime_type == names.PDF:
        from ..document.markdown import write

        document = short_pdf_document(blob, budget)
        return document and write(document, blob.payload.size)
    return _read(reader_of(blob.mime_type), blob, budget)[0]


def _read(reader: str | None, blob: Blob, budget: Budget) -> tuple[Reading, Budget]:
    """The job that a worker runs."""
    from ..document.markdown import write

    module = import_module(f"filecontent.readers.{reader}")
    try:
        document = module.read(blob, budget)
    except LockedFileError:
        if not may_be_locked_office(blob):
            raise
        document = Document.of([InnerFile(without_default_password(blob))])
    return write(document, blob.payload.size), budget


def needs_vision(
    blob: Blob, pages: list[str], *, ocr: bool, was_recognised: bool = False
) -> UnsupportedFileError:
    """The error for a file whose `pages` are only pictures."""
    what, way_out = "it is an image, with no text to read", ""
    if is_recording(blob.mime_type):
        what = "it is a video with no speech, and no text to read"
    elif family_of(blob.mime_type) != "images":
        listed = ", ".join(pages[:3]) + (f" and {len(pages) - 3} more" if len(pages) > 3 else "")
        what = f"it has scanned pages or images with no text to read ({listed})"
    if blob.mime_type == names.PDF:
        way_out = ", or leave them out with select_pages (--pages)"
    way_out += "" if was_recognised else way_to_recognise(ocr)
    return UnsupportedFileError(f"{what}; choose a model with vision{way_out}", blob.name)


def way_to_recognise(ocr: bool) -> str:
    """The end of an error that OCR might have spared the caller."""
    if not ocr:
        return ". OCR was switched off (ocr=False, --no-ocr)"
    return f". {MissingExtraError.of('ocr', 'Recognising its text').reason}"


def way_to_hear(mime_type: str | None) -> str:
    """The end of an error that a transcript might have spared the caller."""
    if can_read(mime_type) or not is_recording(mime_type):
        return ""
    return f". {MissingExtraError.of('speech', 'Converting it').reason}"
