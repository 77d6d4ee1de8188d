"""What one call asks, which a remedy or a continuation may change."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..messages.chat_message import ChatMessage
from ..request import FittedRequest
from ..telemetry.spans import Span


@dataclass
class Exchange:
    messages: list[ChatMessage]
    params: Mapping[str, Any]
    stream: bool
    span: Span
    fit: Callable[[Exchange], Awaitable[FittedRequest]]
    refused: frozenset[int] = frozenset()
    """The files, by their place in the report, that go in their most cautious form."""
    aim: int | None = None
    """Fewer tokens than the provider found too many."""
    context_tokens: int | None = None
    """The most that the model reads, by the profile of the last fit."""

    async def fitted(self) -> FittedRequest:
        return await self.fit(self)

    async def fitted_with(self, params: Mapping[str, Any]) -> FittedRequest:
        """These parameters stay for the rest of the exchange."""
        self.params = {**self.params, **params}
        return await self.fitted()
