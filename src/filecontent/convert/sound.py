"""Recordings as transcripts, or as sound in another format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from .. import limits, workers
from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..document.losses import Loss
from ..errors import (
    DamagedFileError,
    DoesNotFitError,
    LimitError,
    MissingExtraError,
    UnsupportedFileError,
    byte_size,
)
from .blobs import naming
from .speech_model import check_present, speech_model

if TYPE_CHECKING:
    from ..readers.sound.values import Heard, RecordingFacts, Stretch, Voice

T = TypeVar("T")

_SEARCHED_SECONDS = 300
"""How much one job searches for voices."""
_WINDOW_SECONDS = 30
_LONG_PAUSE_SECONDS = 3
"""Whisper loses track of the time in a longer one."""
_SIDE_NAMES = ("Left channel: ", "Right channel: ")
_QUALITIES = (
    *((names.MP3, 24_000, bits) for bits in (64_000, 32_000)),
    *((names.OGG, 24_000, bits) for bits in (48_000, 24_000)),
    (names.FLAC, 16_000, 256_000),
    (names.WAV, 16_000, 256_000),
    (names.MP3, 16_000, 16_000),
)
"""Types with their samples and bits in a second, the preferred first."""


class Transcript(NamedTuple):
    sections: list[tuple[float, str]]
    """What is said, each after the second at which it starts."""
    lost: tuple[Loss, ...]


def can_hear() -> bool:
    return all(map(find_spec, ("av", "faster_whisper", "safetensors")))


def recording_facts(blob: Blob) -> RecordingFacts:
    with naming(blob.name):
        if not can_hear():
            raise MissingExtraError.of("speech", "reading a recording")
        job = partial(_facts, blob.payload)
        facts = blob.payload.remember("recording", lambda: workers.run(job))
        if facts.seconds > limits.MAX_RECORDING_SECONDS:
            most = f"{limits.MAX_RECORDING_SECONDS:,} seconds"
            raise LimitError(
                f"it is longer than {most} (limits.MAX_RECORDING_SECONDS)",
                limit="MAX_RECORDING_SECONDS",
                needed=facts.seconds,
                allowed=limits.MAX_RECORDING_SECONDS,
            )
        return facts


def transcript_sections(blob: Blob) -> Transcript:
    facts = recording_facts(blob)
    with naming(blob.name):
        key = ("transcript", blob.language)
        return blob.payload.remember(key, lambda: _transcribe(blob, facts))


def transcoded(blob: Blob, types: Collection[str], max_bytes: int | None) -> Blob:
    """The sound alone, as one of `types`. A cut-off file is refused: it would pass as whole."""
    facts = recording_facts(blob)
    if not facts.has_sound:
        raise UnsupportedFileError("it has no sound", blob.name)
    if facts.missing:
        raise DamagedFileError(f"it lacks {facts.missing}", blob.name)
    qualities = qualities_for(types)
    if not qualities:
        raise UnsupportedFileError("its sound cannot be given a type that is taken", blob.name)
    most = max_bytes or limits.MAX_FILE_BYTES
    for mime_type, rate, bits in qualities:
        if facts.seconds * bits / 8 <= most:
            job = partial(_coded, blob.payload, (mime_type, rate, bits))
            with naming(blob.name):
                sound = blob.payload.remember((mime_type, bits), partial(_payload_from, job))
            if sound.size <= most:
                return Blob(sound, mime_type, blob.name, language=blob.language)
    raise DoesNotFitError(
        f"its sound does not fit in {byte_size(most)}",
        blob.name,
        limit="max_file_bytes",
        allowed=most,
    )


def qualities_for(types: Collection[str]) -> list[tuple[str, int, int]]:
    return [quality for quality in _QUALITIES if quality[0] in types]


def cut_at_pauses(
    blob: Blob, longest: float, quality: tuple[str, int, int]
) -> list[tuple[Stretch, Payload]]:
    """The sound in stretches of at most `longest` seconds."""
    seconds = recording_facts(blob).seconds
    stretches = workers.run(partial(_stretches, blob.payload, seconds, longest))
    jobs = [partial(_coded, blob.payload, quality, one) for one in stretches]
    return list(zip(stretches, map(Payload, _results(jobs, "Cutting")), strict=True))


def _payload_from(job: Callable[[], bytes]) -> Payload:
    return Payload(workers.run(job))


def _transcribe(blob: Blob, facts: RecordingFacts) -> Transcript:
    from ..readers.sound.values import Stretch

    lost = [Loss("damage", facts.missing)] if facts.missing else []
    if facts.sound_tracks > 1:
        lost.append(Loss("sound", f"all but the first of its {facts.sound_tracks} sound tracks"))
    voices: list[Voice] = []
    end = facts.seconds if facts.has_sound else 0
    searches = [
        partial(_voices, blob.payload, Stretch(at, min(at + _SEARCHED_SECONDS, end)))
        for at in range(0, ceil(end), _SEARCHED_SECONDS)
    ]
    for found, damaged in _results(searches, "Finding speech"):
        voices += found
        lost += damaged
    windows = _windows(voices)
    heard = _heard(blob, windows) if windows else []
    return Transcript(_said(windows, heard), (*lost, *(loss for one in heard for loss in one.lost)))


def _said(windows: list[list[Voice]], heard: list[Heard]) -> list[tuple[float, str]]:
    """In time order. Where both sides of a call speak, each phrase names its own."""
    phrases = [
        (at, text, _SIDE_NAMES[side.channel] if (side := window[0].side) else "")
        for window, one in zip(windows, heard, strict=True)
        for at, text in one.sections
    ]
    phrases.sort(key=lambda phrase: phrase[0])
    is_call = {name for *_, name in phrases}.issuperset(_SIDE_NAMES)
    return [(at, name + text if is_call else text) for at, text, name in phrases]


def _windows(voices: Iterable[Voice]) -> list[list[Voice]]:
    """Voices in groups that Whisper can take at once, so that no cut falls in a word.

    Each turn of a call is a group, or one phrase could span the other side's answer.
    """
    windows: list[list[Voice]] = []
    for voice in voices:
        if (
            windows
            and voice.side == windows[-1][0].side
            and voice.end - windows[-1][0].start <= _WINDOW_SECONDS
            and voice.start - windows[-1][-1].end <= _LONG_PAUSE_SECONDS
        ):
            windows[-1].append(voice)
        else:
            windows.append([voice])
    return windows


def _heard(blob: Blob, windows: list[list[Voice]]) -> list[Heard]:
    model, threads = speech_model(), workers.threads_each(len(windows))

    def hear(numbers: Iterable[int], language: str | None) -> list[Heard]:
        jobs = [
            partial(_hear, blob.payload, windows[number], language, model, threads)
            for number in numbers
        ]
        return _results(jobs, "Transcribing")

    heard = hear(range(len(windows)), blob.language)
    # A few words do not show their language: they are taken to be in that of the rest.
    for usual, _ in Counter(h.language for h in heard if h.is_language_sure).most_common(1):
        unsure = [
            n for n, h in enumerate(heard) if not h.is_language_sure and (h.sections or h.lost)
        ]
        odd = [n for n in unsure if heard[n].language != usual]
        for number, again in zip(odd, hear(odd, usual), strict=True):
            heard[number] = again
    return heard


def _results(jobs: Sequence[Callable[[], T]], task: str) -> list[T]:
    outcomes = workers.run_each(jobs, seconds_each=limits.MAX_SECONDS, task=task)
    return [workers.value_of(outcome) for outcome in outcomes]


# The jobs. Only a worker imports FFmpeg and the models.


def _facts(payload: Payload) -> RecordingFacts:
    from ..readers.sound.facts import facts

    return facts(payload)


def _coded(payload: Payload, quality: tuple[str, int, int], *stretch: Stretch) -> bytes:
    from ..readers.sound.transcoding import transcode

    return transcode(payload, *quality, *stretch)


def _stretches(payload: Payload, seconds: float, longest: float) -> list[Stretch]:
    from ..readers.sound.pauses import stretches

    return stretches(payload, seconds, longest)


def _voices(payload: Payload, stretch: Stretch) -> tuple[list[Voice], list[Loss]]:
    from ..readers.sound.voices import find_voices

    return find_voices(payload, stretch)


def _hear(
    payload: Payload, voices: list[Voice], language: str | None, model: Path, threads: int
) -> Heard:
    check_present(model)
    from ..readers.sound.whisper import hear

    return hear(payload, voices, language, model, threads)
