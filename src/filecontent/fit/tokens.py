"""How long a prompt is, without the model's tokenizer."""

from __future__ import annotations

import string
from collections.abc import Mapping
from typing import Any

from ..parts import ToolCall
from .turns import Media, Text, Turn, content_of

_LETTERS_AND_SPACE = (string.ascii_letters + " ").encode()
_TOKENS_PER_IMAGE = 1500
_TOKENS_PER_TURN = 16
_SLICE = 500_000
"""Characters to count in one call, during which no other thread can run."""

OVERESTIMATE = 4
"""`estimate_tokens` is at most about this many times the true count."""


def estimate_tokens(turns: list[Turn], params: Mapping[str, Any]) -> int:
    """On the high side: small models spend a token on each digit and each byte beyond ASCII."""
    tokens = _TOKENS_PER_TURN * (len(turns) + 2) + len(repr(params.get("tools"))) // 2
    for part in content_of(turns):
        if isinstance(part, Media):
            tokens += _TOKENS_PER_IMAGE
        elif isinstance(part, Text | ToolCall):
            for text in part.pieces if isinstance(part, Text) else [str(part)]:
                for start in range(0, len(text), _SLICE):
                    piece = text[start : start + _SLICE].encode(errors="replace")
                    others = len(piece.translate(None, _LETTERS_AND_SPACE))
                    tokens += others + (len(piece) - others) // 4
    return tokens
