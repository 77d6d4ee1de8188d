"""`filecontent text`, for one file or for many."""

from __future__ import annotations

import errno
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from .. import workers
from ..cancelling import Threads
from ..convert.loading import WithheldError
from ..document.model import Document, plain
from ..errors import ClusterError, FileContentError, FileError, InvalidInputError, shown
from ..sources.paths import without_secrets
from ..telemetry import progress
from . import terminal
from .loading import find_all, load_each, load_one, loader_of
from .text_conversion import ENDINGS, Conversion, Converted
from .text_outputs import OutputFolder, write_named


def run(arguments: Namespace) -> int:
    conversion = _conversion(arguments)
    with workers.on_cluster(arguments.cluster):
        if arguments.output is None or _is_a_file(arguments.output):
            return _one_text(arguments, conversion)
        return _many_texts(arguments, conversion)


def _conversion(arguments: Namespace) -> Conversion:
    output, most, overlap = arguments.output, arguments.max_tokens, arguments.overlap
    named = (name for name, ending in ENDINGS.items() if output.lower().endswith(ending))
    implied = next(named, None) if output and _is_a_file(output) else None
    chosen = arguments.format or implied or "markdown"
    if chosen != "chunks" and (most, overlap) != (None, None):
        raise InvalidInputError("--max-tokens and --overlap are for --format chunks.")
    most, overlap = 512 if most is None else most, overlap or 0
    if chosen == "chunks":
        # Sizes that cannot work are no one file's fault.
        Document.of(plain("a b")).chunks(most, overlap=overlap)
    if arguments.pictures and output is None:
        raise InvalidInputError("--pictures writes them beside the text: give -o PATH.")
    return Conversion(
        format=chosen,
        max_tokens=most,
        overlap=overlap,
        pictures=arguments.pictures,
        ocr=arguments.ocr,
        strict=arguments.strict,
        accept_lost=arguments.accept_lost or (),
    )


def _is_a_file(output: str) -> bool:
    is_named_as_one = output.lower().endswith((*ENDINGS.values(), ".markdown", ".txt"))
    return os.path.isfile(output) or (is_named_as_one and not os.path.isdir(output))


def _one_text(arguments: Namespace, conversion: Conversion) -> int:
    sources = find_all(arguments)
    if len(sources) > 1:
        raise InvalidInputError("Several files need a folder for their texts: give -o FOLDER.")
    loader = loader_of(arguments)
    (file,) = load_each(sources, arguments) if arguments.pages else [load_one(sources[0], loader)]
    converted = loader.opened(file, conversion.of)
    if arguments.output is None:
        text = converted.text
        sys.stdout.write(terminal.harmless(text) if terminal.is_terminal(sys.stdout) else text)
    else:
        write_named(arguments.output, converted, sources[0].location)
    terminal.note_losses(file.filename or "the file", converted.lost)
    return 0


def _many_texts(arguments: Namespace, conversion: Conversion) -> int:
    if not (arguments.output and arguments.sources) or "-" in arguments.sources:
        raise InvalidInputError("Give -o a folder, and name paths, folders, globs or URLs.")
    from tqdm import tqdm

    found = {source.location: source.name for source in find_all(arguments)}
    folder = OutputFolder(arguments.output)
    sources = [source for source in found if not folder.wrote(source)]
    if earlier := len(found) - len(sources):
        terminal.note(f"Left out {earlier:,} file{'s' * (earlier > 1)} that an earlier run wrote.")
    if not sources:
        raise InvalidInputError("There is no file to convert.")
    names = folder.names_for(sources, arguments.sources, ENDINGS[conversion.format])
    loader = loader_of(arguments, may_ask=False)

    def job(source: str) -> Converted:
        file = loader.load(source, found[source])
        return loader.opened(file, partial(conversion.of, pages=arguments.pages))

    converted = failed = 0
    with tqdm(total=len(sources), unit="file", disable=None, leave=False) as bar:
        for at, outcome in _outcomes(job, sources):
            label = without_secrets(sources[at])
            try:
                if isinstance(outcome, BaseException):
                    raise outcome
                folder.write(names[at], outcome, sources[at])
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
                with bar.external_write_mode():
                    terminal.note_losses(label, outcome.lost)
            bar.update()
    terminal.note(f"{converted} converted, {failed} failed: {arguments.output}")
    return 1 if failed else 0


def _naming(error: FileContentError, label: str) -> str:
    why = error.reason if isinstance(error, FileError) else str(error)
    return why if shown(label) in why else f"{shown(label)}: {why}"


def _outcomes(
    job: Callable[[str], Converted], sources: Sequence[str]
) -> Iterator[tuple[int, Converted | BaseException]]:
    """As they finish, with only a few files in memory. The threads wait for worker processes."""

    def attempt(source: str) -> Converted:
        progress.watcher.set(None)  # the one bar counts files
        return job(source)

    threads: Threads[Converted] = Threads()
    try:
        yield from threads.outcomes((partial(attempt, s) for s in sources), workers.files_at_once)
    finally:
        threads.cancel()
