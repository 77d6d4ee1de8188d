"""What a PDF is, its document, and new PDFs made of it. Whatever needs PDFium is a worker's job."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from .. import limits, workers
from ..data.blob import Blob
from ..data.payload import Payload
from ..document.model import Document
from ..errors import LockedFileError
from ..readers.budget import Budget
from ..readers.pdf.facts import PdfFacts, check_end, numbered, page_numbers
from .blobs import naming

if TYPE_CHECKING:
    from ..readers.pdf.joining import PageRange

# Line spacing is judged within a range, so ranges are the same however many cores there are.
_PAGES_IN_A_RANGE = 32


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


def pdf_document(blob: Blob, budget: Budget) -> Document:
    """It spends for the attachments. The text is checked against the budget, but not spent."""
    from ..readers.pdf.joining import joined

    count, before = pdf_facts(blob).pages, replace(budget)
    ranges = [slice(at, at + _PAGES_IN_A_RANGE) for at in range(0, count, _PAGES_IN_A_RANGE)]
    share = limits.MAX_CHARACTERS // len(ranges) if len(ranges) > 1 else None
    if len(ranges) > 1:
        workers.run(partial(_check, blob, replace(before)))  # once, and before any page is read
    jobs = [partial(_range_within, share, blob, replace(before), pages) for pages in ranges]
    # A range that is larger than its share is read again, alone, in its turn.
    read = (
        workers.value_of(outcome) or workers.run(partial(_range, blob, replace(before), pages))
        for pages, outcome in zip(ranges, workers.run_each(jobs), strict=True)
    )
    return joined(read, blob, budget)


def short_pdf_document(blob: Blob, budget: Budget) -> Document | None:
    """The same within a worker, unless the file is long enough to have jobs of its own."""
    from ..readers.pdf import opening, pages

    is_short = opening.opened(blob).page_count <= _PAGES_IN_A_RANGE
    return pages.read(blob, budget) if is_short else None


def decrypted(blob: Blob) -> Payload:
    """Providers refuse any encrypted PDF, even one that only forbids copying."""
    job = partial(_unlocked, blob, "")
    return blob.payload.remember(
        "decrypted", lambda: Payload(workers.run(job), blob.payload.was_locked)
    )


def page_copies(blob: Blob, ranges: Sequence[Sequence[int]]) -> list[Payload]:
    """A new PDF for each range of pages, which count from 0. They are made on all cores."""
    outcomes = workers.run_each([partial(_copy, blob, list(pages)) for pages in ranges])
    return [Payload(workers.value_of(outcome), blob.payload.was_locked) for outcome in outcomes]


def without_password(blob: Blob, password: str) -> Payload:
    with suppress(LockedFileError):
        if not pdf_facts(blob).is_encrypted:
            return blob.payload
    return Payload(workers.run(partial(_unlocked, blob, password)), was_locked=True)


# The jobs. They import PDFium only once they run.


def _facts(blob: Blob) -> PdfFacts:
    from ..readers.pdf.opening import opened

    pdf = opened(blob)
    return PdfFacts(pdf.page_count, pdf.is_encrypted)


def _check(blob: Blob, budget: Budget) -> None:
    from ..readers.pdf.pages import check

    check(blob, budget)


def _range(blob: Blob, budget: Budget, pages: slice) -> PageRange:
    from ..readers.pdf.pages import read_pages

    return read_pages(blob, budget, pages)


def _range_within(share: int | None, blob: Blob, budget: Budget, pages: slice) -> PageRange | None:
    """All ranges come back before any is counted, and together they must not exhaust the caller."""
    found = _range(blob, budget, pages)
    return found if share is None or found.size <= share else None


def _copy(blob: Blob, indices: list[int]) -> bytes:
    from ..readers.pdf import copying, opening

    pdf = opening.opened(blob)
    numbers = page_numbers(pdf.data, pdf.page_count)
    return numbered(copying.copied(pdf, indices), [numbers[index] for index in indices])


def _unlocked(blob: Blob, password: str) -> bytes:
    from ..readers.pdf import copying

    return copying.unlock(blob, password)
