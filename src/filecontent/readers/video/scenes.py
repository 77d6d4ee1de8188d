"""The frames of a video that are worth showing: each picture that stays, and samples of motion."""

from __future__ import annotations

import io
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from av import VideoFrame

from ...data.blob import Blob
from ...document.losses import Loss
from ...document.model import Document, Embedded, Figure, Location, Section
from ...document.places import Place, clock
from ...errors import DamagedFileError
from .clips import frames_in
from .likeness import Backdrop, Thumbnail, are_alike, thumbnail_of
from .model import Clip, Scene

LOOKS_A_SECOND = 2
MOST_SAMPLES = 40
"""Of a video that moves from start to end."""
MOST_SCENES = 300
_SAMPLE_SECONDS = 2
_STILL_SECONDS = 0.45
_TRANSITION_SECONDS = 1
_LONGEST_SIDE = 1920


@dataclass(frozen=True)
class _Shot:
    """A time in which the picture does not change."""

    start: float
    end: float
    frame: VideoFrame
    thumbnail: Thumbnail

    @property
    def is_still(self) -> bool:
        return self.end - self.start >= _STILL_SECONDS


def scenes_in(blob: Blob, clip: Clip) -> tuple[list[Scene], bool]:
    """A clip's scenes, and whether it had more than it may keep."""
    seconds = max(clip.video_seconds, 1)
    # More than its share, since slides come in bursts.
    room = min(math.ceil(3 * MOST_SCENES * (clip.end - clip.start + 1) / seconds), 600)
    shots = _shots(_looks(frames_in(blob, clip), clip.end))
    scenes: list[Scene] = []
    stride = 1
    for count, shot in enumerate(_worth_showing(shots, clip)):
        if count % stride == 0:
            scenes.append(_scene(shot))
        if len(scenes) > room:
            scenes, stride = scenes[::2], stride * 2
    return scenes, stride > 1


def distinct(scenes: Iterable[Scene]) -> list[Scene]:
    """Without what only goes on from the scene before. One that returns has its first picture."""
    kept: list[Scene] = []
    seen: list[tuple[Thumbnail, Scene]] = []
    for scene in scenes:
        pixels = zlib.decompress(scene.packed_thumbnail)
        thumbnail = np.frombuffer(pixels, np.uint8).reshape(scene.shape)
        first = next((old for its, old in reversed(seen) if are_alike(its, thumbnail)), None)
        if first is None:
            seen.append((thumbnail, scene))
            kept.append(scene)
        elif first.jpeg is not kept[-1].jpeg:
            kept.append(replace(first, start=scene.start))
    return kept


def spread(scenes: Sequence[Scene], most: int) -> list[Scene]:
    if len(scenes) <= most:
        return list(scenes)
    return [scenes[round(at * (len(scenes) - 1) / (most - 1))] for at in range(most)]


def _looks(frames: Iterable[tuple[float, VideoFrame]], end: float) -> Iterator[_Shot]:
    """The last frame of each interval: a recorder may write no other for minutes."""
    since, shown = 0.0, None
    for at, frame in frames:
        if shown is not None and int(at * LOOKS_A_SECOND) > int(since * LOOKS_A_SECOND):
            yield _Shot(since, at, shown, thumbnail_of(shown))
        since, shown = at, frame
    if shown is not None:
        yield _Shot(since, end, shown, thumbnail_of(shown))


def _shots(looks: Iterator[_Shot]) -> Iterator[_Shot]:
    if (shot := next(looks, None)) is None:
        return
    for look in looks:
        # Against the shot's first look, or slow change would never add up.
        if are_alike(shot.thumbnail, look.thumbnail):
            shot = replace(shot, end=look.end, frame=look.frame)
        else:
            yield shot
            shot = look
    yield shot


def _worth_showing(shots: Iterable[_Shot], clip: Clip) -> Iterator[_Shot]:
    """Brief motion after a still is taken for a transition, unless the clip ends with it."""
    gap = max(_SAMPLE_SECONDS, clip.video_seconds / MOST_SAMPLES)
    sampled = math.ceil(clip.start / gap) - 1  # by the clip before
    settled, passed = -math.inf, None
    backdrop = Backdrop()
    for shot in shots:
        passed, is_new_backdrop = None, backdrop.changes_with(shot.thumbnail)
        if shot.is_still:
            settled = shot.end
            yield shot
        elif shot.start - settled < _TRANSITION_SECONDS:
            passed = shot
        elif (interval := int(shot.start / gap)) > sampled or is_new_backdrop:
            sampled = interval
            yield shot
    if passed:
        yield passed


def _scene(shot: _Shot) -> Scene:
    image = shot.frame.to_image()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.rotate(shot.frame.rotation, expand=True).save(jpeg := io.BytesIO(), "JPEG", quality=85)
    packed = zlib.compress(shot.thumbnail.tobytes(), 1)
    start = int(shot.start * LOOKS_A_SECOND) / LOOKS_A_SECOND  # before words said with it
    return Scene(start, shot.is_still, jpeg.getvalue(), packed, shot.thumbnail.shape)


def frames_of(clips: Sequence[tuple[list[Scene], bool]]) -> Document:
    """The video's frames, from what `scenes_in` gave for each clip."""
    found = distinct(scene for scenes, _ in clips for scene in scenes)
    if not found:
        raise DamagedFileError("no frame of the video can be decoded")
    scenes = spread(found, MOST_SCENES)
    lost = [
        Loss(
            "detail", "motion, pictures shown for under a second, and changes as small as a pointer"
        )
    ]
    ways = []
    if any(scene.is_still for scene in scenes):
        ways.append("one for each picture that stays still")
    if not all(scene.is_still for scene in scenes):
        ways.append("in motion, at even intervals and when the background changes")
        lost.append(Loss("detail", "what is shown between the frames where the picture moves"))
    if len(scenes) < len(found) or any(is_thinned for _, is_thinned in clips):
        ways.append("then thinned evenly")
        lost.append(Loss("pictures", "some of its distinct frames, which are too many to keep"))
    count = len({scene.jpeg for scene in scenes})
    why = f"{count} frame{'s' * (count != 1)}: {', '.join(ways)}"
    return Document(tuple(map(_shown, scenes)), tuple(lost), why)


def _shown(scene: Scene) -> Section:
    time, place = clock(scene.start), Place(seconds=scene.start)
    figure = Figure(Embedded(scene.jpeg, "frame.jpg"), label=f"frame at {time}", place=place)
    return Section(Location("time", time), (figure,))
