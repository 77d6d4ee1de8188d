"""Taking out of a page's recognised blocks what its text layer already says."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from unicodedata import normalize

from .inline import line
from .model import Block, Blocks, Cell, Heading, List, Paragraph, Table, Verbatim
from .walking import every_block

_SHORTEST_MISREAD_WORD = 4


def without_doubles(recognised: Sequence[Block], known: Iterable[Block]) -> Blocks:
    """The paragraphs, items, rows and lines that have a word or a number that `known` lacks."""
    from difflib import get_close_matches

    if not (in_order := _words(_texts(known))):
        return tuple(recognised)
    words, unspaced = set(in_order), "".join(in_order)

    def is_known(word: str) -> bool:
        if word in words or len(word) < _SHORTEST_MISREAD_WORD or not word.isalpha():
            return word in words
        return word in unspaced or bool(get_close_matches(word, words, n=1, cutoff=0.8))

    def is_new(texts: Iterable[str]) -> bool:
        own = _words(texts)
        is_respaced = len(own) > 1 and "".join(own) in unspaced
        return not (is_respaced or all(map(is_known, own)))

    def new_in(block: Block) -> Block:
        match block:
            case Verbatim(text):
                return replace(block, text="\n".join(t for t in text.splitlines() if is_new([t])))
            case List(items):
                return replace(block, items=tuple(i for i in items if is_new(_texts(i.blocks))))
            case Table(rows):
                return replace(block, cells=tuple(r for r in rows if is_new(_texts([Table((r,))]))))
        return block

    return tuple(new_in(block) for block in recognised if is_new(_texts([block])))


def _texts(blocks: Iterable[Block]) -> Iterator[str]:
    for block in every_block(blocks):
        match block:
            case Paragraph() | Heading():
                yield line(block.text)
            case Verbatim(text):
                yield text
            case List(items):
                yield from (item.number or "" for item in items)
            case Table(rows):
                yield from (cell for row in rows for cell in row if not isinstance(cell, Cell))


def _words(texts: Iterable[str]) -> list[str]:
    return re.findall(r"[^\W_]+", normalize("NFKC", " ".join(texts)).casefold())
