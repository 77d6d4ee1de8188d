"""Filled rectangles: a marker's stroke, a row's shading, or a colour that says something.

Boxes are those of the upright page, with y growing downward.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from ...document.colours import SIGNALS, name_of
from .geometry import Box, area, union
from .nearby import Boxes, Words
from .objects import Colour
from .shapes import PALE, Shape

_THINNEST = 5.0  # points; less is a rule or a cell's padding
_BAND = 0.6  # of the text's width


class Highlight(NamedTuple):
    box: Box
    colour: str | None


def colour_name(colour: Colour) -> str | None:
    return name_of(colour[0] << 16 | colour[1] << 8 | colour[2])


def read_fills(shapes: list[Shape], words: Words) -> tuple[list[Highlight], list[Box]]:
    """The fills that set their words apart, and those whose meaning the text does not give."""
    by_colour: defaultdict[Colour, list[Box]] = defaultdict(list)
    for shape in shapes:
        if shape.fill and min(shape.fill[:3]) < 240:
            by_colour[shape.fill].append(shape.box)
    highlights, unexplained = [], []
    frames = Boxes([shape.box for shape in shapes if shape.is_stroked])
    every: list[Box] = []
    text = union(words.boxes) if by_colour else (0, 0, 0, 0)
    for colour, boxes in by_colour.items():
        runs = Boxes(_runs(_outermost(boxes)))
        every += runs.boxes
        inside = [words.within(run) for run in runs.boxes]
        widths = {round(r[2] - r[0]) for r, held in zip(runs.boxes, inside, strict=True) if held}
        columns = _columns(runs, inside, words) if (name := colour_name(colour)) else set()
        for run, held in zip(runs.boxes, inside, strict=True):
            width, height = run[2] - run[0], run[3] - run[1]
            if held:
                is_faint = min(colour[:3]) >= PALE and name not in SIGNALS
                if round(run[2]) in columns or (is_faint and _is_field(run, frames)):
                    continue
                if name and _sets_apart(run, held, runs, words, is_signal=name in SIGNALS):
                    highlights.append(Highlight(run, name))
            elif min(width, height) >= _THINNEST and width < _BAND * (text[2] - text[0]):
                is_blank_field = min(colour[:3]) >= PALE and round(width) in widths
                if not (is_blank_field or _goes_with_words(run, runs, inside, words)):
                    unexplained.append(run)
    unexplained += _bars(set(every) - {one.box for one in highlights})
    return _without_stripes(highlights, words), unexplained


def _outermost(boxes: list[Box]) -> list[Box]:
    """Word processors fill a cell, and then each line in it again."""
    index = Boxes(list(dict.fromkeys(boxes)))
    inner = {
        at
        for box in index.boxes
        for at in index.within(box)
        if index.boxes[at] != box and union([box, index.boxes[at]]) == box
    }
    return [box for at, box in enumerate(index.boxes) if at not in inner]


def _without_stripes(highlights: list[Highlight], words: Words) -> list[Highlight]:
    """A theme may shade a whole column in shades of one colour."""
    striped = set()
    for name in {one.colour for one in highlights}.difference(SIGNALS):
        runs = Boxes([one.box for one in highlights if one.colour == name])
        columns = _columns(runs, [words.within(run) for run in runs.boxes], words)
        striped |= {(name, right) for right in columns}
    return [one for one in highlights if (one.colour, round(one.box[2])) not in striped]


def _bars(boxes: set[Box]) -> list[Box]:
    """A chart's bars share a base and a thickness and differ in length; a table's rows do not."""
    groups: defaultdict[tuple[str, int, int], dict[int, Box]] = defaultdict(dict)
    for box in sorted(boxes):
        width, height = round(box[2] - box[0]), round(box[3] - box[1])
        if min(width, height) >= _THINNEST:
            groups["upright", round(box[3]), width][height] = box
            groups["lying", round(box[0]), height][width] = box
    return [box for lengths in groups.values() if len(lengths) >= 3 for box in lengths.values()]


def _runs(boxes: list[Box]) -> list[Box]:
    """Those that stand side by side, as one."""
    runs: list[Box] = []
    for box in sorted(boxes, key=lambda box: (round(box[1]), round(box[3]), box[0])):
        last = runs[-1] if runs else None
        if last and abs(last[1] - box[1]) + abs(last[3] - box[3]) < 2 and _abut(last, box):
            runs[-1] = union([last, box])
        else:
            runs.append(box)
    return runs


def _abut(one: Box, other: Box) -> bool:
    return other[0] <= one[2] + 1.5 and one[0] <= other[2]


def _columns(runs: Boxes, inside: list[list[int]], words: Words) -> set[int]:
    """The right edges of the columns that are shaded all the way down, as this year's may be."""
    stacks: defaultdict[int, list[int]] = defaultdict(list)
    for at, run in enumerate(runs.boxes):
        stacks[round(run[2])].append(at)
    columns = set()
    for right, stack in stacks.items():
        shaded = {word for at in stack for word in inside[at]}
        is_whole = len(stack) > 2 and len(shaded) == len(
            words.within(union(runs.boxes[at] for at in stack))
        )
        if is_whole or len(stack) > 7:
            columns.add(right)
    return columns


def _is_field(run: Box, frames: Boxes) -> bool:
    """A form's has a frame of its own."""
    return any(abs(area(frames.boxes[at]) - area(run)) < area(run) / 4 for at in frames.within(run))


def _goes_with_words(run: Box, runs: Boxes, inside: list[list[int]], words: Words) -> bool:
    """Whether it is an empty part of a shaded row or column."""
    near = runs.level_with(run) + runs.touching(run, -1, 1.5)
    return any(inside[at] for at in near) or bool(words.touching(run, -1, -2))


def _sets_apart(run: Box, held: list[int], runs: Boxes, words: Words, *, is_signal: bool) -> bool:
    """As a marker does a phrase, or a fill does one cell of its row and its column."""
    inside = sorted((words.words[at] for at in held), key=lambda word: word.left)
    size = inside[0].size
    if run[3] - run[1] > 3 * size or any(b.left - a.right > 2 * size for a, b in pairwise(inside)):
        return False
    slack = max(inside[0].left - run[0], run[2] - inside[-1].right)
    level = runs.level_with(run)
    shaded = {at for other in level for at in words.within(runs.boxes[other])}
    bare = set(words.level_with(run)) - shaded
    is_in_larger = any(
        runs.boxes[at][2] - runs.boxes[at][0] > run[2] - run[0] + size
        for at in runs.touching(run, -1, -1)
    )
    if slack < 0.4 * size and run[3] - run[1] < 1.7 * size:
        return not is_in_larger and (is_signal or (bool(bare) and len(level) == 1))
    is_in_column = len(runs.touching(run, -1, 1.5)) > 1
    has_label = any(words.words[at].right < run[0] for at in bare)
    return has_label and len(bare) >= len(shaded) / 2 and (is_signal or not is_in_column)
