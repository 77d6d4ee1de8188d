"""A document as it is written for a model. This is what comes back from a worker."""

from __future__ import annotations

from dataclasses import dataclass

from .. import limits
from ..blob import Blob
from ..errors import LimitError
from .model import Figure


@dataclass(frozen=True)
class Reading:
    parts: tuple[str | Figure | Blob, ...]
    """In reading order, each on a new line. A `Blob` is a file inside this one, not yet read."""
    lost: tuple[str, ...] = ()
    imitates_markers: bool = False
    """Whether its text has what could pass for the start or the end of a file."""
    why: str = ""
    """What the report should say of how it was made, such as how frames were chosen."""

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self.parts if isinstance(part, Figure)]

    @property
    def pages(self) -> list[str]:
        """The labels of the pictures that are the content itself."""
        return [figure.label for figure in self.figures if figure.is_page]


def too_much_text() -> LimitError:
    most = limits.MAX_CHARACTERS
    return LimitError(f"its text has more than {most:,} characters (limits.MAX_CHARACTERS)")
