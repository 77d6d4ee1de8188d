"""The Markdown in which 0.2.0 gave selections and parts. Users may have stored them.

The first line is a comment with JSON: the length and kind of each text, picture and file that
follows, what was lost, and an outline, whose positions count a picture or a file as one character.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from ...data.blob import Blob
from ...data.payload import Payload
from ...document.losses import Loss
from ...document.model import (
    Block,
    Document,
    Embedded,
    Figure,
    Grid,
    Heading,
    InnerFile,
    Lines,
    Location,
    Section,
    Verbatim,
)
from ...errors import DamagedFileError
from ..budget import Budget

_OPENING, _CLOSING = "<!-- filecontent excerpt ", " -->"
_INSET = "\0"
_ROW_NOTES = re.compile(r"\n*(?:\[row [0-9]+\]\n)?(\[hidden row\] )?")


def excerpt(payload: Payload, budget: Budget) -> Document | None:
    """None for any other Markdown, which an excerpt becomes once it is edited."""
    if payload.head(len(_OPENING)) != _OPENING.encode():
        return None
    try:
        comment, _, body = payload.data.decode().partition("\n")
        facts = json.loads(comment[len(_OPENING) : -len(_CLOSING)])
        text, insets = _unpacked(facts["parts"], body)
        sections = _sections(text, facts["outline"], iter(insets))
        # They were kept as sentences, without a kind.
        lost = tuple(Loss("data", str(what)) for what in facts["lost"])
        document = Document(sections, lost, str(facts["why"]))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, DamagedFileError):
        return None
    budget.spend(members=sum(isinstance(inset, InnerFile) for inset in insets))
    return document


def _unpacked(parts: list[Any], body: str) -> tuple[str, list[Block]]:
    texts: list[str] = []
    insets: list[Block] = []
    start = 0
    for length, kind, name in parts:
        text = body[start : start + length]
        start += length + 1
        if len(text) != length or _INSET in text or body[start - 1 : start] not in ("\n", ""):
            raise ValueError
        texts.append(text if kind == "text" else _INSET)
        if kind != "text":
            declared, _, encoded = text.partition("](data:")[2].partition(";base64,")
            data = Payload(encoded[:-1]).data
            label, _, alt = str(name).partition(": ")  # the format holds both as one
            insets.append(
                InnerFile(Blob.of(Payload(data), str(name), declared))
                if kind == "file"
                else Figure(Embedded(data), alt, label, is_page=kind == "page")
            )
    if start != len(body) + 1:
        raise ValueError
    return "\n".join(texts), insets


def _sections(text: str, outline: list[Any], insets: Iterator[Block]) -> tuple[Section, ...]:
    found: list[tuple[Location | None, list[Block]]] = [(None, [])]
    done = 0
    for kind, start, length, name, rows in outline:
        marked = text[start : start + length]
        if kind not in ("page", "slide", "sheet", "heading", "grid"):
            continue
        if start < done or len(marked) != length or _INSET in marked:
            raise ValueError
        location, blocks = found[-1]
        blocks += _between(text[done:start], insets)
        done = start + length
        if kind == "grid":
            blocks.append(_grid(marked, *rows))
        elif kind == "heading":
            signs, _, words = marked.partition(" ")
            above = 2 if location and location.kind != "page" else 0
            blocks.append(Heading(max(len(signs) - above, 1), words))
        else:
            name = str(name if kind == "sheet" else int(name))
            found.append((Location(kind, name, marked.endswith(f"{name} (hidden)")), []))
    found[-1][1].extend(_between(text[done:], insets))
    return tuple(Section(at, tuple(blocks)) for at, blocks in found if at or blocks)


def _between(text: str, insets: Iterator[Block]) -> Iterator[Block]:
    for at, run in enumerate(text.split(_INSET)):
        if at:
            yield next(insets)
        if run := run.strip("\n"):
            yield Verbatim(run)


def _grid(text: str, starts: list[int], numbers: list[int]) -> Grid:
    if starts != sorted(starts) or min(starts, default=0) < 0:
        raise ValueError
    lines, hidden = [], set()
    for number, start, end in zip(numbers, starts, [*starts[1:], len(text) + 1], strict=True):
        notes = _ROW_NOTES.match(text, start, end)
        assert notes
        lines.append(text[notes.end() : end - 1])
        if notes[1]:
            hidden.add(number - 1)
    facts = dict(line.split(": ", 1) for line in text[: starts[0]].splitlines())
    columns, merged = (
        tuple(facts[label].split(", ")) if label in facts else ()
        for label in ("Hidden columns", "Merged cells")
    )
    rows = Lines.of((number - 1 for number in numbers), lines)
    return Grid((rows,), frozenset(hidden), columns, merged)
