"""`filecontent text`."""

from __future__ import annotations

import sys
from argparse import Namespace

from ..convert import blob_of, read, to_text
from . import terminal
from .loading import load_all


def run(arguments: Namespace) -> int:
    (file,) = load_all(arguments)
    text = to_text(file)
    sys.stdout.write(terminal.harmless(text) if sys.stdout.isatty() else text)
    sys.stdout.write("" if text.endswith("\n") else "\n")
    reading = read(blob_of(file))
    scans = len(reading.pages)
    unread = [f"{scans} scanned page{'s' * (scans > 1)} with no text to read"] if scans else []
    terminal.note_losses(file.filename or "the file", [*unread, *reading.lost])
    return 0
