"""What a program and a model are shown of the passages that were found."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...data.tokens import of_text
from ...document.chunks import Chunk
from ...document.losses import sentences
from ...document.markers import enclosed, quoted
from ...document.places import Place, clock
from ...errors import listed
from ..collection import Readout
from ..results import Result
from ..wording import size_of
from .passages import LONGEST
from .ranking import Match
from .words import MOST_WORDS, Query, folded, stems_of

_LEAST_BYTES = 400
"""For a passage with its markers. Fewer passages are better than scraps."""
_STEP = re.compile(r"\S{1,40}\s*|\s+")


class Found(NamedTuple):
    matches: list[Match]
    has_more: bool
    query: Query
    readout: Readout


def chunk_of(match: Match, terms: list[str]) -> Chunk:
    text, passages = _excerpt(match, terms, 4 * LONGEST), match.passages
    return Chunk(text, passages.headings, (passages.place_of(match.at),), of_text(text).most)


def result_of(found: Found, size: int) -> Result:
    count = min(len(found.matches), max(size // _LEAST_BYTES - 1, 1))
    while True:
        matches = found.matches[:count]
        places = tuple(match.passages.place_of(match.at) for match in matches)
        notes = _notes(found, places, size // 4)
        share = (size - size_of(notes)) // max(count, 1) - 1
        text = "\n".join([*(_shown(match, found.query.terms, share) for match in matches), notes])
        if size_of(text) <= size or not count:
            return Result(text, places)
        count -= 1  # long names left no room


def _notes(found: Found, places: tuple[Place, ...], room: int) -> str:
    if not found.matches:
        notes = ["Nothing matches. Try other words, as the file would spell them, or outline."]
    else:
        notes = ["These are excerpts, the best first. For more of one, read its file at its place."]
    if len(places) < len(found.matches):
        notes.append(f"Only {len(places)} fit here: for others, use other words or name a file.")
    elif found.has_more:
        notes.append("More passages match: for others, raise limit or use other words.")
    if found.query.is_cut:
        notes.append(f"Only the query's first {MOST_WORDS} words were used.")
    if unread := found.readout.notes():
        notes.append(_start(" ".join(unread), room // 2))
    if lost := _lost(found.readout, places):
        notes.append(_start(f"Not in the text, so not searched: {listed(lost)}.", room // 2))
    return "\n".join(notes)


def _lost(readout: Readout, places: tuple[Place, ...]) -> list[str]:
    """At these places or, if nothing was found, anywhere."""
    lost = []
    for file, document in readout.documents.items():
        own = [place for place in places if f"{place.file}/".startswith(f"{file.name}/")]
        near = (
            loss
            for loss in document.lost
            if not places
            or any(
                loss.place.page in (None, place.page) and loss.place.sheet in (None, place.sheet)
                for place in own
            )
        )
        lost += [quoted(f"{file.name}: {sentence}") for sentence in sentences(near)]
    return lost


def _shown(match: Match, terms: list[str], room: int) -> str:
    name, at = match.passages.place.file or "", _address(match)
    above = _start(" > ".join(match.passages.headings[-2:]), room // 5)
    above = above and f"[Under: {above}]\n"
    room -= size_of(enclosed(f"{above}<file", name, at))  # at its longest, as for an imitation
    return enclosed(above + _excerpt(match, terms, max(room, 40)), name, at)


def _address(match: Match) -> str:
    """As `read` takes it."""
    passages, place = match.passages, match.passages.place_of(match.at)
    if place.page:
        return f"{'slide' if place.is_slide else 'page'} {place.page}"
    if place.sheet:
        return f"{place.sheet}!{place.cells}" if place.cells else place.sheet
    if passages.grid:
        return f"row {passages.rows[match.at] + 1}"
    if place.seconds is not None:
        return clock(int(place.seconds))
    if passages.line:
        first = passages.line + "".join(passages.texts[: match.at]).count("\n")
        last = first + passages.texts[match.at].rstrip().count("\n")
        return f"lines {first}-{last}" if last > first else f"line {first}"
    return passages.headings[-1] if passages.headings else ""


def _excerpt(match: Match, terms: list[str], room: int) -> str:
    """Under its header. A table's row has the rows around it, which may say what it is part of."""
    passages, texts = match.passages, match.passages.texts
    if passages.following and size_of(texts[0]) < room // 2:
        after = (one.header + "".join(one.texts[:30]) for one in passages.following)
        return _start("\n\n".join(map(str.strip, (texts[0], *after))), min(room, LONGEST))
    spare = max(room - size_of(texts[match.at]) - 10, room // 3)
    header = passages.header and _start(passages.header.rstrip(), spare) + "\n"
    if passages.grid and passages.rows[match.at] in passages.grid.hidden_rows:
        header += "[hidden row] "
    room -= size_of(header)
    if not header or passages.grid or size_of(texts[match.at]) > room - 8:
        return header + _around(texts[match.at].strip("\r\n"), terms, room)
    first, stop = _widened(texts, match.at, min(room - 8, LONGEST))
    rows = "".join(texts[first:stop]).rstrip()
    return header + "…\n" * bool(first) + rows + "\n…" * (stop < len(texts))


def _around(text: str, terms: list[str], room: int) -> str:
    """The stretch that has the most of the query's words."""
    if size_of(text) <= room:
        return text
    steps, stems = _STEP.findall(text), stems_of(terms)
    words = (folded(step).lower() for step in steps)
    held = [{stem for stem in stems if stem in word} for word in words]

    def worth(at: int) -> int:
        first, stop = _widened(steps, at, room // 2)
        return sum(map(len, set().union(*held[first:stop])))

    firsts = {stem: at for at in reversed(range(len(steps))) for stem in held[at]}
    early = [at for at, some in enumerate(held) if some][:50]
    middle = max(sorted({*early, *firsts.values()}), key=worth, default=0)
    first, stop = _widened(steps, middle, room - 6)
    stretch = "…" * bool(first) + "".join(steps[first:stop]).rstrip() + "…" * (stop < len(steps))
    return _start(stretch, room)


def _widened(texts: Sequence[str], at: int, room: int) -> tuple[int, int]:
    """The bounds of a text and as many on both sides as fit."""
    first, stop, room = at, at + 1, room - size_of(texts[at])
    while True:
        before = first, stop
        if stop < len(texts) and (size := size_of(texts[stop])) <= room:
            stop, room = stop + 1, room - size
        if first and (size := size_of(texts[first - 1])) <= room:
            first, room = first - 1, room - size
        if (first, stop) == before:
            return before


def _start(text: str, room: int) -> str:
    if size_of(text) <= room:
        return text
    return text.encode(errors="replace")[: max(room - 3, 0)].decode(errors="ignore") + "…"
