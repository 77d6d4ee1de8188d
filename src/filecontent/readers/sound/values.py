"""What workers say of a recording. The caller imports this, so it needs no library."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ...document.losses import Loss


@dataclass(frozen=True, slots=True)
class RecordingFacts:
    seconds: float
    """Of what is there, whatever the header says."""
    has_sound: bool
    has_video: bool
    missing: str = ""
    """If the file is cut off, a phrase for what it lacks."""
    sound_tracks: int = 1


class Stretch(NamedTuple):
    """A part of a recording, in seconds from its start."""

    start: float
    end: float


class Side(NamedTuple):
    """One party to a call."""

    channel: int
    """0 for the left, 1 for the right."""
    bleed: float
    """How loud the other party is on this channel, as a share of how loud on their own."""


class Voice(NamedTuple):
    """Speech between two pauses, in seconds from the recording's start."""

    start: float
    end: float
    side: Side | None = None


@dataclass(frozen=True, slots=True)
class Heard:
    sections: tuple[tuple[float, str], ...]
    """What is said, each after the second at which it starts."""
    lost: tuple[Loss, ...]
    language: str
    is_language_sure: bool
