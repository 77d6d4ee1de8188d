"""What something takes of a request, or of a chunk."""

from __future__ import annotations

from collections.abc import Iterable
from operator import add, le, sub
from typing import NamedTuple


class Cost(NamedTuple):
    tokens: int = 0
    size: int = 0
    """In bytes."""
    images: int = 0
    pages: int = 0
    documents: int = 0

    def plus(self, other: Cost) -> Cost:
        return Cost._make(map(add, self, other))

    def minus(self, other: Cost) -> Cost:
        return Cost._make(map(sub, self, other))

    def is_within(self, most: Cost) -> bool:
        return all(map(le, self, most))


def summed(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))
