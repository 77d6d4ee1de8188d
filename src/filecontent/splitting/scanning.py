"""The outline of a text that our writer did not lay out: Markdown and CSV as they were saved."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..document.outline import Mark, Rows

_MARKDOWN = re.compile(
    r"(?m)^(?P<code> {0,3}(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^ {0,3}(?P=fence)[`~]*+|\Z))"
    r"|^(?P<heading>#{1,6} .*)"
    r"|^(?P<table>(?=.*\|).*+\n(?=.*\|)(?=.*-)[ |:-]++(?:\n(?=.*\|).*+)++)"
)
_SEPARATORS = ",;\t|"
_SAMPLE = 20_000


def of_markdown(text: str, start: int, end: int) -> Iterator[Mark]:
    for found in _MARKDOWN.finditer(text, start, end):
        yield Mark(str(found.lastgroup), found.start(), found.end() - found.start())


def separator_of(text: str, start: int) -> str:
    """The one that most lines have equally often."""
    lines = "".join(text[start : start + _SAMPLE].split('"')[::2]).split("\n")[:50]

    def evenness(separator: str) -> tuple[int, int]:
        counts = [line.count(separator) for line in lines]
        return max(((counts.count(count), count) for count in counts if count), default=(0, 0))

    return max(_SEPARATORS, key=evenness)


def of_csv(text: str, start: int, end: int) -> Mark:
    """A quote counts only at the start of a field, and only if it is closed."""
    sign = re.escape(separator_of(text, start))
    quoted = rf'(?<![^\n{sign}])"[^"]*+(?:""[^"]*+)*+"(?![^\n{sign}])'
    row = re.compile(rf'(?:[^"\n]++|{quoted}|")*+\n?')
    starts = [found.start() - start for found in row.finditer(text, start, end)][:-1] or [0]
    return Mark("grid", start, end - start, rows=Rows(starts, range(1, len(starts) + 1)))
