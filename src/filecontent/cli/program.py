"""Runs a command line. Each subcommand's module is loaded only when it runs."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module

from ..errors import FileContentError
from . import terminal
from .arguments import parse


def main(argv: Sequence[str] | None = None) -> int:
    terminal.set_up()
    # Dask and the stores' libraries would print tracebacks beside our own error.
    logging.basicConfig(handlers=[logging.NullHandler()])
    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        with terminal.progress_bars(), _cache(getattr(arguments, "cache", None)):
            status: int = import_module(f".{arguments.command}", __package__).run(arguments)
        sys.stdout.flush()
    except FileContentError as error:
        terminal.note(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        with suppress(OSError):  # after a hang-up there is no terminal
            terminal.note("interrupted")
        return 130
    except OSError as error:  # writing the output; the library makes all others its own
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has had enough
            return 141
        terminal.note(f"error: {error.strerror}")
        return 1
    return status


def _cache(folder: str | None) -> AbstractContextManager[None]:
    if folder is None:
        return nullcontext()
    from ..convert.cache import caching

    return caching(folder)
