"""Sharing a PDF's pages out among the workers.

The pages of a range together tell body text from headings, so the ranges are the same however many
cores there are. Where they are too few for the cores, jobs of a few pages first make drafts.
"""

from __future__ import annotations

import math
import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from .. import limits, workers
from ..data.blob import Blob
from ..document.model import Document
from ..document.reading import Reading
from ..readers.budget import Budget
from ..readers.pdf.facts import Gap
from ..workers.pool import jobs_at_once
from ..workers.protocol import IDLE_SECONDS
from .blobs import reading_size

_PAGES_IN_A_RANGE = 32
_MOST_DRAFTED_RANGES = 3
_DRAFT_JOBS_FOR_A_CORE = 3  # pages differ, and a core that is done early should find more to do
_MOST_BYTES_FOR_A_PAGE = 512 * 1024
_MOST_DRAFT_BYTES = 8 * 1024**2

Range = tuple[Reading, list[Gap]]
"""Some pages, and what their text leaves out."""


class _Demand:
    """Drafts cost a tenth more work, which only pays while other workers are warm and free."""

    def __init__(self) -> None:
        self._readings: list[None] = []
        self._last_end = -math.inf

    def __enter__(self) -> int:
        """How many cores one more reading can count on."""
        cores = jobs_at_once()
        self._readings.append(None)
        is_warm = time.monotonic() - self._last_end < IDLE_SECONDS
        return cores // len(self._readings) if is_warm else 1

    def __exit__(self, *_: object) -> None:
        self._readings.pop()
        self._last_end = time.monotonic()


_DEMAND = _Demand()


def ranges_read(blob: Blob, count: int, budget: Budget) -> Iterator[Range]:
    """In order. One that is larger than its share is read again, alone, in its turn."""
    ranges = [slice(at, at + _PAGES_IN_A_RANGE) for at in range(0, count, _PAGES_IN_A_RANGE)]
    share = limits.MAX_CHARACTERS // len(ranges) if len(ranges) > 1 else None
    with _DEMAND as cores:
        if cores > 1 and _is_worth_drafting(blob, count):
            drafts = _drafts(blob, budget, ranges, count, cores)
        else:
            drafts = [None] * len(ranges)
            if len(ranges) > 1:
                workers.run(partial(_check, blob, budget))  # once, and before any page is read
        jobs = [
            partial(_read_range, blob, replace(budget), pages, its_drafts, share)
            for pages, its_drafts in zip(ranges, drafts, strict=True)
        ]
        outcomes = workers.run_each(jobs)
    for pages, outcome in zip(ranges, outcomes, strict=True):
        yield workers.value_of(outcome) or workers.run(
            partial(_whole_range, blob, replace(budget), pages)
        )


def _is_worth_drafting(blob: Blob, count: int) -> bool:
    """A scan takes longer to hand to another worker than to read."""
    is_light = blob.payload.size < count * _MOST_BYTES_FOR_A_PAGE
    return is_light and 1 < count <= _MOST_DRAFTED_RANGES * _PAGES_IN_A_RANGE


def _drafts(
    blob: Blob, budget: Budget, ranges: list[slice], count: int, cores: int
) -> list[list[bytes] | None]:
    """Those of each range, still pickled, or None where it must be read in one piece."""
    step = math.ceil(count / (cores * _DRAFT_JOBS_FOR_A_CORE))
    cuts = [[*range(pages.start, min(pages.stop, count), step), pages.stop] for pages in ranges]
    jobs = [partial(_draft, blob, budget, slice(*ends)) for cut in cuts for ends in pairwise(cut)]
    outcomes = map(workers.value_of, workers.run_each(jobs))
    found = [[next(outcomes) for _ in cut[1:]] for cut in cuts]
    return [drafts if all(drafts) else None for drafts in found]


# What runs in a worker. It imports PDFium only once it runs.


def only_range(blob: Blob, budget: Budget) -> Range | None:
    """None if the file has several."""
    from ..readers.pdf.opening import opened

    is_short = opened(blob).page_count <= _PAGES_IN_A_RANGE
    return _read_range(blob, budget, slice(0, _PAGES_IN_A_RANGE)) if is_short else None


def _check(blob: Blob, budget: Budget) -> None:
    from ..readers.pdf.pages import check

    check(blob, budget)


def _draft(blob: Blob, budget: Budget, pages: slice) -> bytes:
    """Empty if they must be read with the rest of their range."""
    from ..readers.pdf.pages import drafts_of

    _check(blob, budget)
    drafts = drafts_of(blob, budget, pages)
    pickled = b"" if drafts is None else pickle.dumps(drafts, pickle.HIGHEST_PROTOCOL)
    return pickled if len(pickled) <= _MOST_DRAFT_BYTES else b""


def _read_range(
    blob: Blob,
    budget: Budget,
    pages: slice,
    drafts: Sequence[bytes] | None = None,
    share: int | None = None,
) -> Range | None:
    """All ranges come back before any is counted, and together they must not exhaust the caller."""
    if not pages.start:
        _check(blob, budget)
    reading, gaps = _whole_range(blob, budget, pages, drafts)
    return (reading, gaps) if share is None or reading_size(reading) <= share else None


def _whole_range(
    blob: Blob, budget: Budget, pages: slice, drafts: Sequence[bytes] | None = None
) -> Range:
    from ..document.markdown import write
    from ..readers.pdf.pages import read_pages

    unpickled = [draft for some in drafts for draft in pickle.loads(some)] if drafts else None
    sections, gaps = read_pages(blob, budget, pages, unpickled)
    return write(Document(sections), blob.payload.size), gaps
