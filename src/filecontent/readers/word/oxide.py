"""office-oxide's tree of a DOC file, as blocks.

It reads on where a stream is cut short, so callers read every stream first.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import office_oxide
import orjson
import pybase64

from ...document.losses import Loss
from ...document.model import (
    Block,
    Blocks,
    Cell,
    Embedded,
    Field,
    Figure,
    Item,
    List,
    Note,
    Style,
    Table,
    plain,
)
from ...errors import DamagedFileError
from ..damage import damage
from ..drawings.metafiles import picture_text
from ..office.ole import FOREIGN_OBJECTS
from ..runs import Role, Runs, in_font

Node = dict[str, Any]

_SCRIPTS: dict[str, Style] = {"superscript": "raised", "subscript": "lowered"}
_IMAGE_NODE = re.compile(r'\{\s*"type":\s*"image"')


def sections(data: bytes, kind: Literal["doc"]) -> list[Node]:
    tree = orjson.loads(_tree(data, kind))
    if tree["metadata"].get("text_truncated"):
        raise DamagedFileError("it is damaged: part of its text cannot be read")
    return list(tree["sections"])


def word_pictures(data: bytes, lost: list[Loss]) -> Blocks:
    """Only their nodes are parsed: the whole tree takes longer than the text does."""
    tree, decoder = _tree(data, "doc"), json.JSONDecoder()
    nodes = (decoder.raw_decode(tree, found.start())[0] for found in _IMAGE_NODE.finditer(tree))
    return blocks(nodes, lost)


def blocks(nodes: Iterable[Node], lost: list[Loss]) -> Blocks:
    return tuple(block for node in nodes for block in _blocks(node, lost))


@damage(office_oxide.OfficeOxideError, of="DOC")
def _tree(data: bytes, kind: Literal["doc"]) -> str:
    with office_oxide.Document.from_bytes(data, kind) as document:
        tree = document.to_ir_json()
    return tree  # noqa: RET504 (its types say that `with` may swallow an error)


def _blocks(node: Node, lost: list[Loss]) -> Iterator[Block]:
    kind, content = node["type"], node.get("content", ())
    if kind in ("paragraph", "heading"):
        yield from _runs(content).blocks(Role(node.get("level", 1) if kind == "heading" else 0))
    elif kind == "list":
        yield List(tuple(_items(node, 0, lost)))
    elif kind == "table":
        yield Table(tuple(tuple(_cell(one, lost) for one in row["cells"]) for row in node["rows"]))
    elif kind == "image" and node.get("data"):
        picture = Embedded(pybase64.b64decode(node["data"]), f"picture.{node.get('format', 'bin')}")
        yield Figure(picture, node.get("alt_text") or "")
        yield from picture_text(picture.data)
    elif kind == "image":
        lost.append(FOREIGN_OBJECTS)
    else:
        is_text = isinstance(content, str)
        inner = plain(content) if is_text else blocks(content, lost)
        if node.get("marker") == "comment" or node.get("author"):
            yield Note("comment", inner, author=node.get("author") or "")
        elif kind in ("footnote", "endnote"):
            yield Field(kind.title(), inner)
        else:
            yield from inner


def _runs(inlines: Iterable[Node]) -> Runs:
    runs = Runs()
    for inline in inlines:
        text = "\n" if inline["type"] == "line_break" else inline.get("text", "")
        runs.append(in_font(text, inline.get("font_name") or ""))
        if script := _SCRIPTS.get(inline.get("vertical_align", "")):
            runs.style(-1, script)
        if inline.get("strikethrough"):
            runs.style(-1, "struck")
        if (target := inline.get("hyperlink")) and not target.startswith("#"):
            runs.link(-1, target)
    return runs


def _items(node: Node, depth: int, lost: list[Loss]) -> Iterator[Item]:
    for number, item in enumerate(node["items"], start=node.get("start_number") or 1):
        yield Item(
            blocks(item["content"], lost), f"{number}." if node.get("ordered") else None, depth
        )
        if item.get("nested"):
            yield from _items(item["nested"], depth + 1, lost)


def _cell(cell: Node, lost: list[Loss]) -> Cell:
    return Cell(blocks(cell["content"], lost), cell.get("col_span", 1), cell.get("row_span", 1))
