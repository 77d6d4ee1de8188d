"""Finding what matters in RTF. Most of a file does not, and patterns pass over it fastest."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

_NUMBER = rb"-?\d{1,10}"
_PLAIN = rb"[^\\{}]++|\\(?!bin\d)."
# Groups without others in them go with the text.
_TO_NEXT_BRACE = re.compile(
    rb"(?:%s|\{(?:%s)*+\})*+(?:([{}])|\\bin(\d{1,10}) ?)" % (_PLAIN, _PLAIN), re.DOTALL
)


def token_pattern(heeded: Iterable[str]) -> re.Pattern[bytes]:
    """The next token, after any control words that are not `heeded`."""
    # Grouped by their first letters, most of the words need not be tried.
    by_initial = groupby(sorted(word.encode() for word in heeded), key=lambda word: word[:1])
    choices = b"|".join(
        initial + b"(?:%s)" % b"|".join(word[1:] for word in words) for initial, words in by_initial
    )
    unheeded = rb"\\(?!(?:%s)(?![a-zA-Z]))[a-zA-Z]{1,32}+(?:%s)?+ ?+" % (choices, _NUMBER)
    return re.compile(
        rb"(?:%s|[\r\n\0])*+" % unheeded
        + rb"(?:(?P<brace>[{}])"
        + rb"|(?P<star>\\\*\s*)?\\(?P<word>[a-zA-Z]{1,32})(?P<number>%s)? ?" % _NUMBER
        + rb"|(?P<escaped>(?:\\'[0-9a-fA-F]{2})++)|\\(?P<symbol>.)|(?P<text>[^\\{}]{1,65536}))",
        re.DOTALL,
    )


def end_of_group(data: bytes, at: int) -> int:
    """Where the brace stands that closes the group open at `at`, or else the end of the data."""
    depth = 1
    while found := _TO_NEXT_BRACE.match(data, at):
        brace, binary_size = found.groups()
        at = found.end() + int(binary_size or 0)
        depth += (brace == b"{") - (brace == b"}")
        if not depth:
            return at - 1
    return len(data)
