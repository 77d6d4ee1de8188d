"""A PDF as smaller PDFs, for a model that takes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from ..convert import read
from ..convert.pdfs import page_copies
from ..document.outline import extent, places
from ..fit import media_tokens
from ..fit.forms import File
from ..media_types import names
from ..tokens import Tokens, of_text, total
from . import naming
from .pieces import Piece
from .room import Load, Room, lowest
from .script import SLOT


class PdfCutter:
    def __init__(self, file: File, room: Room) -> None:
        self._file, self._room = file, room
        profile, reading = room.profile, read(file.blob)
        text = "\n".join(part if isinstance(part, str) else SLOT for part in reading.parts)
        found = places(reading.outline, extent(reading.parts))
        self._spans = [(mark.start, end) for mark, end in found if mark.kind == "page"]
        self._texts = [of_text(text[start:end], profile.tokenizer) for start, end in self._spans]
        self.end = self._spans[-1][1]
        """Where in the reading the attachments begin."""
        self._most_bytes = lowest(profile.max_pdf_bytes, room.most.size // 4 * 3)

    def pieces(self) -> Iterator[Piece | tuple[int, int]]:
        """In order. For pages that are each too large, their start and end in the reading."""
        count = len(self._texts)
        found = self._copied(range(count), self._file.blob.payload.size // count)
        for is_piece, run in groupby(found, lambda one: isinstance(one, Piece)):
            alike = list(run)
            pages = [one for one in alike if isinstance(one, int)]
            yield from (one for one in alike if isinstance(one, Piece))
            if not is_piece:
                yield self._spans[pages[0]][0], self._spans[pages[-1]][1]

    def _copied(self, pages: range, page_bytes: int) -> Iterator[Piece | int]:
        """Only a copy shows its size, since pages share fonts and pictures."""
        runs = list(self._runs(pages, page_bytes))
        possible = [run for run in runs if self._fits(len(run), self._text(run))]
        copies = dict(zip(possible, page_copies(self._file.blob, possible), strict=True))
        for run in runs:
            copy = copies.get(run)
            if copy and copy.size <= self._most_bytes:
                place = naming.between(*([("page", str(n + 1))] for n in (run[0], run[-1])))
                load = self._load(len(run), self._text(run), copy.size)
                yield Piece(copy, names.PDF, place, load)
            elif copy and len(run) > 1:
                yield from self._copied(run, copy.size * 11 // 10 // len(run) + 1)
            else:
                yield run[0]

    def _runs(self, pages: range, page_bytes: int) -> Iterator[range]:
        first, text = pages.start, Tokens()
        for page in pages:
            text, count = total([text, self._texts[page]]), page + 1 - first
            if count > 1 and not (
                self._fits(count, text) and count * page_bytes <= self._most_bytes
            ):
                yield range(first, page)
                first, text = page, self._texts[page]
        yield range(first, pages.stop)

    def _text(self, pages: Sequence[int]) -> Tokens:
        return total(self._texts[page] for page in pages)

    def _fits(self, pages: int, text: Tokens) -> bool:
        return self._load(pages, text, 0).is_within(self._room.most)

    def _load(self, pages: int, text: Tokens, size: int) -> Load:
        profile = self._room.profile
        tokens = self._room.counted(media_tokens.of_pdf(pages, text, self._file.options, profile))
        return Load(tokens, (size + 2) // 3 * 4, 0, pages, 1)
