"""`run_batch`: from its arguments to a job, its files and its outputs."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import lru_cache, partial
from typing import Any, TypeVar

from .. import workers
from ..cancelling import Cancelled, Threads
from ..client import Client
from ..client.pace import Stopped
from ..convert.cache import caching
from ..convert.loading import Loader
from ..document.losses import LossKind
from ..errors import InvalidInputError, InvalidTypeError
from ..fit import Profile
from ..keywords import refuse_near_misses
from ..request import checked_kinds, resolve_profile
from ..sources.finding import find
from ..sources.gitignore import matcher
from .answering import Answering, AnswerReader, Asker
from .forecasting import Forecasting
from .job import Job
from .outputs import check_outputs, keeping_edits, leave_out_outputs
from .reloading import Reloader
from .results import Results, recorded
from .review import write_review
from .runner import Course
from .table import write_table
from .tally import Tally


def run_batch(
    client: Client | str,
    sources: Iterable[str | os.PathLike[str]],
    prompt: str,
    output: str | os.PathLike[str] | None = None,
    *,
    schema: dict[str, Any] | type[Any] | None = None,
    system: str | None = None,
    strict: bool | None = None,
    accept_lost: Iterable[LossKind] | None = None,
    ocr: bool | None = None,
    cache: str | os.PathLike[str] | None = None,
    gitignore: bool = True,
    exclude: Iterable[str] = (),
    concurrency: int = 4,
    requests_per_minute: float | None = None,
    allow_private: bool = False,
    password: str | None = None,
    mime_type: str | None = None,
    language: str | None = None,
    in_parts: bool = False,
    cite: bool = False,
    each_file: bool = False,
    html: str | os.PathLike[str] | None = None,
    csv: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    cluster: Any = None,
    on_progress: Callable[[Tally], None] | None = None,
    **params: Any,
) -> Tally:
    """Ask `prompt` about each file, and write one line of JSON for each to `output`.

    A second run with the same `output` asks only about the files that have no answer yet, or
    have changed. Identical files share one answer. A bad file gets an `error` line.
    A bad key or model name stops the batch.

    Args:
        client: For a dry run, "provider/name" will do, which needs no key. `profile` is then as
            for `prepare`.
        sources: Paths, folders, globs and URLs, and those of buckets.
        schema: A JSON Schema or a type for the answer, which is validated and written as JSON.
        system: A system message, for every request.
        strict: A file of which anything would be lost gets an error.
        accept_lost: The kinds of loss that `strict` lets pass. By default the client's.
        ocr: As for `prepare`. By default the client's.
        cache: A folder that keeps conversions for later runs. By default the client's.
        gitignore: In folders and globs, leave out what git ignores.
        exclude: More patterns to leave out of them, as in a `.gitignore`.
        concurrency: How many requests are under way at a time. As many files are in memory, and
            with a `cluster` about two more for each of its threads.
        password: For the PDFs and Office files that are locked.
        mime_type: With a charset, if need be, for the files whose bytes do not tell.
        language: Of the writing in scans and the speech in recordings, such as "ko".
        in_parts: Read a file that does not fit in parts, as `Client.ask_in_parts` does.
        cite: Ask for quotes and check them. Each line then has `evidence`, `model` and `time`.
        each_file: Take each file in a mail or an archive as a source: "mail.eml/a.pdf".
        html: With `cite`, where to write a page that shows each value beside its source.
        csv: Where to write all the results as a table, when the run ends or is stopped.
        dry_run: Send and write nothing, and give the tally a `forecast`. `output` is optional.
        cluster: A Dask client or a scheduler's address, to convert the files on.
        params: As for `Client.chat`.
    """
    refuse_near_misses(params, run_batch)
    if concurrency < 1 or (requests_per_minute is not None and requests_per_minute <= 0):
        raise InvalidInputError("The concurrency and the rate must be above zero.")
    if isinstance(client, str) and not dry_run:
        raise InvalidTypeError("A batch needs a Client: a model's name is only for a dry run.")
    if output is None and not dry_run:
        raise InvalidInputError("A batch needs an output (-o FILE), unless it is a dry run.")
    if html is not None and not cite:
        raise InvalidInputError("A review page shows evidence, so it needs --cite (cite=True).")
    exclude = [exclude] if isinstance(exclude, str) else list(exclude)
    loader = Loader(mime_type, language, allow_private, lambda _: password)
    accepted = checked_kinds(accept_lost)
    profile: Callable[[], Profile]
    if isinstance(client, str):
        model, profile = client, partial(resolve_profile, params.pop("profile", None), client)
    else:
        model, profile = client.model, lru_cache(client.profile)
        strict = client.strict if strict is None else strict
        ocr = client.ocr if ocr is None else ocr
        cache = client.cache if cache is None else cache
        accepted = client.accept_lost if accept_lost is None else accepted
    reader = AnswerReader(schema)
    job = Job(
        model=model,
        prompt=prompt,
        system=system,
        schema=reader.schema,
        params=params,
        strict=bool(strict),
        accept_lost=accepted,
        cache=cache,
        ocr=ocr is not False,
        in_parts=in_parts,
        cite=bool(cite),
        each_file=each_file,
        is_excluded=matcher(exclude),
        loader=loader,
        profile=profile,
    )

    output, csv, html = (None if it is None else os.fspath(it) for it in (output, csv, html))
    given = [sources] if isinstance(sources, str | os.PathLike) else sources
    found = find(given, gitignore=gitignore, exclude=exclude)
    leave_out_outputs(found, output, csv, html)
    check_outputs(found, output, csv, html)
    found.check_any()

    tally, stop = Tally(len(found.files), left_out=found.left_out), threading.Event()
    locations = (recorded(source.location) for source in found.files)
    with (
        caching(cache),
        workers.on_cluster(cluster),
        closing(Results(output, job.hashes(), locations, job.max_tokens, dry=dry_run)) as results,
    ):
        course: Course
        if dry_run or isinstance(client, str):
            job.profile()  # if that fails, it is no one file's fault
            course = Forecasting(job, results, tally, on_progress)
        else:
            asker = Asker(client, job, concurrency, requests_per_minute, stop)
            course = Answering(job, results, tally, on_progress, asker, reader)
        if on_progress:
            on_progress(tally)
        threads = concurrency + (0 if cluster is None else workers.files_at_once())
        take = partial(course.take, partial(_spread, threads, stop))
        stopped_by = _each_in_threads(take, found.files, threads, stop)
        try:
            if not dry_run and (any(results) or not stopped_by):
                rest = course.not_reached(found.files) if stopped_by else []
                if csv is not None:
                    with keeping_edits(csv) as tally.edited_table:
                        write_table(csv, results, reader.schema, rest, cite=cite)
                if html is not None and not stopped_by:  # its crops take time
                    write_review(html, results, Reloader(job, found.files).load)
        finally:
            if stopped_by:  # it says more than a table that could not be written
                raise stopped_by
    return tally


def _spread(at_once: int, stop: threading.Event, tasks: Sequence[Callable[[], None]]) -> None:
    """The files of one mail or archive. The pace still holds for all requests together."""
    if error := _each_in_threads(lambda task: task(), tasks, at_once, stop):
        raise error


T = TypeVar("T")


def _each_in_threads(
    work: Callable[[T], None], items: Sequence[T], at_once: int, stop: threading.Event
) -> BaseException | None:
    """The error or interruption that set `stop`, if any, once the work under way has ended.

    Conversions are then cancelled. A second interruption is raised, and waits for nothing.
    """
    errors: list[BaseException] = []

    def attempt(item: T) -> None:
        try:
            work(item)
        except (Stopped, Cancelled):
            pass
        except BaseException as error:  # raised again in the caller's thread
            errors.append(error)
            stop.set()

    threads: Threads[None] = Threads(stop)
    try:
        for _ in threads.outcomes((partial(attempt, item) for item in items), lambda: at_once):
            pass
    except BaseException as interruption:  # whatever a signal's handler raises
        errors.insert(0, interruption)
    if errors:
        threads.cancel()
        threads.wait()  # the requests under way are paid for, so keep their answers
    return errors[0] if errors else None
