"""Accounts for what a PDF page shows beside its text. What is left over puts the page in doubt."""

from __future__ import annotations

from typing import NamedTuple

from ...document.layout.words import Word
from .directions import Upright
from .drawing import Drawing
from .figures import RULE_WIDTH
from .fills import Highlight, read_fills
from .geometry import Box, area, union
from .nearby import Boxes, Words
from .shapes import LARGEST_SIGN, Shape
from .signs import Sign, label_above, read_signs, with_signs

_MOST_SHAPES = 3000  # more are a plot or a map
_MOST_SIGNS = 1500


class Explained(NamedTuple):
    upright: Upright
    is_doubtful: bool
    placed: set[Box]
    """Where the fields and the highlights are that its words now give in full."""


def explained(
    upright: Upright, drawing: Drawing, fields: list[Sign], marked: list[Highlight]
) -> Explained:
    """The page's main text with its signs, its fields' values and its highlights."""
    if not (drawing.shapes or fields or marked):
        return Explained(upright, False, set())
    words = Words(upright.words)
    shown = {field: Sign(field.text, _seen(field.box, upright)) for field in fields}
    values = [
        sign
        for sign in shown.values()
        if words.level_with(sign.box) or label_above(sign.box, words) is not None
    ]
    signs, filled, is_doubtful = _read_shapes(upright, drawing, words, values)
    placed = {field.box for field, sign in shown.items() if words.level_with(sign.box)}
    styled = list(upright.words)
    for mark in marked:
        if _highlight(styled, words, _seen(mark.box, upright)):
            placed.add(mark.box)
    for fill in filled:
        _highlight(styled, words, fill.box)
    words.words = styled
    # The text says that words are highlighted, and only the picture in which colour.
    is_doubtful |= len({mark.colour for mark in (*marked, *filled)} - {None}) > 1
    drawn = Boxes([sign.box for sign in signs])
    rules = upright.rules
    if signs:
        rules = [rule for rule in rules if not _is_part_of(rule[:4], drawn)]
    with_all = with_signs(words, signs + values) if signs or values else styled
    return Explained(upright._replace(words=with_all, rules=rules), is_doubtful, placed)


def _seen(box: Box, upright: Upright) -> Box:
    """In the coordinates of its words."""
    left, top, right, bottom = upright.view.box(box)
    if upright.is_mirrored:
        left, right = upright.view.width - right, upright.view.width - left
    return left, top, right, bottom


def _read_shapes(
    upright: Upright, drawing: Drawing, words: Words, values: list[Sign]
) -> tuple[list[Sign], list[Highlight], bool]:
    if len(drawing.shapes) > _MOST_SHAPES or drawing.graphics.has_outlines:
        return [], [], True
    fields = Boxes([value.box for value in values])
    small: list[Shape] = []
    large: list[Shape] = []
    for drawn in drawing.shapes:
        shape = drawn._replace(box=_seen(drawn.box, upright))
        if not (
            values and any(_is_frame(shape, fields.boxes[at]) for at in fields.within(shape.box))
        ):
            (small if shape.size <= LARGEST_SIGN else large).append(shape)
    if len(small) > _MOST_SIGNS:
        return [], [], True
    any_stroked = any(shape.is_stroked for shape in large)
    rules = Boxes([rule[:4] for rule in upright.rules if small or any_stroked])
    signs, others = read_signs(small, words, rules)
    odd = [s.box for s in others + large if _is_visible(s) and _is_odd(s, words, rules)]
    highlights, lone = read_fills([s for s in others + large if s.form == "box"], words)
    body = _seen(drawing.graphics.body, upright)
    return signs, highlights, any(_is_amid_text(box, body, words) for box in odd + lone)


def _is_frame(shape: Shape, field: Box) -> bool:
    return area(shape.box) < 3 * area(field)


def _is_visible(shape: Shape) -> bool:
    is_painted = shape.is_stroked or (shape.fill is not None and min(shape.fill[:3]) < 240)
    return is_painted and shape.size > RULE_WIDTH


def _is_odd(shape: Shape, words: Words, rules: Boxes) -> bool:
    """Whether it is anything but a rule, a frame, a badge or a fill."""
    if shape.form == "round":
        return not (shape.is_dark and words.within(shape.box))
    if shape.form != "box":
        return shape.form != "line"
    if shape.is_stroked and not shape.fill:
        return _chooses(shape.box, words) and _stands_alone(shape.box, rules)
    # A speck of colour, which is too small to be a cell.
    width, height = shape.box[2] - shape.box[0], shape.box[3] - shape.box[1]
    return shape.is_dark and shape.size < 6 and abs(width - height) < 0.5


def _stands_alone(box: Box, rules: Boxes) -> bool:
    """As a table's cell does not."""
    joined = union([box, *(rules.boxes[at] for at in rules.touching(box, 1, 1))])
    return all(abs(edge - its) < RULE_WIDTH for edge, its in zip(joined, box, strict=True))


def _chooses(box: Box, words: Words) -> bool:
    """Whether a frame is drawn tightly around some of a line's words."""
    if not (inside := words.within(box)):
        return False
    left, _, right, _ = union(words.boxes[at] for at in inside)
    size = words.words[inside[0]].size
    is_tight = box[3] - box[1] < 2.5 * size and box[2] - box[0] < right - left + 2.5 * size
    return is_tight and len(words.level_with(box)) > len(inside)


def _is_amid_text(box: Box, body: Box, words: Words) -> bool:
    """As a letterhead's or a footer's decoration is not."""
    middle = (box[1] + box[3]) / 2
    if body[1] < middle < body[3]:
        return (body[0] < box[2] and box[0] < body[2]) or bool(words.level_with(box))
    is_small = max(box[2] - box[0], box[3] - box[1]) <= LARGEST_SIGN
    if not (is_small and words.level_with(box)):
        return False
    if middle <= body[1]:
        return any(bottom < box[1] - 2 for _, _, _, bottom in words.boxes)
    return any(top > box[3] + 2 for _, top, _, _ in words.boxes)


def _is_part_of(rule: Box, signs: Boxes) -> bool:
    length = max(rule[2] - rule[0], rule[3] - rule[1])
    return length < LARGEST_SIGN + 3 and any(
        length < signs.boxes[at][2] - signs.boxes[at][0] + 4 for at in signs.touching(rule, 1, 1)
    )


def _highlight(styled: list[Word], words: Words, box: Box) -> bool:
    """Whether it covers whole words, and so is given in full."""
    inside = words.within(box)
    for at in inside:
        if "highlighted" not in (word := styled[at]).styles:
            styled[at] = word._replace(styles=(*word.styles, "highlighted"))
    left, _, right, _ = box
    return bool(inside) and all(
        left - word.size / 2 < word.left and word.right < right + word.size / 2
        for word in (styled[at] for at in inside)
    )
