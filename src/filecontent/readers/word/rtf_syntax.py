"""RTF's syntax: tokens, groups, and the rows, fields and files that take several words."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from io import BytesIO
from itertools import groupby

from ...document.losses import Loss
from ...document.model import Blocks
from ..office import ole
from ..office.compound import compound_file
from ..runs import box
from .numbering import inherit

ROW_SETTINGS = {"trowd", "trleft", "clvmrg", "clcbpat", "cellx"}
FORM_SETTINGS = {"fftype", "ffres", "ffdefres"}
_MAX_COLUMNS = 64
_CHECK_BOX, _DROP_DOWN, _UNTOUCHED = 1, 2, 25
_NUMBER = rb"-?\d{1,10}"
_PLAIN = rb"[^\\{}]++|\\(?!bin\d)."
# Groups without others in them go with the text.
_TO_NEXT_BRACE = re.compile(
    rb"(?:%s|\{(?:%s)*+\})*+(?:([{}])|\\bin(\d{1,10}) ?)" % (_PLAIN, _PLAIN), re.DOTALL
)
_COLOUR_PART = re.compile(rb"\\(red|green|blue)(\d{1,3})")
_SHIFTS = {b"red": 16, b"green": 8, b"blue": 0}
_STYLE = re.compile(rb"\{\s*+\\s(\d{1,5})((?:[^{};]|\{[^{}]*+\})*+)")
_STYLE_SETTING = re.compile(rb"\\(outlinelevel|sbasedon)(\d{1,5})")
_HEADING_NAME = re.compile(rb"(?i)(?:\\[a-z]++-?\d*+ ?+|\})\s*+(?:heading ([1-9])|title)\s*+\Z")


@dataclass
class RowLayout:
    edges: list[int] = field(default_factory=lambda: [0])
    merged_up: set[int] = field(default_factory=set)
    fills: dict[int, int] = field(default_factory=dict)
    """By cell, a place in the table of colours."""

    def note(self, word: str, number: int) -> None:
        if word == "trowd":
            self.edges, self.merged_up, self.fills = [0], set(), {}
        elif word == "trleft":
            self.edges[0] = number
        elif word == "clvmrg":
            self.merged_up.add(len(self.edges) - 1)
        elif word == "clcbpat":
            self.fills[len(self.edges) - 1] = number
        elif len(self.edges) <= _MAX_COLUMNS:
            self.edges.append(number)


@dataclass
class FormField:
    settings: dict[str, int] = field(default_factory=dict)
    entries: list[str] = field(default_factory=list)

    def value(self) -> str:
        """The state of a check box or a drop-down list, neither of which leaves any text."""
        kind, picked = self.settings.get("fftype"), self.settings.get("ffres", _UNTOUCHED)
        if picked == _UNTOUCHED:
            picked = self.settings.get("ffdefres", 0)
        if kind == _DROP_DOWN:
            return "".join(self.entries[picked : picked + 1])
        return box(bool(picked)) if kind == _CHECK_BOX else ""


def embedded_file(digits: bytearray, lost: list[Loss]) -> Blocks:
    """From an OLE 1 object: a version, a kind, three names and the content, each after its size."""
    try:
        fields = BytesIO(binascii.a2b_hex(digits.translate(None, b" \t"))[8:])
    except binascii.Error:
        lost.append(ole.FOREIGN_OBJECTS)
        return ()
    program, _, _, content = (
        fields.read(int.from_bytes(fields.read(4), "little")) for _ in range(4)
    )
    if program.rstrip(b"\0").lower() == b"package":
        content = compound_file({("\1Ole10Native",): len(content).to_bytes(4, "little") + content})
    return ole.embedded_object(content, "embedded file", lost)


def colour_table(group: bytes) -> dict[int, int]:
    """As 0xRRGGBB. An empty entry is the automatic colour."""
    entries = enumerate(map(_COLOUR_PART.findall, group.split(b";")))
    return {
        at: sum((int(value) & 0xFF) << _SHIFTS[part] for part, value in parts)
        for at, parts in entries
        if parts
    }


def outline_levels(style_sheet: bytes) -> dict[int, int]:
    """From 0, by the number of a paragraph style."""
    styles: dict[int, dict[bytes, int]] = {}
    for number, entry in _STYLE.findall(style_sheet):
        settings = {name: int(value) for name, value in _STYLE_SETTING.findall(entry)}
        if heading := _HEADING_NAME.search(entry[-80:]):
            settings.setdefault(b"outlinelevel", int(heading[1] or 1) - 1)
        styles[int(number)] = settings
    inherit(styles, {number: one.get(b"sbasedon") for number, one in styles.items()})
    return {
        number: one[b"outlinelevel"] for number, one in styles.items() if b"outlinelevel" in one
    }


def token_pattern(heeded: Iterable[str]) -> re.Pattern[bytes]:
    """The next token, after any control words that are not `heeded`, as most are not."""
    # Grouped by their first letters, most of the words need not be tried.
    by_initial = groupby(sorted(word.encode() for word in heeded), key=lambda word: word[:1])
    choices = b"|".join(
        initial + b"(?:%s)" % b"|".join(word[1:] for word in words) for initial, words in by_initial
    )
    unheeded = rb"\\(?!(?:%s)(?![a-zA-Z]))[a-zA-Z]{1,32}+(?:%s)?+ ?+" % (choices, _NUMBER)
    return re.compile(
        rb"(?:%s|[\r\n\0])*+" % unheeded
        + rb"(?:(?P<brace>[{}])"
        + rb"|(?P<star>\\\*\s*)?\\(?P<word>[a-zA-Z]{1,32})(?P<number>%s)? ?" % _NUMBER
        + rb"|(?P<escaped>(?:\\'[0-9a-fA-F]{2})++)|\\(?P<symbol>.)|(?P<text>[^\\{}]{1,65536}))",
        re.DOTALL,
    )


def end_of_group(data: bytes, at: int) -> int:
    """Where the brace stands that closes the group open at `at`, or else the end of the data."""
    depth = 1
    while found := _TO_NEXT_BRACE.match(data, at):
        brace, binary_size = found.groups()
        at = found.end() + int(binary_size or 0)
        depth += (brace == b"{") - (brace == b"}")
        if not depth:
            return at - 1
    return len(data)
