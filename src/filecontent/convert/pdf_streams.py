"""A check of a PDF's compressed content. PDFium reads up to any damage and does not mention it."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator

from .. import limits
from ..errors import DamagedFileError, LimitError
from .pdfium import Document

_DEFLATED = re.compile(rb"/Filter\s*\[?\s*/FlateDecode")
# Pictures and fonts are most of a file's bytes, and no text goes missing with them.
_HOLDS_NO_TEXT = re.compile(
    rb"/Length1|/N \d\s*/(?!First|Type)|/Subtype\s*/(?:Image|Type1C|CIDFontType0C|OpenType|XML)"
)
_SLICE = 16 * 1024  # unpacks to 16 MB at most


def check(document: Document) -> None:
    if document.is_encrypted:
        return
    unpacked = 0
    for stream in _deflated_streams(document.data):
        inflater = zlib.decompressobj()
        for at in range(0, len(stream), _SLICE):
            try:
                unpacked += len(inflater.decompress(stream[at : at + _SLICE]))
            except zlib.error:
                raise DamagedFileError("it is damaged: part of it does not unpack") from None
            if unpacked > limits.MAX_EXPANDED_BYTES:
                raise LimitError("it unpacks to more than limits.MAX_EXPANDED_BYTES")
            if inflater.eof:
                break


def _deflated_streams(data: bytes) -> Iterator[memoryview]:
    at = 0
    while (keyword := data.find(b"stream", at)) >= 0:
        start = keyword + len(b"stream")
        dictionary = data[max(data.rfind(b" obj", at, keyword), at) : keyword]
        if not dictionary.rstrip().endswith(b">>"):
            at = start
            continue
        end = data.find(b"endstream", start)
        if end < 0:
            return
        start += 2 if data.startswith(b"\r\n", start) else 1
        has_header = int.from_bytes(data[start : start + 2]) % 31 == 0 and data[start] & 15 == 8
        if has_header and _DEFLATED.search(dictionary) and not _HOLDS_NO_TEXT.search(dictionary):
            yield memoryview(data)[start:end]
        at = end + len(b"endstream")
