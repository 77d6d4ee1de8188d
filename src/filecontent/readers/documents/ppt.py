"""PowerPoint 97-2003 and parts of Word's formats, written out from office-oxide's tree of them.

It reads on where a stream is cut short, so every stream is read here first.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import office_oxide
import orjson
import pybase64

from ...blob import Blob
from ...document.reading import Reading
from ...errors import DamagedFileError
from ..budget import Budget
from ..draft import (
    SUBSCRIPT,
    SUPERSCRIPT,
    Draft,
    Paragraph,
    comment,
    each_labelled,
    joined,
    labelled,
    slide_heading,
    styled,
)
from ..office import ole

Node = dict[str, Any]

_SCRIPTS = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}
_IMAGE_NODE = re.compile(r'\{\s*"type":\s*"image"')
_PPT_ENCRYPTED_TOKEN = b"\xdf\xc4\xd1\xf3"
_PPT_COMMENT = re.compile(rb"\x0f\0\xe0\x2e..\0\0", re.DOTALL)
_PPT_STRING = b"\xba\x0f"


def word_texts(data: bytes, draft: Draft) -> list[str]:
    """The body, then its headers and footers."""
    sections = _sections(data, "doc")
    draft.lose("any Symbol characters, list numbers and tracked deletions")
    body = joined(_text(section["elements"], draft) for section in sections)
    kinds = ("header", "footer")
    return [body, *(each_labelled(kind.title(), _margins(sections, kind, draft)) for kind in kinds)]


def word_pictures(data: bytes, draft: Draft) -> Iterator[str]:
    """Only their nodes are parsed: the whole tree takes longer than the text does."""
    with office_oxide.Document.from_bytes(data, "doc") as document:
        tree = document.to_ir_json()
    for found in _IMAGE_NODE.finditer(tree):
        yield _block(json.JSONDecoder().raw_decode(tree, found.start())[0], draft, 1)


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    streams = ole.all_streams(ole.open_ole(data), budget)
    if streams.get(("Current User",), b"")[12:16] == _PPT_ENCRYPTED_TOKEN:
        raise ole.locked()
    draft = Draft()
    blocks = []
    for number, slide in enumerate(_sections(data, "ppt"), start=1):
        blocks += [
            slide_heading(number, slide.get("hidden", False)),
            _text(slide["elements"], draft, top_level=3),
            labelled("Speaker notes", _text(slide.get("speaker_notes", ()), draft)),
        ]
    return draft.reading(joined(blocks), *dict.fromkeys(_comments(streams["PowerPoint Document",])))


def _comments(stream: bytes) -> Iterator[str]:
    """office-oxide leaves out those of slides. Each record opens with its author and its text."""
    for found in _PPT_COMMENT.finditer(stream):
        strings: dict[int, str] = {}
        at = found.end()
        while stream[at + 2 : at + 4] == _PPT_STRING and len(strings) < 2:
            start = at + 8
            role, at = stream[at] >> 4, start + int.from_bytes(stream[at + 4 : start], "little")
            strings[role] = stream[start:at].decode("utf-16-le").replace("\0", "")
        yield comment(strings.get(0), strings.get(1, ""))


def _sections(data: bytes, kind: Literal["doc", "ppt"]) -> list[Node]:
    with office_oxide.Document.from_bytes(data, kind) as document:
        tree = orjson.loads(document.to_ir_json())
    if tree["metadata"].get("text_truncated"):
        raise DamagedFileError("it is damaged: part of its text cannot be read")
    return list(tree["sections"])


def _margins(sections: list[Node], kind: str, draft: Draft) -> Iterator[str]:
    for section in sections:
        for key, margin in section.items():
            if key.endswith(kind) and margin:
                yield _text(margin["content"], draft)


def _text(nodes: Iterable[Node], draft: Draft, top_level: int = 1) -> str:
    return joined(_block(node, draft, top_level) for node in nodes)


def _block(node: Node, draft: Draft, top_level: int) -> str:
    kind, content = node["type"], node.get("content", ())
    if kind in ("paragraph", "heading"):
        level = min(node.get("level", 1) + top_level - 1, 6)
        return _paragraph(content).text("#" * level + " " if kind == "heading" else "")
    if kind == "list":
        return joined(_list_lines(node, draft, 0), "\n")
    if kind == "table":
        return draft.table([list(_cells(row, draft)) for row in node["rows"]])
    if kind == "image":
        if node.get("data"):
            name = f"picture.{node.get('format', 'bin')}"
            return draft.picture(pybase64.b64decode(node["data"]), name, node.get("alt_text", ""))
        draft.lose("embedded objects of other programs")
        return ""
    text = content.replace("\0", "") if isinstance(content, str) else _text(content, draft)
    if node.get("marker") == "comment" or node.get("author"):
        return comment(node.get("author"), text)
    return labelled(kind.title(), text) if kind in ("footnote", "endnote") else text


def _paragraph(inlines: Iterable[Node]) -> Paragraph:
    paragraph = Paragraph()
    for inline in inlines:
        text = "\n" if inline["type"] == "line_break" else inline.get("text", "")
        text = styled(
            text.replace("\0", ""),
            is_symbol=inline.get("font_name") == "Symbol",
            script=_SCRIPTS.get(inline.get("vertical_align", "")),
            is_struck=bool(inline.get("strikethrough")),
        )
        paragraph.runs.append(text)
        if (target := inline.get("hyperlink")) and not target.startswith("#"):
            paragraph.link(-1, target.replace("\0", ""))
    return paragraph


def _list_lines(node: Node, draft: Draft, depth: int) -> Iterator[str]:
    for number, item in enumerate(node["items"], start=node.get("start_number") or 1):
        marker = f"{number}. " if node.get("ordered") else "- "
        yield "  " * depth + marker + _text(item["content"], draft)
        if item.get("nested"):
            yield from _list_lines(item["nested"], draft, depth + 1)


def _cells(row: Node, draft: Draft) -> Iterator[str]:
    for cell in row["cells"]:
        yield _text(cell["content"], draft)
        yield from [""] * (min(cell.get("col_span", 1), 64) - 1)
