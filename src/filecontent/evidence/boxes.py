"""From a block's box to a box for each line of the words that matched in it."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from math import dist

from ..convert import blob_of
from ..convert.pages import pages_at, scanned_wordings, typed_wordings
from ..document.layout.wording import PageWord
from ..document.places import Box, Place, union
from ..messages.files import FileContent, ImageContent
from .searchable import Piece
from .tokens import plain, prepared

_IGNORED = re.compile(r"[\s\-\u00ad\u2010]+|\.{2,}")  # layout mends broken words and drops leaders
_ENOUGH = 0.8  # of a piece's characters; the rest may be a reader's own, such as a tick box
_SLACK = 0.002  # of the page


def tightened(
    content: FileContent | ImageContent, pieces: Sequence[Piece], ocr: bool
) -> list[Place]:
    """The pieces' places in order, on a PDF's page or a scan with one for each line.

    A piece whose words are not found on its page keeps the box of its block.
    """
    boxed = [piece for piece in dict.fromkeys(pieces) if piece.place.box]
    pages = pages_at(blob_of(content), [piece.place for piece in boxed])
    waiting = {piece: page for piece, page in zip(boxed, pages, strict=True) if page}
    tight: dict[Piece, list[Place]] = {}
    for wordings_of in (typed_wordings, scanned_wordings) if ocr else (typed_wordings,):
        wordings = wordings_of(waiting.values())
        for piece, page in list(waiting.items()):
            if page in wordings and (boxes := _lines(_matched(piece, wordings[page].words))):
                tight[piece] = [replace(piece.place, box=box) for box in boxes]
                del waiting[piece]
    return [place for piece in pieces for place in tight.get(piece, [piece.place])]


class _Spelling:
    """Words in one order, as a string to search."""

    def __init__(self, words: Sequence[PageWord]) -> None:
        keys = [_key(word.text) for word in words]
        self._words, self._ends = words, list(accumulate(map(len, keys)))
        self.text = "".join(keys)

    def words_at(self, start: int, length: int) -> Sequence[PageWord]:
        first, last = bisect_right(self._ends, start), bisect_left(self._ends, start + length)
        return self._words[first : last + 1]

    def each(self, key: str) -> list[Sequence[PageWord]]:
        return [self.words_at(start, len(key)) for start in _starts(key, self.text)]


def _matched(piece: Piece, words: Sequence[PageWord]) -> list[PageWord]:
    block = piece.place.box
    inside = [word for word in words if block and _holds(block, word)]
    rows = _Spelling(sorted(inside, key=lambda word: (word.line, word.along)))
    before, keys = _key(piece.before), [*filter(None, map(_key, piece.text.split()))]
    whole = "".join(keys)
    for spelling in (rows, _Spelling(inside)) if whole else ():
        if (start := spelling.text.find(before + whole)) >= 0:
            return list(spelling.words_at(start + len(before), len(whole)))
    return _in_stretches(keys, before, rows)


def _in_stretches(keys: list[str], before: str, rows: _Spelling) -> list[PageWord]:
    """Where cells have several lines, a block's order is not the page's."""
    found: list[PageWord] = []
    at = missed = 0
    while at < len(keys):
        end = at + 1
        while end < len(keys) and "".join(keys[at : end + 1]) in rows.text:
            end += 1
        while not (stretch := _stretch("".join(keys[at:end]), before, rows, found)):
            if end == at + 1:
                missed += len(keys[at])
                break
            end -= 1
        found += stretch
        before, at = before + "".join(keys[at:end]), end
    return found if missed <= (1 - _ENOUGH) * sum(map(len, keys)) else []


def _stretch(key: str, before: str, rows: _Spelling, found: list[PageWord]) -> Sequence[PageWord]:
    """The first is told by how often the block has said it before. The others lie near it."""
    choices = rows.each(key)
    if not found:
        earlier = len(_starts(key, before + key)) - 1
        return choices[earlier] if earlier < len(choices) else ()
    first, last, taken = found[0], found[-1], set(found)
    return min(
        (words for words in choices if words[-1] not in taken),
        key=lambda words: (
            words[0].line < first.line - 1,
            abs(words[0].line - last.line),
            dist(words[0].box, last.box),
        ),
        default=(),
    )


def _lines(words: Iterable[PageWord]) -> list[Box]:
    lines: defaultdict[int, list[Box]] = defaultdict(list)
    for word in words:
        lines[word.line].append(word.box)
    return [*map(union, lines.values())]


def _holds(block: Box, word: PageWord) -> bool:
    left, top, right, bottom = word.box
    return (
        block[0] - _SLACK <= (left + right) / 2 <= block[2] + _SLACK
        and block[1] - _SLACK <= (top + bottom) / 2 <= block[3] + _SLACK
    )


def _starts(key: str, text: str) -> list[int]:
    return [found.start() for found in re.finditer(f"(?={re.escape(key)})", text)]


def _key(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", plain(prepared(text)))).casefold()
