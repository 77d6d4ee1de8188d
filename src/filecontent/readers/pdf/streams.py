"""A check of a PDF's compressed content. PDFium reads up to any damage and does not mention it."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator

from ... import limits
from ...errors import DamagedFileError, LimitError
from ..pdfium import Document

_FIRST_FILTER = re.compile(rb"/Filter\s*\[?\s*/(\w+)")
# Pictures are most of a file's bytes, and no text goes missing with them, as it does with a font.
_HOLDS_NO_TEXT = re.compile(rb"/Alternate|/Subtype\s*/(?:Image|XML)")
_END_OF_DICTIONARY = re.compile(rb">>\s*(?:%.*\s+)?\Z")
_END_OF_OBJECT = re.compile(rb"endstream\s+endobj")
_ASCII85 = bytes(range(ord("!"), ord("u") + 1)) + b"z~ \t\r\n\f\0"
_SLICE = 16 * 1024  # unpacks to 16 MB at most


def check(document: Document) -> None:
    if document.is_encrypted:
        return
    unpacked = 0
    for dictionary, stream in _streams(document.data):
        coding = _FIRST_FILTER.search(dictionary)
        if not coding or _HOLDS_NO_TEXT.search(dictionary):
            continue
        if coding[1] == b"ASCII85Decode" and bytes(stream).translate(None, _ASCII85):
            raise _damage()
        if coding[1] == b"FlateDecode":
            for size in _inflated_sizes(stream):
                unpacked += size
                if unpacked > limits.MAX_EXPANDED_BYTES:
                    raise LimitError("it unpacks to more than limits.MAX_EXPANDED_BYTES")


def _inflated_sizes(stream: memoryview) -> Iterator[int]:
    """Some writers leave out the checksum, or all of an empty stream; neither is damage."""
    start = bytes(stream[:8])
    stream = stream[len(start) - len(start.lstrip()) :]
    inflater = zlib.decompressobj()
    for at in range(0, len(stream), _SLICE):
        try:
            yield len(inflater.decompress(stream[at : at + _SLICE]))
        except zlib.error:
            raise _damage() from None
        if inflater.eof:
            return


def _streams(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each stream's dictionary and bytes, found without the index."""
    at = 0
    while (keyword := data.find(b"stream", at)) >= 0:
        if _END_OF_OBJECT.match(data, keyword - len(b"end")):
            raise _damage()  # the end of a stream that has lost its beginning
        start = keyword + len(b"stream")
        dictionary = data[max(data.rfind(b" obj", at, keyword), at) : keyword]
        if not _END_OF_DICTIONARY.search(dictionary[-256:]):
            at = start  # only the word
            continue
        end = data.find(b"endstream", start)
        # Past a PDF stored plainly inside this one, the ends no longer match the beginnings.
        if end < 0 or b"%PDF-" in data[start : start + 16]:
            return
        yield dictionary, memoryview(data)[start:end]
        at = end + len(b"endstream")


def _damage() -> DamagedFileError:
    return DamagedFileError("it is damaged: part of its content cannot be unpacked")
