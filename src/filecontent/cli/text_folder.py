"""`filecontent text -o FOLDER`."""

from __future__ import annotations

import errno
import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from tqdm import tqdm

from .. import workers
from ..cancelling import Threads
from ..convert.loading import WithheldError
from ..errors import ClusterError, FileContentError, FileError, InvalidInputError, shown
from ..sources.paths import without_secrets
from ..telemetry import progress
from . import terminal
from .loading import find_all
from .text_conversion import Converted, convert
from .text_outputs import OutputFolder

Outcome = Converted | BaseException


def run(arguments: Namespace) -> int:
    if not (arguments.output and arguments.sources) or "-" in arguments.sources:
        raise InvalidInputError("Give -o a folder, and name paths, folders, globs or URLs.")
    found = [source.location for source in find_all(arguments)]
    folder = OutputFolder(arguments.output)
    sources = [source for source in found if not folder.wrote(source)]
    if earlier := len(found) - len(sources):
        terminal.note(f"Left out {earlier:,} file{'s' * (earlier > 1)} that an earlier run wrote.")
    if not sources:
        raise InvalidInputError("There is no file to convert.")
    names = folder.names_for(sources, arguments.sources)
    job = partial(
        convert,
        mime_type=arguments.type,
        language=arguments.language,
        pages=arguments.pages,
        password=os.environ.get("FILECONTENT_PASSWORD"),
        allow_private=arguments.allow_private,
        ocr=arguments.ocr,
    )
    converted = failed = 0
    with tqdm(total=len(sources), unit="file", disable=None, leave=False) as bar:
        for at, outcome in _outcomes(job, sources):
            label = without_secrets(sources[at])
            try:
                if isinstance(outcome, BaseException):
                    raise outcome
                folder.write(names[at], outcome.text, sources[at])
            except ClusterError:
                raise
            except WithheldError as error:
                with bar.external_write_mode():
                    terminal.note(f"note: {_naming(error, label)}")
            except FileContentError as error:
                if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                    raise  # the others would fare no better
                failed += 1
                with bar.external_write_mode():
                    terminal.note(f"error: {_naming(error, label)}")
            else:
                converted += 1
                for inner, lost in outcome.losses:
                    with bar.external_write_mode():
                        terminal.note_losses(label + inner, lost)
            bar.update()
    terminal.note(f"{converted} converted, {failed} failed: {arguments.output}")
    return 1 if failed else 0


def _naming(error: FileContentError, label: str) -> str:
    why = error.reason if isinstance(error, FileError) else str(error)
    return why if shown(label) in why else f"{shown(label)}: {why}"


def _outcomes(
    job: Callable[[str], Converted], sources: Sequence[str]
) -> Iterator[tuple[int, Outcome]]:
    """As they finish, with only a few files in memory. The threads wait for worker processes."""

    def attempt(source: str) -> Converted:
        progress.watcher.set(None)  # the one bar counts files
        return job(source)

    threads: Threads[Converted] = Threads()
    try:
        yield from threads.outcomes((partial(attempt, s) for s in sources), workers.files_at_once)
    finally:
        threads.cancel()
