"""Shapes whose fill says something, as the red, amber and green of a status report do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...document.colours import SIGNALS
from ...document.losses import Loss
from ...document.model import Paragraph
from .slide_order import Shape

_UNEXPLAINED = Loss("formatting", "what the colours of shapes without text refer to")


def with_fills(shapes: Iterable[Shape], lost: list[Loss]) -> list[Shape]:
    """Those of one slide. One signal colour alone, or orange with yellow, is only its design."""
    shapes = list(shapes)
    if not _is_theme_telling(list(_every(shapes))):
        shapes = list(map(_unthemed, shapes))
    hues = {_signal(shape) for shape in _every(shapes)} - {""}
    if len(hues) < 2 or hues.isdisjoint(("red", "green")):
        return shapes
    if any(_signal(shape) and not shape.blocks for shape in _every(shapes)):
        lost.append(_UNEXPLAINED)
    return list(map(_marked, shapes))


def _is_theme_telling(shapes: list[Shape]) -> bool:
    """A design goes through its theme's colours in turn, and a status keeps to the signals."""
    themed = {shape.fill.rpartition(" ")[2] for shape in shapes if shape.is_themed}
    return {"red", "green"} <= set(map(_signal, shapes)) and not themed & {"purple", "pink"}


def _unthemed(shape: Shape) -> Shape:
    fill = "" if shape.is_themed else shape.fill
    return shape._replace(fill=fill, members=tuple(map(_unthemed, shape.members)))


def _every(shapes: Iterable[Shape]) -> Iterator[Shape]:
    for shape in shapes:
        yield shape
        yield from _every(shape.members)


def _signal(shape: Shape) -> str:
    hue = shape.fill.rpartition(" ")[2]
    return hue if hue in SIGNALS and not shape.is_title else ""


def _marked(shape: Shape) -> Shape:
    if not (_signal(shape) and shape.blocks):
        return shape._replace(members=tuple(map(_marked, shape.members)))
    *others, last = shape.blocks
    mark = f"[{shape.fill} fill]"
    if isinstance(last, Paragraph):
        return shape._replace(blocks=(*others, Paragraph((last.text, f" {mark}"))))
    return shape._replace(blocks=(*shape.blocks, Paragraph(mark)))
