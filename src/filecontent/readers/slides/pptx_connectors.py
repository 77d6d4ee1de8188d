"""The lines and arrows of a PowerPoint slide, and the shapes that they may join."""

from __future__ import annotations

from cmath import rect
from collections.abc import Callable, Iterator
from math import radians

from lxml.etree import Element

from ...document.model import Blocks
from ..office.drawings import A
from ..office.package import local_name
from .connectors import Connector, End, Node, Point, connections
from .slide_order import Box

_UNITS_IN_A_POINT, _UNITS_IN_A_DEGREE = 12_700, 60_000
_LINES = "line", "straightConnector", "bentConnector", "curvedConnector"
# Where each starts and ends, in shares of its width and height.
_DIAGONAL = (0, 0), (1, 1)
_ARROWS = {
    "rightArrow": ((0, 0.5), (1, 0.5)),
    "leftArrow": ((1, 0.5), (0, 0.5)),
    "downArrow": ((0.5, 0), (0.5, 1)),
    "upArrow": ((0.5, 1), (0.5, 0)),
}
_Move = Callable[[Point], Point]


def joined_shapes(tree: Element) -> Blocks:
    forms = (form.get("prst", "") for form in tree.iter(f"{A}prstGeom"))
    has_lines = any(form.startswith(_LINES) or form in _ARROWS for form in forms)
    if not has_lines and tree.find(".//{*}cxnSp") is None:
        return ()
    found = list(_parts(tree, lambda at: (at[0] / _UNITS_IN_A_POINT, at[1] / _UNITS_IN_A_POINT)))
    nodes = [one for one in found if isinstance(one, Node)]
    return connections(nodes, [one for one in found if isinstance(one, Connector)])


def _parts(group: Element, to_slide: _Move) -> Iterator[Node | Connector]:
    for shape in group.iterchildren("{*}sp", "{*}cxnSp", "{*}pic", "{*}grpSp"):
        frame, name = shape.find(f"*/{A}xfrm"), local_name(shape.tag)
        if name == "grpSp":
            yield from _parts(shape, to_slide if frame is None else _within(frame, to_slide))
            continue
        stated = next(shape.iterfind("*/{*}cNvPr"), shape)
        paragraphs = shape.iter(f"{A}p")
        text = " ".join(
            "".join(run.text or " " for run in one.iter(f"{A}t", f"{A}br")) for one in paragraphs
        )
        if frame is None:  # a placeholder, where its layout puts it
            yield Node(stated.get("id"), None, text)
            continue
        form = next((one.get("prst", "") for one in shape.iterfind(f"*/{A}prstGeom")), "")
        start, end = (to_slide(_point(frame, at)) for at in _ARROWS.get(form, _DIAGONAL))
        if form in _ARROWS:
            yield Connector(End(start), End(end, is_arrow=True), text)
        elif name == "cxnSp" or form.startswith(_LINES):
            ends = _end(shape, start, "stCxn", "headEnd"), _end(shape, end, "endCxn", "tailEnd")
            yield Connector(*ends, text)
        else:
            box = Box.around([Box(*start, *start), Box(*end, *end)])
            yield Node(stated.get("id"), box, text or stated.get("descr", ""))


def _end(line: Element, point: Point, glue: str, tip: str) -> End:
    glued_to = next((one.get("id") for one in line.iter(A + glue)), None)
    is_arrow = any(
        one.get("type") in ("triangle", "arrow", "stealth") for one in line.iter(A + tip)
    )
    return End(point, glued_to, is_arrow)


def _within(frame: Element, to_slide: _Move) -> _Move:
    """A group has its own measure for its members."""
    (left, top), (width, height) = _pair(frame, "chOff"), _pair(frame, "chExt")
    if not width and not height:
        return to_slide
    return lambda at: to_slide(
        _point(frame, ((at[0] - left) / (width or 1), (at[1] - top) / (height or 1)))
    )


def _point(frame: Element, shares: Point) -> Point:
    """A frame is flipped, and then turned, about its middle."""
    (left, top), (width, height) = _pair(frame, "off"), _pair(frame, "ext")
    across, down = (-1 if frame.get(flip) in ("1", "true") else 1 for flip in ("flipH", "flipV"))
    arm = complex((shares[0] - 0.5) * width * across, (shares[1] - 0.5) * height * down)
    arm *= rect(1, radians(_number(frame, "rot") / _UNITS_IN_A_DEGREE))
    return left + width / 2 + arm.real, top + height / 2 + arm.imag


def _pair(frame: Element, name: str) -> Point:
    if (found := frame.find(A + name)) is None:
        return 0, 0
    first, second = ("x", "y") if "x" in found.attrib else ("cx", "cy")
    return _number(found, first), _number(found, second)


def _number(element: Element, name: str) -> int:
    """0 for a length with a unit, which the standard allows and Office never writes."""
    stated = element.get(name, "")
    return int(stated) if stated.removeprefix("-").isdecimal() and len(stated) < 20 else 0
