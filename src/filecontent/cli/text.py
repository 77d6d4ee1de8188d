"""`filecontent text`."""

from __future__ import annotations

import sys
from argparse import Namespace

from ..convert import to_text
from . import terminal
from .loading import load_all


def run(arguments: Namespace) -> int:
    (file,) = load_all(arguments)
    text = to_text(file)
    sys.stdout.write(terminal.harmless(text) if sys.stdout.isatty() else text)
    sys.stdout.write("" if text.endswith("\n") else "\n")
    return 0
