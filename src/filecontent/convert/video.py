"""A video as its transcript and its distinct frames, in time order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from .. import workers
from ..data.blob import Blob
from ..document.reading import Reading
from ..readers.video.model import Scene, Stretch
from .blobs import naming
from .sound import recording_facts, transcript, transcript_sections

_SECONDS_A_STRETCH = 120


def video_reading(blob: Blob) -> Reading:
    with naming(blob.name):
        return blob.payload.remember(("video", blob.language), lambda: _read(blob))


def _read(blob: Blob) -> Reading:
    facts = recording_facts(blob)
    stretches = workers.run(partial(_stretches, blob))
    if not stretches:
        return transcript(blob)
    jobs = [partial(_scenes, blob, stretch) for stretch in stretches]
    outcomes = workers.run_each(jobs, seconds_each=_SECONDS_A_STRETCH, task="Choosing frames")
    found = [workers.value_of(outcome) for outcome in outcomes]
    spoken, unheard = transcript_sections(blob) if facts.has_sound else ([], ())
    return workers.run(partial(_woven, found, spoken, unheard))


# The jobs. Only a worker imports FFmpeg.


def _stretches(blob: Blob) -> list[Stretch]:
    from ..readers.video.stretches import stretches_of

    return stretches_of(blob)


def _scenes(blob: Blob, stretch: Stretch) -> tuple[list[Scene], bool]:
    from ..readers.video.scenes import scenes_in

    return scenes_in(blob, stretch)


def _woven(
    found: Sequence[tuple[list[Scene], bool]],
    spoken: Sequence[tuple[float, str]],
    unheard: Sequence[str],
) -> Reading:
    from ..readers.video.weaving import woven

    return woven(found, spoken, unheard)
