"""Reading order. Text is mostly drawn as it is read, so only clear evidence moves it."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median

from .lines import Line, is_level, is_right_to_left
from .lists import BULLETS
from .words import Word

_Gutter = tuple[float, float]
_MIN_GUTTER = 0.7  # ems
_MIN_COLUMN = 9  # ems
_MAX_CUTS = 4
_MAX_LATE_WORDS = 8
_MAX_HOST_WORDS = 60
_MAX_TABBED_PAGE = 150  # lines
_MAX_TRIED = 6  # lines at one height, which keeps the work linear on a crowded page
_MIN_BLOCK_GUTTER = 2  # ems
_MAX_BLOCK_PITCH = 2.2  # ems
_MAX_BLOCK_LINES = 16
_DETAIL = re.compile(r"([^\W\d][^:：]{0,30})(?:: |：)\S")
_POSTCODE = re.compile(
    r"\b[A-Z]{2,3},? \d{4,5}(?:-\d{4})?(?:$|,)"  # after a state
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d(?:[A-Z]{2}|[A-Z]\d)\b"  # British and Canadian
    r"|(?:^|, )(?:[A-Z]{1,2}-)?(?:\d{4,6}|\d{3} \d\d|\d\d-\d{3}|\d{4}-\d{3}) [^\W\da-z]"
    r"|[^\W\d]{3}(?: -)? \d{6}$|〒"
)


def with_late_text_placed(lines: list[Line]) -> list[Line]:
    """A filled-in blank, a correction or a bullet joins the line in which it is seen."""
    if len(lines) < 2:
        return lines
    band = median(line.size for line in lines) or 1
    bands: defaultdict[float, list[int]] = defaultdict(list)
    placed: list[Line] = []
    for line in lines:
        height = line.bottom // band
        if len(line.words) <= _MAX_LATE_WORDS:
            near = [i for step in (0, -1, 1) for i in bands[height + step][-_MAX_TRIED:]]
            host = next((i for i in near if _belongs(line, placed[i])), None)
            if host is not None:
                placed[host] = _inserted(line, placed[host])
                continue
        bands[height].append(len(placed))
        placed.append(line)
    return placed


def _belongs(late: Line, host: Line) -> bool:
    """Cells and a chart's labels are level with other text too, so that alone is not enough."""
    if len(host.words) > _MAX_HOST_WORDS or not is_level(late, host):
        return False
    if max(late.bottom - late.top, host.bottom - host.top) > 2 * min(late.size, host.size):
        return False  # a large initial, or text that runs up the page
    slack, reach = 0.3 * host.size, 2 * host.size
    under = [w for w in host.words if w.left + slack < late.right and late.left < w.right - slack]
    if under:
        return all(
            "hidden" in word.styles or "__" in word.text or "..." in word.text for word in under
        )
    if late.left < host.left:
        return late.text in BULLETS and host.left - late.right < reach
    if late.right > host.right:
        return host.text.endswith((":", "：")) and late.left - host.right < reach
    is_sentence = any(word.text[:1].isalpha() and not word.text[0].isupper() for word in host.words)
    gaps = host.gaps(0.5)
    return (
        is_sentence
        and len(gaps) <= len(host.words) / 3
        and any(-slack < late.left - a < reach and -slack < b - late.right < reach for a, b in gaps)
    )


def _inserted(late: Line, host: Line) -> Line:
    middle = (late.left + late.right) / 2
    at = sum(word.left < middle for word in host.words)
    if _is_right_to_left(host):
        at = len(host.words) - at
    words = [*host.words[:at], *_joined(late.words, False), *_joined(host.words[at:], False)]
    return Line(words)


def with_tabbed_text_placed(lines: list[Line]) -> list[Line]:
    """Dates or prices at the right of a few lines join them, though drawn before or after all."""
    cuts = [at for at, (a, b) in enumerate(pairwise(lines), 1) if b.top < a.top - 2 * a.size]
    if not 0 < len(cuts) <= _MAX_CUTS or len(lines) > _MAX_TABBED_PAGE:
        return lines
    placed: list[Line | None] = [*lines]
    for start, end in pairwise([0, *cuts, len(lines)]):
        first = end - 1
        while first > start and _are_tabbed(lines[first - 1], lines[first]):
            first -= 1
        if len(run := lines[first:end]) < 2:
            continue
        hosts = [_host_of(one, placed) for one in run]
        if None not in hosts and all(len(one.words) <= _MAX_LATE_WORDS for one in run):
            for one, at in zip(run, hosts, strict=True):
                if at is not None and (host := placed[at]):
                    placed[at] = Line([*host.words, *_joined(one.words, False)])
            placed[first:end] = [None] * len(run)
    return [line for line in placed if line]


def _are_tabbed(line: Line, below: Line) -> bool:
    return below.top - line.top > 2 * line.size and abs(line.right - below.right) < 0.3 * line.size


def _host_of(tabbed: Line, lines: list[Line | None]) -> int | None:
    """The nearest line to its left."""
    level = [
        (one.right, at)
        for at, one in enumerate(lines)
        if one and one.left < tabbed.left and is_level(one, tabbed)
    ]
    return max(level)[1] if level and max(level)[0] < tabbed.left else None


def in_columns(lines: list[Line], cuts: int = _MAX_CUTS) -> list[Line]:
    """Columns of prose that were drawn row by row, as OCR finds them, come one after another."""
    if not cuts:
        return lines
    ordered: list[Line] = []
    at = next_try = 0
    while at < len(lines):
        reach = 0
        for gutter in _gutters(lines, at) if at >= next_try else ():
            end, middle = _followed(lines, at, gutter)
            reach = max(reach, end - at)
            columns = _interleaved(lines[at:end], middle, 5) if end - at >= 3 else []
            if columns and all(map(is_prose, columns)):
                for column in columns:
                    ordered += in_columns(column, cuts - 1)
                at = end
                break
        else:
            next_try = max(next_try, at + reach // 2)
            ordered.append(lines[at])
            at += 1
    return ordered


def with_addresses_apart(lines: list[Line]) -> list[Line]:
    """An address that was drawn row by row with another, or with a letter's details, is whole."""
    ordered: list[Line] = []
    at = 0
    while at < len(lines):
        count, blocks = _blocks_at_top(lines[at : at + _MAX_BLOCK_LINES])
        ordered += blocks
        at += count
    return ordered


def _blocks_at_top(lines: list[Line]) -> tuple[int, list[Line]]:
    """How many of the lines were taken, and what stands for them."""
    for gutter in _gutters(lines, 0, _MIN_BLOCK_GUTTER):
        steps = enumerate(pairwise(lines), 1)
        apart = (at for at, (a, b) in steps if b.top - a.top > _MAX_BLOCK_PITCH * a.size)
        end, middle = _followed(lines[: next(apart, None)], 0, gutter)
        sides = _interleaved(lines[:end], middle, 3)
        if any(map(_is_address, sides)) and all(_is_address(s) or _is_details(s) for s in sides):
            return end, [line for side in sides for line in side]
    return 1, lines[:1]


def _is_address(lines: list[Line]) -> bool:
    """A house's number may look like a postcode too. A list of addresses has one in each row."""
    count = sum(bool(_POSTCODE.search(line.text)) for line in lines)
    return len(lines) > 2 and 0 < count <= 2 and not _POSTCODE.search(lines[0].text)


def _is_details(lines: list[Line]) -> bool:
    """Lines such as "Date: 3 May", each with its own label and value."""
    labels = {found[1] for line in lines if (found := _DETAIL.match(line.text))}
    return len(labels) >= max(2, len(lines) / 2)


def _gutters(lines: list[Line], at: int, ems: float = _MIN_GUTTER) -> list[_Gutter]:
    """The gaps in a line, and beside it where the next column's lines are at other heights."""
    line = lines[at]
    gaps = line.gaps(ems)
    for other in lines[at + 1 : at + 2]:
        if abs(other.top - line.top) < 2 * line.size:
            gaps += [(line.right, other.left), (other.right, line.left)]
    wide = [gap for gap in gaps if gap[1] - gap[0] > ems * line.size]
    return sorted(wide, key=lambda gap: gap[0] - gap[1])[:2]


def _followed(lines: list[Line], start: int, gutter: _Gutter) -> tuple[int, float]:
    """The first line that crosses the gutter or is not the next one down, and its middle."""
    end, last = start + 1, lines[start]
    while end < len(lines):
        line = lines[end]
        if not -last.size < line.top - last.top < 3.5 * max(last.size, line.size):
            break
        free = [(gutter[0], line.left), *line.gaps(_MIN_GUTTER), (line.right, gutter[1])]
        shared = [(max(left, gutter[0]), min(right, gutter[1])) for left, right in free]
        widest = max(shared, key=lambda gap: gap[1] - gap[0])
        if widest[1] - widest[0] < _MIN_GUTTER * min(last.size, line.size):
            break
        end, last, gutter = end + 1, line, widest
    return end, sum(gutter) / 2


def _interleaved(lines: list[Line], middle: float, least: int) -> list[list[Line]]:
    """The two sides in reading order, if the drawing changed sides at least so often."""
    sides: list[list[Line]] = [[], []]
    is_broken = [False, False]
    turns, last_side = 0, 0
    for line in lines:
        # A word that a line's end breaks goes on in its own column, not in the next one drawn.
        is_broken[last_side] |= line.words[0].is_joined
        for side in (0, 1):
            if words := [word for word in line.words if (word.left > middle) == side]:
                sides[side].append(Line(_joined(words, is_broken[side])))
                turns += side != last_side
                is_broken[side], last_side = False, side
    if turns < least:
        return []
    return sides[::-1] if sum(map(_is_right_to_left, lines)) > len(lines) / 2 else sides


def is_prose(lines: list[Line]) -> bool:
    """Whether its lines are long, and sentences run on from one to the next."""
    long = [line for line in lines if line.right - line.left > _MIN_COLUMN * line.size]
    run_on = sum(
        b.text[:1].isalpha() and not b.text[0].isupper() and not a.text[-1:].isdigit()
        for a, b in pairwise(long)
    )
    return len(long) >= max(3, 0.6 * len(lines)) and run_on >= 0.35 * len(long)


def _is_right_to_left(line: Line) -> bool:
    return is_right_to_left(line.text[:3])


def _joined(words: list[Word], is_joined: bool) -> list[Word]:
    return [first._replace(is_joined=is_joined) for first in words[:1]] + words[1:]
