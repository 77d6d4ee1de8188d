"""`filecontent text`."""

from __future__ import annotations

import sys
from argparse import Namespace

from .. import workers
from ..errors import InvalidInputError
from . import terminal
from .loading import find_all, load_each
from .text_conversion import convert


def run(arguments: Namespace) -> int:
    with workers.on_cluster(arguments.cluster):
        if arguments.output is None:
            return _print_text(arguments)
        from . import text_folder

        return text_folder.run(arguments)


def _print_text(arguments: Namespace) -> int:
    sources = find_all(arguments)
    if len(sources) > 1:
        raise InvalidInputError("Several files need a folder for their texts: add -o FOLDER.")
    (file,) = load_each(sources, arguments)
    text, losses = convert(file)
    sys.stdout.write(terminal.harmless(text) if sys.stdout.isatty() else text)
    for inner, lost in losses:
        terminal.note_losses((file.filename or "the file") + inner, lost)
    return 0
