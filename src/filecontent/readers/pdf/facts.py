"""What can be told of a PDF in the caller's process, where PDFium is never loaded."""

from __future__ import annotations

from typing import NamedTuple

from ...errors import DamagedFileError


class PdfFacts(NamedTuple):
    pages: int
    is_encrypted: bool
    """It opens without a password, but has an owner's restrictions."""


def check_end(data: bytes) -> None:
    """PDFium would rebuild what is left of a file that is cut short, and not mention the rest."""
    if b"%%EOF" in data[-32:]:
        return
    last_object = max(data.rfind(b"endobj"), data.rfind(b" 0 obj"), 0)
    if all(data.find(end, last_object) < 0 for end in (b"%%EOF", b"startxref", b"trailer")):
        raise DamagedFileError("it is cut short or not really a PDF: its end is missing")


def lost_logos(page_numbers: list[int]) -> tuple[str, ...]:
    if len(page_numbers) > 5:
        return (f"logos or icons on {len(page_numbers)} pages",)
    pages = f"page{'s' * (len(page_numbers) > 1)} {', '.join(map(str, page_numbers))}"
    return (f"logos or icons on {pages}",) if page_numbers else ()
