"""Finding what stands at a place on an upright page, without looking at all of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ...document.layout.words import Word
from .geometry import Box, holds_middle, overlap

_BAND = 12.0  # points
_FARTHEST = 15_000.0  # no page is larger


class Boxes:
    """Boxes in horizontal bands. Answers are their indices, in order."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        self.boxes = boxes
        self._bands: defaultdict[int, list[int]] = defaultdict(list)
        for at, box in enumerate(boxes):
            for band in _bands(box):
                self._bands[band].append(at)

    def touching(self, box: Box, across: float = 0, down: float = 0) -> list[int]:
        """Those that overlap it, once it is wider and taller by so much at each side."""
        box = box[0] - across, box[1] - down, box[2] + across, box[3] + down
        near = {at for band in _bands(box) for at in self._bands.get(band, ())}
        return sorted(at for at in near if overlap(self.boxes[at], box))

    def within(self, box: Box) -> list[int]:
        return [at for at in self.touching(box) if holds_middle(box, self.boxes[at])]

    def level_with(self, box: Box) -> list[int]:
        return self.touching(box, _FARTHEST, -(box[3] - box[1]) / 4)

    def clusters(self, across: float, down: float) -> list[list[int]]:
        """Those that touch, directly or through others."""
        clusters, seen = [], set()
        for first in range(len(self.boxes)):
            if first not in seen:
                seen.add(first)
                cluster = [first]
                for at in cluster:  # it grows
                    new = [i for i in self.touching(self.boxes[at], across, down) if i not in seen]
                    seen.update(new)
                    cluster += new
                clusters.append(sorted(cluster))
        return clusters


class Words(Boxes):
    def __init__(self, words: list[Word]) -> None:
        super().__init__([word[1:5] for word in words])
        self.words = words

    def beside(self, box: Box) -> tuple[int | None, int | None]:
        """The nearest at its height, to the left and to the right."""
        middle, level = (box[0] + box[2]) / 2, self.level_with(box)
        before = [at for at in level if self.words[at].left < middle]
        after = [at for at in level if self.words[at].left >= middle]
        return (
            max(before, key=lambda at: self.words[at].right, default=None),
            min(after, key=lambda at: self.words[at].left, default=None),
        )


def _bands(box: Box) -> range:
    top, bottom = max(0.0, box[1]), min(_FARTHEST, box[3])
    return range(int(top // _BAND), int(bottom // _BAND) + 1) if top <= bottom else range(0)
