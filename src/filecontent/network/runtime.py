"""What sending a request takes, whichever way one waits."""

from __future__ import annotations

import os
import ssl
from abc import ABC, abstractmethod
from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import AbstractAsyncContextManager, contextmanager
from functools import cache
from typing import Any, Protocol, TypeVar
from urllib.parse import urlsplit

import httpcore2

from .proxies import parsed_proxy

T = TypeVar("T")
Lock = AbstractAsyncContextManager[object]

_CONNECT_SECONDS = 30
WRITE_BYTES = 1024**2  # smaller writes cost more calls, and larger ones more memory
_HTTP_ERRORS = (
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.TimeoutException,
    httpcore2.UnsupportedProtocol,
    ssl.SSLError,
)


class Content(Protocol):
    """A request body of known size that can be produced again for a retry."""

    @property
    def size(self) -> int: ...
    def slices(self, size: int = ...) -> Iterator[bytes]: ...


class NetworkError(Exception):
    """A connection failed. Callers turn this into an error of their own."""

    wait: float | None = None
    """The seconds that a busy server asked for."""

    def __init__(self, cause: str, *, may_pass: bool = True, connected: bool = True) -> None:
        super().__init__(cause)
        self.may_pass = may_pass
        self.connected = connected


@contextmanager
def _network_errors() -> Iterator[None]:
    """Library messages can quote headers, so only those about connecting are passed on."""
    try:
        yield
    except _HTTP_ERRORS as error:
        if isinstance(error, httpcore2.ConnectError | httpcore2.ConnectTimeout):
            cause = f"could not connect ({str(error) or 'timed out'})"
            raise NetworkError(cause, may_pass="SSL" not in cause, connected=False) from None
        if isinstance(error, httpcore2.TimeoutException):
            raise NetworkError("it timed out") from None
        if isinstance(error, httpcore2.ProxyError):
            raise NetworkError(f"the proxy refused ({error})", may_pass=False) from None
        if isinstance(error, httpcore2.LocalProtocolError | httpcore2.UnsupportedProtocol):
            raise NetworkError("the URL or a header is not valid HTTP", may_pass=False) from None
        raise NetworkError("the connection broke off") from None


def keep_out_of_log(event: str, details: dict[str, Any]) -> None:
    """A request's `trace` callback, which is handed what httpcore then logs at debug level.

    A redirect's headers hold a signed URL, and a failure can quote a key.
    """
    if event.endswith(("headers.complete", ".failed")):
        details.clear()


@cache
def _tls_context(certificate_file: str | None, certificate_folder: str | None) -> ssl.SSLContext:
    """Loading certificates takes longer than many requests. The arguments only key the cache."""
    return httpcore2.default_ssl_context()


class Response:
    """A response whose body is still to be read. Close it with `async with`."""

    def __init__(self, raw: httpcore2.Response, runtime: Runtime) -> None:
        self.status = raw.status
        self.headers = {name.decode().lower(): _header_text(value) for name, value in raw.headers}
        self._pieces = runtime.pieces(raw)
        self._raw = raw
        self._runtime = runtime

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        with _network_errors():
            return await anext(self._pieces)

    async def read(self) -> bytes:
        with _network_errors():
            return b"".join([piece async for piece in self._pieces])

    async def __aenter__(self) -> Response:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pieces.aclose()
        await self._runtime.close_response(self._raw)


def _header_text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1")


class Runtime(ABC):
    """Connections, sleep, locks and slow work."""

    _trace: Callable[[str, dict[str, Any]], object]

    def __init__(self) -> None:
        self._pools: dict[tuple[Any, bool, str | None], Any] = {}

    async def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        content: Content | None = None,
        *,
        timeout: float | None,
        proxy: str | None = None,
        server_name: str | None = None,
    ) -> Response:
        """Send a request and wait for the response's headers. `timeout` bounds each wait."""
        split = urlsplit(url)
        key = (self._owner(), split.scheme == "https", proxy)
        if key not in self._pools:
            self._take_pools(self._has_ended)
            self._pools.setdefault(key, await self.work(lambda: self._new_pool(*key[1:])))
        fields = {"host": split.netloc, "user-agent": "filecontent", **headers}
        if content is not None:
            fields["content-length"] = str(content.size)
        connect = min(timeout or _CONNECT_SECONDS, _CONNECT_SECONDS)
        timeouts = {"connect": connect, "read": timeout, "write": timeout}
        target = (split.path or "/") + (f"?{split.query}" if split.query else "")
        with _network_errors():
            request = httpcore2.Request(
                method,
                httpcore2.URL(
                    scheme=split.scheme,
                    host=split.hostname or "",
                    port=split.port,
                    target=target.encode(),
                ),
                headers=[(name.encode(), value.encode()) for name, value in fields.items()],
                content=None if content is None else self._stream(content),
                extensions={"timeout": timeouts, "sni_hostname": server_name, "trace": self._trace},
            )
            return Response(await self._handle(self._pools[key], request), self)

    def new_lock(self) -> Callable[[], Lock]:
        """A lock, used as `async with lock():`. Each owner gets its own."""
        locks: dict[object, Lock] = {}

        def of_owner() -> Lock:
            if (owner := self._owner()) not in locks:
                for ended in filter(self._has_ended, list(locks)):
                    locks.pop(ended, None)
                locks.setdefault(owner, self._lock())
            return locks[owner]

        return of_owner

    def _take_pools(self, is_owner: Callable[[Any], bool]) -> list[Any]:
        taken = (self._pools.pop(key, None) for key in list(self._pools) if is_owner(key[0]))
        return list(filter(None, taken))

    def _new_pool(self, secure: bool, proxy: str | None) -> Any:
        options: dict[str, Any] = {"max_connections": None, "keepalive_expiry": 20}
        if secure:
            locations = map(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR"))
            options["ssl_context"] = _tls_context(*locations)
        if proxy:
            options["proxy"] = parsed_proxy(proxy)
        return self._pool(**options)

    @abstractmethod
    def _owner(self) -> object:
        """The process or event loop that is running. No other may touch its connections."""

    @abstractmethod
    def _has_ended(self, owner: Any) -> bool: ...
    @abstractmethod
    def _pool(self, **options: Any) -> Any: ...
    @abstractmethod
    def _stream(self, content: Content) -> Any: ...
    @abstractmethod
    async def _handle(self, pool: Any, request: httpcore2.Request) -> httpcore2.Response: ...
    @abstractmethod
    def pieces(self, response: httpcore2.Response) -> AsyncGenerator[bytes]: ...
    @abstractmethod
    async def close_response(self, response: httpcore2.Response) -> None: ...
    @abstractmethod
    async def close(self) -> None: ...
    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def work(self, function: Callable[[], T]) -> T:
        """Call something that may take long, without stalling an event loop."""

    @abstractmethod
    def as_completed(
        self, calls: Sequence[Callable[[], Awaitable[T]]], at_once: int
    ) -> AsyncGenerator[tuple[int, T]]:
        """Each call's index and result. After an error no more begin, and none is left running."""

    @abstractmethod
    def _lock(self) -> Lock: ...
