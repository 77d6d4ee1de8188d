"""A model behind a server."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from struct import error as struct_error

from ..errors import ProviderError
from ..fit import Profile, profile_of
from ..network import NetworkError
from ..providers.headers import checked_headers
from ..request import FittedRequest
from ..wire import Failure, Json
from .server import Server


class BrokenStream(Exception):
    """A stream failed after it began."""


class RemoteModel:
    def __init__(self, name: str, server: Server) -> None:
        self._name = name
        self._server = server
        self._provider = provider = server.endpoint.provider
        self._wire = provider.wire
        is_own = server.endpoint.is_vendors_own or not provider.is_imitated
        self.assumed_profile = profile_of(provider.name if is_own else "compatible", name)
        self.probe = None if is_own and provider.probe == "imitation" else provider.probe

    @property
    def may_read_pdfs(self) -> bool:
        """Whether the server's answer could spare a document its conversion."""
        return self.probe == "openrouter"

    async def profile(self) -> Profile | None:
        """What the server says that its model accepts; None if it should be asked again."""
        from .probe import PROBES

        return await PROBES[str(self.probe)](self._server, self._name, self.assumed_profile)

    async def response(self, request: FittedRequest) -> Json:
        url = self._server.endpoint.url(self._wire.path(self._name, stream=False))
        headers = self._headers(request)
        reply = await self._server.json("POST", url, request.body, headers, timeout=request.timeout)
        return self._checked(reply)

    async def events(self, request: FittedRequest) -> AsyncGenerator[Json]:
        url = self._server.endpoint.url(self._wire.path(self._name, stream=True))
        framing = self._wire.framing()
        headers = self._headers(request)
        async with await self._server.open(url, request.body, headers, request.timeout) as response:
            try:
                async for piece in response:
                    for event in framing.events(piece) if piece else ():
                        yield self._checked(event)
                for event in framing.events(b""):
                    yield self._checked(event)
            except NetworkError as cause:
                raise BrokenStream(str(cause)) from None
            except (ValueError, LookupError, struct_error):
                raise BrokenStream("the stream was cut off or garbled") from None

    def _headers(self, request: FittedRequest) -> dict[str, str]:
        if not request.extra_headers:
            return request.headers()
        extra = checked_headers(request.extra_headers)
        self._server.hide(extra)
        return request.headers() | extra

    def _checked(self, event: Json) -> Json:
        if not isinstance(event, dict):
            raise ProviderError(f"{self._provider.name} sent something that is not a reply.")
        if failure := Failure.within(event):
            raise self._server.error(failure, failure.retry_delay)
        return event
