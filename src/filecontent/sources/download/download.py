"""A download that is safe to start from a URL that someone else chose."""

from __future__ import annotations

import socket
import time
from collections.abc import Mapping
from io import BytesIO

import httpx2

from ... import limits
from ...data.payload import Payload
from ...errors import BlockedAddressError, DownloadError, InvalidInputError, byte_size, shown
from ...network import (
    AsyncRuntime,
    NetworkError,
    Response,
    Runtime,
    backoff,
    finish,
    proxy_for,
    retry_after,
)
from ...telemetry.log import log
from ...telemetry.spans import Span
from ..paths import check_name
from . import naming
from .addresses import is_local_name, is_public
from .deadline import DeadlineRuntime
from .share_links import direct_url

Downloaded = tuple[Payload, str | None, str | None]
"""The bytes, their type and their name."""

_REDIRECTS = {301, 302, 303, 307, 308}
_MAY_PASS = {408, 425, 429, 500, 502, 503, 504}


class Download:
    """One run of `FileContent.from_url`, which documents the arguments."""

    def __init__(
        self,
        url: str,
        timeout: float,
        retry_attempts: int,
        filename: str | None,
        headers: Mapping[str, str] | None,
        max_bytes: int | None,
        allow_private: bool,
    ) -> None:
        check_name(filename)
        if not (isinstance(timeout, int | float) and timeout < 10**6):
            raise InvalidInputError("A download's timeout is a number of seconds, under a million.")
        given = str(_checked_url(str(url).strip()))
        self._url = _checked_url(direct_url(given))
        # Whatever stands behind a Google share link, a web page is not it.
        self._page_is_login = str(self._url) != given and self._url.host.endswith(".google.com")
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._retry_attempts = retry_attempts
        self._filename = filename
        self._headers = {name.lower(): str(value) for name, value in (headers or {}).items()}
        if self._url.userinfo:
            login = f"{self._url.username}:{self._url.password}".encode()
            self._headers.setdefault("authorization", "Basic " + Payload(login).base64)
        self._max_bytes = limits.MAX_FILE_BYTES if max_bytes is None else max_bytes
        self._allow_private = allow_private

    def run(self) -> Downloaded:
        with Span("download", kind="CLIENT") as span:
            try:
                return finish(self._with_retries(DeadlineRuntime(self._deadline), span))
            except (TimeoutError, NetworkError, DownloadError) as error:
                raise self._explained(error) from None

    async def run_async(self) -> Downloaded:
        import asyncio

        with Span("download", kind="CLIENT") as span:
            try:
                async with asyncio.timeout(self._timeout):
                    return await self._with_retries(AsyncRuntime(), span)
            except (TimeoutError, NetworkError, DownloadError) as error:
                raise self._explained(error) from None

    def _explained(self, error: Exception) -> DownloadError:
        cause = str(error)
        if isinstance(error, TimeoutError) or time.monotonic() >= self._deadline:
            cause = f"it timed out at the deadline of {self._timeout:g} s (timeout)"
        kind = type(error) if isinstance(error, DownloadError) else DownloadError
        return kind(f"Cannot download {_without_secrets(self._url)}: {cause}.")

    async def _with_retries(self, runtime: Runtime, span: Span) -> Downloaded:
        span.describe(lambda: {"server.address": self._url.host, "http.request.method": "GET"})
        failures = 0
        try:
            while True:
                try:
                    payload, mime_type, name = await self._follow_redirects(runtime)
                    break
                except NetworkError as error:
                    failures += 1
                    wait = backoff(failures) if error.wait is None else error.wait
                    in_time = time.monotonic() + wait < self._deadline
                    if not (error.may_pass and in_time and failures <= self._retry_attempts):
                        raise
                log.info("A download failed: retry %d in %.1f s", failures, wait)
                await runtime.sleep(wait)
        finally:
            await runtime.close()
        log.info("Downloaded %s (%s)", shown(name or ""), byte_size(payload.size))
        facts = {"file.name": name, "file.mime_type": mime_type, "file.size": payload.size}
        span.describe(lambda: facts | {"file.sha256": payload.sha256})
        return payload, mime_type, name

    async def _follow_redirects(self, runtime: Runtime) -> Downloaded:
        url, at_home = self._url, True
        names: list[str | None] = []
        for _ in range(limits.MAX_REDIRECTS + 1):
            names.append(naming.name_from_path(url.raw_path.decode().partition("?")[0]))
            # Once a redirect has left the origin, others choose the way, even if it leads back.
            at_home = at_home and _is_same_site(self._url, url)
            async with await self._get(runtime, url, self._headers if at_home else {}) as response:
                if response.status in _REDIRECTS and "location" in response.headers:
                    url = _checked_url(response.headers["location"], url)
                    continue
                _check_status(response)
                payload = await self._read(response)
            return await runtime.work(lambda: self._identified(payload, names, response))  # noqa: B023
        raise DownloadError(f"it redirects more than {limits.MAX_REDIRECTS} times")

    async def _get(self, runtime: Runtime, url: httpx2.URL, headers: dict[str, str]) -> Response:
        url = url.copy_with(userinfo=b"", fragment=None)
        host = url.raw_host.decode()
        proxy = await runtime.work(lambda: proxy_for(str(url)))  # a system's rules may look it up
        addresses = await runtime.work(lambda: self._addresses(host, bool(proxy)))
        headers = {
            "accept": "*/*",
            "accept-encoding": "gzip",
            "host": url.netloc.decode(),
            **headers,
        }
        if proxy:  # it makes the connection, and may admit hosts by name only
            return await runtime.send("GET", str(url), headers, timeout=self._timeout, proxy=proxy)
        # By address, since a second lookup could give another than the one that was checked.
        while True:
            pinned = str(url.copy_with(host=addresses.pop(0)))
            timeout = self._timeout
            try:
                return await runtime.send("GET", pinned, headers, timeout=timeout, server_name=host)
            except NetworkError as error:
                if error.connected or not addresses:
                    raise

    def _addresses(self, host: str, proxied: bool) -> list[str]:
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            if not proxied:  # behind a proxy, often only the proxy can look names up
                may_pass = getattr(error, "errno", None) == socket.EAI_AGAIN
                raise NetworkError(f"the host {host} was not found", may_pass=may_pass) from None
            found = []
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        public = all(map(is_public, addresses)) if addresses else not is_local_name(host)
        if not (public or self._allow_private):
            raise BlockedAddressError(
                f"{host} is a private, loopback or link-local address; "
                "pass allow_private=True (--allow-private) if you trust this URL"
            )
        return addresses

    async def _read(self, response: Response) -> Payload:
        too_large = DownloadError(f"it is larger than {byte_size(self._max_bytes)} (max_bytes)")
        encoding = response.headers.get("content-encoding", "identity").lower()
        length = response.headers.get("content-length", "")
        if encoding == "identity" and length.isdecimal() and int(length) > self._max_bytes:
            raise too_large
        if encoding in ("br", "zstd"):
            raise DownloadError(f"the server compressed it with {encoding}, though not asked to")
        decoding = {"content-encoding": encoding.removeprefix("x-")}
        whole = BytesIO()
        try:
            async for piece in httpx2.Response(
                200, headers=decoding, content=response
            ).aiter_bytes():
                if whole.tell() + len(piece) > self._max_bytes:
                    raise too_large
                whole.write(piece)
        except httpx2.DecodingError:
            raise DownloadError("its compressed body is damaged") from None
        if not whole.tell():
            raise DownloadError("the server sent an empty file")
        return Payload(whole.getvalue())

    def _identified(
        self, payload: Payload, names: list[str | None], response: Response
    ) -> Downloaded:
        """`names` has the end of each URL on the way."""
        name = (
            self._filename
            or naming.name_from_header(response.headers.get("content-disposition", ""))
            or naming.better_name(names[0], names[-1])
        )
        mime_type = naming.type_of(payload, name, [self._filename, *names], response.headers)
        if (
            self._page_is_login
            and mime_type == "text/html"
            and "content-disposition" not in response.headers
        ):
            raise DownloadError("the server sent a web page, not the file; it may not be shared")
        return payload, mime_type, name


def _checked_url(text: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        url = base.join(text) if base else httpx2.URL(text)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    what = "it redirects to something that is" if base else "This is"
    raise BlockedAddressError(f"{what} not a valid http or https URL")


def _is_same_site(first: httpx2.URL, other: httpx2.URL) -> bool:
    """The same origin, or its upgrade from http to https."""
    upgrade = (first.scheme, first.port, other.scheme) == ("http", None, "https")
    return first.netloc == other.netloc and (first.scheme == other.scheme or upgrade)


def _without_secrets(url: httpx2.URL) -> str:
    path = url.raw_path.decode().partition("?")[0].partition(";")[0]
    return f"{url.scheme}://{url.netloc.decode()}{path[:200]}"


def _check_status(response: Response) -> None:
    cause = (
        f"the server answered {response.status} {httpx2.codes.get_reason_phrase(response.status)}"
    )
    if response.status in _MAY_PASS:
        busy = NetworkError(cause.strip())
        busy.wait = retry_after(response.headers)
        raise busy
    if response.status == httpx2.codes.PARTIAL_CONTENT or not 200 <= response.status < 300:
        raise DownloadError(cause.strip())
