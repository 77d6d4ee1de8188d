"""Which shapes a slide's lines and arrows join, whether they are glued to them or only touch."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import dist, hypot, inf, isnan
from typing import NamedTuple

from ...document.model import Blocks, Field, plain
from .slide_order import Box

Point = tuple[float, float]
"""Like every length here, in points. One that is not known is NaN, and so near to nothing."""

_TOUCHING, _POINTING, _MEETING = 6, 24, 3
_LONGEST_NAME, _LONGEST_LABEL = 60, 20
_MOST_TO_COMPARE = 300  # more lines or shapes are a drawing, in which only glue is believed
_SCALE_MARK = re.compile(r"[-−+]?\d+([.,]\d+ ?%?| ?%)")  # a whole number may name a step


class Node(NamedTuple):
    key: str | None
    box: Box | None
    text: str


class End(NamedTuple):
    point: Point
    glued_to: str | None = None
    is_arrow: bool = False


class Connector(NamedTuple):
    start: End
    end: End
    label: str = ""


def connections(nodes: Sequence[Node], connectors: Sequence[Connector]) -> Blocks:
    if not connectors:
        return ()
    is_small = max(len(nodes), len(connectors)) <= _MOST_TO_COMPARE
    placed = [node for node in nodes if node.box and node.text.strip()] if is_small else []
    glued = {node.key: _named(node, placed) for node in nodes if node.key}
    reached: dict[End, Node] = {}
    for one in connectors:
        reach = _POINTING if one.start.is_arrow or one.end.is_arrow else _TOUCHING
        for end in (one.start, one.end):
            is_loose = end.glued_to not in glued
            if is_loose and is_small and any(_meets(end, o) for o in connectors if o is not one):
                node = _touched(end.point, placed, _MEETING)
            else:
                node = _touched(end.point, placed, reach) if is_loose else glued[end.glued_to or ""]
            if node and node.text.strip() and not (is_loose and _only_passes(one, node)):
                reached[end] = node
    joined = set(reached.values())
    labels = [one for one in placed if one not in joined and len(one.text) <= _LONGEST_LABEL]
    nets = _nets(connectors, reached) if is_small else ([one] for one in connectors)
    links = dict.fromkeys(link for net in nets for link in _links(net, reached, labels))
    return (Field("Connectors", plain("; ".join(links))),) if links else ()


def _named(node: Node, placed: list[Node]) -> Node:
    """A shape without text may have a text box lying on it."""
    if node.text.strip() or not node.box:
        return node
    return next((one for one in placed if one.box and not _gap(_middle(one.box), node.box)), node)


def _touched(point: Point, placed: list[Node], reach: float) -> Node | None:
    """The one whose edge is nearest. A line that ends deep in a box only lies on it."""
    distances = ((_from_edge(point, node.box), node) for node in placed if node.box)
    distance, nearest = min(distances, key=lambda pair: pair[0], default=(0, None))
    return nearest if distance <= reach else None


def _only_passes(line: Connector, node: Node) -> bool:
    """As a rule does its title, and a pointer the figures of an axis."""
    if _SCALE_MARK.fullmatch(node.text.strip()):
        return True
    if node.box and not any(_gap(end.point, node.box) for end in (line.start, line.end)):
        return True
    middle = _middle(Box(*line.start.point, *line.end.point))
    is_long = dist(line.start.point, line.end.point) > 2 * _POINTING
    return is_long and node.box is not None and _gap(middle, node.box) <= _TOUCHING


def _nets(connectors: Sequence[Connector], reached: dict[End, Node]) -> list[list[Connector]]:
    """Lines that end on one another are one, as in a tree that is drawn stroke by stroke."""

    def ends_on(one: Connector, other: Connector) -> bool:
        return any(end not in reached and _meets(end, other) for end in (one.start, one.end))

    nets: list[list[Connector]] = []
    for one in connectors:
        met = [net for net in nets if any(ends_on(one, o) or ends_on(o, one) for o in net)]
        nets = [net for net in nets if net not in met]
        nets.append([*(other for net in met for other in net), one])
    return nets


def _links(net: list[Connector], reached: dict[End, Node], labels: list[Node]) -> Iterator[str]:
    ends = [end for one in net for end in (one.start, one.end) if end in reached]
    heads = [end for end in ends if end.is_arrow]
    tails = [end for end in ends if not end.is_arrow]
    sign = "→"
    if not heads or not tails:
        sign = "↔" if heads else "—"
        if len(ends) > 2:  # a tree grows from the end that is in line with no other
            ends.sort(key=lambda end: end.point[::-1])
            ends.sort(key=lambda end: sum(_are_in_line(end, other) for other in ends) > 1)
        tails, heads = ends[:1], ends[1:]
    label = _label(net[0], labels) if len(net) == 1 else ""
    for tail in tails:
        for head in heads:
            if reached[tail] != reached[head]:
                link = f"{_name(reached[tail].text)} {sign} {_name(reached[head].text)}"
                yield f"{link} ({label})" if label else link


def _are_in_line(one: End, other: End) -> bool:
    """Side by side. A root may well stand right above one of its branches."""
    return abs(one.point[1] - other.point[1]) <= _MEETING


def _label(connector: Connector, labels: list[Node]) -> str:
    """Its own text, or a word such as "Yes" beside its middle."""
    middle = _middle(Box(*connector.start.point, *connector.end.point))
    near = (one.text for one in labels if one.box and _gap(middle, one.box) <= 2 * _TOUCHING)
    return _name(connector.label.strip() or next(near, ""))


def _name(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _LONGEST_NAME else f"{words[:_LONGEST_NAME].rsplit(' ', 1)[0]}…"


def _meets(end: End, line: Connector) -> bool:
    start, stop = line.start.point, line.end.point
    if min(abs(start[0] - stop[0]), abs(start[1] - stop[1])) > _MEETING:  # it may be bent
        return min(dist(end.point, start), dist(end.point, stop)) <= _MEETING
    return _gap(end.point, Box.around([Box(*start, *start), Box(*stop, *stop)])) <= _MEETING


def _middle(box: Box) -> Point:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def _gap(point: Point, box: Box) -> float:
    x, y = point
    if isnan(x + box.left):
        return inf
    return hypot(max(box.left - x, 0, x - box.right), max(box.top - y, 0, y - box.bottom))


def _from_edge(point: Point, box: Box) -> float:
    x, y = point
    return _gap(point, box) or min(x - box.left, box.right - x, y - box.top, box.bottom - y)
