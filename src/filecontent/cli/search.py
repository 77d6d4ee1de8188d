"""`filecontent search`."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import replace

from ..document.chunks import Chunk
from ..document.places import NOWHERE
from ..errors import listed, shown
from ..tools.collection import Readout
from ..tools.search import Index
from . import terminal
from .collecting import collect, note_unread
from .rows import print_csv


def run(arguments: Namespace) -> int:
    collection = collect(arguments)
    readout = collection.read()
    _note_unsearched(readout)
    chunks = Index(collection).search(arguments.query, None, arguments.limit)
    if arguments.json:
        print(json.dumps([chunk.to_dict() for chunk in chunks], indent=2))
    elif arguments.csv:
        rows = [(_where(chunk), " > ".join(chunk.headings), chunk.text) for chunk in chunks]
        print_csv(("place", "headings", "text"), rows)
    else:
        terminal.write("\n".join(_described(*ranked) for ranked in enumerate(chunks, 1)))
    if not chunks:
        terminal.note("No passage matches.")
    return note_unread(readout)


def _note_unsearched(readout: Readout) -> None:
    """Most documents have pictures, so one line stands for all of those."""
    illustrated = []
    for file, document in readout.documents.items():
        lost = [loss for loss in document.lost if loss.kind not in ("formatting", "detail")]
        terminal.note_losses(file.name, [str(loss) for loss in lost if loss.kind != "pictures"])
        if any(loss.kind == "pictures" for loss in lost):
            illustrated.append(shown(file.name))
    if illustrated:
        terminal.note(f"note: pictures or scans were not searched in {listed(illustrated)}.")


def _where(chunk: Chunk) -> str:
    first, last = (chunk.places[0], chunk.places[-1]) if chunk.places else (NOWHERE, NOWHERE)
    if str(first) == str(last):
        return str(first)
    within = str(replace(last, file=None)) if last.file == first.file else ""
    return f"{first} to {within or last}"


def _described(rank: int, chunk: Chunk) -> str:
    """Only our own line begins at the margin."""
    title = terminal.one_line(" > ".join([f"{rank}. {_where(chunk)}", *chunk.headings]))
    lines = [f"    {line}".rstrip() for line in terminal.harmless(chunk.text).strip().split("\n")]
    return "\n".join([title, *lines, ""])
