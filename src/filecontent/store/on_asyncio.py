"""Saved conversations, for asyncio."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from threading import Lock
from typing import TYPE_CHECKING, Self, TypeVar

from ..messages.chat_message import ChatMessage
from .conversations import Store
from .database import Database

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")


class AsyncStore:
    """`Store` for asyncio. The file is opened by `async with`, or else by the first call.

    Calls take effect in the order in which they were made. One that is cancelled is dropped if it
    has not begun, and otherwise is finished before the next begins.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(os.path.expanduser(path))
        self._store: Store | None = None
        self._opening = Lock()
        self._threads: dict[int, Executor] = {}
        """By process, since a fork inherits no thread."""

    async def save(self, name: str, messages: Sequence[ChatMessage]) -> None:
        """Make `messages` the conversation of this name."""
        await self._in_turn(lambda: self._opened().save(name, messages))

    async def append(self, name: str, messages: Sequence[ChatMessage]) -> None:
        """Add to a conversation, or start it, without losing what others add meanwhile."""
        await self._in_turn(lambda: self._opened().append(name, messages))

    async def load(self, name: str) -> list[ChatMessage]:
        """Returns a conversation's messages, or raises `UnknownConversationError`."""
        return await self._in_turn(lambda: self._opened().load(name))

    async def names(self) -> list[str]:
        """The conversations' names, in alphabetical order."""
        return await self._in_turn(lambda: self._opened().names())

    async def contains(self, name: str) -> bool:
        """Stands for `name in store`, which cannot be awaited."""
        return await self._in_turn(lambda: name in self._opened())

    async def delete(self, name: str) -> None:
        """Remove a conversation, and the files that no other holds."""
        await self._in_turn(lambda: self._opened().delete(name))

    async def aclose(self) -> None:
        """Waits for the calls that are under way, and closes the database file."""
        await self._in_turn(lambda: self._store.close() if self._store else None)

    async def __aenter__(self) -> Self:
        await self._in_turn(self._opened)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __repr__(self) -> str:
        return f"AsyncStore({self.path!r})"

    @property
    def database(self) -> Database:
        """It may wait for the file, so it is not for the event loop's thread."""
        return self._opened().database

    def _opened(self) -> Store:
        with self._opening:
            self._store = self._store or Store(self.path)
            return self._store

    async def _in_turn(self, call: Callable[[], T]) -> T:
        """The thread ends when this store is collected."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        if (process := os.getpid()) not in self._threads:
            self._threads.setdefault(process, ThreadPoolExecutor(1, "filecontent-store"))
        return await asyncio.get_running_loop().run_in_executor(self._threads[process], call)
