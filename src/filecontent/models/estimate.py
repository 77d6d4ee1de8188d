"""What a request will take, known before it is sent."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """The size and price of a request's input, worked out offline."""

    model: str
    """The model that the estimate is for."""
    tokens: int
    """About how many tokens the input takes."""
    context: int | None
    """The model's window, if it is known."""

    @property
    def cost(self) -> float | None:
        """US dollars at the list price. None without the `cost` extra, or if none is known."""
        from .prices import input_cost

        return input_cost(self.model, self.tokens)
