"""PowerPoint 97-2003 presentations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...blob import Blob
from ...document.model import Document, Field, Location, Note, Section, plain
from ..budget import Budget
from ..damage import damage
from ..office import ole
from . import oxide

_ENCRYPTED_TOKEN = b"\xdf\xc4\xd1\xf3"
_COMMENT = re.compile(rb"\x0f\0\xe0\x2e..\0\0", re.DOTALL)
_STRING = b"\xba\x0f"


@damage(*ole.DAMAGE, of="PPT")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    streams = ole.all_streams(ole.open_ole(data), budget)
    if streams.get(("Current User",), b"")[12:16] == _ENCRYPTED_TOKEN:
        raise ole.locked()
    lost: list[str] = []
    slides = []
    for number, slide in enumerate(oxide.sections(data, "ppt"), start=1):
        location = Location("slide", str(number), slide.get("hidden", False))
        notes = Field("Speaker notes", oxide.blocks(slide.get("speaker_notes", ()), lost))
        slides.append(Section(location, (*oxide.blocks(slide["elements"], lost), notes)))
    comments = tuple(dict.fromkeys(_comments(streams["PowerPoint Document",])))
    return Document((*slides, Section(None, comments)), tuple(lost))


def _comments(stream: bytes) -> Iterator[Note]:
    """office-oxide leaves out those of slides. Each record opens with its author and its text."""
    for found in _COMMENT.finditer(stream):
        strings: dict[int, str] = {}
        at = found.end()
        while stream[at + 2 : at + 4] == _STRING and len(strings) < 2:
            start = at + 8
            role, at = stream[at] >> 4, start + int.from_bytes(stream[at + 4 : start], "little")
            strings[role] = stream[start:at].decode("utf-16-le")
        yield Note("comment", plain(strings.get(1, "")), author=strings.get(0, ""))
