"""Searching a collection's files, which are indexed when first searched and when they change."""

from __future__ import annotations

from collections.abc import Iterable
from threading import Lock
from weakref import WeakKeyDictionary

from ...document.chunks import Chunk
from ...errors import InvalidInputError, InvalidTypeError
from ..collection import Collection, File, Readout
from ..opening import opened
from ..results import Result
from .excerpts import Found, chunk_of, result_of
from .ranking import Match, Ranking

_ROWS_TOGETHER = 3


class Index:
    """Threads can share one."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._all = Ranking()
        self._in_all: set[File] = set()
        self._single: WeakKeyDictionary[File, dict[str, Ranking]] = WeakKeyDictionary()
        self._lock = Lock()

    def search(self, query: str, file: str | None = None, limit: int = 10) -> list[Chunk]:
        """The best passages, at most one of each page."""
        found = self._find(query, file, limit)
        return [chunk_of(match, found.query.terms) for match in found.matches]

    def result(self, query: str, file: str | None, limit: int, size: int) -> Result:
        """The same for a model, in at most `size` bytes."""
        return result_of(self._find(query, file, limit), size)

    def _find(self, query: str, name: str | None, limit: int) -> Found:
        if not isinstance(query, str):
            raise InvalidTypeError(f"query must be a str, not {type(query).__name__}.")
        if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
            raise InvalidInputError("limit must be a whole number from 1.")
        if name:
            one = opened(self._collection, name)
            readout, path = Readout({one.file: one.document}, {}), one.path
        else:
            readout, path = self._collection.read(), ""
        with self._lock:
            ranking = self._ranking(readout, path)
            wanted = ranking.query(query)
            best = _spread(ranking.matches(wanted), limit + 1)
        return Found(best[:limit], len(best) > limit, wanted, readout)

    def _ranking(self, readout: Readout, path: str) -> Ranking:
        """A single file has its own, so that a word that it has everywhere counts for little."""
        if len(readout.documents) == 1:
            [(file, document)] = readout.documents.items()
            rankings, path = self._single.setdefault(file, {}), path or file.name
            if path not in rankings:
                ranking = Ranking()
                ranking.add(path, document)
                rankings[path] = ranking
            return rankings[path]
        for file in self._in_all - readout.documents.keys():
            self._all.remove(file.name)
            self._in_all.remove(file)
        for file, document in readout.documents.items():
            if file not in self._in_all:
                self._all.add(file.name, document)
                self._in_all.add(file)
        return self._all


def _spread(matches: Iterable[Match], limit: int) -> list[Match]:
    """One of each page. Without pages, one of a table's rows that are shown together."""
    best: dict[object, Match] = {}
    for match in matches:
        passages, place = match.passages, match.passages.place
        near = match.at // _ROWS_TOGETHER if passages.is_table else match.at
        key = (place.file, place.page) if place.page else (id(passages), near)
        best.setdefault(key, match)
        if len(best) == limit:
            break
    return list(best.values())
