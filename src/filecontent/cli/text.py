"""`filecontent text`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace

from .. import workers
from ..errors import InvalidInputError
from . import terminal
from .loading import find_all, load_each
from .text_conversion import convert
from .text_outputs import write_named


def run(arguments: Namespace) -> int:
    with workers.on_cluster(arguments.cluster):
        if arguments.output is None or _is_a_file(arguments.output):
            return _one_text(arguments)
        from . import text_folder

        return text_folder.run(arguments)


def _is_a_file(output: str) -> bool:
    is_named_as_one = output.lower().endswith((".md", ".markdown", ".txt"))
    return os.path.isfile(output) or (is_named_as_one and not os.path.isdir(output))


def _one_text(arguments: Namespace) -> int:
    sources = find_all(arguments)
    if len(sources) > 1:
        raise InvalidInputError("Several files need a folder for their texts: give -o FOLDER.")
    (file,) = load_each(sources, arguments)
    text, losses = convert(file, ocr=arguments.ocr)
    if arguments.output is None:
        sys.stdout.write(terminal.harmless(text) if terminal.is_terminal(sys.stdout) else text)
    else:
        write_named(arguments.output, text, sources[0].location)
    for inner, lost in losses:
        terminal.note_losses((file.filename or "the file") + inner, lost)
    return 0
