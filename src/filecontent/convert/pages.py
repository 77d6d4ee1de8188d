"""The page that a place is on, where that can be drawn, and its words with their boxes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from .. import workers
from ..data.blob import Blob
from ..data.media_types import names
from ..document.layout.wording import Wording
from ..document.model import Figure, Page
from ..document.places import WHOLE_PAGE, Box, Place
from ..readers.ocr import jobs as ocr
from ..readers.pdf.facts import page_numbers
from ..readers.registry import family_of
from . import picture_text
from .blobs import naming
from .pdfs import pdf_facts
from .reading import blocks_for, reading_for

_PAGES_IN_A_JOB = 64


class FilePage(NamedTuple):
    """A page of a PDF or an image."""

    blob: Blob
    page: Page


def pages_at(blob: Blob, places: Sequence[Place]) -> list[FilePage | None]:
    """The page of each place in a file, or in the files inside it. Other formats have none."""
    pages: dict[str | None, dict[int | None, FilePage]] = {}
    for path in dict.fromkeys(place.file for place in places):
        files = list(_files_at(blob, blob.name, path or blob.name))
        # A path that two attachments share does not say which is meant.
        pages[path] = _pages(files[0]) if len(files) == 1 else {}
    return [pages[place.file].get(place.page) for place in places]


def typed_wordings(pages: Iterable[FilePage]) -> dict[FilePage, Wording]:
    """The words in the text layers of those pages that are a PDF's."""
    by_file: defaultdict[Blob, list[Page]] = defaultdict(list)
    for blob, page in dict.fromkeys(pages):
        if blob.mime_type == names.PDF:
            by_file[blob].append(page)
    found = {}
    for blob, wanted in by_file.items():
        known: dict[Page, Wording] = blob.payload.remember("wordings", dict)
        new = [page for page in wanted if page not in known]
        shares = [new[at : at + _PAGES_IN_A_JOB] for at in range(0, len(new), _PAGES_IN_A_JOB)]
        with naming(blob.name):
            for outcome in workers.run_each([partial(_typed, blob, some) for some in shares]):
                known.update(workers.value_of(outcome))
        found.update({FilePage(blob, page): known[page] for page in wanted})
    return found


def scanned_wordings(pages: Iterable[FilePage], *, anew: bool = True) -> dict[FilePage, Wording]:
    """The words that OCR finds on those pages that need it. Without `anew`, has found already."""
    wanted = dict.fromkeys(pages)
    return {
        FilePage(blob, page): wording
        for blob in dict.fromkeys(one.blob for one in wanted)
        for page, wording in picture_text.recognised_words(
            blob, {one.page for one in wanted if one.blob is blob}, anew=anew
        ).items()
    }


def turns_of(marks: Mapping[FilePage, Sequence[Box]]) -> dict[FilePage, int]:
    """How each page is turned to be read: as its text layer says, or else as OCR does."""
    typed = {page: one for page, one in typed_wordings(marks).items() if one.words}
    known = scanned_wordings(marks, anew=False) | typed
    turns = {page: known[page].turn if page in known else 0 for page in marks}
    scans = [page for page in marks if page not in known and picture_text.can_recognise()]
    jobs = [partial(ocr.turn, *page, next(iter(marks[page]), WHOLE_PAGE)) for page in scans]
    outcomes = workers.run_each(jobs, names=[page.blob.name for page in scans])
    return turns | dict(zip(scans, map(workers.value_of, outcomes), strict=True))


def _files_at(blob: Blob, path: str, wanted: str) -> Iterator[Blob]:
    if path == wanted:
        yield blob
    elif not path or wanted.startswith(f"{path}/"):
        for member in reading_for(blob).files:
            yield from _files_at(member, "/".join(filter(None, (path, member.name))), wanted)


def _pages(blob: Blob) -> dict[int | None, FilePage]:
    """By their numbers, which a selection keeps from its original. A lone image has none."""
    if blob.mime_type == names.PDF:
        numbers = page_numbers(blob.payload.data, pdf_facts(blob).pages)
        return {number: FilePage(blob, Page(at)) for at, number in enumerate(numbers)}
    if family_of(blob.mime_type) != "images" and blob.mime_type != names.SVG:
        return {}
    pages = {
        block.place.page: FilePage(blob, block.picture)
        for block in blocks_for(blob).blocks
        if isinstance(block, Figure) and isinstance(block.picture, Page)
    }
    return pages | {1: pages[None]} if None in pages else pages


# The job.


def _typed(blob: Blob, pages: list[Page]) -> dict[Page, Wording]:
    from ..readers.pdf.pages import wordings

    return dict(zip(pages, wordings(blob, [page.index for page in pages]), strict=True))
