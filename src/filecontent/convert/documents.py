"""`read`: a file as a `Document`."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from importlib import import_module

from .. import workers
from ..data.blob import Blob
from ..document.model import Block, Document, Figure, InnerFile, Section
from ..document.walking import mapped
from ..errors import FileError
from ..messages.files import FileContent
from ..readers.budget import Budget
from ..readers.registry import reader_of
from .blobs import blob_of, naming
from .reading import reading_for


def read(source: FileContent | str | os.PathLike[str], *, ocr: bool = True) -> Document:
    """What is in a file, with the files inside it: blocks, their places, and what was lost."""
    file = source if isinstance(source, FileContent) else FileContent.from_file_path(source)
    blob = blob_of(file)
    return _resolved(blob, blob.name, ocr)


def document_for(blob: Blob, *, ocr: bool = False, only_pages: bool = False) -> Document:
    """One file, whose inner files are unread. Its figures have their labels and source."""
    reading_for(blob)  # TEMPORARY: all of this file is a first draft
    with naming(blob.name):
        return workers.run(partial(_document, blob))


def _document(blob: Blob) -> Document:
    return import_module(f"filecontent.readers.{reader_of(blob.mime_type)}").read(blob, Budget())


def _resolved(blob: Blob, path: str, ocr: bool) -> Document:
    document = document_for(blob, ocr=ocr)

    def filled(section: Section, block: Block) -> list[Block]:
        at = section.location
        page = int(at.name) if at and at.kind in ("page", "slide") else None
        sheet = at.name if at and at.kind == "sheet" else None
        is_slide = bool(at and at.kind == "slide")
        place = replace(block.place, file=path or None, page=page, sheet=sheet, is_slide=is_slide)
        if isinstance(block, Figure):
            block = replace(block, source=blob)
        if isinstance(block, InnerFile):
            try:
                block = replace(
                    block, document=_resolved(block.blob, f"{path}/{block.blob.name}", ocr)
                )
            except FileError as error:
                block = replace(block, why_unread=error.reason)
        return [replace(block, place=place)]

    sections = (replace(s, blocks=mapped(s.blocks, partial(filled, s))) for s in document.sections)
    return replace(document, sections=tuple(sections))
