"""Which passages are headings, and of what level.

A page tells which could be. Only the whole document tells which are, so a `Candidate` keeps the
little that is needed to decide once all pages are read.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import median_low
from typing import NamedTuple

from ..model import Text
from ..places import Box
from .lines import Line, text_of
from .listings import Listing
from .paragraphs import Passage
from .tables import FoundTable

Element = Passage | FoundTable | Listing
Sizes = Counter[tuple[float, bool]]
"""How many characters are set in each size, in bold or not."""

_SECTION = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +[^\W\d]")
_CAPTION = re.compile(r"(?i)(?:table|tab\.|figure|fig\.?|chart|exhibit) ?[A-Z]{0,2}[-.]?\d|source:")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_NO_TITLE = re.compile(r"(?:\. ?){5}|@|://|=|[,;]$|(?:,[^,]+){4}")
_MAX_LINES = 3
_MAX_CHARACTERS = 160
_MAX_LEVEL = 6
_RUNNING_SPAN = 32  # pages; in a whole book, a real heading may well open three of them


class Candidate(NamedTuple):
    """A passage that reads as a title."""

    text: Text
    position: tuple[str, float]
    """Its first line, and how far down the page that is. A footer's numbers are left out."""
    is_at_foot: bool
    size: float
    is_bold: bool
    depth: int
    """1 for "2.3 Methods"."""
    leads: bool
    """It is no sentence, and something follows right below."""
    is_one_phrase: bool
    is_short_over_prose: bool
    is_upper: bool


class Typography(NamedTuple):
    """What a page adds to the question."""

    candidates: dict[int, Candidate]
    """By their index among its blocks."""
    sizes: Sizes
    prose_size: float
    """0 unless it has enough prose to tell."""
    tolerance: float


class _Body(NamedTuple):
    """What a document's running text is like."""

    size: float
    is_bold: bool
    tolerance: float


class _Rank(NamedTuple):
    """Sorts from the least heading to the greatest."""

    size: float
    is_bold: bool
    shallowness: int


def typography_of(
    elements: Sequence[Element],
    boxes: Sequence[Box | None],
    lines: Iterable[Line],
    tolerance: float,
) -> Typography:
    """`boxes` are the elements' places on the page, and `lines` all that are in no table."""
    candidates = {}
    for at, one in enumerate(elements):
        after = elements[at + 1] if at + 1 < len(elements) else None
        if not isinstance(one, Passage) or (at and _is_of_a_series(elements[at - 1], one)):
            continue
        if not (after and one.marker and _is_of_a_series(one, after)) and (
            candidate := _candidate(one, after, boxes[at])
        ):
            candidates[at] = candidate
    prose = _sizes(line for one in elements if isinstance(one, Passage) for line in one.lines)
    prose_size = _usual_size(prose) if prose.total() > 300 else 0
    return Typography(candidates, _sizes(lines), prose_size, tolerance)


def levels_of(pages: Sequence[Typography]) -> list[dict[int, int]]:
    """For each page of a document, the level of each heading by its index among the blocks."""
    if not pages:
        return []
    body = _body_of(pages)
    found = [_ranks(page, body) for page in pages]
    _drop_running_heads(found, pages, body)
    levels = _levels(Counter(rank for ranks in found for rank in ranks.values()), body.tolerance)
    return [{at: levels[rank] for at, rank in ranks.items()} for ranks in found]


def _levels(counts: Counter[_Rank], tolerance: float) -> dict[_Rank, int]:
    groups: list[list[_Rank]] = []
    for rank in sorted(counts, reverse=True):
        above = groups[-1][0] if groups else None
        if above is None or above[1:] != rank[1:] or above.size > rank.size * tolerance:
            groups.append([])
        groups[-1].append(rank)
    # The rarest share a level, or a cover's many sizes would leave none for the chapters.
    uses = [sum(counts[rank] for rank in group) for group in groups]
    pairs = sorted(range(1, len(groups)), key=lambda at: (uses[at - 1] + uses[at], -at))
    shared = set(pairs[: max(len(groups) - _MAX_LEVEL, 0)])
    levels = accumulate(int(at not in shared) for at in range(len(groups)))
    return {rank: level for group, level in zip(groups, levels, strict=True) for rank in group}


def _sizes(lines: Iterable[Line]) -> Sizes:
    sizes = Sizes()
    for line in lines:
        sizes[line.size, line.is_bold] += len(line.text)
    return sizes


def _usual_size(sizes: Sizes) -> float:
    """A little above the median character's, since notes and labels are many and small."""
    left = 0.6 * sizes.total()
    for (size, _), count in sorted(sizes.items()):
        if (left := left - count) <= 0:
            return size
    return 0


def _body_of(pages: Sequence[Typography]) -> _Body:
    sizes = Sizes()
    for page in pages:
        sizes.update(page.sizes)
    regular = Sizes({(size, bold): count for (size, bold), count in sizes.items() if not bold})
    is_bold = not regular or sizes.total() > 2 * regular.total() + 300
    tolerance = median_low(page.tolerance for page in pages)
    return _Body(_usual_size(sizes if is_bold else regular), is_bold, tolerance)


def _ranks(page: Typography, body: _Body) -> dict[int, _Rank]:
    # A page may be set larger than the others, or be a scan among them.
    body = _Body(max(body.size, page.prose_size), body.is_bold, page.tolerance)
    return {
        at: _Rank(round(one.size, 1), one.is_bold, -one.depth)
        for at, one in page.candidates.items()
        if _is_heading(one, body)
    }


def _drop_running_heads(
    found: list[dict[int, _Rank]], pages: Sequence[Typography], body: _Body
) -> None:
    """They come at one position within a few pages: three times, or twice at the foot."""
    repeats: defaultdict[tuple[str, float], list[tuple[int, int]]] = defaultdict(list)
    for index, ranks in enumerate(found):
        for at in ranks:
            repeats[pages[index].candidates[at].position].append((index, at))
    for alike in repeats.values():
        is_at_foot = pages[alike[0][0]].candidates[alike[0][1]].is_at_foot
        count = 2 if is_at_foot else 3
        groups = (alike[at : at + count] for at in range(len(alike) - count + 1))
        near = {
            one for group in groups if group[-1][0] - group[0][0] < _RUNNING_SPAN for one in group
        }
        for index, at in near:
            if is_at_foot or found[index][at].size < 1.3 * body.size:
                del found[index][at]


def _is_of_a_series(one: Element, other: Element) -> bool:
    """Whether they are two items of a list, or a table's number and its title."""
    if not (isinstance(one, Passage) and isinstance(other, Passage)):
        return False
    first, second = one.lines[0], other.lines[0]
    if one.marker:
        is_alike = (first.size, first.is_bold) == (second.size, second.is_bold)
        return is_alike and len(one.marker) == len(other.marker)
    return bool(_CAPTION.match(first.text)) and len(first.words) < 3 and second.is_under(first, 2)


def _candidate(passage: Passage, after: Element | None, box: Box | None) -> Candidate | None:
    first = passage.lines[0]
    if len(passage.lines) > _MAX_LINES:
        return None
    if first.bottom - first.top > 2 * first.size or first.right - first.left < 1.3 * first.size:
        return None  # it runs up the margin
    text = " ".join(line.text for line in passage.lines)
    if not _reads_as_title(text, passage):
        return None
    is_sentence = text.endswith((".", "。")) and len(text) > 30
    if is_sentence and len(passage.lines) > 1:
        return None
    is_at_foot = box is not None and box[1] > 0.86
    if box and box[1] > 0.92 and not _leads(passage.lines[-1], after):
        return None  # a footer, even on a single page
    section = _SECTION.match(text)
    is_one_short_line = len(passage.lines) == 1 and len(text) < 70 and not text.endswith(".")
    is_over_prose = isinstance(after, Passage) and len(after.lines[0].text) > 35
    return Candidate(
        text_of([word for run in passage.runs for word in run]),
        (re.sub(r"\d+", "", first.text) if is_at_foot else first.text, round(first.top, 0)),
        is_at_foot,
        first.size,
        first.is_bold,
        depth=section[1].count(".") if section else 0,
        leads=not (is_sentence or text[0].islower()) and _leads(passage.lines[-1], after),
        is_one_phrase=len(passage.runs) == 1 or bool(section),
        is_short_over_prose=is_one_short_line and is_over_prose,
        is_upper=text.isupper(),
    )


def _is_heading(one: Candidate, body: _Body) -> bool:
    if one.size > body.size * (body.tolerance + 0.25):
        return True
    if not one.leads or one.size * body.tolerance < 0.95 * body.size:
        return False
    if one.size > body.size * (body.tolerance + 0.06):
        return True
    if one.is_bold and not body.is_bold:
        return one.is_one_phrase
    stands_out = one.depth > 0 or one.is_upper or one.size > body.size * body.tolerance
    return one.is_short_over_prose and stands_out


def _reads_as_title(text: str, passage: Passage) -> bool:
    if len(text) > _MAX_CHARACTERS or not _LETTERS.search(text):
        return False
    if passage.marker and not any(map(str.isalnum, passage.marker)):
        return False
    is_row = any(left > line.words[0].right for line in passage.lines for left, _ in line.gaps(3))
    is_hidden = "hidden" in passage.lines[0].words[0].styles
    return not (is_row or is_hidden or _CAPTION.match(text) or _NO_TITLE.search(text))


def _leads(line: Line, after: Element | None) -> bool:
    """Whether something follows right below, which a label in a chart or a footer lacks."""
    if after is None:
        return False
    if isinstance(after, Passage):
        below = after.lines[0]
        return 0 < below.top - line.top < 6 * line.size and line.left < below.right + 20 * line.size
    return isinstance(after, Listing) or after.top > line.top
