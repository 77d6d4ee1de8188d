"""New PDFs from old: some of the pages, or all of them without the encryption."""

from __future__ import annotations

import re

from pypdfium2 import PdfDocument, PdfiumError, raw

from ...data.blob import Blob
from ...errors import DamagedFileError, LockedFileError
from . import form_fields
from .opening import Pdf, saved

_HEAD_BYTES = 1024**2  # the date follows the lists of fields and of pages
_FILE_ID = re.compile(rb"/ID\s*\[[^\n]*\]")
_CREATION_DATE = re.compile(rb"/CreationDate\([^)]*\)(?=/Creator\(PDFium\))")


def copied(pdf: Pdf, indices: list[int]) -> bytes:
    fields = [form_fields.on_page(pdf, index) for index in indices]
    with PdfDocument.new() as selection:
        try:
            selection.import_pages(pdf.document, indices)
            if any(fields):
                form_fields.reserve(selection, fields)
        except PdfiumError:
            raise DamagedFileError("it is damaged: its pages cannot be copied") from None
        copy = _repeatable_copy(selection, raw.FPDF_NO_INCREMENTAL)
    return form_fields.filled_in(copy) if any(fields) else copy


def unlock(blob: Blob, password: str) -> bytes:
    """The PDF without encryption. One that opens without a password needs none here."""
    try:
        pdf = Pdf(blob.payload.data)
    except LockedFileError:
        pdf = Pdf(blob.payload.data, password)
    return _repeatable_copy(pdf.document, raw.FPDF_REMOVE_SECURITY)


def _repeatable_copy(document: PdfDocument, flags: int) -> bytes:
    output = saved(document, flags)
    # Providers cache by content, so the random ID and the time go. Spaces keep the offsets right.
    with output.getbuffer() as copy:
        tail = max(len(copy) - 1024, 0)
        for found in (_CREATION_DATE.search(copy, 0, _HEAD_BYTES), _FILE_ID.search(copy, tail)):
            if found:
                copy[found.start() : found.end()] = b" " * len(found[0])
    return output.getvalue()
