"""A recording as a document: its transcript and a video's distinct frames, in time order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from .. import workers
from ..data.blob import Blob
from ..document.losses import Loss
from ..document.model import Document, Location, Note, Paragraph, Section, plain
from ..document.places import Place, clock
from ..document.reading import Reading
from ..readers.video.model import Clip, Scene
from .blobs import naming
from .sound import recording_facts, transcript_sections

_SECONDS_A_CLIP = 120
_BEYOND_WORDS = Loss("sound", "all sound but the words")


def recording_document(blob: Blob) -> Document:
    facts = recording_facts(blob)
    frames = video_frames(blob) if facts.has_video else None
    if frames and not facts.has_sound:
        return frames
    said, lost = transcript_sections(blob)
    spoken = [
        Section(Location("time", clock(at)), (Paragraph(text, place=Place(seconds=at)),))
        for at, text in said
    ]
    if frames is None:
        nothing = _remark("No speech was heard in this recording.")
        gaps = [_remark(f"Not transcribed: {loss.what}") for loss in lost]
        preface = _remark("Not the sound itself, but an automatic transcript")
        sections = (preface, *(spoken or [nothing]), *gaps)
        return Document(sections, (*lost, _BEYOND_WORDS), "its speech was transcribed")
    frames = replace(frames, lost=(*lost, *frames.lost, _BEYOND_WORDS))
    if not spoken:
        return frames
    timed = sorted([*frames.sections, *spoken], key=lambda one: one.blocks[0].place.seconds or 0)
    preface = _remark("Not the video itself, but frames and an automatic transcript")
    return Document((preface, *timed), frames.lost, f"its speech was transcribed; {frames.why}")


def planned(blob: Blob) -> Reading:
    """What would be done with it, and lost."""
    facts = recording_facts(blob)
    why = ["any speech would be transcribed"] if facts.has_sound else []
    why += ["its distinct frames would be taken"] if facts.has_video else []
    lost = [Loss("damage", facts.missing)] if facts.missing else []
    return Reading(("",), (*lost, *[_BEYOND_WORDS] * facts.has_sound), why="; ".join(why))


def video_frames(blob: Blob) -> Document | None:
    """None if its video track is empty."""
    with naming(blob.name):
        return blob.payload.remember("frames", partial(_frames, blob))


def _frames(blob: Blob) -> Document | None:
    jobs = [partial(_scenes, blob, clip) for clip in workers.run(partial(_clips, blob))]
    outcomes = workers.run_each(jobs, seconds_each=_SECONDS_A_CLIP, task="Choosing frames")
    found = [workers.value_of(outcome) for outcome in outcomes]
    return workers.run(partial(_chosen, found)) if found else None


def _remark(text: str) -> Section:
    return Section(None, (Note("remark", plain(text)),))


# The jobs. Only a worker imports FFmpeg.


def _clips(blob: Blob) -> list[Clip]:
    from ..readers.video.clips import clips_of

    return clips_of(blob)


def _scenes(blob: Blob, clip: Clip) -> tuple[list[Scene], bool]:
    from ..readers.video.scenes import scenes_in

    return scenes_in(blob, clip)


def _chosen(found: Sequence[tuple[list[Scene], bool]]) -> Document:
    from ..readers.video.scenes import frames_of

    return frames_of(found)
