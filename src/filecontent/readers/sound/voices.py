"""Finding where someone speaks. Whisper makes up words for anything else."""

from __future__ import annotations

import os

from ...data.payload import Payload
from ...document.losses import Loss
from ...document.places import Place, clock
from .decoding import RATE, Samples, Sound
from .sides import alone, sides_of
from .values import Side, Stretch, Voice

_LONGEST_SECONDS = 28
_SECOND_LOOK_SECONDS = 5
_AUDIBLE_DAMAGE_SECONDS = 0.25
_DOWNMIX = 0.5**0.5  # as FFmpeg mixes two channels


def find_voices(payload: Payload, stretch: Stretch) -> tuple[list[Voice], list[Loss]]:
    """The speech between pauses, and what is lost."""
    sound = Sound(payload, *stretch)
    stereo = sound.stereo()
    sides: list[tuple[Side | None, Samples]] = [(s, alone(stereo, s)) for s in sides_of(stereo)]
    voices = [
        Voice(stretch.start + first / RATE, stretch.start + last / RATE, side)
        for side, samples in sides or [(None, stereo.sum(axis=0) * _DOWNMIX)]
        for first, last in _spoken(samples)
    ]
    voices.sort(key=lambda voice: voice.start)
    if sum(end - start for start, end in sound.damaged) < _AUDIBLE_DAMAGE_SECONDS:
        return voices, []
    since, to = clock(sound.damaged[0].start), clock(sound.damaged[-1].end)
    place = Place(seconds=sound.damaged[0].start)
    return voices, [Loss("damage", f"damaged sound between {since} and {to}", place)]


def _spoken(samples: Samples) -> list[tuple[int, int]]:
    found = _detected(samples, 0, len(samples))
    # Music and noise dull the detector for seconds after, so each pause is searched afresh.
    edges = [0, *(edge for voice in found for edge in voice), len(samples)]
    step = _SECOND_LOOK_SECONDS * RATE
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        for until in range(last, first + RATE // 2, -step):
            found += _detected(samples, max(until - step, first), until)
    return found


def _detected(samples: Samples, first: int, last: int) -> list[tuple[int, int]]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before the library is loaded
    import onnxruntime
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    onnxruntime.disable_telemetry_events()
    options = VadOptions(
        min_speech_duration_ms=100,
        max_speech_duration_s=_LONGEST_SECONDS,
        min_silence_duration_ms=300,
        speech_pad_ms=300,
    )
    voices = get_speech_timestamps(samples[first:last], options)
    return [(first + voice["start"], first + voice["end"]) for voice in voices]
