"""The pictures of the places that a result cites."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...document.places import Place
from ...errors import FileContentError
from ...evidence.highlighting import crops
from ...messages.files import FileContent
from ..results import Result
from .rows import Row

Load = Callable[[Result], FileContent | None]


class Crops(NamedTuple):
    pictures: dict[tuple[Place, ...], FileContent]
    note: str = ""
    """Why there are quotes where pictures would be."""


def crops_of(result: Result, rows: Iterable[Row], load: Load) -> Crops:
    cited = dict.fromkeys(row.evidence.places for row in rows if row.evidence)
    drawable = [places for places in cited if any(place.box for place in places)]
    if not drawable:
        return Crops({})
    try:
        if (file := load(result)) is None:
            return Crops({}, "The file is out of reach, or has changed since it was answered.")
        drawn = zip(drawable, crops(file, drawable), strict=True)
        return Crops({places: picture for places, picture in drawn if picture})
    except FileContentError as error:
        return Crops({}, f"The file could not be drawn: {error}")
