"""PDFs and recordings as smaller files of their own kind, for a model that takes them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, islice
from math import ceil
from typing import NamedTuple

from ..convert import can_read, document_for, is_recording, way_to_hear
from ..convert.pdfs import page_copies
from ..convert.sound import cut_at_pauses, qualities_for, recording_facts
from ..data.cost import Cost
from ..data.media_types import names
from ..data.payload import Payload
from ..data.tokens import Tokens, of_text, total
from ..document import markers
from ..document.model import Document, InnerFile
from ..document.places import clock
from ..errors import DoesNotFitError
from ..fit import media_tokens
from ..fit.forms import File, Form
from ..fit.room import Room, lowest
from . import naming

_SHORTEST_SECONDS = 5
_FILLED = 0.95
"""A container adds some bytes, and an encoder a moment of silence."""
_COPIES_AT_A_TIME = 4
_CORRECTION = 1.02
"""A little more than a copy showed, so that the next try is the last."""


class Part(NamedTuple):
    """A file that `split` gives, before it has its name."""

    payload: Payload
    mime_type: str
    place: str
    load: Cost


def load_of(form: Form, room: Room) -> Cost:
    """Of a file that goes as it is."""
    assert form.payload is not None
    kind = str((form.transcoding or form.file.blob).mime_type)
    label = room.of_text(markers.label(form.file.name))
    return room.of_native(form.payload, kind, form.file.options).plus(label)


def native_parts(file: File, room: Room) -> Iterator[Part | slice]:
    """In their place, the sections of its document that have to be converted to be cut."""
    kind = file.blob.mime_type
    if not can_read(kind):
        raise DoesNotFitError(f"it is too large, and cannot be cut{way_to_hear(kind)}", file.name)
    if kind == names.PDF and room.most.documents:
        yield from _PdfCutter(file, room).parts()
    elif is_recording(kind) and not file.is_video and (parts := _sound_parts(file, room)):
        yield from parts
    else:
        yield slice(None)


class _PdfCutter:
    """Only a copy shows what some pages weigh, since they share fonts and pictures.

    So it plans with a guess for each page, and corrects the guesses by the copies.
    """

    def __init__(self, file: File, room: Room) -> None:
        self._file, self._room = file, room
        profile, sections = room.profile, document_for(file.blob).sections
        pages = {at: it.location.name for at, it in enumerate(sections) if it.location}
        self._sections, self._numbers = list(pages), list(pages.values())
        self._count = len(pages)
        self._has_files = any(isinstance(one, InnerFile) for one in sections[-1].blocks)
        self._texts = [
            of_text(Document((sections[at],)).markdown(), profile.tokenizer) for at in pages
        ]
        self._sizes = [file.blob.payload.size / self._count] * self._count
        self._most_bytes = lowest(profile.max_pdf_bytes, room.most.size // 4 * 3)

    def parts(self) -> Iterator[Part | slice]:
        """In order. The sections are of pages that are each too large, and of attachments."""
        for is_part, run in groupby(self._cut(), lambda found: isinstance(found, Part)):
            alike = list(run)
            yield from (found for found in alike if isinstance(found, Part))
            if not is_part:
                pages = [self._sections[found] for found in alike if isinstance(found, int)]
                yield slice(pages[0], pages[-1] + 1)
        if self._has_files:
            yield slice(self._sections[-1] + 1, None)

    def _cut(self) -> Iterator[Part | int]:
        copies: dict[range, Payload] = {}
        first, failing_end = 0, self._count + 1
        while first < self._count:
            run = self._run(first, failing_end - 1)
            if not self._has_room(run):
                yield first
                first, failing_end = first + 1, self._count + 1
                continue
            if run not in copies:
                runs = [run, *islice(self._runs(run.stop), _COPIES_AT_A_TIME - 1)]
                copies = dict(zip(runs, page_copies(self._file.blob, runs), strict=True))
            copy = copies[run]
            load = self._room.of_native(copy, names.PDF, self._file.options)
            self._correct(run, copy.size, load.tokens)
            if load.is_within(self._room.most):
                if self._run(first, failing_end - 1).stop > run.stop:  # lighter than guessed
                    continue
                ends = ([("page", self._numbers[page])] for page in (run[0], run[-1]))
                yield Part(copy, names.PDF, naming.between(*ends), load)
            elif len(run) > 1:
                failing_end = run.stop
                continue
            else:
                yield first
            first, failing_end = run.stop, self._count + 1

    def _correct(self, run: range, size: int, tokens: int) -> None:
        factor = size * _CORRECTION / sum(self._sizes[run.start : run.stop])
        for page in run:
            self._sizes[page] *= factor
        if tokens > self._room.most.tokens:
            bare = self._tokens(len(run), Tokens())
            planned = self._tokens(len(run), total(self._texts[run.start : run.stop]))
            factor = (tokens - bare) * _CORRECTION / max(planned - bare, 1)
            for page in run:
                self._texts[page] = self._texts[page].times(factor)

    def _runs(self, first: int) -> Iterator[range]:
        while first < self._count and self._has_room(run := self._run(first, self._count)):
            yield run
            first = run.stop

    def _run(self, first: int, last_end: int) -> range:
        """The most pages that should fit, and at least one."""
        most = self._room.most
        text, size = self._texts[first], self._sizes[first]
        for page in range(first + 1, last_end):
            text, size, count = (
                total([text, self._texts[page]]),
                size + self._sizes[page],
                page + 1 - first,
            )
            if (
                size > self._most_bytes
                or count > most.pages
                or self._tokens(count, text) > most.tokens
            ):
                return range(first, page)
        return range(first, last_end)

    def _has_room(self, run: range) -> bool:
        """For its first page alone."""
        most = self._room.most
        return most.pages > 0 and self._tokens(1, self._texts[run.start]) <= most.tokens

    def _tokens(self, pages: int, text: Tokens) -> int:
        profile = self._room.profile
        return self._room.counted(media_tokens.of_pdf(pages, text, self._file.options, profile))


def _sound_parts(file: File, room: Room) -> list[Part]:
    """Empty if it cannot be cut as sound, or if only a transcript can say what is missing."""
    profile, facts = room.profile, recording_facts(file.blob)
    qualities = qualities_for(profile.types)
    if not qualities or facts.missing or facts.sound_tracks > 1:
        return []

    def is_too_long(seconds: int) -> bool:
        tokens = media_tokens.of_recording(seconds + 1, False, file.options, profile)
        return room.counted(tokens) > room.most.tokens

    by_tokens = bisect_left(range(ceil(facts.seconds) + 1), True, key=is_too_long) - 1
    size = lowest(profile.max_file_bytes, room.most.size // 4 * 3) * _FILLED

    def longest(quality: tuple[str, int, int]) -> float:
        return min(by_tokens, size * 8 / quality[2] - 1)

    possible = [quality for quality in qualities if longest(quality) >= _SHORTEST_SECONDS]
    if not possible:
        return []
    quality = min(possible, key=lambda quality: ceil(facts.seconds / longest(quality)))
    parts = list(_cut_sound(file, room, quality, longest(quality)))
    return parts if all(part.load.is_within(room.most) for part in parts) else []


def _cut_sound(
    file: File, room: Room, quality: tuple[str, int, int], most: float
) -> Iterator[Part]:
    for (start, end), sound in cut_at_pauses(file.blob, most, quality):
        load = room.of_native(sound, quality[0], file.options)
        yield Part(sound, quality[0], f"{clock(start)}-{clock(end)}", load)
