"""The ways to read a quote, which may carry the markup that the model was shown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..document.tables import fields
from .tokens import CELL, HIDDEN, RAISED, prepared, within

_MARKUP = re.compile(
    r"\[Page \d+\]|\[\d+(?::\d\d)+\]|\[(?:hidden )?row(?: \d+)?\]|\[[A-Z]{1,3}\d+\] "
    r"|</?file\b[^<>]*>|<br ?/?>|\[[a-z ]+ fill\]|\[[^\[\]]*: not shown[^\[\]]*\]"
    r"|^Links: .*| Links: [\[<][^|\n]*|\[picture \d+(?: again)?\]"
    r"|^#+ (?:Slide \d+|Sheet: .*)(?: \(hidden\))?$|^> (?!\d)|^```\w*$"
    r"|\[(?:End of )?[Cc]ell \d+(?:, below)?\]"
    r"|\[Comment(?: on [^:]*)?(?: by [^:]*)?: |\|(?: *:?-{3,}:? *\|)+",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\[(?:highlighted|in)(?: [a-z]+){0,2}: ([^\[\]]*)\]?")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[a-z]+:|[#/])[^\s()]*\)")
_HIDDEN = re.compile(r"\[(?:hidden|deleted): ([^\[\]]*)\]?")
_RAISED = re.compile(r"\[\^e?(\w+)\]|\^\(([^()]*)\)")
_ESCAPE = re.compile(r"\\([^\w\s])")
_SAYS_HIDDEN = re.compile(r"\[hidden row\]|\(hidden\)|^Hidden columns: .*", re.MULTILINE)
_ROW_NUMBER = re.compile(r"^(\d+) *: ", re.MULTILINE)
_SPANNING = re.compile(r"(\| [^|\n\d][^|\n]* )\1+(?=\|)")  # a header stands in each of its columns
_WITH_COMMAS = re.compile(r"(?<![\w,])(?<!\w[-/:.])(?:\d{1,3}(?:,\d{3})+|\d+,\d\d?)(?![\d,])")


class Quote(NamedTuple):
    text: str
    says_hidden: bool = False
    """Whether it calls its row, sheet or slide hidden."""
    is_of_sheet: bool = False
    """Whether it was read as rows of CSV, and so can only stand in a sheet."""
    row: int | None = None
    """The index of the row that it names."""


def readings(quote: str) -> Iterator[Quote]:
    """As it stands, since a file may hold such signs itself, and then without our markup."""
    literal = prepared(quote).strip()
    bare = _LINK.sub(r"\1", _COLOUR.sub(r"\1", _MARKUP.sub(" ", _SAYS_HIDDEN.sub("", literal))))
    bare = _RAISED.sub(lambda found: within(RAISED, found[1] or found[2]), bare)
    bare = _HIDDEN.sub(lambda found: within(HIDDEN, found[1]), bare)
    bare = _ESCAPE.sub(r"\1", bare).strip()
    says_hidden = bool(_SAYS_HIDDEN.search(literal))
    yield Quote(literal)
    yield Quote(bare, says_hidden)
    yield Quote(_SPANNING.sub(r"\1", bare), says_hidden)
    row = None
    if number := _ROW_NUMBER.match(bare):
        row, bare = int(number[1][:9]) - 1, _ROW_NUMBER.sub("", bare)
        yield Quote(bare, says_hidden, True, row)
    # By itself, "1,284.50" is one number and never two cells.
    if "," in bare and (number or "," in _WITH_COMMAS.sub("", bare)):
        cells = "\n".join(CELL.join(fields(line)) for line in bare.split("\n"))
        yield Quote(cells, says_hidden, True, row)
