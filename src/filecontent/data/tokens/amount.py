"""An estimate, with its bounds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Tokens(NamedTuple):
    least: int = 0
    """A request is refused only if even this is too much."""
    likely: int = 0
    most: int = 0
    """What counts for a server that would cut a longer prompt in silence."""

    @classmethod
    def exactly(cls, count: int) -> Tokens:
        return cls(count, count, count)

    def times(self, factor: float) -> Tokens:
        return Tokens(*(round(count * factor) for count in self))


def total(amounts: Iterable[Tokens]) -> Tokens:
    return Tokens(*map(sum, zip(*amounts, strict=True)))
