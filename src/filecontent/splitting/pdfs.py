"""A PDF as smaller PDFs, for a model that takes them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, islice

from ..convert import reading_for
from ..convert.pdfs import page_copies
from ..data.media_types import names
from ..data.payload import Payload
from ..data.tokens import Tokens, of_text, total
from ..document.outline import extent, places
from ..fit import media_tokens
from ..fit.forms import File
from ..fit.room import Room, lowest
from . import naming
from .pieces import Piece
from .script import SLOT

_COPIES_AT_A_TIME = 4
_CORRECTION = 1.02
"""A little more than a copy showed, so that the next try is the last."""


class PdfCutter:
    """Only a copy shows what some pages weigh, since they share fonts and pictures.

    So it plans with a guess for each page, and corrects the guesses by the copies.
    """

    def __init__(self, file: File, room: Room) -> None:
        self._file, self._room = file, room
        profile, reading = room.profile, reading_for(file.blob)
        text = "\n".join(part if isinstance(part, str) else SLOT for part in reading.parts)
        found = places(reading.outline, extent(reading.parts))
        self._spans = [(mark.start, end) for mark, end in found if mark.kind == "page"]
        self._numbers = [mark.name for mark, _ in found if mark.kind == "page"]
        self._texts = [of_text(text[start:end], profile.tokenizer) for start, end in self._spans]
        self._sizes = [file.blob.payload.size / len(self._spans)] * len(self._spans)
        self._most_bytes = lowest(profile.max_pdf_bytes, room.most.size // 4 * 3)
        self.end = self._spans[-1][1]
        """Where in the reading the attachments begin."""

    def pieces(self) -> Iterator[Piece | tuple[int, int]]:
        """In order. For pages that are each too large, their start and end in the reading."""
        for is_piece, run in groupby(self._cut(), lambda found: isinstance(found, Piece)):
            alike = list(run)
            yield from (found for found in alike if isinstance(found, Piece))
            if not is_piece:
                pages = [found for found in alike if isinstance(found, int)]
                yield self._spans[pages[0]][0], self._spans[pages[-1]][1]

    def _cut(self) -> Iterator[Piece | int]:
        copies: dict[range, Payload] = {}
        first, failing_end = 0, len(self._spans) + 1
        while first < len(self._spans):
            run = self._run(first, failing_end - 1)
            if not self._has_room(run):
                yield first
                first, failing_end = first + 1, len(self._spans) + 1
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
                yield Piece(copy, names.PDF, naming.between(*ends), load)
            elif len(run) > 1:
                failing_end = run.stop
                continue
            else:
                yield first
            first, failing_end = run.stop, len(self._spans) + 1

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
        while first < len(self._spans) and self._has_room(
            run := self._run(first, len(self._spans))
        ):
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
