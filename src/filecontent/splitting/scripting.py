"""From a file's converted form to its `Script`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from textwrap import shorten
from typing import NamedTuple

from ..convert import reading_for, registered_reader
from ..data.media_types import names
from ..document import markers
from ..document.model import Figure
from ..document.outline import PLACES, Mark, places
from ..fit.forms import Form
from ..fit.room import UNLIMITED, Room
from . import scanning
from .pictures import insets_for
from .script import SLOT, Frame, Inset, Loss, Script
from .tables import GridFrame, TableFrame

_PLACE, _HEADING, _MEMBER, _RANKS = range(4)
_BLOCK = 1000
"""Ranks of cuts. Those of an inner file come after all of the file around it."""
_REPEATED_SHARE = 0.4
"""Of a part, the most that a header may take."""


class Converted(NamedTuple):
    """A file that goes as text and pictures, or a stretch of its reading."""

    form: Form
    start: int = 0
    end: int = UNLIMITED

    @property
    def is_whole(self) -> bool:
        return (self.start, self.end) == (0, UNLIMITED)


Members = Callable[[Form, Room], Iterable[Inset | Converted]]
"""For an inner file: itself, or the files that it is cut into, or its converted form."""


def script_of(source: Converted, room: Room, members: Members) -> Script:
    writer = _Writer(room, members)
    writer.add_file(source, room, 0)
    return writer.finished()


class _Writer:
    def __init__(self, room: Room, members: Members) -> None:
        self._room, self._members = room, members
        self._script = Script()
        self._texts: list[str] = []
        self._position = 0
        self._outlines: list[tuple[Form, int, list[Mark], int, int]] = []
        self._recognised: list[tuple[int, int]] = []

    def add_file(self, source: Converted, room: Room, depth: int) -> None:
        """`room` is what the markers around the file leave."""
        form, reading = source.form, reading_for(source.form.file.blob)
        stretch = list(reading.between(source.start, source.end))
        parts = [text if isinstance(text, str) else form.parts[at] for at, _, text in stretch]
        insets = insets_for(
            [part for part in parts if isinstance(part, Figure)], form.file, room.for_insets
        )
        prefix = f"{form.file.name}: " if depth else ""
        first, starts = self._position, []
        shown: dict[Figure, int] = {}
        for part, (_, _, written) in zip(parts, stretch, strict=True):
            starts.append(start := self._position)
            if form.file.blob.mime_type == names.TIFF and len(parts) > 1:
                self._start_page(len(starts), len(part) if isinstance(part, str) else 1, depth)
            if isinstance(part, str):
                self._add(part.replace(SLOT, ""))
                repeats = reading.repeats_in(part) if shown else ()
                self._script.repeats += ((start + at, shown[f]) for at, f in repeats if f in shown)
                if isinstance(written, Figure):
                    self._recognised.append((start, self._position - 1))
            elif isinstance(part, Form):
                self._add_member(part, room, depth)
            else:
                inset, lost = insets[part]
                shown |= {part: start} if inset else {}
                self._add(inset or markers.picture(part.label, is_shown=False))
                self._script.losses += (Loss(start, self._position, prefix + n) for n in lost)
        self._script.losses += (
            Loss(first, self._position, prefix + n) for n in tuple(map(str, form.losses))
        )
        # OCR and inner files have changed the lengths that the outline goes by.
        origins = [origin for _, origin, _ in stretch]
        marks = [
            mark._replace(start=starts[at] + mark.start - origins[at])
            for mark in reading.outline
            if mark.start < source.end and (at := bisect_right(origins, mark.start) - 1) >= 0
        ]
        end = max(self._position - 1, first)
        self._outlines.append((form, depth, [m for m in marks if m.end <= end], first, end))

    def _start_page(self, number: int, length: int, depth: int) -> None:
        """Of a TIFF, whose reading has nothing but a picture for each."""
        self._cut(depth * _RANKS + _PLACE, start := self._position)
        self._script.frames.append(Frame(start, start + length, str(number), "page"))

    def _add(self, content: str | Inset) -> None:
        if isinstance(content, Inset):
            self._script.insets[self._position] = content
            content = SLOT
        self._texts.append(content)
        self._position += len(content) + 1

    def _add_member(self, member: Form, room: Room, depth: int) -> None:
        for piece in self._members(member, room.for_insets):
            start = self._position
            if isinstance(piece, Inset):
                self._add(piece)
                frame = Frame(start, start + 1, getattr(piece.content, "name", ""), "file")
            else:
                opening, closing = piece.form.markers
                self._add(opening)
                self.add_file(piece, room.inside(piece.form.file.blob), depth + 1)
                self._add(closing)
                end, name = self._position - 1, piece.form.file.blob.name
                frame = Frame(start, end, name, "file", f"{opening}\n", f"\n{closing}")
            self._script.frames.append(frame)
            self._cut(depth * _RANKS + _MEMBER, start, self._position)

    def _cut(self, rank: int, *positions: int) -> None:
        self._script.cuts.setdefault(rank, []).extend(positions)

    def finished(self) -> Script:
        script = self._script
        script.text = text = "\n".join(self._texts)
        for form, depth, marks, start, end in self._outlines:
            kind = form.file.blob.mime_type
            if kind in (names.CSV, names.TSV) and not registered_reader(kind):
                # A remark on its encoding may stand before the rows.
                start = text.find("\n\n", start) + 2 if _has_remark(form) else start
                marks = [scanning.of_csv(text, start, end)]
            elif (kind in (names.MARKDOWN, names.TEXT) or registered_reader(kind)) and all(
                mark.kind == "section" for mark in marks
            ):
                marks = list(scanning.of_markdown(text, start, end))
            elif kind == names.JSON:
                for nesting, position in scanning.record_ends(text, start, end):
                    self._cut(_BLOCK + nesting, position)
            self._add_places(marks, depth, start, end)
            if not any(mark.name for mark in marks):
                self._name_sections([mark for mark in marks if mark.kind == "heading"], end)
            self._add_blocks(marks, depth, is_csv=kind in (names.CSV, names.TSV))
        for start, end in self._recognised:
            tables = (m for m in scanning.of_markdown(text, start, end) if m.kind == "table")
            self._add_blocks(tables, 0, is_csv=False)
        script.cuts = {rank: sorted(script.cuts[rank]) for rank in sorted(script.cuts)}
        script.nest()
        return script

    def _add_places(self, marks: list[Mark], depth: int, start: int, end: int) -> None:
        for at, (mark, until) in enumerate(places(marks, end)):
            if at:
                self._cut(depth * _RANKS + _PLACE, mark.start)
                self._script.boundaries.add(mark.start)
            if mark.name and mark.start < until:
                heading = self._script.text[mark.start : mark.end]
                opening = self._repeated([heading and f"{heading}\n"])
                self._script.frames.append(Frame(mark.start, until, mark.name, mark.kind, opening))

    def _name_sections(self, headings: list[Mark], end: int) -> None:
        for mark, until in zip(headings, [*(m.start for m in headings[1:]), end], strict=False):
            title = shorten(
                self._script.text[mark.start : mark.end].lstrip("#")[:200], 40, placeholder="…"
            )
            self._script.frames.append(Frame(mark.start, until, f"“{title}”", "section"))

    def _add_blocks(self, marks: Iterable[Mark], depth: int, *, is_csv: bool) -> None:
        text, frames = self._script.text, self._script.frames
        for mark in marks:
            start, end = mark.start, mark.end
            if mark.kind in PLACES:
                continue
            if mark.kind == "heading":
                self._cut(depth * _RANKS + _HEADING, start)
                frames.append(_HeadingFrame(start, end))
                continue
            self._cut(_BLOCK, start, end)
            second_line = text.find("\n", start, end) + 1 or end
            if mark.kind == "code":
                line = text[start:second_line]
                fence = line[: len(line) - len(line.lstrip().lstrip("`~"))]
                opening = self._repeated([line, f"{fence}\n"])
                frames.append(Frame(start, end, "", "", opening, opening and f"\n{fence}"))
            elif mark.kind == "table":
                header = self._repeated([text[start : text.find("\n", second_line, end) + 1]])
                frames.append(TableFrame(start, end, opening=header, text=text))
            elif mark.rows and mark.rows.starts:
                sign = scanning.separator_of(text, start) if is_csv else ","
                grid = GridFrame(
                    start, end, text=text, rows=mark.rows, separator=sign, is_sheet=not is_csv
                )
                grid.opening = self._repeated(grid.headers())
                frames.append(grid)

    def _repeated(self, choices: Iterable[str]) -> str:
        """The first that leaves room for what it stands above."""
        most = self._room.most
        for text in choices:
            if 4 * len(text) <= _REPEATED_SHARE * min(most.tokens, most.size):
                return text
            load = self._room.of_text(text)
            if max(load.tokens / most.tokens, load.size / most.size) <= _REPEATED_SHARE:
                return text
        return ""


class _HeadingFrame(Frame):
    def is_bare_at(self, position: int) -> bool:
        return position == self.end


def _has_remark(form: Form) -> bool:
    return any(
        note.startswith("certainty about its encoding") for note in tuple(map(str, form.losses))
    )
