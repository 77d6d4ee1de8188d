"""One exchange with a model, from the caller's messages to the reply. Both clients run this."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import (
    FileError,
    FileRefusedError,
    IncompleteReplyError,
    InvalidInputError,
    ProviderError,
    RateLimitError,
    UnsupportedFileError,
    shown,
)
from ..fit import Profile
from ..media_types import names
from ..message import ChatMessage
from ..network import Runtime, backoff
from ..providers import Endpoint, provider_of
from ..request import Request, resolve_profile
from ..spans import Span
from ..tracing import attributes
from ..wire import Draft, Json
from ..wire.draft import FAILED
from .remote import BrokenStream, RemoteModel
from .server import Server

if TYPE_CHECKING:
    from ..store import Store
    from .embedded import EmbeddedModel
    from .uploads import Uploader

_ANY_CONTEXT = 2048
"""Tokens that every server has room for."""


@dataclass
class _Exchange:
    """What is asked, and the remedies that have been tried."""

    messages: list[ChatMessage]
    params: Mapping[str, Any]
    stream: bool
    span: Span
    refused: frozenset[int] = frozenset()
    refusal: FileRefusedError | None = None
    waits: int = 0
    tried: set[str] = field(default_factory=set)

    def first_time(self, remedy: str) -> bool:
        is_new = remedy not in self.tried
        self.tried.add(remedy)
        return is_new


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
        store: Store | None,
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
        """The pieces of text as they arrive, if `stream`, and last the whole reply."""
        with Span(f"chat {self._model.partition('/')[2]}", kind="CLIENT") as span:
            exchange = _Exchange(messages, params, stream, span)
            host = self._server.endpoint.base if self._server else None
            span.describe(lambda: attributes.of_call(self._model, host, exchange.messages, params))
            request = await self._fitted(exchange)
            while True:
                draft = Draft()
                try:
                    if self._upload and self._uploader:
                        await self._uploader.complete(request)
                    span.describe(lambda: attributes.of_files(request.report, request.attachments))  # noqa: B023
                    if isinstance(self._backend, RemoteModel) and not stream:
                        self._read(self._wire.read, await self._backend.response(request), draft)
                        break
                    async with aclosing(self._backend.events(request)) as events:
                        async for event in events:
                            seen = len(draft.text)
                            self._read(self._wire.read_event, event, draft)
                            if stream and len(draft.text) > seen:
                                yield "".join(draft.text[seen:])
                    break
                except BrokenStream as cause:
                    if draft.finish_reason:  # only the token counts were still to come
                        break
                    raise self._incomplete(draft, request, str(cause)) from None
                except ProviderError as error:
                    places = await self._take_out_echoes(error, request)
                    if draft.text or draft.calls:
                        raise self._incomplete(draft, request, str(error)) from None
                    request = await self._remedied(error, places, request, exchange)
            reply = self._reply(draft, request)
            if reply.meta["finish_reason"] == FAILED:
                raise self._incomplete(draft, request, _why_unfinished(draft))
            span.describe(lambda: attributes.of_reply(reply))
        yield reply

    async def _fitted(self, exchange: _Exchange) -> Request:
        backend = self._backend
        if not (self._profile or self._wire.counts_context) and isinstance(backend, RemoteModel):
            # A short text suits any model, so an unknown server need not be asked about it.
            with suppress(UnsupportedFileError):
                request = await self._fit(exchange, self._given or backend.assumed_profile)
                is_readable = self._given or not request.media()
                if is_readable and await self.runtime.work(request.tokens) < _ANY_CONTEXT:
                    return request
        return await self._fit(exchange, self._profile or await self._asked_profile())

    async def _asked_profile(self) -> Profile:
        asked_before = self._times_asked
        async with self._asking():
            if not self._profile and self._times_asked == asked_before:  # else another just did
                said, given = await self._backend.profile(), self._given
                self._times_asked += 1
                if said and given:
                    said = given.replace(context_tokens=said.context_tokens)
                self._profile = said
        return self._profile or self._given or self._backend.assumed_profile

    async def _fit(self, exchange: _Exchange, profile: Profile) -> Request:
        def fit() -> Request:
            return Request(
                exchange.messages,
                self._model,
                profile,
                exchange.params,
                stream=exchange.stream,
                upload=self._upload,
                refused=exchange.refused,
                parent=exchange.span,
            )

        return await self.runtime.work(fit)

    async def _take_out_echoes(self, error: ProviderError, request: Request) -> str:
        """Make the error safe to show. Gives the server's own words, to find a remedy by."""
        from .echoes import without_echoes

        places, error.places = error.places, ""
        if places:
            ours, _, said = str(error).partition(": ")
            error.args = (ours,)  # in case the task is cancelled meanwhile
            said = await self.runtime.work(lambda: without_echoes(said, request))
            error.args = (f"{ours}: {said}",)
        return places

    async def _remedied(
        self, error: ProviderError, places: str, request: Request, exchange: _Exchange
    ) -> Request:
        """The request to try next. If there is none, the error that says most is raised."""
        from .refusals import gone_uploads, refused_media

        if self._wire.counts_context and "context length" in places:
            used = request.tree["options"]["num_ctx"]
            most = self._profile and self._profile.context_tokens
            if (
                most
                and used < most
                and "num_ctx" not in exchange.params
                and exchange.first_time("context")
            ):
                exchange.params = {**exchange.params, "num_ctx": min(most, used * 4)}
                return await self._fitted(exchange)
            raise request.past_context(used, "too many") from None
        # A stream can begin with status 200 and then say that the server is busy.
        is_busy = isinstance(error, RateLimitError) or "overloaded" in str(error.code)
        if error.status == 200 and is_busy and exchange.waits < self._retries:
            exchange.waits += 1
            await self.runtime.sleep(backoff(exchange.waits))
            return request
        if (
            self._uploader
            and (gone := gone_uploads(error, places, request))
            and exchange.first_time("upload")
        ):
            await self._uploader.forget(gone)
            return await self._fitted(exchange)
        suspects = frozenset(media.origin for media in refused_media(error, places, request))
        if not suspects:
            if exchange.refusal:
                error.args = (f"{error} (on a second try, after: {exchange.refusal})",)
            raise error
        files = tuple(request.report[origin].name for origin in sorted(suspects))
        which = ("" if len(files) == 1 else "one of ") + ", ".join(map(shown, files[:10]))
        refusal = FileRefusedError(
            f"The provider refused {which}. {error}", error.status, error.code
        )
        refusal.files = files
        if exchange.first_time("cautious form"):
            exchange.refused, exchange.refusal = suspects, refusal
            try:
                cautious = await self._fitted(exchange)
            except FileError:
                raise refusal from None
            if cautious.body.size != request.body.size:
                for origin in suspects:
                    cautious.report[origin].why.insert(0, f"a second try, after: {error}")
                return cautious
        raise refusal from None

    def _read(self, read: Callable[[Json, Draft], None], data: Json, draft: Draft) -> None:
        try:
            read(data, draft)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ProviderError(f"The reply of {self._model} is not in its API's format.") from None

    def _reply(self, draft: Draft, request: Request) -> ChatMessage:
        reply = draft.message()
        reply.meta.setdefault("model", self._model.partition("/")[2])
        reply.meta["report"] = request.report.to_dicts()
        return reply

    def _incomplete(self, draft: Draft, request: Request, cause: str) -> IncompleteReplyError:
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
