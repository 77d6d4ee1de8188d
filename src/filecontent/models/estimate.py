"""What a request will take, known before it is sent."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """The size and price of a request's input, worked out offline.

    Text is counted by weights for the model's tokenizer. Images, sound and video follow the
    vendors' formulas. A PDF that goes as it is is estimated from up to 24 of its pages, and only
    Gemini publishes a count for a page. Without the `speech` extra, the length of WebM, AVI and
    Matroska is guessed from the size.
    """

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
