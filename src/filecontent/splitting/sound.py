"""A recording as shorter ones, cut at pauses, for a model that listens."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from math import ceil

from ..convert.sound import cut_at_pauses, qualities_for, recording_facts
from ..document.places import clock
from ..fit import media_tokens
from ..fit.forms import File
from ..fit.room import Room, lowest
from .pieces import Piece

_SHORTEST_SECONDS = 5
_FILLED = 0.95
"""A container adds some bytes, and an encoder a moment of silence."""


def sound_pieces(file: File, room: Room) -> list[Piece]:
    """Empty if it cannot be cut as sound, or if only a transcript can say what is missing."""
    profile, facts = room.profile, recording_facts(file.blob)
    qualities = qualities_for(profile.types)
    if not qualities or facts.missing or facts.sound_tracks > 1:
        return []

    def is_too_long(seconds: int) -> bool:
        tokens = media_tokens.of_recording(seconds + 1, False, file.options, profile)
        return room.counted(tokens) > room.most.tokens

    by_tokens = bisect_left(range(ceil(facts.seconds) + 1), True, key=is_too_long) - 1
    size = lowest(profile.max_file_bytes, room.most.size // 4 * 3) * _FILLED

    def longest(quality: tuple[str, int, int]) -> float:
        return min(by_tokens, size * 8 / quality[2] - 1)

    possible = [quality for quality in qualities if longest(quality) >= _SHORTEST_SECONDS]
    if not possible:
        return []
    quality = min(possible, key=lambda quality: ceil(facts.seconds / longest(quality)))
    pieces = list(_pieces(file, room, quality, longest(quality)))
    return pieces if all(piece.load.is_within(room.most) for piece in pieces) else []


def _pieces(file: File, room: Room, quality: tuple[str, int, int], most: float) -> Iterator[Piece]:
    for (start, end), sound in cut_at_pauses(file.blob, most, quality):
        load = room.of_native(sound, quality[0], file.options)
        yield Piece(sound, quality[0], f"{clock(start)}-{clock(end)}", load)
