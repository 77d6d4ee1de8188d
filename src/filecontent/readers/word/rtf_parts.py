"""What RTF spreads over several control words: rows, form fields and embedded files."""

from __future__ import annotations

import binascii
from dataclasses import dataclass, field
from io import BytesIO

from ...document.losses import Loss
from ...document.model import Blocks
from ..office import ole
from ..office.compound import compound_file
from ..runs import box

ROW_SETTINGS = {"trowd", "trleft", "clvmrg", "cellx"}
FORM_SETTINGS = {"fftype", "ffres", "ffdefres"}
_MAX_COLUMNS = 64
_CHECK_BOX, _DROP_DOWN, _UNTOUCHED = 1, 2, 25


@dataclass
class RowLayout:
    edges: list[int] = field(default_factory=lambda: [0])
    merged_up: set[int] = field(default_factory=set)

    def note(self, word: str, number: int) -> None:
        if word == "trowd":
            self.edges, self.merged_up = [0], set()
        elif word == "trleft":
            self.edges[0] = number
        elif word == "clvmrg":
            self.merged_up.add(len(self.edges) - 1)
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
