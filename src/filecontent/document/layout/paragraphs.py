"""Lines that belong together, and which of their breaks the author meant."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from .lines import Line, is_unspaced
from .listings import reads_as_code
from .lists import BULLETS, marker_of
from .words import Word

_LABEL = re.compile(r"[A-Z][^\s:]*(?: [^\s:]+){0,2} ?: ")
_LEADER = re.compile(r"(?:\. ?){5}|_{5}")
_STOPS = tuple(".!?:;。！？")
_MIN_PROSE_MEASURE = 8  # ems
_MIN_MEASURE = 22  # ems: in anything narrower, a capital may start a line of an address or a poem


class Spacing(NamedTuple):
    """How the running text of some pages is set."""

    pitch: float
    """From one line to the next, in ems."""
    tolerance: float
    """The ratio up to which two sizes are the same. OCR only estimates them."""


@dataclass(slots=True)
class Passage:
    """A paragraph, a heading or a list's item."""

    lines: list[Line]
    runs: list[list[Word]]
    """Its words, cut where a line break is meant."""
    marker: str = ""


def spacing_of(lines: Sequence[Line]) -> Spacing:
    pairs = [(a, b) for a, b in pairwise(lines) if len(a.text) > 30 and b.is_under(a, 2.7)]
    pitches = Counter(
        round((b.top - a.top) / a.size, 1) for a, b in pairs if a.size and b.text[:1].islower()
    )
    differing = sum(0.01 * a.size < abs(a.size - b.size) < 0.2 * a.size for a, b in pairs)
    is_estimated = differing > 0.4 * len(pairs)
    return Spacing(
        max(1.2, pitches.most_common(1)[0][0]) if pitches else 1.25,
        1.35 if is_estimated else 1.06,
    )


def passages_of(lines: list[Line], spacing: Spacing) -> list[Passage]:
    passages: list[Passage] = []
    for stack in _stacks(lines, spacing):
        edge = max(line.right for line in stack)
        is_prose = sum(map(_goes_on, stack)) >= max(2, 0.4 * len(stack))
        for at, line in enumerate(stack):
            marker = marker_of(line)
            if not passages:
                is_wrapped, is_new = False, True
            elif at:
                # Prose flows around pictures, so its edge is that of the lines nearby.
                near = max(one.right for one in stack[max(at - 2, 0) : at + 2])
                is_wrapped = _is_wrapped(stack[at - 1], line, near if is_prose else edge, is_prose)
                if marker and is_wrapped and not _opens_item(marker, line, passages[-1]):
                    marker = ""
                is_new = bool(marker) or _opens_paragraph(line, passages[-1], is_wrapped)
            else:
                is_wrapped = not marker and _runs_on(passages[-1].lines[-1], line, spacing)
                is_new = not is_wrapped
            if is_new:
                passages.append(Passage([], [], marker))
            if is_new or not is_wrapped:
                passages[-1].runs.append([])
            passages[-1].lines.append(line)
            passages[-1].runs[-1] += line.words
    return passages


def _stacks(lines: list[Line], spacing: Spacing) -> Iterator[list[Line]]:
    """Lines in one type, each right under the one before."""
    start = 0
    for at, (last, line) in enumerate(pairwise(lines), 1):
        is_mid_sentence = line.text[:1].islower() and not last.text.endswith(_STOPS)
        pitch = spacing.pitch + (0.6 if is_mid_sentence else 0.2 + spacing.tolerance - 1)
        is_alike = _is_same_size(last, line, spacing) and (
            last.is_bold == line.is_bold or is_mid_sentence
        )
        if not (is_alike and line.is_under(last, pitch)):
            yield lines[start:at]
            start = at
    if lines:
        yield lines[start:]


def _is_same_size(one: Line, other: Line, spacing: Spacing) -> bool:
    return max(one.size, other.size) <= spacing.tolerance * min(one.size, other.size)


def _is_wrapped(last: Line, line: Line, edge: float, is_prose: bool) -> bool:
    """Whether the line before ended only for want of room."""
    first = line.words[0]
    if first.is_joined:
        return True
    needed = line.size if is_unspaced(first.text[:1]) else first.right - first.left
    if last.right + needed + 1.5 * line.size < edge:
        return False
    if _LABEL.match(line.text) or reads_as_code(last) or _LEADER.search(last.text):
        return False
    if last.words[-1].text[-1:].isdigit() and first.text[:1].isdigit():  # two values, not one
        return False
    if any(left > last.words[0].right for left, _ in last.gaps(2)):  # a row, not a sentence
        return False
    end = last.words[-1].text  # no address ends a line with "of" or "the"
    is_prose = is_prose or _goes_on(line) or (len(end) <= 3 and end.isalpha() and end.islower())
    measure = _MIN_PROSE_MEASURE if is_prose else _MIN_MEASURE
    return last.right - last.left > measure * last.size


def _goes_on(line: Line) -> bool:
    return line.text[:1].isalpha() and not line.text[0].isupper()


def _opens_item(marker: str, line: Line, before: Passage) -> bool:
    """A sentence can wrap so that a number or a dash comes first in a line."""
    is_sibling = before.marker and line.left < before.lines[0].left + 0.6 * line.size
    return bool(marker in BULLETS or is_sibling or before.lines[-1].text.endswith(_STOPS))


def _opens_paragraph(line: Line, before: Passage, is_wrapped: bool) -> bool:
    last = before.lines[-1]
    if line.words[0].is_joined:
        return False
    if before.marker:
        return not is_wrapped and line.left < before.lines[0].left + 0.5 * line.size
    is_indented = 0.8 * line.size < line.left - last.left < 5 * line.size
    return is_indented and len(before.lines) > 1 and last.text.endswith((".", "?", "!", "。"))


def _runs_on(last: Line, line: Line, spacing: Spacing) -> bool:
    """Whether a word or a sentence goes on elsewhere, as at the top of the next column."""
    if line.words[0].is_joined:
        return line.text[:1].isalpha()
    is_next_column = line.left > last.right and line.bottom < last.top - 3 * last.size
    is_mid_sentence = line.text[:1].islower() and not last.text.endswith(_STOPS)
    is_prose = min(len(last.words), len(line.words)) > 3
    return is_next_column and is_mid_sentence and is_prose and _is_same_size(last, line, spacing)
