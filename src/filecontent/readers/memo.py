"""Results that are kept with their file, in bounded memory."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

_ENTRY_BYTES = 1024


class Memo(Generic[T]):
    """No result may refer to the payload that remembers the memo.

    It has no lock for a fork to inherit: at worst, threads that race work a result out twice.
    """

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[T, int]] = {}

    def get(self, key: Hashable) -> T | None:
        if entry := self._entries.pop(key, None):
            self._entries[key] = entry
        return entry[0] if entry else None

    def keep(self, key: Hashable, result: T, size: int) -> None:
        self._entries[key] = result, size + _ENTRY_BYTES

    def trim(self, room: int) -> None:
        """Forget all but the most recently used results that fit in so many bytes."""
        for key, (_, size) in reversed(self._entries.copy().items()):
            room -= size
            if room < 0:
                self._entries.pop(key, None)
