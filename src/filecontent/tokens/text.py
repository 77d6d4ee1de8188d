"""The tokens of a text."""

from __future__ import annotations

import string

from .amount import Tokens

_LETTERS_AND_SPACE = (string.ascii_letters + " ").encode()


def of_text(text: str, tokenizer: str | None = None) -> Tokens:
    """`tokenizer` is a `Profile`'s. Under None or an unknown name, the bounds hold for any."""
    data = text.encode(errors="replace")
    others = len(data.translate(None, _LETTERS_AND_SPACE))
    most = others + (len(data) - others) // 4
    return Tokens(most // 4, most * 3 // 4, most)
