"""Waiting on asyncio's event loop."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import httpcore2

from ..cancelling import in_thread
from .runtime import WRITE_BYTES, Content, Lock, Runtime, keep_out_of_log

T = TypeVar("T")


@cache
def _warm_up_anyio() -> None:
    """Its first use loads its backend, which would stall the caller's loop. Call in a thread."""
    import anyio

    anyio.run(anyio.sleep, 0)


async def _keep_out_of_log(event: str, details: dict[str, Any]) -> None:
    keep_out_of_log(event, details)


class AsyncRuntime(Runtime):
    _trace = staticmethod(_keep_out_of_log)

    def __init__(self) -> None:
        import asyncio

        super().__init__()
        self._asyncio = asyncio
        self._turnstile = self.new_lock()

    def _owner(self) -> object:
        return self._asyncio.get_running_loop()

    def _has_ended(self, owner: Any) -> bool:
        return bool(owner.is_closed())

    def _pool(self, **options: Any) -> Any:
        _warm_up_anyio()
        return httpcore2.AsyncConnectionPool(**options)

    async def _stream(self, content: Content) -> AsyncIterator[bytes]:
        """Large bodies take turns, a piece to each round of the loop, however many there are."""
        for piece in content.slices(WRITE_BYTES):
            yield piece
            if content.size > WRITE_BYTES:
                async with self._turnstile():
                    await self._asyncio.sleep(0)

    async def _handle(self, pool: Any, request: httpcore2.Request) -> httpcore2.Response:
        return await pool.handle_async_request(request)  # type: ignore[no-any-return]

    def pieces(self, response: httpcore2.Response) -> AsyncGenerator[bytes]:
        return response.aiter_stream()

    async def close_response(self, response: httpcore2.Response) -> None:
        await response.aclose()

    async def close(self) -> None:
        for pool in self._take_pools(lambda owner: owner is self._owner()):
            await pool.aclose()

    async def sleep(self, seconds: float) -> None:
        await self._asyncio.sleep(seconds)

    async def work(self, function: Callable[[], T]) -> T:
        return await in_thread(function)

    async def as_completed(
        self, calls: Sequence[Callable[[], Awaitable[T]]], at_once: int
    ) -> AsyncGenerator[tuple[int, T]]:
        asyncio, waiting = self._asyncio, enumerate(calls)
        running: dict[Any, int] = {}
        try:
            while True:
                for index, call in islice(waiting, at_once - len(running)):
                    running[asyncio.ensure_future(call())] = index
                if not running:
                    return
                ended, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in ended:
                    yield running.pop(task), task.result()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _lock(self) -> Lock:
        return self._asyncio.Lock()
