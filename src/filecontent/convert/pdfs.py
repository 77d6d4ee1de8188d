"""What a PDF is, and new PDFs made of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..blob import Blob
from ..content import FileContent
from ..errors import UnsupportedFileError
from ..media_types import names
from ..payload import Payload
from .blobs import blob_of, naming


class PdfFacts(NamedTuple):
    pages: int
    is_encrypted: bool
    """It opens without a password, but has an owner's restrictions."""


def pdf_facts(blob: Blob) -> PdfFacts:
    from ..readers import pdfium

    with naming(blob.name):
        return PdfFacts(pdfium.page_count(blob), pdfium.is_encrypted(blob))


def decrypted(blob: Blob) -> Payload:
    """Providers refuse any encrypted PDF, even one that only forbids copying."""
    from ..readers.pdf import copying

    return blob.payload.remember("decrypted", lambda: Payload(copying.unlock(blob, "")))


def select_pages(file: FileContent, pages: str) -> FileContent:
    """A new PDF with only these pages, such as "1-5,9" or "10-"."""
    from ..readers.pdf import copying

    return _changed_pdf(file, "select pages of", lambda blob: copying.select_pages(blob, pages))


def unlock(file: FileContent, password: str) -> FileContent:
    """A copy of a PDF that opens without a password."""
    from ..readers.pdf import copying

    return _changed_pdf(file, "unlock", lambda blob: copying.unlock(blob, password))


def _changed_pdf(file: FileContent, action: str, change: Callable[[Blob], bytes]) -> FileContent:
    blob = blob_of(file)
    with naming(blob.name):
        if blob.mime_type != names.PDF:
            kind = blob.mime_type or "of an unknown type"
            raise UnsupportedFileError(f"can only {action} a PDF, and this is {kind}")
        payload = Payload(change(blob))
    return FileContent.from_payload(payload, names.PDF, file.filename, dict(file.extra))
