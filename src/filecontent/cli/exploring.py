"""The files of a conversation with --explore, which are saved by their names alone."""

from __future__ import annotations

import glob
import os
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from ..document.places import Place
from ..errors import InvalidInputError, listed, shown
from ..messages.chat_message import ChatMessage
from ..sources.paths import is_url, without_secrets
from ..tools import FileTools
from ..tools.collection import Collection
from . import terminal
from .collecting import Attached, collection_of
from .evidence import joined
from .loading import given_sources

Record = dict[str, Any]
"""A source, with its folder and options. It holds nothing secret."""

_OPTIONS = ("pages", "type", "language", "exclude", "gitignore")


class Explored:
    def __init__(self, arguments: Namespace, saved: Sequence[Record]) -> None:
        self._arguments = arguments
        self._attached: list[Attached] = []
        self._records: list[Record] = []
        self._saved = list(saved)
        """Those of an earlier process that have not been opened yet."""
        self._tools: FileTools | None = None
        self._kept = (0, 0)

    def add(self, given: list[str], arguments: Namespace) -> list[str]:
        """Gives the names of the files."""
        self._attached.append(attached := Attached(given, arguments))
        self._records += [_record(source, arguments) for source in given]
        self._tools = None
        return [source.name or without_secrets(source.location) for source in attached.sources]

    def add_given(self) -> None:
        """Those of `ask`, which must have some by now."""
        if given := given_sources(self._arguments):
            self.add(given, self._arguments)
        if not self.has_any():
            raise InvalidInputError("--explore needs files: name a source, or pipe a file in.")

    def has_any(self) -> bool:
        return bool(self._attached or self._saved)

    def collection(self) -> Collection:
        if self._saved:
            self._reopen()
        return collection_of(self._attached, self._arguments.ocr)

    def tools(self) -> FileTools:
        self._tools = self._tools or FileTools(self.collection())
        return self._tools

    def keep(self) -> list[Record]:
        """After a turn: what a later process needs."""
        self._kept = len(self._attached), len(self._records)
        return list(self._records)

    def drop_new(self) -> None:
        """Those that were added since the last turn."""
        del self._attached[self._kept[0] :], self._records[self._kept[1] :]
        self._tools = None

    @staticmethod
    def note_account(reply: ChatMessage) -> None:
        """What an answer rests on, unless the files were simply sent."""
        if not (explored := reply.meta.get("explored")):
            return
        steps = explored["steps"]
        terminal.note(f"Explored in {steps} step{'s' * (steps != 1)}.")
        places = [Place(**place) for place in explored["places"]]
        terminal.note(f"Read: {joined(places)}." if places else "Read: no passage of the files.")
        for query in explored["queries"]:
            terminal.note(f"Query: {' '.join(query.split())}")
        for sentence in explored["not_read"]:
            terminal.note(sentence)

    def _reopen(self) -> None:
        """Files that are named now take the place of any that are gone."""
        again = {_location(record) for record in self._records}
        saved = [record for record in self._saved if _location(record) not in again]
        if gone := [why for record in saved if (why := _why_gone(record))]:
            if not self._attached:
                raise InvalidInputError(
                    f"This conversation explores {listed(gone)}. Name the files again to go on."
                )
            terminal.note(f"note: no longer explored: {listed(gone)}.")
        saved = [record for record in saved if not _why_gone(record)]
        groups: dict[str, list[Record]] = {}
        for record in saved:
            groups.setdefault(repr(record["options"]), []).append(record)
        earlier = [
            Attached(
                [_spelled(record) for record in group],
                Namespace(**vars(self._arguments) | group[0]["options"]),
            )
            for group in groups.values()
        ]
        self._attached[:0], self._records[:0] = earlier, saved
        self._saved, self._tools, self._kept = [], None, (len(earlier), len(saved))


def _record(given: str, arguments: Namespace) -> Record:
    if is_url(given):
        source, folder = without_secrets(given), None
        lacks = None if source == given.strip() else "secret"
    else:
        source, folder = given, os.getcwd()
        lacks = "content" if _is_stream(given) else None
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    return {"source": source, "folder": folder, "lacks": lacks, "options": options}


def _is_stream(path: str) -> bool:
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return path == "-" or path.startswith(("/dev/stdin", "/dev/fd/")) or is_special


def _location(record: Record) -> str:
    source: str = record["source"]
    if record["folder"] is None or source == "-":
        return source
    return os.path.normpath(os.path.join(record["folder"], source))


def _spelled(record: Record) -> str:
    """So that it means the same from here. From the same folder, its files keep their names."""
    source: str = record["source"]
    if record["folder"] in (None, os.getcwd()):
        return source
    path = os.path.join(record["folder"], source)
    return path if os.path.lexists(path) else os.path.join(glob.escape(record["folder"]), source)


def _why_gone(record: Record) -> str | None:
    if record["lacks"] == "content":
        return "standard input, which is not saved"
    if record["lacks"] == "secret":
        return f"{shown(record['source'])}, whose query or login is not saved"
    path = _spelled(record)
    if record["folder"] is None or os.path.exists(path) or any(glob.iglob(path, recursive=True)):
        return None
    return f"{shown(_location(record))}, which is gone"
