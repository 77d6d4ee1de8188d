"""The two sides of a call, each on its own channel. Mixed, they garble each other."""

from __future__ import annotations

import numpy as np

from .decoding import RATE, Samples
from .values import Side

_STEP = RATE // 20
_AUDIBLE = 0.03  # of the loudest step
_LOUDER = 2.5
_MIN_APART = 0.35  # of the audible steps
_ALIKE = 0.85  # the cosine of two spectra
_MAX_SHARED = 0.2  # of the audible steps
_COMPARED_STEPS = 500
_ECHO_STEPS = 2
_BLEED_MARGIN = 2


def sides_of(stereo: Samples) -> list[Side]:
    """None for ordinary stereo, whose channels carry the same voices."""
    steps = _steps(stereo)
    levels = steps.std(axis=2)
    is_audible = levels.max(axis=0) > _AUDIBLE * levels.max(initial=0)
    leads = is_audible & (levels > _LOUDER * levels[::-1])
    if leads.sum() <= _MIN_APART * is_audible.sum():
        return []
    even = np.flatnonzero(is_audible & ~leads.any(axis=0))
    if len(even) * _share_alike(steps, even) > _MAX_SHARED * is_audible.sum():
        return []
    bleeds = (levels[own, leads[1 - own]] / levels[1 - own, leads[1 - own]] for own in (0, 1))
    return [Side(own, float(np.median(of)) if len(of) else 0) for own, of in enumerate(bleeds)]


def alone(stereo: Samples, side: Side) -> Samples:
    """One channel, silenced wherever it has nothing but the other's bleed."""
    levels = np.pad(_steps(stereo).std(axis=2), ((0, 0), (_ECHO_STEPS, _ECHO_STEPS + 1)))
    nearby = np.lib.stride_tricks.sliding_window_view(levels, 2 * _ECHO_STEPS + 1, axis=1)
    own, other = nearby.max(axis=2)[[side.channel, 1 - side.channel]]
    is_own = np.repeat(own > _BLEED_MARGIN * side.bleed * other, _STEP)
    return np.asarray(stereo[side.channel] * is_own[: stereo.shape[1]], np.float32)


def _steps(stereo: Samples) -> Samples:
    count = stereo.shape[1] // _STEP
    return stereo[:, : count * _STEP].reshape(2, count, _STEP)


def _share_alike(steps: Samples, numbers: np.typing.NDArray[np.intp]) -> float:
    """By their spectra, since one voice reaches two microphones at different times."""
    left, right = np.abs(np.fft.rfft(steps[:, numbers[:: len(numbers) // _COMPARED_STEPS + 1]]))
    lengths = np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1)
    return float(np.sum((left * right).sum(axis=1) > _ALIKE * lengths) / max(len(left), 1))
