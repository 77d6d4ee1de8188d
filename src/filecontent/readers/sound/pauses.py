"""Where to cut a recording so that no word is cut."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ...data.payload import Payload
from .decoding import RATE, Sound
from .values import Stretch

_STEP_SECONDS = 0.05
_PAUSE_STEPS = 8
_SEARCHED_SHARE = 0.25
_SEARCHED_SECONDS = 20
_AS_QUIET = 1.5


def stretches(payload: Payload, seconds: float, longest: float) -> list[Stretch]:
    cuts = [0.0]
    while seconds - cuts[-1] > longest:
        end = cuts[-1] + longest
        start = end - min(longest * _SEARCHED_SHARE, _SEARCHED_SECONDS)
        cuts.append(start + _last_pause(Sound(payload, start, end)))
    return [Stretch(*pair) for pair in pairwise([*cuts, seconds])]


def _last_pause(sound: Sound) -> float:
    """The middle of the last moment that is about as quiet as any."""
    samples, step = sound.samples(), round(RATE * _STEP_SECONDS)
    steps = np.abs(samples[: len(samples) // step * step]).reshape(-1, step).mean(axis=1)
    loudness = np.convolve(steps, np.ones(_PAUSE_STEPS), "valid")
    last = np.flatnonzero(loudness <= loudness.min() * _AS_QUIET)[-1]
    return float(last + _PAUSE_STEPS / 2) * _STEP_SECONDS
