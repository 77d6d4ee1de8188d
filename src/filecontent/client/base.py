"""What the two clients share: all but how they wait."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from ..answers import AnswerType, may_need_restoring, restored_reply
from ..convert.cache import caching
from ..document.losses import LossKind
from ..fit import Profile, checked_messages
from ..fit.conversation import Messages, as_list
from ..messages.chat_message import ChatMessage
from ..network import Runtime
from ..providers import provider_of
from ..request import checked_kinds, with_json_schema
from ..wire.schemas import WRAPPER
from .extraction import Extraction, extraction
from .session import Session

if TYPE_CHECKING:
    from ..store import AsyncStore, Store
    from ..tools import FileTools
    from ..tools.collection import Sources
    from .in_parts import Files


class BaseClient:
    """The settings and the work of `Client` and `AsyncClient`."""

    _runtime: ClassVar[Callable[[], Runtime]]

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | Callable[[], str] | None = None,
        headers: Mapping[str, str] | None = None,
        profile: Profile | str | None = None,
        timeout: float | None = 600,
        max_retries: int = 2,
        upload: bool = False,
        store: Store | AsyncStore | None = None,
        strict: bool = False,
        accept_lost: Iterable[LossKind] = (),
        ocr: bool = True,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        """Nothing is sent until the first call.

        Args:
            model: "provider/name".
            base_url: By default from the vendor's usual variable, or else the vendor's own.
            api_key: By default from the vendor's usual variable. To renew a token, pass a function,
                which is called for each request, off the event loop. For Gemini on Vertex, a
                string is an API key, and a function gives an access token.
            headers: Sent with every request. Errors never show their values.
            profile: What the model accepts. By default the provider's at the vendor's own host,
                and "compatible" at any other.
            timeout: Seconds that the server may stay silent.
            max_retries: Further tries after a broken connection, a rate limit or a server error,
                unless a stream has already given text. The client waits as long as the server
                asks, up to two minutes, and a rate limit holds back all of its requests. A spent
                quota is an `AuthenticationError` at once.
            upload: Send each file of 500 KB or more that needs no conversion once, to the Files
                API of OpenAI, Anthropic, Gemini or Mistral. An upload expires after 48 hours, and
                is renewed when needed. (We assume that Mistral counts in hours, which it does not
                document.) Behind a gateway, also name the provider as the `profile`. Nothing is
                uploaded to Azure or Vertex.
            store: A `Store` or an `AsyncStore`, which keeps the ids of uploads for later processes
                with the same endpoint and key.
            strict: Raise `LostContentError` before sending if the model would not get all of a
                file. A call's own `strict` overrides it.
            accept_lost: The kinds of `Loss` that `strict` accepts, such as "pictures". A call's
                own `accept_lost` overrides it.
            ocr: Whether the text in pictures that the model will not see is recognised, if the
                `ocr` extra is installed. A call's own `ocr` overrides it.
            cache: A folder that keeps conversions for later processes. By default
                FILECONTENT_CACHE.
        """
        self.model = model
        self.strict = strict
        self.accept_lost = checked_kinds(accept_lost)
        self.ocr = ocr
        self.cache = cache
        self._session = Session(
            type(self)._runtime(),
            model,
            base_url,
            api_key,
            headers or {},
            profile,
            timeout,
            max_retries,
            upload,
            store,
        )

    def _with_defaults(self, params: dict[str, Any]) -> dict[str, Any]:
        kinds = params.get("accept_lost")
        accepted = self.accept_lost if kinds is None else checked_kinds(kinds)
        defaults = {"strict": self.strict, "ocr": self.ocr, "cache": self.cache}
        return defaults | params | {"accept_lost": accepted}

    async def _history(self, messages: list[Any]) -> list[ChatMessage]:
        if any(isinstance(part, os.PathLike) for part in messages):
            return await self._session.runtime.work(lambda: checked_messages(messages))
        return checked_messages(messages)

    async def _converse(
        self,
        messages: list[Any],
        params: dict[str, Any],
        stream: bool,
        form: AnswerType | None = None,
    ) -> AsyncGenerator[str | ChatMessage]:
        history, params = (
            await self._history(messages),
            with_json_schema(self._with_defaults(params)),
        )
        if params.pop("cite", False):
            from .citing import Citing, against_files, files_of

            check = against_files(self._session.runtime, files_of(history), params)
            citing = Citing(self._chat, history, params, check, form)
            plain = self._converse(citing.messages, citing.params, stream)
            async with aclosing(citing.pieces(plain, stream)) as pieces:
                async for piece in pieces:
                    yield piece
            return
        is_held_back = stream and self._is_translated(params.get("schema"))
        async with aclosing(self._session.converse(history, params, stream)) as pieces:
            async for piece in pieces:
                if isinstance(piece, ChatMessage):
                    reply = restored_reply(piece, params)
                    if is_held_back and reply.text:
                        yield reply.text
                    yield reply
                elif not (is_held_back and piece):
                    yield piece

    def _is_translated(self, schema: dict[str, Any] | None) -> bool:
        """Whether the text that arrives may not be the text that the caller's schema asks for."""
        if schema is None or not may_need_restoring(schema):
            return False
        spelled = str(provider_of(self.model)[0].wire.schema(schema))
        return str(schema) not in spelled or str({WRAPPER: schema}) in spelled

    async def _chat(
        self, messages: Messages, params: dict[str, Any], form: AnswerType | None = None
    ) -> ChatMessage:
        *_, reply = [one async for one in self._converse(as_list(messages), params, False, form)]
        assert isinstance(reply, ChatMessage)
        return reply

    async def _extraction(
        self, messages: Messages, schema: object, params: dict[str, Any]
    ) -> Extraction[Any]:
        form = AnswerType(schema)
        ask = partial(self._chat, params=params | {"schema": form.schema}, form=form)
        history = await self._history(as_list(messages))
        result = await extraction(ask, history, form)
        if not params.get("cite"):
            return result
        from .citing import files_of

        return replace(result, files=files_of(history))

    async def _in_parts(
        self,
        files: Files,
        question: str,
        system: str | None,
        concurrency: int,
        max_requests: int | None,
        params: dict[str, Any],
    ) -> ChatMessage:
        from .in_parts import Model, ask_in_parts

        model = Model(self.model, self._session.runtime, self._session.profile, self._chat)
        params = self._with_defaults(params)
        with caching(params["cache"]):
            return await ask_in_parts(
                model, files, question, system, concurrency, params, max_requests
            )

    async def _explore(
        self,
        sources: Sources | FileTools,
        question: str,
        history: Sequence[ChatMessage],
        system: str | None,
        max_steps: int,
        max_total_tokens: int | None,
        params: dict[str, Any],
    ) -> ChatMessage:
        from .exploring import Question, explore
        from .in_parts import Model

        model = Model(self.model, self._session.runtime, self._session.profile, self._chat)
        asked, params = Question(question, list(history), system), self._with_defaults(params)
        with caching(params["cache"]):
            return await explore(model, sources, asked, max_steps, max_total_tokens, params)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model!r})"
