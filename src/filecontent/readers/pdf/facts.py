"""What can be told of a PDF in the caller's process, where PDFium is never loaded."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...document.page_lists import spelled
from ...errors import DamagedFileError

_FIRST_PAGE = re.compile(
    rb"%filecontent: from page ([0-9]{1,9})\r\nstartxref\s+[0-9]+\s+%%EOF\s*\Z"
)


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


def first_page_number(data: bytes) -> int:
    """A part of a longer PDF keeps the numbers that its pages have there."""
    found = _FIRST_PAGE.search(data[-100:])
    return int(found[1]) if found else 1


def numbered_from(data: bytes, number: int) -> bytes:
    """The note is a comment, after all that has an offset."""
    body, end, rest = data.rpartition(b"startxref")
    return b"%b%%filecontent: from page %d\r\n%b%b" % (body, number, end, rest)


class Gap(NamedTuple):
    """Something on a page that its text leaves out."""

    what: str
    page_number: int | None
    """None if the page cannot be told."""


def lost_on_pages(gaps: list[Gap]) -> tuple[str, ...]:
    return tuple(
        what + _on_pages([gap.page_number for gap in gaps if gap.what == what and gap.page_number])
        for what in dict.fromkeys(gap.what for gap in gaps)
    )


def _on_pages(numbers: list[int]) -> str:
    return f" on page{'s' * (len(numbers) > 1)} {spelled(numbers)}" if numbers else ""
