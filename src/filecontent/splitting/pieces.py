"""A part before it has its name."""

from __future__ import annotations

from typing import NamedTuple

from ..data.blob import Blob
from ..data.cost import Cost
from ..data.media_types import detect, names
from ..data.payload import Payload
from ..document import excerpts
from ..document.model import Embedded, Figure
from ..document.reading import Reading
from ..errors import listed
from ..fit.room import Room
from . import naming
from .cutting import Cutter, Stretch
from .script import SLOT, Script


class Piece(NamedTuple):
    payload: Payload
    mime_type: str
    place: str
    load: Cost


def pieces_of(script: Script, cutter: Cutter, mime_type: str | None) -> list[Piece]:
    kind = mime_type if mime_type in (names.CSV, names.TSV) else names.TEXT
    return [
        Piece(*_file(_reading(script, it), kind), _place(script, it, cutter.room), it.load)
        for it in cutter.stretches()
    ]


def _place(script: Script, stretch: Stretch, room: Room) -> str:
    """The fullest that the part has room for."""
    left = room.most.plus(room.for_place).minus(stretch.load)
    choices = naming.of_stretch(script, stretch.start, stretch.end)
    return next((place for place in choices if room.of_text(place).is_within(left)), "")


def _reading(script: Script, stretch: Stretch) -> Reading:
    start, end, _, recalled = stretch
    opening, closing = script.around(start, end)
    first, *others = (opening + script.text[start:end] + closing).split(SLOT)
    parts: list[str | Figure | Blob] = [first.removesuffix("\n")]
    for slot, text in zip(script.slots_in(start, end), others, strict=True):
        parts += [script.insets[slot].content, text.removeprefix("\n").removesuffix("\n")]
    parts += (inset.content for inset in recalled)
    lost = [loss.note for loss in script.losses if loss.start < end and start < loss.end]
    absent = (inset.content for inset in script.recalled_in(start, end) if inset not in recalled)
    if labels := [figure.label for figure in absent if isinstance(figure, Figure)]:
        lost.append(f"images that are shown only in an earlier part: {listed(labels)}")
    return Reading(tuple(filter(None, parts)), tuple(dict.fromkeys(lost)))


def _file(reading: Reading, kind: str) -> tuple[Payload, str]:
    """Plain text or an image, if that says it all and would be read back as it is."""
    [text, *others] = reading.parts
    if isinstance(text, Figure) and text.is_page and not (others or reading.lost):
        assert isinstance(text.picture, Embedded)
        payload = Payload(text.picture.data)
        return payload, str(detect(payload))
    if isinstance(text, str) and not (others or reading.lost or "\x1b" in text):
        payload = Payload(text.encode(errors="replace"))
        if detect(payload, declared=kind) == kind:
            return payload, kind
    return Payload(excerpts.written(reading)), names.MARKDOWN
