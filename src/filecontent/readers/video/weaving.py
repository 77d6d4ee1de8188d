"""A video's frames among the words that are spoken in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...document.markdown import write
from ...document.model import Document, Embedded, Figure, Location, Section, plain
from ...document.places import clock
from ...document.reading import Reading
from ...errors import DamagedFileError
from .model import Scene
from .scenes import MOST_SCENES, distinct, spread


def woven(
    stretches: Sequence[tuple[list[Scene], bool]],
    spoken: Sequence[tuple[float, str]],
    unheard: Sequence[str],
) -> Reading:
    """`stretches` are what `scenes_in` gave, and `unheard` is what the transcript lacks."""
    found = distinct(scene for scenes, _ in stretches for scene in scenes)
    if not found:
        raise DamagedFileError("no frame of the video can be decoded")
    scenes = spread(found, MOST_SCENES)
    lost = [
        *unheard,
        "motion, pictures shown for under a second, and changes as small as a pointer",
    ]
    ways = []
    if any(scene.is_still for scene in scenes):
        ways.append("one for each picture that stays still")
    if not all(scene.is_still for scene in scenes):
        ways.append("in motion, at even intervals and when the background changes")
        lost.append("what is shown between the frames where the picture moves")
    if len(scenes) < len(found) or any(is_thinned for _, is_thinned in stretches):
        ways.append("then thinned evenly")
        lost.append("some of its distinct frames, which are too many to keep")

    timed = [(scene.start, _shown(scene)) for scene in scenes]
    timed += [(at, Section(Location("time", clock(at)), plain(text))) for at, text in spoken]
    timed.sort(key=lambda entry: entry[0])
    reading = write(Document(tuple(section for _, section in timed), tuple(lost)))
    count = len(reading.figures)
    return replace(reading, why=f"{count} frame{'s' * (count != 1)}: {', '.join(ways)}")


def _shown(scene: Scene) -> Section:
    time = clock(scene.start)
    figure = Figure(Embedded(scene.jpeg, "frame.jpg"), label=f"frame at {time}")
    return Section(Location("time", time), (figure,))
