"""One exchange with a model, from the caller's messages to the reply. Both clients run this."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, Any

from ..answers import unfenced
from ..data.media_types import names
from ..errors import (
    IncompleteReplyError,
    InvalidInputError,
    LostContentError,
    ProviderError,
    UnsupportedFileError,
    shown,
)
from ..fit import Profile
from ..messages.chat_message import ChatMessage
from ..network import Runtime
from ..providers import Endpoint, provider_of
from ..request import FittedRequest, resolve_profile
from ..telemetry.log import log
from ..telemetry.spans import Span
from ..tracing import attributes
from ..wire import Draft, Json
from ..wire.draft import FAILED
from .exchange import Exchange
from .remote import BrokenStream, RemoteModel
from .server import Server

if TYPE_CHECKING:
    from ..store import AsyncStore, Store
    from .embedded import EmbeddedModel
    from .recovery import Remedies
    from .uploads import Uploader

_ANY_CONTEXT = 2048
"""Tokens that every server has room for."""
_MOST_CONTINUATIONS = 8


class Session:
    def __init__(
        self,
        runtime: Runtime,
        model: str,
        base_url: str | None,
        api_key: str | Callable[[], str] | None,
        headers: Mapping[str, str],
        profile: Profile | str | None,
        timeout: float | None,
        max_retries: int,
        upload: bool,
        store: Store | AsyncStore | None,
    ) -> None:
        self.runtime = runtime
        self._model = model
        provider, name = provider_of(model)
        self._wire = provider.wire
        self._given = None if profile is None else resolve_profile(profile, model)
        self._profile = self._given
        """None until the model has been asked."""
        self._asking = runtime.new_lock()
        self._times_asked = 0
        self._retries = max_retries
        self._upload = upload and provider.files is not None
        self._store = store
        self._uploader: Uploader | None = None
        self._server: Server | None = None
        self._backend: RemoteModel | EmbeddedModel
        if provider.is_embedded:
            from . import embedded

            if base_url:
                raise InvalidInputError(
                    'The embedded model has no base URL: name another, such as "openai-chat/NAME".'
                )
            self._backend = embedded.EmbeddedModel(name, runtime)
            return
        endpoint = Endpoint(provider, name, base_url, api_key, headers)
        self._server = Server(endpoint, runtime, timeout, max_retries)
        self._backend = RemoteModel(name, self._server)
        if not self._backend.probe:
            self._profile = self._given or self._backend.assumed_profile
        elif self._given and self._may_be_cut(self._given):
            self._profile = None
        if self._upload:
            self._uploads(self._server)

    def _may_be_cut(self, profile: Profile) -> bool:
        """Whether the server may be an Ollama that cuts what passes its context."""
        is_guarded = profile.context_tokens or self._wire.counts_context
        return not is_guarded and names.PDF not in profile.types

    def _uploads(self, server: Server) -> Uploader:
        from . import uploads

        self._uploader = self._uploader or uploads.Uploader(server, self._store)
        return self._uploader

    async def delete_uploads(self) -> int:
        return await self._uploads(self._server).delete_all() if self._server else 0

    async def converse(
        self, messages: list[ChatMessage], params: Mapping[str, Any], stream: bool
    ) -> AsyncGenerator[str | ChatMessage]:
        """The pieces of text as they arrive, if `stream`, and last the whole reply.

        A stream's first piece is empty: the request has been fitted, and is not yet sent.
        """
        with Span(f"chat {self._model.partition('/')[2]}", kind="CLIENT") as span:
            exchange = Exchange(messages, params, stream, span, self._fitted)
            host = self._server.endpoint.base if self._server else None
            span.describe(
                lambda: attributes.of_call(self._model, host, exchange.messages, params, stream)
            )
            request = await exchange.fitted()
            if stream:
                yield ""
            draft, remedies, continuations = Draft(), None, 0
            while True:
                try:
                    async with aclosing(self._received(request, exchange, draft)) as pieces:
                        async for piece in pieces:
                            yield piece
                except BrokenStream as cause:
                    if not draft.finish_reason:  # else only the token counts were still to come
                        raise self._incomplete(draft, request, str(cause)) from None
                except ProviderError as error:
                    remedies = remedies or self._remedies(exchange)
                    said = await remedies.take_out_echoes(error, request)
                    if draft.text or draft.calls or continuations:
                        raise self._incomplete(draft, request, str(error)) from None
                    draft, request = Draft(), await remedies.next_request(error, said, request)
                    continue
                more = self._wire.continuation(draft)
                if more is None or continuations == _MOST_CONTINUATIONS:
                    break
                continuations += 1
                log.info("%s paused its reply: asking it to go on", self._model)
                draft.finish_reason = None
                request = await exchange.fitted_with(more)
            if request.prompts_schema and draft.text:
                draft.text = [unfenced("".join(draft.text))]
            reply = self._reply(draft, request)
            if reply.meta["finish_reason"] == FAILED:
                raise self._incomplete(draft, request, _why_unfinished(draft))
            if stream and request.prompts_schema and reply.text:
                yield reply.text
            span.describe(lambda: attributes.of_reply(reply))
            ending, usage = reply.meta["finish_reason"], reply.meta.get("usage")
            log.debug("%s replied: finish %s, usage %s", self._model, ending, usage)
        yield reply

    async def _received(
        self, request: FittedRequest, exchange: Exchange, draft: Draft
    ) -> AsyncGenerator[str]:
        """Send the request and read its answer into the draft. A stream gives its new text.

        JSON that only the prompt asks for is held back, since a code fence may have to come off.
        """
        if self._upload and self._uploader:
            await self._uploader.complete(request)
        log.debug("Sending %d bytes to %s", request.body.size, self._model)
        exchange.span.describe(lambda: attributes.of_files(request.report, request.attachments))
        if isinstance(self._backend, RemoteModel) and not exchange.stream:
            self._read(self._wire.read, await self._backend.response(request), draft)
            return
        async with aclosing(self._backend.events(request)) as events:
            async for event in events:
                seen = len(draft.text)
                self._read(self._wire.read_event, event, draft)
                if exchange.stream and len(draft.text) > seen and not request.prompts_schema:
                    yield "".join(draft.text[seen:])

    def _remedies(self, exchange: Exchange) -> Remedies:
        from . import recovery  # its patterns take time to compile, and few calls fail

        return recovery.Remedies(exchange, self._wire, self.runtime, self._uploader, self._retries)

    async def _fitted(self, exchange: Exchange) -> FittedRequest:
        backend = self._backend
        if not (self._profile or self._wire.counts_context) and isinstance(backend, RemoteModel):
            # A short text suits any model, so an unknown server need not be asked about it.
            with suppress(UnsupportedFileError, LostContentError):
                request = await self._fit(exchange, self._given or backend.assumed_profile)
                is_readable = self._given or not (
                    request.attachments if backend.may_read_pdfs else request.media()
                )
                if (
                    is_readable
                    and await self.runtime.work(lambda: request.tokens.most) < _ANY_CONTEXT
                ):
                    return request
        return await self._fit(exchange, await self.profile())

    async def profile(self) -> Profile:
        """What the model accepts. A server that can tell is asked, once."""
        return self._profile or await self._asked_profile()

    async def _asked_profile(self) -> Profile:
        asked_before = self._times_asked
        async with self._asking():
            if not self._profile and self._times_asked == asked_before:  # else another just did
                said, given = await self._backend.profile(), self._given
                self._times_asked += 1
                if said and given:
                    said = given.replace(
                        context_tokens=said.context_tokens, refuses_overflow=said.refuses_overflow
                    )
                self._profile = said
        return self._profile or self._given or self._backend.assumed_profile

    async def _fit(self, exchange: Exchange, profile: Profile) -> FittedRequest:
        def fit() -> FittedRequest:
            return FittedRequest(
                exchange.messages,
                self._model,
                profile,
                exchange.params,
                stream=exchange.stream,
                upload=self._upload,
                refused=exchange.refused,
                aim=exchange.aim,
                parent=exchange.span,
            )

        exchange.context_tokens = profile.context_tokens
        return await self.runtime.work(fit)

    def _read(self, read: Callable[[Json, Draft], None], data: Json, draft: Draft) -> None:
        try:
            read(data, draft)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ProviderError(f"The reply of {self._model} is not in its API's format.") from None

    def _reply(self, draft: Draft, request: FittedRequest) -> ChatMessage:
        draft.bind(request.tree)
        reply = draft.message()
        reply.meta.setdefault("model", self._model.partition("/")[2])
        endpoint = self._server and self._server.endpoint
        is_own = not endpoint or endpoint.is_vendors_own  # another host has other prices
        reply.meta["provider"] = self._model.partition("/")[0] if is_own else "compatible"
        reply.meta["report"] = request.report.to_dicts()
        return reply

    def _incomplete(self, draft: Draft, request: FittedRequest, cause: str) -> IncompleteReplyError:
        draft.finish_reason = None
        error = IncompleteReplyError(f"The reply of {self._model} is incomplete: {cause}")
        error.partial = self._reply(draft, request)
        return error


def _why_unfinished(draft: Draft) -> str:
    if draft.finish_reason is None:
        return "it stopped before its end"
    if draft.finish_reason == FAILED:
        return f"it ended with {shown(str(draft.meta['provider_finish_reason']))}"
    return "a tool call's arguments are not a JSON object"
