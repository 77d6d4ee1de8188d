"""The ids that providers gave to uploaded files."""

from __future__ import annotations

from .conversations import Store
from .database import Database
from .on_asyncio import AsyncStore


class UploadLedger:
    """The uploads of one endpoint and key, in a store or else in memory."""

    def __init__(self, store: Store | AsyncStore | None, owner: str) -> None:
        self._place = store or Database(None)
        self._owner = owner

    @property
    def _database(self) -> Database:
        """Not asked for before it is needed, since that opens an `AsyncStore`."""
        return self._place if isinstance(self._place, Database) else self._place.database

    def find(self, sha256: str, valid_at: float) -> str | None:
        found = self._ids("AND sha256 = ? AND expires_at > ?", sha256, valid_at)
        return next(iter(found), None)

    def all(self) -> list[str]:
        return self._ids("")

    def _ids(self, condition: str, *values: object) -> list[str]:
        with self._database.transaction() as db:
            query = f"SELECT file_id FROM uploads WHERE owner = ? {condition}"
            return [row[0] for row in db.execute(query, (self._owner, *values))]

    def add(self, sha256: str, file_id: str, expires_at: float) -> None:
        with self._database.transaction(writing=True) as db:
            row = (self._owner, file_id, sha256, expires_at)
            db.execute("INSERT OR REPLACE INTO uploads VALUES (?, ?, ?, ?)", row)

    def remove(self, file_id: str) -> None:
        with self._database.transaction(writing=True) as db:
            db.execute(
                "DELETE FROM uploads WHERE owner = ? AND file_id = ?", (self._owner, file_id)
            )
