"""The two clients, which differ only in how they wait."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ..fit import Profile, checked_messages
from ..message import ChatMessage
from ..network import AsyncRuntime, BlockingRuntime, Runtime, finish
from .session import Session
from .streams import AsyncStream, Stream

if TYPE_CHECKING:
    from ..store import Store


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
        store: Store | None = None,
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
        """
        self.model = model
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

    def _converse(
        self, messages: Sequence[ChatMessage], params: dict[str, Any], stream: bool
    ) -> AsyncGenerator[str | ChatMessage]:
        return self._session.converse(checked_messages(messages), params, stream)

    async def _chat(self, messages: Sequence[ChatMessage], params: dict[str, Any]) -> ChatMessage:
        (reply,) = [piece async for piece in self._converse(messages, params, stream=False)]
        assert isinstance(reply, ChatMessage)
        return reply

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model!r})"


class Client(_BaseClient):
    """A model to chat with. Threads can share one."""

    _runtime = BlockingRuntime

    def chat(self, messages: Sequence[ChatMessage], **params: Any) -> ChatMessage:
        """The model's reply. `params` are those of `prepare`.

        The reply's `meta` holds `finish_reason`, `usage`, `model` and the `report` on the files.
        """
        return finish(self._chat(messages, params))

    def stream(self, messages: Sequence[ChatMessage], **params: Any) -> Stream:
        """The reply's text as it arrives; afterwards the stream's `reply` is the whole message."""
        return Stream(self._converse(messages, params, stream=True))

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

    async def chat(self, messages: Sequence[ChatMessage], **params: Any) -> ChatMessage:
        return await self._chat(messages, params)

    def stream(self, messages: Sequence[ChatMessage], **params: Any) -> AsyncStream:
        return AsyncStream(self._converse(messages, params, stream=True))

    async def delete_uploads(self) -> int:
        return await self._session.delete_uploads()

    async def aclose(self) -> None:
        await self._session.runtime.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
