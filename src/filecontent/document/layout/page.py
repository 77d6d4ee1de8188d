"""From the words of pages to their blocks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..model import Blocks, plain
from .lines import lines_of, text_of_lines
from .words import Rule, Word


class Layout(NamedTuple):
    blocks: Blocks
    is_doubtful: bool = False
    """A table may have been misread, so the page is worth seeing."""


def laid_out(pages: Sequence[tuple[list[Word], list[Rule]]]) -> list[Layout]:
    """The pages are of one document: together they tell body text from headings."""
    return [
        Layout(plain(text_of_lines(line.words for line in lines_of(words)))) for words, _ in pages
    ]
