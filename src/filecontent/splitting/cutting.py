"""Where to cut a script: as late as a part allows, and in nothing that would fit in one."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from unicodedata import combining

from ..data.cost import Cost, summed
from ..errors import ContextLengthError
from ..fit.room import Room
from .script import SLOT, Inset, Script

_STEP_CHARACTERS = (64, 32_000)
_SAMPLE_CHARACTERS, _SAMPLE_STRIDE = 250, 3001
_MOST_HEADINGS_IN_A_ROW = 6
_STEPS_IN_A_PART = 8
_CHARACTERS_PER_TOKEN = 4
_SENTENCE_ENDS = re.compile(r"[.!?…؟।][\"'”’)\]]*\s+|[。！？]+[」』）”]*")
_WORD_ENDS = re.compile(r"\s+")
_SIGNS = re.compile(r"[,;:/|&>}\])、，；]+")

_Unit = tuple[int, int] | None
"""The cuts before and after a position."""


class Stretch(NamedTuple):
    start: int
    end: int
    load: Cost
    recalled: list[Inset]
    """The earlier pictures that its text calls up, as far as it has room for them."""


class Cutter:
    def __init__(self, script: Script, room: Room) -> None:
        self._script, self.room = script, room
        least, most = _STEP_CHARACTERS
        part = min(room.most.tokens * _CHARACTERS_PER_TOKEN, room.most.size)
        step = min(max(part // _STEPS_IN_A_PART, least), most)
        length = len(script.text)
        slots = (edge for slot in script.slots for edge in (slot, slot + 1))
        # The load up to each of these stops tells about how far a part can go.
        self._stops = sorted({*range(0, length, step), *slots, length})
        self._totals = [Cost()]
        for start, end in pairwise(self._stops):
            self._totals.append(self._totals[-1].plus(self._sampled_load(start, end)))

    @property
    def load(self) -> Cost:
        """About that of the whole script."""
        return self._totals[-1]

    def stretches(self) -> Iterator[Stretch]:
        start, last = self._script.trimmed(0, len(self._script.text))
        while start < last:
            most = self.room.most
            end, load = self._next_cut(start, last, most)
            recalled = self._script.recalled_in(start, end)
            wanted = summed(inset.load for inset in recalled)
            is_modest = wanted._replace(
                tokens=wanted.tokens * 3 // 2, size=wanted.size * 2
            ).is_within(most)
            if is_modest and not load.plus(wanted).is_within(most):
                with suppress(ContextLengthError):  # it starts with a picture of its own
                    end, load = self._next_cut(start, last, most.minus(wanted))
            shown = []
            for inset in self._script.recalled_in(start, end):
                if load.plus(inset.load).is_within(most):
                    shown.append(inset)
                    load = load.plus(inset.load)
            yield Stretch(*self._script.trimmed(start, end), load, shown)
            start = self._script.trimmed(end, last)[0]

    def _next_cut(self, start: int, last: int, most: Cost) -> tuple[int, Cost]:
        allowed = most.minus(self.room.of_text(self._script.around(start, start + 1)[0]))
        reach = min(self._reach(start, allowed), last)
        while True:
            reach = max(reach, start + 1)
            end = last if reach == last else self._best_cut(start, reach)
            load = self._load(start, end)
            if load.is_within(most):
                return end, load
            if end == start + 1:
                raise ContextLengthError("a part has too little room for anything of it")
            excess = Cost(*(max(0, over + over // 8 + 1) * (over > 0) for over in load.minus(most)))
            taken = self._total(end).minus(self._total(start))
            allowed = Cost(
                *(t - e if e else a for t, e, a in zip(taken, excess, allowed, strict=True))
            )
            reach = min(self._reach(start, allowed), end - 1)

    def _best_cut(self, start: int, reach: int) -> int:
        """What is too large for any part starts in this one, and is cut in the next best way."""
        for unit_at in self._ways(start):
            if not (unit := unit_at(reach)):
                continue
            cut = self._before_headings(unit[0], start)
            if cut > start and self._fits(cut, unit[1]):
                return cut
        text = self._script.text
        while reach > start + 1 and (combining(text[reach]) or text[reach - 1 : reach + 1] == '""'):
            reach -= 1
        return reach

    def _ways(self, start: int) -> Iterator[Callable[[int], _Unit]]:
        """From the best kind of cut to the worst."""
        for rank in self._script.cuts:
            yield partial(self._marked, rank)
        yield self._paragraph
        yield self._row_with_pictures
        yield self._row
        for pattern in (_SENTENCE_ENDS, _WORD_ENDS, _SIGNS):
            yield partial(self._matched, pattern, start)

    def _marked(self, worst_rank: int, position: int) -> tuple[int, int]:
        before, after = 0, len(self._script.text)
        for rank, cuts in self._script.cuts.items():
            if rank <= worst_rank:
                at = bisect_right(cuts, position)
                before = max([before, *cuts[max(at - 1, 0) : at]])
                after = min([after, *cuts[at : at + 1]])
        return before, after

    def _between(self, separator: str, position: int) -> tuple[int, int]:
        text = self._script.text
        before, after = self._marked(max(self._script.cuts, default=0), position)
        horizon = min(after, position + self._longest)
        last = text.rfind(
            separator, max(before, position - self._longest), position + len(separator)
        )
        following = text.find(separator, position + 1, horizon)
        return max(last, before), after if following < 0 else following

    @property
    def _longest(self) -> int:
        """More characters than any part holds."""
        return min(self.room.most.tokens * 16, self.room.most.size)

    def _own_row(self, position: int) -> _Unit:
        frames = self._script.frames_at(position)
        return frames[-1].cuts_around(position) if frames else None

    def _paragraph(self, position: int) -> _Unit:
        return self._own_row(position) or self._between("\n\n", position)

    def _row(self, position: int) -> tuple[int, int]:
        return self._own_row(position) or self._between("\n", position)

    def _row_with_pictures(self, position: int) -> _Unit:
        """A picture belongs to the line before it."""
        before, after = self._row(position)
        text = self._script.text
        while before > 1 and text.startswith(("\n" + SLOT, SLOT), before):
            if position - before > self._longest:
                return None
            before = self._row(before - 1 - (text[before] == SLOT))[0]
        return before, after

    def _matched(self, pattern: re.Pattern[str], start: int, position: int) -> _Unit:
        text = self._script.text
        before, after = self._row(position)
        if following := pattern.search(text, position, min(after, position + self._longest)):
            after = following.end()
        for span in (256, position - start):
            since = max(before, start, position - span)
            if ends := [found.end() for found in pattern.finditer(text, since, position)]:
                return ends[-1], after
        return before, after

    def _before_headings(self, cut: int, start: int) -> int:
        """The cut, or an earlier one if the part would end with a heading or a header."""
        earlier = cut
        for _ in range(_MOST_HEADINGS_IN_A_ROW):
            if earlier <= start or earlier in self._script.boundaries:
                return earlier
            end = self._script.trimmed(start, earlier)[1]
            frames = self._script.frames_at(end - 1)
            if not (bare := [f.start for f in frames if f.is_bare_at(end)]):
                return earlier
            earlier = bare[0]
        return cut

    def _fits(self, start: int, end: int) -> bool:
        about = self._total(end).minus(self._total(start))
        step = self._totals[min(bisect_left(self._stops, end), len(self._totals) - 1)]
        slack = step.minus(self._totals[bisect_right(self._stops, start) - 1]).minus(about)
        most = self.room.most
        if summed([about, about, slack]).is_within(most):
            return True
        return about.minus(slack).is_within(most) and self._load(start, end).is_within(most)

    def _load(self, start: int, end: int) -> Cost:
        start, end = self._script.trimmed(start, end)
        return self._bare_load(start, end, *self._script.around(start, end))

    def _sampled_load(self, start: int, end: int) -> Cost:
        """Good enough to plan with, since each part is then counted."""
        text, length = self._script.text, end - start
        if length <= 4 * _SAMPLE_CHARACTERS:
            return self._bare_load(start, end)
        starts = range(start, end, _SAMPLE_STRIDE)
        sample = "".join(text[at : min(at + _SAMPLE_CHARACTERS, end)] for at in starts)
        return Cost(*(amount * length // len(sample) for amount in self.room.of_text(sample)))

    def _bare_load(self, start: int, end: int, opening: str = "", closing: str = "") -> Cost:
        script = self._script
        insets = [script.insets[slot].load for slot in script.slots_in(start, end)]
        text = (opening + script.text[start:end] + closing).replace(SLOT, "")
        return summed([self.room.of_text(text) if text else Cost(), *insets])

    def _total(self, position: int) -> Cost:
        at = bisect_right(self._stops, position) - 1
        if position == self._stops[at]:
            return self._totals[at]
        done, length = position - self._stops[at], self._stops[at + 1] - self._stops[at]
        pairs = zip(self._totals[at], self._totals[at + 1], strict=True)
        return Cost(*(low + (high - low) * done // length for low, high in pairs))

    def _reach(self, start: int, allowed: Cost) -> int:
        most = self._total(start).plus(allowed)
        ends = range(start, len(self._script.text) + 1)
        return start + bisect_left(ends, True, key=lambda e: not self._total(e).is_within(most)) - 1
