"""Converting one file, once: to its written text, and to its blocks where those are wanted."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Literal
from weakref import WeakKeyDictionary

from .. import workers
from ..data.blob import Blob
from ..data.media_types import names, refusal
from ..document.model import Block, Document, InnerFile, Verbatim
from ..document.reading import Converted, Reading
from ..document.walking import mapped
from ..errors import LockedFileError, MissingExtraError, UnsupportedFileError
from ..readers.budget import Budget
from ..readers.registry import family_of, reader_of
from .blobs import logged, naming
from .cache import cached
from .pdfs import pdf_document, short_pdf_document
from .prefetch import Siblings
from .registered import registered_document, registered_reader
from .sound import can_hear
from .unlocking import may_be_locked_office, without_default_password

Wanted = Literal["text", "blocks for ocr", "blocks"]
"""What leaves the worker beside the text. Blocks are for OCR only if there are pictures to read."""

_NAMING_THEIR_MEMBER = {names.BZIP2, names.GZIP, names.XZ}
_inner_files: WeakKeyDictionary[Blob, tuple[Budget, int, Siblings]] = WeakKeyDictionary()
"""For each file inside another: the budget of the outermost, its depth, and those beside it."""


def can_read(mime_type: str | None) -> bool:
    if reader_of(mime_type) or registered_reader(mime_type):
        return True
    return is_recording(mime_type) and can_hear()


def is_recording(mime_type: str | None) -> bool:
    is_media = (mime_type or "").startswith(("audio/", "video/"))
    return is_media and not (reader_of(mime_type) or refusal(mime_type))


def reading_for(blob: Blob, *, dry: bool = False, wanted: Wanted = "text") -> Reading:
    """The file's content. Its inner files are read when they are asked for, on its budget.

    With `dry`, a recording is not listened to: `why` says what would be done.
    """
    is_ours = not registered_reader(blob.mime_type)
    if dry and is_ours and is_recording(blob.mime_type) and can_hear():
        from .recordings import planned

        return planned(blob)
    reading = _first_conversion(blob, wanted).reading
    if not (blob.language and reading.files):
        return reading
    key = ("in a language", blob.language, *conversion_key(blob))
    return blob.payload.remember(key, partial(_with_language, reading, blob.language))


def blocks_for(blob: Blob) -> Document:
    """As its reader gave them, with labelled figures, and the inner files of `reading_for`."""

    def again() -> Document:
        """Only its text was wanted at first, and it has paid for that on the budget."""
        return _blocks_of(_convert(blob, Budget(), "blocks")[0])

    document = _first_conversion(blob, "blocks").document
    if document is None:
        key = ("blocks", *conversion_key(blob))
        with naming(blob.name):
            document = blob.payload.remember(key, partial(cached, blob, key, again))
    return with_inner_files(document, reading_for(blob))


def with_inner_files(document: Document, reading: Reading) -> Document:
    """With the very blobs of the reading, which know their budget and what was read of them."""
    if not reading.files:
        return document
    twins: defaultdict[object, deque[Blob]] = defaultdict(deque)
    for blob in reading.files:
        twins[blob.name, blob.payload.sha256].append(blob)

    def shared(block: Block) -> list[Block]:
        if not isinstance(block, InnerFile) or block.document or block.why_unread:
            return [block]
        found = twins[block.blob.name, block.blob.payload.sha256]
        return [replace(block, blob=found.popleft()) if found else block]

    sections = (replace(one, blocks=mapped(one.blocks, shared)) for one in document.sections)
    return replace(document, sections=tuple(sections))


def conversion_key(blob: Blob) -> tuple[object, ...]:
    """What a conversion depends on, beside the file's bytes."""
    reader = registered_reader(blob.mime_type)
    name = blob.name if blob.mime_type in _NAMING_THEIR_MEMBER else None
    language = blob.language if reader or is_recording(blob.mime_type) else None
    return blob.mime_type, blob.charset, name, language, reader


def _first_conversion(blob: Blob, wanted: Wanted) -> Converted:
    with naming(blob.name):
        if not can_read(blob.mime_type):
            kind = blob.mime_type or "a file of unknown type"
            reason = refusal(blob.mime_type) or f"{kind} cannot be converted to text or images"
            raise UnsupportedFileError(reason + way_to_hear(blob.mime_type))
        key = ("converted", *conversion_key(blob))
        return blob.payload.remember(key, partial(_on_budget, blob, wanted))


def _with_language(reading: Reading, language: str) -> Reading:
    def inheriting(inner: Blob) -> Blob:
        _inner_files[heir := replace(inner, language=language)] = _inner_files[inner]
        return heir

    parts = (inheriting(part) if isinstance(part, Blob) else part for part in reading.parts)
    return replace(reading, parts=tuple(parts))


def _on_budget(blob: Blob, wanted: Wanted) -> Converted:
    shared, depth, siblings = _inner_files.get(blob) or (Budget(), 0, None)

    @cache
    def converted() -> Converted:
        before = replace(shared, depth=depth)
        if siblings and (done := siblings.reading_of(blob, before, partial(_read_ahead, wanted))):
            result, before, after = done
        else:
            result, after = _convert(blob, before, wanted)
        shared.spend(size=after.bytes - before.bytes, members=after.members - before.members)
        return result

    key, document = conversion_key(blob), None
    reading = cached(blob, ("text", *key), lambda: converted().reading)
    if converted.cache_info().currsize:
        document = converted().document
    else:  # from the cache
        size = sum(member.payload.size for member in reading.files)
        shared.spend(size=size, members=len(reading.files))
    if document:
        document = cached(blob, ("blocks", *key), lambda: _blocks_of(converted()))
    text = sum(len(part) for part in reading.parts if isinstance(part, str))
    shared.spend(characters=max(text - blob.payload.size, 0))
    if members := reading.files:
        shared.check(depth=depth + 1)
        ours = (m for m in members if reader_of(m.mime_type) and not registered_reader(m.mime_type))
        _inner_files.update(dict.fromkeys(members, (shared, depth + 1, Siblings(ours))))
    return Converted(reading, document)


def _blocks_of(converted: Converted) -> Document:
    assert converted.document is not None
    return converted.document


def _convert(blob: Blob, before: Budget, wanted: Wanted) -> tuple[Converted, Budget]:
    """What the file gives, and the budget after that."""
    if registered_reader(blob.mime_type):
        return _written(registered_document(blob), blob, "blocks"), before
    if is_recording(blob.mime_type):
        from .recordings import recording_document

        with logged("Transcribed", blob):
            return _written(recording_document(blob), blob, "blocks"), before
    with logged("Converted", blob):
        if blob.mime_type == names.PDF:  # whose pages are joined here, so its blocks cost nothing
            return _written(pdf_document(blob, after := replace(before)), blob, "blocks"), after
        if reader_of(blob.mime_type) == "text.plain_text" and (text := _long_text(blob, wanted)):
            return text, before
        return workers.run(partial(_read, reader_of(blob.mime_type), blob, before, wanted))


def _long_text(blob: Blob, wanted: Wanted) -> Converted | None:
    """If nothing has to be parsed: a worker would hold the file and its text a second time."""
    from ..readers.text.plain_text import long_reading

    if wanted != "blocks":
        return Converted(reading, None) if (reading := long_reading(blob)) else None
    from ..readers.text.structure import has_records, is_one_block

    if has_records(blob.mime_type) or not (reading := long_reading(blob)):
        return None
    texts = [part for part in reading.parts if isinstance(part, str)]
    if not is_one_block(texts[0], blob.mime_type):
        return None
    return Converted(reading, Document.of([Verbatim("\n".join(texts))]))


# What runs in a worker.


def _read_ahead(wanted: Wanted, blob: Blob, budget: Budget) -> Converted | None:
    if blob.mime_type == names.PDF:
        document = short_pdf_document(blob, budget)
        return _written(document, blob, wanted) if document else None
    return _read(reader_of(blob.mime_type), blob, budget, wanted)[0]


def _read(
    reader: str | None, blob: Blob, budget: Budget, wanted: Wanted
) -> tuple[Converted, Budget]:
    module = import_module(f"filecontent.readers.{reader}")
    try:
        document = module.read(blob, budget)
    except LockedFileError:
        if not may_be_locked_office(blob):
            raise
        document = Document.of([InnerFile(without_default_password(blob))])
    reading, kept = _written(document, blob, wanted)
    if kept:
        from ..readers.text.structure import structured

        kept = structured(kept, blob.mime_type)
    return Converted(reading, kept), budget


def _written(document: Document, blob: Blob, wanted: Wanted) -> Converted:
    from ..document.markdown import labelled, write

    reading = write(document, blob.payload.size)
    has_pictures = any(not figure.is_transcribed for figure in reading.figures)
    if wanted == "text" or (wanted == "blocks for ocr" and not has_pictures):
        return Converted(reading, None)
    return Converted(reading, labelled(document, reading))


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
