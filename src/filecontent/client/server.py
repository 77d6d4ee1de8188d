"""Requests to a provider's server: authorised, retried where that may help, with safe errors."""

from __future__ import annotations

import math
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, TypeVar

import orjson

from ..data.surrogates import leniently_parsed
from ..errors import AuthenticationError, ProviderError, RateLimitError, byte_size
from ..network import Content, NetworkError, Response, Runtime, backoff, proxy_for, retry_after
from ..providers import Endpoint
from ..providers.headers import KEY_HEADERS, secrets_in
from ..telemetry.log import log
from ..wire import Failure, Json
from . import pace

if TYPE_CHECKING:
    from .signing import AwsSigner

T = TypeVar("T")

_LONGEST_WAIT = 120
_PASSING_SECRETS = 1024
"""How many tokens, signatures and headers of recent requests are kept out of errors."""
_AUTHORISING = KEY_HEADERS | {"x-amz-security-token"}
_JSON = {"content-type": "application/json"}


class Server:
    def __init__(
        self, endpoint: Endpoint, runtime: Runtime, timeout: float | None, max_retries: int
    ) -> None:
        self.endpoint = endpoint
        self.runtime = runtime
        self._timeout = timeout
        self._max_retries = max_retries
        self._headers = endpoint.headers()
        # None for a server on this machine, so that its files stay here.
        self._proxy = None if endpoint.is_loopback else proxy_for(endpoint.origin)
        self._secrets = endpoint.secrets(self._proxy)
        self._passing_secrets: deque[str] = deque(maxlen=_PASSING_SECRETS)
        self._quiet_until = 0.0
        self._signer: AwsSigner | None = None
        if endpoint.provider.without_key == "sign for AWS" and not endpoint.has_key:
            from . import signing

            self._signer = signing.AwsSigner(endpoint.host)

    async def json(
        self,
        method: str,
        url: str,
        content: Content | None = None,
        headers: Mapping[str, str] = _JSON,
        *,
        once: bool = False,
        timeout: float | None = None,
    ) -> Json:
        read = self._json_of
        return await self.request(method, url, content, headers, read, once=once, timeout=timeout)

    async def _json_of(self, response: Response) -> Json:
        async with response:
            body = await response.read()
        with suppress(orjson.JSONDecodeError):
            if isinstance(data := leniently_parsed(body or b"{}"), dict):
                return data
        problem = f"{self.endpoint.origin} did not answer with JSON: check the base URL."
        raise ProviderError(problem, response.status)

    async def open(
        self, url: str, content: Content, headers: Mapping[str, str], timeout: float | None
    ) -> Response:
        """POST, and give the response with its body still to be read."""

        async def unread(response: Response) -> Response:
            return response

        return await self.request("POST", url, content, headers, unread, timeout=timeout)

    async def request(
        self,
        method: str,
        url: str,
        content: Content | None,
        headers: Mapping[str, str],
        read: Callable[[Response], Awaitable[T]],
        *,
        once: bool = False,
        timeout: float | None = None,
    ) -> T:
        """`read` of the first successful response. Without a `timeout`, the client's holds."""
        batch = pace.current.get()
        with batch.under_way if batch else nullcontext():
            return await self._retried(method, url, content, headers, read, once, timeout)

    async def _retried(
        self,
        method: str,
        url: str,
        content: Content | None,
        headers: Mapping[str, str],
        read: Callable[[Response], Awaitable[T]],
        once: bool,
        timeout: float | None,
    ) -> T:
        failures = 0
        while True:
            await self._wait_for_turn(url)
            failures += 1
            wait: float | None = None
            try:
                response = await self._send(method, url, content, headers, timeout)
                if 200 <= response.status < 300:
                    return await read(response)
                async with response:
                    body = await response.read()
                failure = Failure.of_response(response.status, response.headers, body)
                wait = failure.retry_delay or retry_after(response.headers)
                error, may_pass = self.error(failure, wait), self._may_pass(failure, response)
            except NetworkError as cause:
                error, may_pass = self._unanswered(cause, content), cause.may_pass
            wait = backoff(failures) if wait is None else wait
            if may_pass and wait <= _LONGEST_WAIT and isinstance(error, RateLimitError):
                # The limit is the key's, so every request on this client waits.
                self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
            if once or not may_pass or failures > self._max_retries or wait > _LONGEST_WAIT:
                raise error
            fault = f"answered {error.status}" if error.status else "did not answer"
            retry = f"retry {failures} of {self._max_retries}"
            log.info("%s %s: %s in %.1f s", self.endpoint.host, fault, retry, wait)
            if not isinstance(error, RateLimitError):
                await self._sleep(wait)

    async def _wait_for_turn(self, url: str) -> None:
        while True:
            quiet_until = self._quiet_until
            if (pause := quiet_until - time.monotonic()) > 0:
                log.info("Waiting %.1f s for the rate limit of %s", pause, self.endpoint.host)
                await self._sleep(pause)
            if (batch := pace.current.get()) and batch.chat_path in url:
                batch.wait_for_turn()
            if self._quiet_until == quiet_until:  # else another request met the limit meanwhile
                return

    async def _sleep(self, seconds: float) -> None:
        if batch := pace.current.get():
            batch.sleep(seconds)
        else:
            await self.runtime.sleep(seconds)

    async def _send(
        self,
        method: str,
        url: str,
        content: Content | None,
        headers: Mapping[str, str],
        timeout: float | None,
    ) -> Response:
        passing: dict[str, str] = {}
        if authorise := self.endpoint.authorise:
            passing = {k: v for k, v in (await self.runtime.work(authorise)).items() if v}
        elif signer := self._signer:
            body = content.slices() if content else ()
            passing = await self.runtime.work(lambda: signer.headers(method, url, body))
        if passing:
            self.hide({k: v for k, v in passing.items() if k in _AUTHORISING})
        fields = {**self._headers, **passing, **headers}
        timeout = self._timeout if timeout is None else timeout
        return await self.runtime.send(
            method, url, fields, content, timeout=timeout, proxy=self._proxy
        )

    def hide(self, headers: Mapping[str, str]) -> None:
        """Keep these headers' values out of errors."""
        known = self._passing_secrets
        known.extend([secret for secret in secrets_in(headers) if secret not in known])

    def _unanswered(self, cause: NetworkError, content: Content | None) -> ProviderError:
        # A server may hang up on a body past its limit before its 413 can be read.
        sent = content.size if content and cause.connected else 0
        size = f" of {byte_size(sent)}" if sent > 10**6 else ""
        return ProviderError(f"The request{size} to {self.endpoint.origin} failed: {cause}.")

    def _may_pass(self, failure: Failure, response: Response) -> bool:
        if advice := response.headers.get("x-should-retry"):
            return advice == "true"
        return (
            failure.status in self.endpoint.provider.wire.retried and not failure.is_out_of_credit
        )

    def error(self, failure: Failure, wait: float | None = None) -> ProviderError:
        """The exception for a failure, without secrets. Its `places` may quote the messages."""
        from .echoes import without_secrets

        secrets = [*self._secrets, *self._passing_secrets]
        said = without_secrets(failure.message, secrets) or "no reason given"
        status = "" if failure.status == 200 else f" {failure.status}"
        code = failure.code and without_secrets(failure.code, secrets)
        if code and not re.fullmatch(r"[\w.#-]+", code, re.ASCII):  # it may be a quotation
            code, said = None, f"{code}: {said}"
        name = self.endpoint.provider.name
        ours = f"{name} answered{status}{f' ({code})' if code else ''}: "
        message = ours + said
        error: ProviderError
        if failure.kind is AuthenticationError:
            endpoint = self.endpoint
            advice = "" if endpoint.has_key else f" (no key was sent: {endpoint.key_advice})"
            error = AuthenticationError(message + advice, failure.status, code)
        elif failure.kind is RateLimitError:
            error = RateLimitError(message, failure.status, code)
            error.retry_after, error.is_too_large = wait, failure.retry_delay == math.inf
        else:
            error = ProviderError(message, failure.status, code)
        error.quoted = str(error).removeprefix(ours)
        error.places = f"{without_secrets(failure.places, secrets)} {said}"
        return error
