"""What a file holds and its text does not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from .page_lists import spelled
from .places import NOWHERE, Place

LossKind = Literal[
    "pictures",  # pictures, drawings and charts, or all of them but their text
    "detail",  # resolution, shades, frames and motion
    "sound",  # clips, and all of a recording but its words
    "characters",  # those that could not be read, or whose encoding is a guess
    "formatting",  # looks that may change the meaning
    "data",  # formulas, comments, links, fields and rows
    "code",  # macros and scripts, and what they would show
    "files",  # inner or linked files
    "secrets",  # keys and settings that are withheld
    "damage",  # whatever is cut off or garbled
]


@dataclass(frozen=True, slots=True)
class Loss:
    """Something that the model does not get. `str()` is the sentence that a report gives."""

    kind: LossKind
    """The sort of content, such as "pictures". `accept_lost` takes these words."""
    what: str
    """A phrase, without the page: "logos or icons"."""
    place: Place = NOWHERE
    """Where the content is in the file, as far as that is known."""
    inside: str = ""
    """The path of the inner file that lost it, from the outermost file."""
    is_in_figure: bool = False
    """Only the text lacks it: the document has it as a `Figure`."""

    def __str__(self) -> str:
        return sentences([self])[0]


@contextmanager
def placing(lost: list[Loss], place: Place) -> Iterator[None]:
    """Give what is added to `lost` meanwhile the slide or the sheet that is being read."""
    start = len(lost)
    yield
    lost[start:] = [replace(loss, place=place) for loss in lost[start:]]


def sentences(losses: Iterable[Loss]) -> tuple[str, ...]:
    """The same loss on several pages is one sentence."""
    alike: dict[tuple[str, str, bool], dict[int | None, None]] = {}
    for loss in losses:
        alike.setdefault((loss.inside, loss.what, loss.place.is_slide), {})[loss.place.page] = None
    return tuple(
        (inside and f"{inside}: ") + what + _on(list(filter(None, pages)), is_slide)
        for (inside, what, is_slide), pages in alike.items()
    )


def _on(pages: list[int], is_slide: bool) -> str:
    unit = ("slide" if is_slide else "page") + "s" * (len(pages) > 1)
    return f" on {unit} {spelled(pages)}" if pages else ""
