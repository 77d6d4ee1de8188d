"""Which passages are headings, and of what level."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..model import Verbatim
from .lines import Line
from .paragraphs import Body, Passage, usual_size
from .tables import FoundTable

Piece = Passage | FoundTable | Verbatim

_SECTION = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +[^\W\d]")
_CAPTION = re.compile(r"(?i)(?:table|tab\.|figure|fig\.?|chart|exhibit) ?[A-Z]{0,2}[-.]?\d|source:")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_NO_TITLE = re.compile(r"(?:\. ?){5}|@|://|=|[,;]$")
_MAX_LINES = 3
_MAX_CHARACTERS = 160
_MAX_LEVEL = 6


class _Rank(NamedTuple):
    """Sorts from the least heading to the greatest."""

    size: float
    is_bold: bool
    shallowness: int


def levels_of(pages: Sequence[Sequence[Piece]], body: Body) -> list[dict[int, int]]:
    """For each page, the level of each heading by its place among the pieces."""
    found = [_ranks(pieces, body) for pieces in pages]
    places = [
        {at: _place(piece) for at in ranks if isinstance(piece := pieces[at], Passage)}
        for pieces, ranks in zip(pages, found, strict=True)
    ]
    repeats = Counter(place for page in places for place in page.values())
    for ranks, page in zip(found, places, strict=True):
        for at, place in page.items():
            is_running_head = repeats[place] > 2 and ranks[at].size < 1.3 * body.size
            if is_running_head:
                del ranks[at]
    levels: dict[_Rank, int] = {}
    level, above = 0, None
    for rank in sorted({rank for ranks in found for rank in ranks.values()}, reverse=True):
        if above is None or above[1:] != rank[1:] or above.size > rank.size * body.tolerance:
            level, above = min(level + 1, _MAX_LEVEL), rank
        levels[rank] = level
    return [{at: levels[rank] for at, rank in ranks.items()} for ranks in found]


def _place(passage: Passage) -> tuple[str, float]:
    return passage.lines[0].text, round(passage.lines[0].top, 0)


def _ranks(pieces: Sequence[Piece], body: Body) -> dict[int, _Rank]:
    lines = [line for piece in pieces if isinstance(piece, Passage) for line in piece.lines]
    if sum(len(line.text) for line in lines) > 300:  # a page may be set larger than the others
        body = body._replace(size=max(body.size, usual_size(lines)))
    ranks = {}
    for at, piece in enumerate(pieces):
        after = pieces[at + 1] if at + 1 < len(pieces) else None
        if not isinstance(piece, Passage) or (at and _is_of_a_series(pieces[at - 1], piece)):
            continue
        if not (after and piece.marker and _is_of_a_series(piece, after)) and (
            rank := _rank(piece, after, body)
        ):
            ranks[at] = rank
    return ranks


def _is_of_a_series(one: Piece, other: Piece) -> bool:
    """Whether they are two items of a list, or a table's number and its title."""
    if not (isinstance(one, Passage) and isinstance(other, Passage)):
        return False
    first, second = one.lines[0], other.lines[0]
    if one.marker:
        is_alike = (first.size, first.is_bold) == (second.size, second.is_bold)
        return is_alike and len(one.marker) == len(other.marker)
    return bool(_CAPTION.match(first.text)) and len(first.words) < 3 and second.is_under(first, 2)


def _rank(passage: Passage, after: Piece | None, body: Body) -> _Rank | None:
    first = passage.lines[0]
    if len(passage.lines) > _MAX_LINES or first.size * body.tolerance < 0.95 * body.size:
        return None
    if first.bottom - first.top > 2 * first.size or first.right - first.left < 1.3 * first.size:
        return None  # it runs up the margin
    text = " ".join(line.text for line in passage.lines)
    if not _reads_as_title(text, passage):
        return None
    section = _SECTION.match(text)
    depth = section[1].count(".") if section else 0
    rank = _Rank(round(first.size, 1), first.is_bold, -depth)
    is_sentence = text.endswith((".", "。")) and len(text) > 30
    if first.size > body.size * (body.tolerance + 0.25):
        return None if is_sentence and len(passage.lines) > 1 else rank
    if is_sentence or text[0].islower() or not _leads(passage.lines[-1], after):
        return None
    if first.size > body.size * (body.tolerance + 0.06):
        return rank
    if first.is_bold and not body.is_bold:
        return rank if len(passage.runs) == 1 or section else None
    is_one_short_line = len(passage.lines) == 1 and len(text) < 70 and not text.endswith(".")
    is_over_prose = isinstance(after, Passage) and len(after.lines[0].text) > 35
    stands_out = depth or text.isupper() or first.size > body.size * body.tolerance
    return rank if is_one_short_line and is_over_prose and stands_out else None


def _reads_as_title(text: str, passage: Passage) -> bool:
    if len(text) > _MAX_CHARACTERS or not _LETTERS.search(text):
        return False
    if passage.marker and not any(map(str.isalnum, passage.marker)):
        return False
    is_row = any(left > line.words[0].right for line in passage.lines for left, _ in line.gaps(3))
    is_hidden = "hidden" in passage.lines[0].words[0].styles
    return not (is_row or is_hidden or _CAPTION.match(text) or _NO_TITLE.search(text))


def _leads(line: Line, after: Piece | None) -> bool:
    """Whether something follows right below, which a label in a chart or a footer lacks."""
    if after is None:
        return False
    if isinstance(after, Passage):
        below = after.lines[0]
        return 0 < below.top - line.top < 6 * line.size and line.left < below.right + 20 * line.size
    return isinstance(after, Verbatim) or after.top > line.top
