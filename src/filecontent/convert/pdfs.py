"""What a PDF is, its reading, and new PDFs made of it. Whatever needs PDFium is a worker's job."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from .. import limits, workers
from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..document.model import Figure
from ..document.outline import Mark, extent, moved
from ..document.reading import Reading, too_much_text
from ..errors import InvalidTypeError, LockedFileError, UnsupportedFileError
from ..messages.files import FileContent
from ..readers.budget import Budget
from ..readers.pdf.facts import (
    Gap,
    PdfFacts,
    check_end,
    first_page_number,
    lost_on_pages,
    numbered_from,
)
from .blobs import blob_of, naming
from .pdf_ranges import Range, only_range, ranges_read


def pdf_facts(blob: Blob) -> PdfFacts:
    def find() -> PdfFacts:
        from ..readers.pdf import page_count

        data = blob.payload.data
        check_end(data)
        count = page_count.page_count(data)
        if count and count <= limits.MAX_PAGES:
            return PdfFacts(count, is_encrypted=False)
        return workers.run(partial(_facts, blob))

    with naming(blob.name):
        return blob.payload.remember("pdf facts", find)


def pdf_reading(blob: Blob, budget: Budget) -> Reading:
    """It spends for the attachments. The text is checked against the budget, but not spent."""
    return _joined(ranges_read(blob, pdf_facts(blob).pages, replace(budget)), blob, budget)


def short_pdf_reading(blob: Blob, budget: Budget) -> Reading | None:
    """The same within a worker, unless the file is long enough to have jobs of its own."""
    whole = only_range(blob, replace(budget))
    return whole and _joined([whole], blob, budget)


def _joined(ranges: Iterable[Range], blob: Blob, budget: Budget) -> Reading:
    parts: list[str | Figure | Blob] = []
    files: dict[tuple[str, str], Blob] = {}
    gaps: list[Gap] = []
    outline: list[Mark] = []
    imitates_markers = False
    room = limits.MAX_CHARACTERS - budget.characters + blob.payload.size
    for reading, its_gaps in ranges:
        gaps += its_gaps
        imitates_markers |= reading.imitates_markers
        if parts and isinstance(parts[-1], str):
            parts[-1] += "\n"  # the blank line between two pages
        outline += moved(reading.outline, extent(parts))
        for part in reading.parts:
            if isinstance(part, Blob):
                budget.spend(size=part.payload.size, members=1)
                files[part.name, part.payload.sha256] = part
            else:
                parts.append(part)
                room -= len(part) if isinstance(part, str) else 0
        if room < 0:
            raise too_much_text()
    pages = [mark for mark in outline if mark.kind != "section"]  # the files go to the end
    outline = [*pages, Mark("section", extent(parts))] if files else pages
    lost = lost_on_pages(gaps)
    return Reading((*parts, *files.values()), lost, imitates_markers, outline=tuple(outline))


def decrypted(blob: Blob) -> Payload:
    """Providers refuse any encrypted PDF, even one that only forbids copying."""
    job = partial(_unlocked, blob, "")
    return blob.payload.remember("decrypted", lambda: Payload(workers.run(job)))


def page_copies(blob: Blob, ranges: Sequence[range]) -> list[Payload]:
    """A new PDF for each range of pages, which count from 0. They are made on all cores."""
    outcomes = workers.run_each([partial(_copy, blob, list(pages)) for pages in ranges])
    return [Payload(workers.value_of(outcome)) for outcome in outcomes]


def unlock(file: FileContent, password: str) -> FileContent:
    """A copy of a PDF that opens without a password."""
    blob = blob_of(file)
    with naming(blob.name):
        if blob.mime_type != names.PDF:
            kind = blob.mime_type or "of an unknown type"
            raise UnsupportedFileError(f"can only unlock a PDF, and this is {kind}")
        if not isinstance(password, str):
            raise InvalidTypeError(f"password must be a str, not {type(password).__name__}")
        return FileContent.from_payload(
            _open(blob, password), names.PDF, file.filename, dict(file.extra)
        )


def _open(blob: Blob, password: str) -> Payload:
    with suppress(LockedFileError):
        if not pdf_facts(blob).is_encrypted:
            return blob.payload
    return Payload(workers.run(partial(_unlocked, blob, password)))


# The jobs. They import PDFium only once they run.


def _facts(blob: Blob) -> PdfFacts:
    from ..readers.pdf.opening import opened

    pdf = opened(blob)
    return PdfFacts(pdf.page_count, pdf.is_encrypted)


def _copy(blob: Blob, indices: list[int]) -> bytes:
    from ..readers.pdf import copying, opening

    pdf = opening.opened(blob)
    return numbered_from(copying.copied(pdf, indices), first_page_number(pdf.data) + indices[0])


def _unlocked(blob: Blob, password: str) -> bytes:
    from ..readers.pdf import copying

    return copying.unlock(blob, password)
