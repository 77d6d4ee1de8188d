"""Some of a file's pages, slides or sheets, as a file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from .. import workers
from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..document.model import Block, Document, Embedded, Figure, InnerFile, Picture
from ..document.page_lists import indices
from ..document.selection import pages_of, selected
from ..document.walking import every_block, mapped
from ..errors import ConversionError, FileError, InvalidTypeError, LimitError, UnsupportedFileError
from ..messages.files import FileContent
from ..readers.pdf.facts import page_numbers
from ..readers.registry import family_of
from .blobs import blob_of, naming
from .documents import document_for
from .pdfs import page_copies, pdf_facts

_FAMILIES = ("slides", "drawings", "sheets", "databases", "documents")
"""Those that may have pages, slides or sheets. So may Markdown that an old release selected."""


def select_pages(file: FileContent | str | os.PathLike[str], pages: str) -> FileContent:
    """A new file with only these pages, slides or sheets, such as "1-5,9" or "10-".

    They keep their numbers. A sheet may also be given by its name. A PDF stays a PDF and a TIFF a
    TIFF. Anything else becomes a `Document` in JSON that holds its pictures.
    """
    if isinstance(file, str | os.PathLike):
        file = FileContent.from_file_path(file)
    blob, name = blob_of(file), file.filename
    if not isinstance(pages, str):
        raise InvalidTypeError(f'pages must be a str such as "1-5,9", not {type(pages).__name__}')
    with naming(blob.name):
        mime_type = blob.mime_type
        if mime_type == names.PDF:
            numbers = page_numbers(blob.payload.data, pdf_facts(blob).pages)
            [payload] = page_copies(blob, [indices(pages, numbers, file="PDF")])
        elif mime_type == names.TIFF:
            payload = Payload(workers.run(partial(_tiff_copy, blob, pages)))
        elif document := _with_pages(blob):
            document = selected(document, pages)
            payload, mime_type = as_file(document), names.DOCUMENT
            name = ", ".join(filter(None, (name, _called(document, pages))))
        else:
            raise UnsupportedFileError(
                "can only select pages of a PDF or a TIFF, slides or sheets, "
                f"and this is {mime_type or 'of an unknown type'}"
            )
    payload.was_locked = blob.payload.was_locked
    return FileContent.from_payload(payload, mime_type, name, dict(file.extra))


def has_pages(blob: Blob) -> bool:
    return blob.mime_type in (names.PDF, names.TIFF) or _with_pages(blob) is not None


def _with_pages(blob: Blob) -> Document | None:
    if family_of(blob.mime_type) not in _FAMILIES and blob.mime_type != names.MARKDOWN:
        return None
    document = document_for(blob)
    return document if pages_of(document) else None


def _called(selection: Document, wanted: str) -> str:
    pages = pages_of(selection)
    kind = pages[0].kind
    which = ", ".join(page.name for page in pages) if kind == "sheet" else wanted.strip()
    return f"{kind}{'s' * (len(pages) > 1)} {which}"


def as_file(document: Document) -> Payload:
    """A file of type `names.DOCUMENT` that holds the pictures of the figures with a `source`."""
    from ..document import json_form  # which a request with no selection never needs

    absent = (figure for figure in _figures(document) if not isinstance(figure.picture, Embedded))
    wanted = list(dict.fromkeys((one.source, one.picture) for one in absent if one.source))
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


# The jobs.


def _tiff_copy(blob: Blob, pages: str) -> bytes:
    from ..readers.images.copying import select_pages

    return select_pages(blob, pages)


def _embedded(blob: Blob, picture: Picture) -> Embedded:
    from ..readers.images.jobs import image_of

    return Embedded(image_of(blob, picture).payload.data)
