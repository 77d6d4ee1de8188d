"""`filecontent text`."""

from __future__ import annotations

import sys
from argparse import Namespace

from ..blob import Blob
from ..convert import blob_of, read_with_pictures, to_text
from ..errors import FileError
from . import terminal
from .loading import load_all


def run(arguments: Namespace) -> int:
    (file,) = load_all(arguments)
    text = to_text(file)
    sys.stdout.write(terminal.harmless(text) if sys.stdout.isatty() else text)
    sys.stdout.write("" if text.endswith("\n") else "\n")
    _note_losses(blob_of(file), file.filename or "the file")
    return 0


def _note_losses(blob: Blob, name: str) -> None:
    try:
        reading = read_with_pictures(blob)
    except FileError as error:  # of an inner file, which the text only marks as unread
        terminal.note_losses(name, [f"all of it ({error.reason})"])
        return
    scans = len(reading.pages)
    unread = [f"{scans} scanned page{'s' * (scans > 1)} with no text to read"] if scans else []
    terminal.note_losses(name, [*unread, *reading.lost])
    for part in reading.parts:
        if isinstance(part, Blob):
            _note_losses(part, f"{name}/{part.name}")
