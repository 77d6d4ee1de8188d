"""The SQLite file of a store: creating it, recognising it, and transactions on it."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..errors import StoreError, shown

APPLICATION_ID = int.from_bytes(b"FCnt")
FORMAT_VERSION = 1

_TABLES = """
CREATE TABLE files (sha256 TEXT NOT NULL UNIQUE, checksum TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE conversations (
    name TEXT NOT NULL UNIQUE, checksum TEXT NOT NULL, messages BLOB NOT NULL
);
CREATE TABLE holdings (name TEXT, sha256 TEXT, PRIMARY KEY (sha256, name)) WITHOUT ROWID;
CREATE INDEX holdings_by_name ON holdings (name);
CREATE TABLE uploads (
    owner TEXT, file_id TEXT, sha256 TEXT NOT NULL, expires_at REAL NOT NULL,
    PRIMARY KEY (owner, file_id)
) WITHOUT ROWID
"""
_WAIT_SECONDS = 60
# Closing any descriptor of a file drops the process's POSIX locks on it, SQLite's included.
_creating = threading.Lock()


class Database:
    def __init__(self, path: str | None) -> None:
        """In memory if `path` is None."""
        self._path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._process = os.getpid()
        with self.transaction():
            pass

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """All that is done inside takes effect, or none of it."""
        if self._process != os.getpid():  # neither may be used across a fork
            self._lock, self._connection, self._process = threading.RLock(), None, os.getpid()
        with self._lock:
            try:
                connection = self._connection = self._connection or self._connect()
                with _atomic(connection, writing):
                    yield connection
            except (sqlite3.Error, OSError) as error:
                raise self.error(getattr(error, "strerror", None) or str(error)) from None
            except UnicodeDecodeError:  # SQLite's message quotes the damaged bytes
                raise self.error("the database is damaged") from None

    def error(self, cause: str) -> StoreError:
        return StoreError(f"The store {shown(self._path or 'in memory')}: {cause}.")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _connect(self) -> sqlite3.Connection:
        if self._path:
            os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
            with _creating, suppress(FileExistsError):
                os.close(os.open(self._path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            if os.path.exists(f"{self._path}-wal"):  # a writer would fold another's log into it
                uri = f"{Path(self._path).as_uri()}?mode=ro"
                with closing(sqlite3.connect(uri, uri=True)) as reader:
                    self._is_new(reader)
        connection = sqlite3.connect(
            self._path or ":memory:",
            timeout=_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            self._check_or_create(connection)
            connection.execute("PRAGMA secure_delete = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_or_create(self, connection: sqlite3.Connection) -> None:
        try:
            with _atomic(connection, writing=False):
                is_new = self._is_new(connection)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                raise self.error("this file is not a filecontent store") from None
            raise
        if not is_new:
            return
        if self._path:
            os.chmod(self._path, 0o600)
        connection.execute("PRAGMA page_size = 16384")
        connection.execute("PRAGMA auto_vacuum = FULL")  # so that deleting gives the space back
        with _atomic(connection, writing=True):
            if not _pragma(connection, "application_id"):  # another process may have been first
                for statement in _TABLES.split(";"):
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _is_new(self, connection: sqlite3.Connection) -> bool:
        kind, version = _pragma(connection, "application_id"), _pragma(connection, "user_version")
        if kind == APPLICATION_ID and version > FORMAT_VERSION:
            raise self.error(
                f"its format, version {version}, is newer than this release reads "
                f"({FORMAT_VERSION}); upgrade filecontent"
            )
        if kind == APPLICATION_ID:
            return False
        # SQLite takes a file of one byte for an empty database.
        is_one_byte = self._path is not None and os.path.getsize(self._path) == 1
        if kind or version or is_one_byte or _has_tables(connection):
            raise self.error("this file is not a filecontent store")
        return True


def _has_tables(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master").fetchone())


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


@contextmanager
def _atomic(connection: sqlite3.Connection, writing: bool) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")
