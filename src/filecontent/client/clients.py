"""The two clients, which differ only in how they wait."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

from ..answers import AnswerType, may_need_restoring, restored_reply
from ..convert.cache import caching
from ..document.losses import LossKind
from ..fit import Profile, checked_messages
from ..fit.conversation import Messages, as_list
from ..messages.chat_message import ChatMessage
from ..network import AsyncRuntime, BlockingRuntime, Runtime, finish
from ..providers import provider_of
from ..request import checked_kinds, with_json_schema
from ..wire.base import present
from ..wire.schemas import WRAPPER
from .extraction import Extraction, extraction
from .session import Session
from .streams import AsyncStream, Stream

if TYPE_CHECKING:
    from ..store import AsyncStore, Store
    from ..tools import FileTools
    from ..tools.collection import Sources
    from .in_parts import Files

T = TypeVar("T")


class _BaseClient:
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
        """
        Args:
            model: "provider/name".
            base_url: By default from the vendor's usual variable, or else the vendor's own.
            api_key: By default from the vendor's usual variable. A function is asked for each
                request, for tokens that expire.
            headers: Sent with every request.
            profile: What the model accepts. By default the provider's at the vendor's own host,
                and "compatible" at any other.
            timeout: Seconds that the server may stay silent.
            max_retries: Further tries after a failure that may pass.
            upload: Send large files once to the vendor's Files API, which keeps them for 48 hours.
            store: Keeps the ids of uploads for later processes.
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


class Client(_BaseClient):
    """A model to chat with. Threads can share one."""

    _runtime = BlockingRuntime

    def chat(
        self,
        messages: Messages,
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        stop: str | Sequence[str] | None = None,
        tools: Sequence[Any] | None = None,
        schema: Mapping[str, Any] | type[Any] | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        """The model's reply. `params` are those of `prepare`.

        The reply's `meta` holds `finish_reason`, `usage`, `model` and the `report` on the files.
        With `cite`, the model is asked for quotes, and `evidence` lists them as checked against
        the files. If one is missing there, the model is asked once more.
        """
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            top_p=top_p,
            stop=stop,
            tools=tools,
            schema=schema,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return finish(self._chat(messages, params))

    def stream(
        self,
        messages: Messages,
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        stop: str | Sequence[str] | None = None,
        tools: Sequence[Any] | None = None,
        schema: Mapping[str, Any] | type[Any] | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> Stream:
        """The reply's text as it arrives; afterwards the stream's `reply` is the whole message."""
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            top_p=top_p,
            stop=stop,
            tools=tools,
            schema=schema,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return Stream(self._converse(as_list(messages), params, stream=True))

    def extract(
        self,
        messages: Messages,
        schema: type[T],
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> T:
        """The answer as a validated `schema`: a pydantic model, a dataclass or a TypedDict.

        The model gets one chance to correct itself. Then `UnusableAnswerError` is raised.
        """
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return cast("T", finish(self._extraction(messages, schema, params)).value)

    def extraction(
        self, messages: Messages, schema: type[T], *, cite: bool = False, **params: Any
    ) -> Extraction[T]:
        """`extract`, with the usage, the report and the replies next to the value.

        With `cite`, its `evidence` has a checked quote for each field.
        """
        return finish(self._extraction(messages, schema, params | present(cite=cite or None)))

    def ask_in_parts(
        self,
        files: Files,
        question: str,
        *,
        system: str | None = None,
        concurrency: int = 4,
        max_requests: int | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        """One answer about files of any length. If they fit, this is one ordinary request.

        Otherwise the model takes notes on every part, and answers from the notes. In the reply's
        `meta`, `usage` is the total, `report` lists the parts and `notes` holds what each gave.

        Args:
            files: A file or a path, or a list of them.
            system: A system message, for every request.
            concurrency: How many requests are under way at a time.
            max_requests: If the parts and the answer are planned to take more requests, none is
                sent, and a `LimitError` has their number as `needed` and their `tokens`.
            params: As for `chat`. `schema`, `tools` and `stop` are for the final answer only.
        """
        params |= present(cite=cite or None)
        return finish(self._in_parts(files, question, system, concurrency, max_requests, params))

    def explore(
        self,
        sources: Sources | FileTools,
        question: str,
        *,
        history: Sequence[ChatMessage] = (),
        system: str | None = None,
        max_steps: int = 20,
        max_total_tokens: int | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        """An answer about files of any size. If they fit, this is one ordinary request.

        Otherwise the model searches, reads and queries them with `FileTools`, and sees only a part.
        Then the reply's `meta["explored"]` has the `places` that it read, the `queries` that it
        ran, sentences on what was `not_read`, and its `steps`. `usage` is the total.

        Args:
            sources: A file, a path, a folder or a glob, or a list of them. For several questions,
                give the same `FileTools`, so that nothing is read again.
            history: The earlier questions and replies, without the files.
            system: A system message, for every request.
            max_steps: The most requests in which the model may call tools. At either limit it is
                asked once more, to answer from what it has, and `stopped` names the limit.
            max_total_tokens: What all the requests together should not pass, by our estimate.
            params: As for `chat`, without `tools`. `strict` does not make the model read all: it
                refuses a file that cannot be read, and a loss in one that the model reads in.
        """
        params |= present(cite=cite or None)
        return finish(
            self._explore(sources, question, history, system, max_steps, max_total_tokens, params)
        )

    def profile(self) -> Profile:
        """What the model accepts, and its context. A server that can tell is asked, once."""
        return finish(self._session.profile())

    def delete_uploads(self) -> int:
        """Delete what this client, or its store, knows to be uploaded. Gives the count."""
        return finish(self._session.delete_uploads())

    def close(self) -> None:
        finish(self._session.runtime.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_BaseClient):
    """`Client` for asyncio. Conversions run in threads, so the event loop keeps turning."""

    _runtime = AsyncRuntime

    async def chat(
        self,
        messages: Messages,
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        stop: str | Sequence[str] | None = None,
        tools: Sequence[Any] | None = None,
        schema: Mapping[str, Any] | type[Any] | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            top_p=top_p,
            stop=stop,
            tools=tools,
            schema=schema,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return await self._chat(messages, params)

    def stream(
        self,
        messages: Messages,
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        stop: str | Sequence[str] | None = None,
        tools: Sequence[Any] | None = None,
        schema: Mapping[str, Any] | type[Any] | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> AsyncStream:
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            top_p=top_p,
            stop=stop,
            tools=tools,
            schema=schema,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return AsyncStream(self._converse(as_list(messages), params, stream=True))

    async def extract(
        self,
        messages: Messages,
        schema: type[T],
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> T:
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return cast("T", (await self._extraction(messages, schema, params)).value)

    async def extraction(
        self, messages: Messages, schema: type[T], *, cite: bool = False, **params: Any
    ) -> Extraction[T]:
        return await self._extraction(messages, schema, params | present(cite=cite or None))

    async def ask_in_parts(
        self,
        files: Files,
        question: str,
        *,
        system: str | None = None,
        concurrency: int = 4,
        max_requests: int | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        params |= present(cite=cite or None)
        return await self._in_parts(files, question, system, concurrency, max_requests, params)

    async def explore(
        self,
        sources: Sources | FileTools,
        question: str,
        *,
        history: Sequence[ChatMessage] = (),
        system: str | None = None,
        max_steps: int = 20,
        max_total_tokens: int | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        params |= present(cite=cite or None)
        return await self._explore(
            sources, question, history, system, max_steps, max_total_tokens, params
        )

    async def profile(self) -> Profile:
        return await self._session.profile()

    async def delete_uploads(self) -> int:
        return await self._session.delete_uploads()

    async def aclose(self) -> None:
        await self._session.runtime.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
