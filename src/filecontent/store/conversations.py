"""Saved conversations, with each file's bytes kept once."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from sqlite3 import Connection, DatabaseError
from typing import Any, Self

from xxhash import xxh3_128, xxh3_128_hexdigest

from ..data.payload import Payload
from ..errors import InvalidInputError, InvalidTypeError, UnknownConversationError, shown
from ..messages.chat_message import ChatMessage
from . import records
from .database import Database


class Store:
    """Conversations in one SQLite file that only its owner can read.

    It is not encrypted. Threads and processes can share it. Each change is made whole or not at
    all, even if the process is killed or the disk is full.

    A message's `meta`, a file's `extra` and a tool's arguments must be JSON data, so a tuple or a
    date is refused. Damage raises a `StoreError`, and saving the damaged attachment again repairs
    it. A newer format, or a file that is not a store, is refused untouched.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(os.path.expanduser(path))
        self.database = Database(self.path)
        self._known_intact: set[str] = set()

    def save(self, name: str, messages: Sequence[ChatMessage]) -> None:
        """Make `messages` the conversation of this name."""
        self._write(name, messages, after_saved=False)

    def append(self, name: str, messages: Sequence[ChatMessage]) -> None:
        """Add to a conversation, or start it, without losing what others add meanwhile."""
        self._write(name, messages, after_saved=True)

    def load(self, name: str) -> list[ChatMessage]:
        """Returns a conversation's messages, or raises `UnknownConversationError`."""
        payloads: dict[str, Payload] = {}

        def payload_of(sha256: str, filename: str | None) -> Payload:
            if sha256 not in payloads:
                if (payload := self._read_file(db, sha256)) is None:
                    file = shown(filename or sha256)
                    raise self.database.error(f"the file {file} in {shown(name)} is damaged")
                payloads[sha256] = payload
            return payloads[sha256]

        with self.database.transaction() as db:
            if (saved := self._read_records(db, _checked(name))) is None:
                raise self._unknown(name)
            return records.decode(saved, payload_of)

    def names(self) -> list[str]:
        """The conversations' names, in alphabetical order."""
        with self.database.transaction() as db:
            return [row[0] for row in db.execute("SELECT name FROM conversations ORDER BY name")]

    def __contains__(self, name: str) -> bool:
        with self.database.transaction() as db:
            query = "SELECT 1 FROM conversations WHERE name = ?"
            return bool(db.execute(query, (_checked(name),)).fetchone())

    def delete(self, name: str) -> None:
        """Remove a conversation, and overwrite the files that no other holds."""
        with self.database.transaction(writing=True) as db:
            if not db.execute(
                "DELETE FROM conversations WHERE name = ?", (_checked(name),)
            ).rowcount:
                raise self._unknown(name)
            _release(db, name, _held(db, name))

    def close(self) -> None:
        """Closes the database file. A `with` block does this for you."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Store({self.path!r})"

    def _unknown(self, name: str) -> UnknownConversationError:
        return UnknownConversationError(f"There is no conversation called {shown(name)}.")

    def _write(self, name: str, messages: Sequence[ChatMessage], after_saved: bool) -> None:
        messages = list(messages) if isinstance(messages, Iterable) else [messages]
        if not all(isinstance(message, ChatMessage) for message in messages):
            raise InvalidTypeError("A conversation is a list of filecontent's ChatMessage objects.")
        new, payloads = records.encode(messages)
        with self.database.transaction(writing=True) as db:
            earlier = self._read_records(db, _checked(name)) if after_saved else None
            text = records.dumps([*(earlier or ()), *new])
            row = (_checked(name), xxh3_128_hexdigest(text), text)
            db.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?)", row)
            held = _held(db, name)
            self._known_intact -= payloads.keys() - held  # a new holder gets a fresh check
            for sha256, payload in payloads.items():
                self._write_file(db, sha256, payload)
            added = [(name, sha256) for sha256 in payloads.keys() - held]
            db.executemany("INSERT INTO holdings VALUES (?, ?)", added)
            if not after_saved:
                _release(db, name, held - payloads.keys())
        self._known_intact.update(payloads)

    def _read_records(self, db: Connection, name: str) -> list[Any] | None:
        query = "SELECT checksum, CAST(messages AS BLOB) FROM conversations WHERE name = ?"
        if (row := db.execute(query, (name,)).fetchone()) is None:
            return None
        if xxh3_128_hexdigest(row[1]) != row[0]:
            raise self.database.error(f"the conversation {shown(name)} is damaged")
        return list(json.loads(row[1]))

    def _write_file(self, db: Connection, sha256: str, payload: Payload) -> None:
        """Unless it is there. A copy that turns out to be damaged is replaced."""
        if _file_row(db, sha256) and (sha256 in self._known_intact or self._read_file(db, sha256)):
            return
        checksum = xxh3_128()
        for piece in payload.slices():
            checksum.update(piece)
        row = (sha256, checksum.hexdigest(), payload.size)
        added = db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, zeroblob(?))", row)
        with db.blobopen("files", "data", added.lastrowid or 0) as blob:
            for piece in payload.slices():
                blob.write(piece)

    def _read_file(self, db: Connection, sha256: str) -> Payload | None:
        """None if it is missing or damaged. The checksum is ten times quicker than the hash."""
        self._known_intact.discard(sha256)
        if (row := _file_row(db, sha256)) is None:
            return None
        try:
            with db.blobopen("files", "data", row[0], readonly=True) as blob:
                data = blob.read()
        except DatabaseError:
            return None
        if xxh3_128_hexdigest(data) != row[1]:
            return None
        self._known_intact.add(sha256)
        payload = Payload(data)
        payload.remember("sha256", lambda: sha256)
        return payload


def _checked(name: str) -> str:
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InvalidInputError("A conversation's name is one line of text.")
    return name


def _file_row(db: Connection, sha256: str) -> Any:
    return db.execute("SELECT rowid, checksum FROM files WHERE sha256 = ?", (sha256,)).fetchone()


def _held(db: Connection, name: str) -> set[str]:
    return {row[0] for row in db.execute("SELECT sha256 FROM holdings WHERE name = ?", (name,))}


def _release(db: Connection, name: str, hashes: set[str]) -> None:
    for sha256 in hashes:
        db.execute("DELETE FROM holdings WHERE name = ? AND sha256 = ?", (name, sha256))
        if not db.execute("SELECT 1 FROM holdings WHERE sha256 = ?", (sha256,)).fetchone():
            db.execute("DELETE FROM files WHERE sha256 = ?", (sha256,))
