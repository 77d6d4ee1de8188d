"""Checkboxes, options and buttons, which lie over a sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape

from ...document.addresses import MAX_COLUMNS, address
from ...document.model import Block
from ..runs import remark

_SHAPE_START = re.compile(r"<(?:\w+:)?shape\s")
_KIND = re.compile(r"""ObjectType=["'](Checkbox|Radio|Button|Label|GBox)["']""")
_TEXT_START = re.compile(r"<(?:\w+:)?textbox\b[^<>]*>")
_TEXT_END = re.compile(r"</(?:\w+:)?textbox|<(?:\w+:)?ClientData")
_BREAK, _TAG = re.compile(r"<br\b[^<>]*>|</div>"), re.compile(r"<[^<>]*>")
_CHECKED = re.compile(r"<(?:\w+:)?Checked>\s*1")
_ANCHOR = re.compile(r"<(?:\w+:)?Anchor>\s*(\d{1,5}),\s*\d+,\s*(\d{1,7})")
_NAMES = {"Radio": "Option", "GBox": "Group"}


def control(kind: str, caption: str, is_checked: bool, cell: str = "") -> Block:
    box = "☐☒"[is_checked] if kind in ("Checkbox", "Option") else ""
    return remark(" ".join(f"{kind}{cell and ' at '}{cell}: {box} {caption}".split()))


def in_legacy_drawing(markup: str) -> Iterator[Block]:
    """It is scanned and not parsed, since Excel leaves HTML's tags open in it."""
    for shape in _SHAPE_START.split(markup)[1:]:
        if kind := _KIND.search(shape):
            text = _TEXT_END.split("".join(_TEXT_START.split(shape, 1)[1:]), 1)[0]
            caption = unescape(_TAG.sub("", _BREAK.sub(" ", text)))
            anchor = _ANCHOR.search(shape)
            cell = address(int(anchor[2]), int(anchor[1]) % MAX_COLUMNS) if anchor else ""
            yield control(_NAMES.get(kind[1], kind[1]), caption, bool(_CHECKED.search(shape)), cell)
