"""Passages in an SQLite FTS5 table, ranked by BM25."""

from __future__ import annotations

import sqlite3
import weakref
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, repeat
from typing import NamedTuple

from ...document.model import Document
from .passages import Passages, passages_of
from .words import TOKENIZER, Query, acronyms_in, folded, query_of

_WEIGHTS = "1, 4, 1"
"""Of a passage's own words, its titles, and its table's header."""
_WEIGHED = 2000
"""How many of BM25's best are weighed again by what it cannot see."""
_ROW, _QUOTED, _REPEATED = 1.4, 3, 0.9
"""What a score is multiplied by for a table's row, for the query's very words, and for each better
passage of the same sheet or text."""


class Match(NamedTuple):
    passages: Passages
    at: int
    score: float
    tabular: float


class _Block(NamedTuple):
    first: int
    """The rowid of its first passage."""
    passages: Passages
    tabular: float
    """The share of its page's text that is in tables."""


class Ranking:
    """Of some documents. How rare a word is, is judged among these alone."""

    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute(
            "CREATE VIRTUAL TABLE passages USING "
            f"fts5(words, titles, header, content='', tokenize=\"{TOKENIZER}\")"
        )
        self._blocks: dict[str, list[_Block]] = {}
        self._acronyms: dict[str, dict[str, str]] = {}
        self._count = 0

    def add(self, name: str, document: Document) -> None:
        found = list(passages_of(document))
        blocks = list(_numbered(found, self._count))
        texts = ("".join(one.texts) for one in found if not one.grid)
        with self._database:
            self._database.executemany(
                "INSERT INTO passages(rowid, words, titles, header) VALUES (?, ?, ?, ?)",
                _rows(blocks),
            )
        self._count += sum(len(one.texts) for one in found)
        self._blocks[name] = blocks
        self._acronyms[name] = dict(pair for text in texts for pair in acronyms_in(text))

    def remove(self, name: str) -> None:
        """A table that keeps no copy of the texts must be told what they were."""
        with self._database:
            self._database.executemany(
                "INSERT INTO passages(passages, rowid, words, titles, header) "
                "VALUES ('delete', ?, ?, ?, ?)",
                _rows(self._blocks[name]),
            )
        del self._blocks[name], self._acronyms[name]

    def query(self, text: str) -> Query:
        known = {short: long for some in self._acronyms.values() for short, long in some.items()}
        return query_of(text, known)

    def matches(self, query: Query) -> Iterator[Match]:
        """The best first."""
        found = self._scored(" OR ".join(query.terms))
        quoted = {(id(it.passages), it.at) for it in islice(self._scored(query.phrase), _WEIGHED)}
        seen: Counter[tuple[str | None, str | None]] = Counter()

        def score(match: Match) -> float:
            place = match.passages.place
            factor = float(_QUOTED if (id(match.passages), match.at) in quoted else 1)
            if query.names_year:  # it is likely to ask for figures, whose pages have few words
                factor *= (1 + match.tabular) * (_ROW if match.passages.is_table else 1)
            if not place.page:
                factor *= _REPEATED ** seen[place.file, place.sheet]
                seen[place.file, place.sheet] += 1
            return match.score * factor

        yield from sorted(islice(found, _WEIGHED), key=score, reverse=True)
        yield from found

    def _scored(self, expression: str) -> Iterator[Match]:
        if not expression:
            return
        files = [blocks for blocks in self._blocks.values() if blocks]
        for number, score in self._database.execute(
            f"SELECT rowid, -bm25(passages, {_WEIGHTS}) AS score FROM passages(?) "
            "ORDER BY score DESC, rowid",
            [expression],
        ):
            blocks = files[bisect_right(files, number, key=lambda some: some[0].first) - 1]
            block = blocks[bisect_right(blocks, number, key=lambda one: one.first) - 1]
            yield Match(block.passages, number - block.first, score, block.tabular)


def _numbered(found: list[Passages], first: int) -> Iterator[_Block]:
    in_all: Counter[object] = Counter()
    in_tables: Counter[object] = Counter()
    for one in found:
        if one.place.page:
            size = sum(map(len, one.texts))
            in_all[one.place.file, one.place.page] += size
            in_tables[one.place.file, one.place.page] += size * one.is_table
    for one in found:
        page = one.place.file, one.place.page
        yield _Block(first, one, in_tables[page] / (in_all[page] or 1))
        first += len(one.texts)


def _rows(blocks: list[_Block]) -> Iterator[tuple[int, str, str, str]]:
    for first, passages, _ in blocks:
        titles, header = folded(passages.titles), folded(passages.header * passages.is_table)
        yield from zip(count(first), map(folded, passages.texts), repeat(titles), repeat(header))
