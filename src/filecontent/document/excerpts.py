"""Some of a reading as a file of its own: Markdown, which reads back as just what was written.

Its first line is a comment with all that Markdown cannot say, such as what the reading lost.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from ..data.blob import Blob
from ..data.payload import Payload
from ..errors import DamagedFileError
from . import markers
from .model import Embedded, Figure
from .outline import Mark, Rows, extent
from .reading import Reading

_OPENING, _CLOSING = "<!-- filecontent excerpt ", " -->"
_NOT_IN_A_LINK = re.compile(r"[^\w .,:/-]")
_UNKNOWN_TYPE = "application/octet-stream"


def written(reading: Reading) -> bytes:
    """Its pictures must be `Embedded`."""
    texts = list(map(_spelled, reading.parts))
    pairs = zip(texts, reading.parts, strict=True)
    facts = {
        "parts": [[len(text), *_facts(part)] for text, part in pairs],
        "lost": reading.lost,
        "why": reading.why,
        "outline": reading.outline,
    }
    comment = json.dumps(facts, separators=(",", ":"), default=list).replace(">", "\\u003e")
    return "\n".join([_OPENING + comment + _CLOSING, *texts]).encode(errors="replace")


def read(payload: Payload) -> Reading | None:
    """None for any other Markdown, which an excerpt becomes once it is edited."""
    if payload.head(len(_OPENING)) != _OPENING.encode():
        return None
    data = payload.data
    try:
        comment, _, body = data.decode().partition("\n")
        facts = json.loads(comment[len(_OPENING) : -len(_CLOSING)])
        parts = tuple(_parts(facts["parts"], body))
        end = extent(parts)
        reading = Reading(
            parts,
            tuple(map(str, facts["lost"])),
            any(isinstance(part, str) and markers.is_imitated(part) for part in parts),
            str(facts["why"]),
            tuple(_mark(end, *mark) for mark in facts["outline"]),
        )
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, DamagedFileError):
        return None
    return reading if "\0" not in body and written(reading) == data else None


def _spelled(part: str | Figure | Blob) -> str:
    if isinstance(part, str):
        return part
    if isinstance(part, Figure):
        assert isinstance(part.picture, Embedded)
        return "!" + _link(Blob.of(Payload(part.picture.data)), part.label)
    return _link(part, part.name)


def _link(blob: Blob, text: str) -> str:
    url = f"data:{blob.mime_type or _UNKNOWN_TYPE};base64,{blob.payload.base64}"
    return f"[{_NOT_IN_A_LINK.sub(' ', text)}]({url})"


def _facts(part: str | Figure | Blob) -> list[Any]:
    if isinstance(part, Figure):
        return ["page" if part.is_page else "picture", part.label]
    return ["text", ""] if isinstance(part, str) else ["file", part.name]


def _parts(facts: list[Any], body: str) -> Iterator[str | Figure | Blob]:
    start = 0
    for length, kind, name in facts:
        if length < 0:
            raise ValueError
        text = body[start : start + length]
        start += length + 1
        if kind == "text":
            yield text
            continue
        declared, _, encoded = text.partition("](data:")[2].partition(";base64,")
        data = Payload(encoded[:-1]).data
        if kind == "file":
            yield Blob.of(Payload(data), str(name), declared)
        else:
            yield Figure(Embedded(data), label=str(name), is_page=kind == "page")


def _mark(end: int, kind: str, start: int, length: int, name: str, rows: Any) -> Mark:
    rows = Rows(*([*map(int, numbers)] for numbers in rows)) if rows else None
    if not 0 <= start <= start + length <= end or (rows and len(rows.starts) != len(rows.numbers)):
        raise ValueError
    return Mark(str(kind), int(start), int(length), str(name), rows)
