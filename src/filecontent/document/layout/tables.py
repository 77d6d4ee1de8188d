"""Finds the tables among a page's words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..model import Table, Text
from .words import Rule, Word


class FoundTable(NamedTuple):
    table: Table
    left: float
    top: float
    right: float
    bottom: float
    first_word: int
    """The index of its first word among those that were given."""
    is_doubtful: bool


def find_tables(
    words: Sequence[Word], rules: Sequence[Rule], text_of: Callable[[Sequence[Word]], Text]
) -> tuple[list[FoundTable], list[Word]]:
    """The tables, and the words that are in none, in their order."""
    return [], list(words)
