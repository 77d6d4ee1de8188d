"""How many tokens something is, without the model's tokenizer."""

from .amount import Tokens, total
from .text import of_text

__all__ = ["Tokens", "of_text", "total"]
