"""What can be told of a PDF in the caller's process, where PDFium is never loaded."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...document.page_lists import spelled
from ...errors import DamagedFileError

_RUN = rb"[0-9]{1,9}(?:-[0-9]{1,9})?"
_NUMBERS = re.compile(
    rb"%%filecontent: (?:from page ([0-9]{1,9})|pages (%b(?:, %b)*))\r\n" % (_RUN, _RUN)
    + rb"startxref\s+[0-9]+\s+%%EOF\s*\Z"
)
_BYTES_FOR_A_NUMBER = len("123456789, ")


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


def page_numbers(data: bytes, count: int) -> Sequence[int]:
    """Those of its `count` pages. A copy of some pages keeps the numbers of the original."""
    found = _NUMBERS.search(data[-100 - _BYTES_FOR_A_NUMBER * count :])
    if found and found[2]:
        ends = (run.split(b"-") for run in found[2].split(b", "))
        runs = [range(int(run[0]), int(run[-1]) + 1) for run in ends]
        if sum(map(len, runs)) == count:
            return [number for run in runs for number in run]
    first = int(found[1]) if found and found[1] else 1  # as numbered PDF parts 1 have it
    return range(first, first + count)


def numbered(data: bytes, numbers: Sequence[int]) -> bytes:
    """A new copy with a note of its pages' numbers: a comment, after all that has an offset."""
    body, end, rest = data.rpartition(b"startxref")
    return b"%b%%filecontent: pages %b\r\n%b%b" % (body, spelled(numbers).encode(), end, rest)
