"""Small drawings as the characters that they stand for, and their place among a page's words.

Boxes are those of the upright page, with y growing downward.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple

from ...document.layout.words import Word
from .geometry import Box, area, around, union
from .nearby import Boxes, Words
from .shapes import LARGEST_SIGN, Shape, form_of

TICKED, EMPTY, CROSSED = "☑", "☐", "☒"

_SMALLEST_BOX = 5.5  # points
_TYPED = {**dict.fromkeys("✓✔√●•■◼✦★◆", TICKED), **dict.fromkeys("xX×✕✖✗✘", CROSSED)}


class Sign(NamedTuple):
    """A drawn character, or a form field's value."""

    text: str
    box: Box


def read_signs(shapes: list[Shape], words: Words, rules: Boxes) -> tuple[list[Sign], list[Shape]]:
    """The signs among small shapes, and those that are none, nor bullets, nor parts of a grid."""
    signs: list[Sign] = []
    others: list[list[Shape]] = []
    shapes = _with_sides_joined(shapes)
    for cluster in Boxes([shape.box for shape in shapes]).clusters(0.3, 0.3):
        parts = [shapes[at] for at in cluster]
        box = union(part.box for part in parts)
        is_straight = all(part.form == "box" for part in parts)
        if is_straight and (not _is_squarish(box) or _is_in_grid(box, rules)):
            others += [[part] for part in parts]
        elif (text := _character(parts, box, words)) and words.level_with(box):
            signs.append(Sign(text, box))
        else:
            others.append(parts)
    has_boxes = any(sign.text == EMPTY for sign in signs)
    kinds = Counter(map(_kind, others))
    bullets = [_may_be_bullet(parts, words, has_boxes, kinds[_kind(parts)]) for parts in others]
    # Bullets that differ in colour or in shape tell their items apart.
    telling = {
        _kind(parts)
        for parts, is_bullet in zip(others, bullets, strict=True)
        if is_bullet and not _is_plain(parts)
    }
    return signs, [
        part
        for parts, is_bullet in zip(others, bullets, strict=True)
        if not is_bullet or (len(telling) > 1 and _kind(parts) in telling)
        for part in parts
    ]


def _with_sides_joined(shapes: list[Shape]) -> list[Shape]:
    """Four lines that meet become a box. Other lines are rules."""
    lines = Boxes([shape.box for shape in shapes if shape.form == "line"])
    boxes = [union(lines.boxes[at] for at in one) for one in lines.clusters(0.3, 0.3) if one[3:]]
    framed = [Shape(box, "box", [], None, True) for box in boxes]
    others = [shape for shape in shapes if shape.form != "line"]
    return others + [frame for frame in framed if frame.size <= LARGEST_SIGN]


def _is_squarish(box: Box) -> bool:
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return long <= min(LARGEST_SIGN, 1.35 * short)


def _is_in_grid(box: Box, rules: Boxes) -> bool:
    """Whether a longer rule runs along one of its sides."""
    return any(
        max(right - left, bottom - top) > 1.5 * (box[2] - box[0])
        for left, top, right, bottom in (rules.boxes[at] for at in rules.touching(box, 0.3, 0.3))
    )


def _character(parts: list[Shape], box: Box, words: Words) -> str | None:
    if max(box[2] - box[0], box[3] - box[1]) > 1.5 * LARGEST_SIGN:
        return None
    frames = [part for part in parts if part.form in ("box", "round") and _is_squarish(part.box)]
    if not frames:
        is_clear = not words.within(box) and max(part.size for part in parts) > 4
        return {"tick": "✓", "cross": "✗"}.get(_form(parts)) if is_clear else None
    frame = max(frames, key=lambda part: part.size)
    if frame.size < _SMALLEST_BOX or not _is_squarish(frame.box):
        return None
    # The innermost decides, as a ring is a disc with a hole.
    frames = [part for part in frames if part.size > 0.78 * frame.size]
    is_solid = min(frames, key=lambda part: (round(part.size), not part.is_dark)).is_dark
    if inner := [part for part in parts if part not in frames]:
        return _filled_in(inner, frame, is_solid)
    if typed := "".join(words.words[at].text for at in words.within(frame.box)):
        return _TYPED.get(typed)
    has_edge = len(frames) > 1 or frame.is_stroked
    return EMPTY if has_edge and not is_solid else None


def _form(parts: list[Shape]) -> str:
    outlines = [part.points for part in parts if part.points]
    return form_of(outlines) if outlines else "other"


def _filled_in(inner: list[Shape], frame: Shape, is_solid: bool) -> str | None:
    form, is_icon = _form(inner), is_solid and frame.form == "round"
    if form == "tick":
        return "✓" if is_icon else TICKED
    if form == "cross":
        return "✗" if frame.form == "round" else CROSSED
    dot = inner[-1]
    if dot.form in ("box", "round") and _is_squarish(dot.box) and dot.fill:
        if dot.is_dark:
            return TICKED
        return EMPTY if area(dot.box) > 0.4 * area(frame.box) else None
    return None


def _kind(parts: list[Shape]) -> tuple[object, ...]:
    """The same for copies of one drawing."""
    points = parts[0].points or [(0.0, 0.0)]
    left, bottom, _, _ = around(points)
    return parts[0].fill, *((round(x - left), round(y - bottom)) for x, y in points[:3])


def _is_plain(parts: list[Shape]) -> bool:
    channels = (parts[0].fill or (0, 0, 0))[:3]
    return parts[0].form in ("box", "round") and max(channels) - min(channels) < 50


def _may_be_bullet(parts: list[Shape], words: Words, has_boxes: bool, copies: int) -> bool:
    box = union(part.box for part in parts)
    before, after = words.beside(box)
    if after is None or (not _is_plain(parts) and copies < 2):
        return False
    word, size = words.words[after], max(part.size for part in parts)
    if size > (0.55 if has_boxes else 0.8) * word.size or word.left - box[2] > 3 * word.size:
        return False
    opens_line = before is None or box[0] - words.words[before].right > 2 * word.size
    return _is_plain(parts) or (opens_line and any(map(str.isalpha, word.text)))


def with_signs(words: Words, signs: list[Sign]) -> list[Word]:
    """Each comes next to its nearest neighbour, as if it had been written with it."""
    around_word: defaultdict[tuple[int, bool], list[Word]] = defaultdict(list)
    covered = set()
    for sign in sorted(signs, key=lambda sign: sign.box[0]):
        left, top, right, bottom = sign.box
        at, is_after = _neighbour(sign.box, words)
        _, _, its_top, _, its_bottom, size, *_ = words.words[at]
        middle, height = (top + bottom) / 2, its_bottom - its_top
        if not (its_top < middle < its_bottom or top < its_top + height / 2 < bottom):
            its_top, its_bottom = middle - height / 2, middle + height / 2
        if sign.text in (TICKED, EMPTY, CROSSED):
            inside = words.within(sign.box)
            covered |= {i for i in inside if words.words[i].text in (*_TYPED, EMPTY, "□", "○")}
        else:
            right = min(right, left + size * max(len(sign.text) / 2, 1))
        around_word[at, is_after].append(Word(sign.text, left, its_top, right, its_bottom, size))
    placed: list[Word] = []
    for at, word in enumerate(words.words):
        placed += around_word.get((at, False), ())
        placed += [] if at in covered else [word]
        placed += around_word.get((at, True), ())
    return placed


def label_above(box: Box, words: Words) -> int | None:
    """The last word of the line that stands over it."""
    above = words.touching((box[0], box[1] - 14, box[2], box[1]))
    return above[-1] if above else None


def _neighbour(box: Box, words: Words) -> tuple[int, bool]:
    """A word's index, and whether the sign follows it."""
    before, after = words.beside(box)
    if after is not None and not words.words[after].is_joined:
        gap = words.words[after].left - box[2]
        if before is None or gap < min(box[0] - words.words[before].right, LARGEST_SIGN):
            return after, False
    if before is not None:
        return before, True
    # It has a line of its own, which follows all of its label's.
    at = label_above(box, words) or 0
    level = set(words.level_with(words.boxes[at]))
    while at + 1 in level:
        at += 1
    return at, True
