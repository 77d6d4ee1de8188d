"""Some of a file's pages, slides or sheets, as a file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from .. import workers
from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..document import excerpts, json_form
from ..document.model import Block, Document, Embedded, Figure, InnerFile, Picture
from ..document.outline import Mark, extent, moved, places
from ..document.page_lists import indices
from ..document.reading import Reading
from ..document.walking import every_block, mapped
from ..errors import (
    ConversionError,
    DamagedFileError,
    FileError,
    InvalidTypeError,
    LimitError,
    UnsupportedFileError,
)
from ..messages.files import FileContent
from ..readers.registry import family_of
from .blobs import blob_of, naming
from .reading import reading_for

_KINDS = ("page", "slide", "sheet")
_FAMILIES = ("slides", "drawings", "sheets", "text", "databases")
"""Those that may have any of `_KINDS`."""


def select_pages(file: FileContent, pages: str) -> FileContent:
    """A new file with only these pages, slides or sheets, such as "1-5,9" or "10-".

    A sheet may also be given by its name. A PDF stays a PDF and a TIFF a TIFF. Anything else
    becomes Markdown that holds its pictures.
    """
    blob, name = blob_of(file), file.filename
    if not isinstance(pages, str):
        raise InvalidTypeError(f'pages must be a str such as "1-5,9", not {type(pages).__name__}')
    with naming(blob.name):
        if not has_pages(blob):
            kind = blob.mime_type or "of an unknown type"
            raise UnsupportedFileError(
                f"can only select pages of a PDF or a TIFF, slides or sheets, and this is {kind}"
            )
        if blob.mime_type in (names.PDF, names.TIFF):
            data, mime_type = workers.run(partial(_copy, blob, pages)), blob.mime_type
        else:
            reading, which = _selected(reading_for(blob), pages)
            data, mime_type = workers.run(partial(_excerpt, blob, reading)), names.MARKDOWN
            name = f"{name}, {which}" if name else which
    return FileContent.from_payload(Payload(data), mime_type, name, dict(file.extra))


def as_file(document: Document) -> Payload:
    """A file of type `names.DOCUMENT` that holds the pictures of the figures with a `source`."""
    wanted = list({(f.source, f.picture): None for f in _figures(document) if f.source})
    wanted = [pair for pair in wanted if not isinstance(pair[1], Embedded)]
    made = workers.run_each(
        [partial(_embedded, *pair) for pair in wanted], names=[file.name for file, _ in wanted]
    )
    return Payload(json_form.dumps(_holding(document, dict(zip(wanted, made, strict=True)))))


def _figures(document: Document) -> Iterator[Figure]:
    for block in every_block(one for section in document.sections for one in section.blocks):
        if isinstance(block, Figure):
            yield block
        elif isinstance(block, InnerFile) and block.document:
            yield from _figures(block.document)


def _holding(
    document: Document, pictures: dict[tuple[Blob, Picture], Embedded | FileError]
) -> Document:
    def held(block: Block) -> list[Block]:
        if isinstance(block, InnerFile) and block.document:
            return [replace(block, document=_holding(block.document, pictures))]
        if isinstance(block, Figure) and block.source:
            picture = pictures.get((block.source, block.picture), block.picture)
            if isinstance(picture, ConversionError | LimitError):
                raise picture
            # One that is damaged is reported by whoever reads the file, as not held.
            return [block if isinstance(picture, FileError) else replace(block, picture=picture)]
        return [block]

    if not pictures:
        return document
    sections = (replace(one, blocks=mapped(one.blocks, held)) for one in document.sections)
    return replace(document, sections=tuple(sections))


def has_pages(blob: Blob) -> bool:
    if blob.mime_type in (names.PDF, names.TIFF):
        return True
    return family_of(blob.mime_type) in _FAMILIES and bool(_pages(reading_for(blob)))


def _pages(reading: Reading) -> list[tuple[Mark, int]]:
    found = places(reading.outline, extent(reading.parts))
    return [(mark, end) for mark, end in found if mark.kind in _KINDS]


def _selected(reading: Reading, wanted: str) -> tuple[Reading, str]:
    """With what to call it."""
    pages = _pages(reading)
    kind = pages[0][0].kind
    sheets = [mark.name for mark, _ in pages if kind == "sheet"]
    chosen = [pages[at] for at in indices(wanted, len(pages), kind, sheets)]
    parts: list[str | Figure | Blob] = []
    outline: list[Mark] = []
    for page, end in chosen:
        own = (mark for mark in reading.outline if page.start <= mark.start < end)
        outline += moved(own, extent(parts) - page.start)
        parts += (part for _, _, part in reading.between(page.start, end))
    parts += reading.recalled(parts)
    which = ", ".join(page.name for page, _ in chosen) if sheets else wanted.strip()
    selection = replace(reading, parts=tuple(parts), outline=tuple(outline))
    return selection, f"{kind}{'s' * (len(chosen) > 1)} {which}"


# The jobs.


def _copy(blob: Blob, pages: str) -> bytes:
    if blob.mime_type == names.PDF:
        from ..readers.pdf.copying import select_pages
    else:
        from ..readers.images.copying import select_pages
    return select_pages(blob, pages)


def _excerpt(blob: Blob, reading: Reading) -> bytes:
    return excerpts.written(
        replace(
            reading,
            parts=tuple(
                replace(part, picture=_embedded(blob, part.picture))
                if isinstance(part, Figure)
                else part
                for part in reading.parts
            ),
        )
    )


def _embedded(blob: Blob, picture: Picture) -> Embedded:
    from ..readers.images.jobs import image_of

    try:
        return Embedded(image_of(blob, picture).payload.data)
    except DamagedFileError:  # which is reported as a picture that is not shown
        return Embedded(b"")
