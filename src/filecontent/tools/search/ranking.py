"""Passages in an SQLite FTS5 table, ranked by BM25."""

from __future__ import annotations

import sqlite3
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ...document.model import Document
from .passages import Passages, passages_of
from .words import TOKENIZER, acronyms_in, folded, terms_of

_WEIGHTS = "1, 1, 1"
"""Of a passage's own words, its nearest headings, and its table's header."""


class Match(NamedTuple):
    passages: Passages
    at: int
    score: float


class Ranking:
    """Of some documents. How rare a word is, is judged among these alone."""

    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute(
            "CREATE VIRTUAL TABLE passages USING "
            f"fts5(words, headings, header, content='', tokenize=\"{TOKENIZER}\")"
        )
        self._blocks: dict[str, list[tuple[int, Passages]]] = {}
        self._acronyms: dict[str, dict[str, str]] = {}
        self._count = 0

    def add(self, name: str, document: Document) -> None:
        blocks, acronyms, count = [], {}, self._count
        for passages in passages_of(document):
            if passages.texts:
                blocks.append((count, passages))
                count += len(passages.texts)
                if not passages.grid:
                    acronyms.update(acronyms_in("".join(passages.texts)))
        with self._database:
            self._database.executemany(
                "INSERT INTO passages(rowid, words, headings, header) VALUES (?, ?, ?, ?)",
                _rows(blocks),
            )
        self._blocks[name], self._acronyms[name], self._count = blocks, acronyms, count

    def remove(self, name: str) -> None:
        """A table that keeps no copy of the texts must be told what they were."""
        with self._database:
            self._database.executemany(
                "INSERT INTO passages(passages, rowid, words, headings, header) "
                "VALUES ('delete', ?, ?, ?, ?)",
                _rows(self._blocks[name]),
            )
        del self._blocks[name], self._acronyms[name]

    def terms(self, query: str) -> list[str]:
        known = {short: long for some in self._acronyms.values() for short, long in some.items()}
        return terms_of(query, known)

    def matches(self, terms: list[str]) -> Iterator[Match]:
        """The best first."""
        if not terms:
            return
        files = [blocks for blocks in self._blocks.values() if blocks]
        for number, score in self._database.execute(
            f"SELECT rowid, -bm25(passages, {_WEIGHTS}) AS score FROM passages(?) "
            "ORDER BY score DESC, rowid",
            [" OR ".join(terms)],
        ):
            blocks = files[bisect_right(files, number, key=lambda blocks: blocks[0][0]) - 1]
            first, passages = blocks[bisect_right(blocks, number, key=lambda one: one[0]) - 1]
            yield Match(passages, number - first, score)


def _rows(blocks: list[tuple[int, Passages]]) -> Iterator[tuple[int, str, str, str]]:
    for first, passages in blocks:
        headings = folded("\n".join(passages.headings[-2:]))
        header = "" if passages.grid else folded(passages.header)
        for number, text in enumerate(passages.texts, first):
            yield number, folded(text), headings, header
