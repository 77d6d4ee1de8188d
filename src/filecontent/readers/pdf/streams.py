"""A check of a PDF's compressed content. PDFium reads up to any damage and does not mention it."""

from __future__ import annotations

import base64
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from pypdfium2 import PdfDocument, raw

from ..budget import Budget
from .opening import Pdf, saved

_FILTERS = re.compile(rb"/Filter\s*(\[[^]]*|/\w+)")
# Pictures are most of a file's bytes, and no text goes missing with them, as it does with a font.
_HOLDS_NO_TEXT = re.compile(rb"/Alternate|/Subtype\s*/(?:Image|XML)")
_END_OF_DICTIONARY = re.compile(rb">>\s*(?:%.*\s+)?\Z")
_END_OF_OBJECT = re.compile(rb"endstream\s+endobj")
_WHITE_SPACE = b" \t\r\n\f\0"
_WIPED = bytes(16)
_FLUSH = b"\0\0\xff\xff"
_SLICE = 16 * 1024  # unpacks to 16 MB at most
_MOST_COPIED = 512 * 1024**2  # in search of damaged pages, which may all share a large font


class Damage(NamedTuple):
    pages: tuple[int, ...] = ()
    """The indices of those that use a damaged stream."""
    is_elsewhere: bool = False
    """There is some that cannot be traced to a page."""


def check(pdf: Pdf, budget: Budget) -> Damage:
    data = pdf.data
    if pdf.is_encrypted:  # a copy has each stream decrypted, and packed as it was
        data = saved(pdf.document, raw.FPDF_REMOVE_SECURITY).getvalue()
    unpacked, damaged, has_fragments = 0, set(), False
    for dictionary, place in _streams(data):
        if dictionary is None:
            has_fragments = True
            continue
        if pdf.is_encrypted and b"/XRef" in dictionary:
            continue  # the old index was never encrypted, so decrypting it has garbled it
        filters = _FILTERS.search(dictionary)
        if filters and not _HOLDS_NO_TEXT.search(dictionary):
            for size in _unpacked_sizes(data[place], re.findall(rb"\w+", filters[1])):
                if size is None:
                    damaged.add(data[place].strip())
                else:
                    unpacked += size
                    budget.check(size=unpacked)
    pages, traced = _pages_using(pdf, damaged)
    return Damage(tuple(pages), has_fragments or traced != damaged)


def _pages_using(pdf: Pdf, streams: set[bytes]) -> tuple[list[int], set[bytes]]:
    """With the streams that were found. PDFium tells what pages use only by copying them."""
    pages: list[int] = []
    traced: set[bytes] = set()
    waiting, copied = [range(pdf.page_count)] if streams else [], 0
    while waiting:
        suspects = waiting.pop()
        with PdfDocument.new() as selection:
            selection.import_pages(pdf.document, list(suspects))
            copy = saved(selection, raw.FPDF_NO_INCREMENTAL).getvalue()
        copied += len(copy)
        if found := streams.intersection(copy[place].strip() for _, place in _streams(copy)):
            traced |= found
            if (half := len(suspects) // 2) and copied < _MOST_COPIED:
                waiting += suspects[half:], suspects[:half]
            else:
                pages += suspects
    return pages, traced


def _unpacked_sizes(stream: bytes, filters: list[bytes]) -> Iterator[int | None]:
    """The last is None if the stream is damaged."""
    if _WIPED in stream and not stream.strip(_WHITE_SPACE):
        yield None
        return
    try:
        while filters and filters[0] in (b"ASCII85Decode", b"ASCIIHexDecode"):
            stream = _from_ascii(stream, filters.pop(0))
        if filters[:1] == [b"FlateDecode"]:
            yield from _inflated_sizes(stream.lstrip())
    except (ValueError, zlib.error):
        yield None


def _from_ascii(stream: bytes, coding: bytes) -> bytes:
    digits = stream.translate(None, _WHITE_SPACE)
    if coding == b"ASCII85Decode":
        return base64.a85decode(digits.partition(b"~")[0])
    digits = digits.partition(b">")[0]
    return base64.b16decode(digits + b"0" * (len(digits) % 2), casefold=True)


def _inflated_sizes(stream: bytes) -> Iterator[int]:
    """Some writers leave out the checksum, the last, empty block, or all of an empty stream."""
    inflater, checksum, rest = zlib.decompressobj(-zlib.MAX_WBITS), zlib.adler32(b""), b""
    zlib.decompressobj().decompress(stream[:2])  # the header
    for at in range(2, len(stream), _SLICE):
        piece = inflater.decompress(stream[at : at + _SLICE])
        checksum = zlib.adler32(piece, checksum)
        yield len(piece)
        if inflater.eof:
            rest = inflater.unused_data + stream[at + _SLICE : at + _SLICE + 4]
            break
    if inflater.eof:
        is_whole = len(rest) < 4 or rest.startswith(checksum.to_bytes(4))
    else:
        is_whole = len(stream.rstrip()) <= 2 or stream.rstrip().endswith(_FLUSH)
    if not is_whole:
        raise ValueError("the stream is cut short or fails its checksum")


def _streams(data: bytes) -> Iterator[tuple[bytes | None, slice]]:
    """Each stream's dictionary and place, found without the index. None for one that is torn."""
    at = 0
    while (keyword := data.find(b"stream", at)) >= 0:
        start = keyword + len(b"stream")
        if at and data.find(_WIPED * 4, at, keyword) >= 0:
            yield None, slice(0)
        if _END_OF_OBJECT.match(data, keyword - len(b"end")):
            yield None, slice(0)
            at = start
            continue
        dictionary = data[max(data.rfind(b" obj", at, keyword), at) : keyword]
        if not _END_OF_DICTIONARY.search(dictionary[-256:]):
            at = start  # only the word
            continue
        end = data.find(b"endstream", start)
        # Past a PDF stored plainly inside this one, the ends no longer match the beginnings.
        if end < 0 or b"%PDF-" in data[start : start + 16]:
            return
        yield dictionary, slice(start, end)
        at = end + len(b"endstream")
    if data.find(_WIPED * 4, at, data.rfind(b"endobj")) >= 0:
        yield None, slice(0)
