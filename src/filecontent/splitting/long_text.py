"""A long text, cut one stretch at a time. Whole, it would be in memory seven times."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..convert import registered_reader
from ..data.media_types import names
from ..data.payload import Payload
from ..document.model import Verbatim
from ..fit.forms import File
from ..fit.room import Room
from ..readers.registry import reader_of
from ..readers.text.plain_text import long_reading
from ..readers.text.structure import has_records
from .converting import Conversion, best_form
from .native import Part

_LEAST_STRETCH = 2_000_000
"""Bytes."""
_BYTES_FOR_A_TOKEN = 16
"""So that a stretch holds several parts."""


def long_text_parts(file: File, room: Room) -> list[Part] | None:
    """None unless it is a long text in sound UTF-8, whose stretches can be read on their own."""
    blob, length = file.blob, max(_LEAST_STRETCH, room.most.tokens * _BYTES_FOR_A_TOKEN)
    if blob.payload.size < 2 * length or not _reads_in_stretches(blob.mime_type):
        return None
    parts: list[Part] = []
    line_ends = b""
    for data in _stretches(blob.payload.data, length):
        # The last part had room left, so it is cut again with what follows.
        is_plain = parts and parts[-1].mime_type == names.TEXT
        carried = parts.pop().payload.data + line_ends if is_plain else b""
        stretch = replace(blob, payload=Payload(carried + data))
        if (found := _parts(file._replace(blob=stretch), room)) is None:
            return None
        parts += found
        line_ends = data[len(data.rstrip(b"\r\n")) :]
    return parts


def _reads_in_stretches(kind: str | None) -> bool:
    return reader_of(kind) == "text.plain_text" and not (
        has_records(kind) or registered_reader(kind)
    )


def _parts(stretch: File, room: Room) -> list[Part] | None:
    if not long_reading(stretch.blob):
        return None
    conversion = Conversion(best_form(stretch, room), room)
    blocks = conversion.document.blocks
    if any(isinstance(block, Verbatim) and block.language is not None for block in blocks):
        return None  # a stretch cannot tell whether its first fence opens code or closes it
    return list(conversion.parts())


def _stretches(data: bytes, length: int) -> Iterator[bytes]:
    """Of whole lines. None is shorter than half of `length`."""
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + length, len(data) - length // 2) + 1 or len(data)
        yield data[start:end]
        start = end
