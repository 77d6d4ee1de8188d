"""Finding where someone speaks. Whisper makes up words for anything else."""

from __future__ import annotations

import os

from ...payload import Payload
from .decoding import RATE, Sound
from .values import Stretch, clock

_LONGEST_SECONDS = 28
_AUDIBLE_DAMAGE_SECONDS = 0.25


def find_voices(payload: Payload, stretch: Stretch) -> tuple[list[Stretch], list[str]]:
    """The speech between pauses, and what is lost."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read on import
    import onnxruntime
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    onnxruntime.disable_telemetry_events()
    sound = Sound(payload, *stretch)
    options = VadOptions(
        min_speech_duration_ms=100,
        max_speech_duration_s=_LONGEST_SECONDS,
        min_silence_duration_ms=300,
        speech_pad_ms=300,
    )
    voices = [
        Stretch(stretch.start + voice["start"] / RATE, stretch.start + voice["end"] / RATE)
        for voice in get_speech_timestamps(sound.samples(), options)
    ]
    if sum(end - start for start, end in sound.damaged) < _AUDIBLE_DAMAGE_SECONDS:
        return voices, []
    first, last = clock(sound.damaged[0].start), clock(sound.damaged[-1].end)
    return voices, [f"damaged sound between {first} and {last}"]
