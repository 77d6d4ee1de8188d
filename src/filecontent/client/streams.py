"""A reply that is read as it arrives."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from typing import Self

from ..errors import IncompleteReplyError
from ..messages.chat_message import ChatMessage
from ..network import finish


class _Stream:
    def __init__(self, pieces: AsyncGenerator[str | ChatMessage]) -> None:
        self._pieces = pieces
        self._reply: ChatMessage | None = None
        self._has_begun = False

    @property
    def reply(self) -> ChatMessage:
        """The whole reply, once the stream has been read to its end."""
        if self._reply is None:
            raise IncompleteReplyError("There is no reply: the stream was not read to its end.")
        return self._reply

    async def _begin(self) -> None:
        """Fit the request, which the first piece, an empty one, stands for. Nothing is sent yet."""
        if not self._has_begun:
            self._has_begun = True
            await anext(self._pieces, None)

    async def _next(self) -> str | None:
        await self._begin()
        async for piece in self._pieces:
            if isinstance(piece, ChatMessage):
                self._reply = piece
            elif piece:
                return piece
        return None


class Stream(_Stream):
    """Iterate for the pieces of text. Leaving a `with` block early ends the request."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if (text := finish(self._next())) is None:
            raise StopIteration
        return text

    def close(self) -> None:
        """End the request, even if the reply has not all arrived."""
        finish(self._pieces.aclose())

    def __enter__(self) -> Self:
        finish(self._begin())
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncStream(_Stream):
    """`Stream` for `async for` and `async with`."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        if (text := await self._next()) is None:
            raise StopAsyncIteration
        return text

    async def aclose(self) -> None:
        """End the request, even if the reply has not all arrived."""
        await self._pieces.aclose()

    async def __aenter__(self) -> Self:
        await self._begin()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
