"""HTTP for downloads and model calls, blocking or on asyncio, behind one interface.

Whatever talks to a server is written once, as a coroutine over a `Runtime`. A `BlockingRuntime`
never suspends, so `finish` runs such a coroutine to its end without an event loop.
"""

from .blocking import BlockingRuntime, finish
from .on_asyncio import AsyncRuntime
from .proxies import proxy_for
from .retries import backoff, retry_after
from .runtime import Content, NetworkError, Response, Runtime

__all__ = [
    "AsyncRuntime",
    "BlockingRuntime",
    "Content",
    "NetworkError",
    "Response",
    "Runtime",
    "backoff",
    "finish",
    "proxy_for",
    "retry_after",
]
