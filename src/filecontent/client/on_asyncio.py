"""`AsyncClient`, whose calls are awaited."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from ..document.losses import LossKind
from ..fit import Profile
from ..fit.conversation import Messages, as_list
from ..keywords import refuse_near_misses
from ..messages.chat_message import ChatMessage
from ..network import AsyncRuntime
from ..wire.base import present
from .base import BaseClient
from .extraction import Extraction
from .streams import AsyncStream

if TYPE_CHECKING:
    from ..tools import FileTools
    from ..tools.collection import Sources
    from .in_parts import Files

T = TypeVar("T")


class AsyncClient(BaseClient):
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
        """The model's reply, with its `text`, its `usage` and the `report` on the files.

        `messages` is a history, or one user message: a string, or a list of texts, paths and
        files. The other arguments are those of `Client.chat`.
        """
        refuse_near_misses(params, AsyncClient.chat)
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
        """The reply's text as it arrives; afterwards the stream's `reply` is the whole message.

        Do not await it: use `async with` and `async for`. The arguments are those of `Client.chat`.
        """
        refuse_near_misses(params, AsyncClient.stream)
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
        """The answer as a validated `schema`: a pydantic model, a dataclass or a TypedDict.

        The model gets one chance to correct itself. Then `UnusableAnswerError` is raised.
        The other arguments are those of `Client.chat`.
        """
        refuse_near_misses(params, AsyncClient.extract)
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
        """`extract`, with the usage, the report and the replies next to the value.

        With `cite`, its `evidence` has a checked quote for each field.
        """
        refuse_near_misses(params, AsyncClient.extraction)
        params |= present(cite=cite or None)
        return await self._extraction(messages, schema, params)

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
        """One answer about files of any length. If they fit, this is one ordinary request.

        Otherwise the model takes notes on every part, and answers from the notes. The arguments
        and the reply are those of `Client.ask_in_parts`.
        """
        refuse_near_misses(params, AsyncClient.ask_in_parts)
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
        """An answer about files of any size. If they fit, this is one ordinary request.

        Otherwise the model searches, reads and queries them with `FileTools`, and sees only a part.
        The arguments and the reply are those of `Client.explore`.
        """
        refuse_near_misses(params, AsyncClient.explore)
        params |= present(cite=cite or None)
        return await self._explore(
            sources, question, history, system, max_steps, max_total_tokens, params
        )

    async def profile(self) -> Profile:
        """What the model accepts, and its context. A server that can tell is asked, once."""
        return await self._session.profile()

    async def delete_uploads(self) -> int:
        """Delete what this client, or its store, knows to be uploaded. Gives the count."""
        return await self._session.delete_uploads()

    async def aclose(self) -> None:
        """Close the connections. Leaving an `async with` block does this too."""
        await self._session.runtime.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
