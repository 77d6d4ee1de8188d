"""Where something stands in the user's original. A place is never renumbered."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

Box: TypeAlias = tuple[float, float, float, float]
WHOLE_PAGE: Box = (0, 0, 1, 1)


@dataclass(frozen=True, slots=True)
class Place:
    """A place in a file. What does not apply is None, and `str()` spells the rest for people."""

    file: str | None = None
    """The file's name, and then the path through archives and mail: "mail.eml/report.pdf"."""
    page: int | None = None
    """The number of the page or slide, counted from 1."""
    sheet: str | None = None
    """The name of the sheet in a workbook."""
    cells: str | None = None
    """A cell or a range in a sheet, such as "B7" or "A2:F40"."""
    seconds: float | None = None
    """The time from the start of a recording."""
    box: Box | None = None
    """The left, top, right and bottom edges, as shares of the upright page."""
    is_slide: bool = False
    """Whether `page` is the number of a slide."""

    def __str__(self) -> str:
        page = self.page and f"{'slide' if self.is_slide else 'page'} {self.page}"
        cells = self.cells and f"cell{'s' * (':' in self.cells)} {self.cells}"
        time = None if self.seconds is None else clock(self.seconds)
        spelled = (self.file, page, self.sheet and f"sheet {self.sheet}", cells, time)
        return ", ".join(words for words in spelled if words)


NOWHERE = Place()


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def clock(seconds: float) -> str:
    """Such as "12:30" or "1:02:30"."""
    minutes, second = divmod(round(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
