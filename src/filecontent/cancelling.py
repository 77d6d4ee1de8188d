"""Work in a thread that learns when the task which waits for it has been cancelled."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """Ends a thread's work when nobody waits for it any more."""


async def in_thread(function: Callable[[], T]) -> T:
    import asyncio

    token = _cancelled.set(cancelled := Event())
    try:
        return await asyncio.to_thread(function)
    finally:
        cancelled.set()
        _cancelled.reset(token)


def stop_if_cancelled() -> None:
    if (cancelled := _cancelled.get()) and cancelled.is_set():
        raise Cancelled
