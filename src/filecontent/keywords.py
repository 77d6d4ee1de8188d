"""Catching a misspelt keyword, which would otherwise go to the vendor as one of its parameters."""

from collections.abc import Callable, Mapping
from typing import Any

from .errors import InvalidInputError, shown

_OF_EVERY_CALL = frozenset(
    {"max_tokens", "temperature", "top_p", "stop", "tools", "schema", "timeout", "extra_headers"}
    | {"strict", "accept_lost", "ocr", "cite", "cache", "check_spelling"}
)
_OTHER_WORDS = {"citation": "cite", "citations": "cite", "temp": "temperature"}
# Vendors' own words come close: `max_new_tokens` is 0.83 like `max_tokens`.
_LIKENESS = 0.85


def refuse_near_misses(params: Mapping[str, Any], of: Callable[..., Any] | None = None) -> None:
    """Raise if one of `params` is nearly a keyword of every call, or of the function `of`."""
    if params.keys() <= _OF_EVERY_CALL or not params.get("check_spelling", True):
        return
    ours = _OF_EVERY_CALL.union(getattr(of, "__kwdefaults__", None) or ())
    for word in params:
        if word not in ours and (meant := _meant(word, ours)):
            raise InvalidInputError(
                f"Unknown keyword {shown(word)}. Did you mean {meant}? If the server does take "
                "it, add check_spelling=False (-p check_spelling=false)."
            )


def _meant(word: str, ours: frozenset[str]) -> str | None:
    from difflib import get_close_matches

    if word in _OTHER_WORDS:
        return _OTHER_WORDS[word]
    # Two swapped letters cost a short word too much of its likeness.
    swaps = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1))
    close = [one for one in swaps if one in ours] or get_close_matches(word, ours, 1, _LIKENESS)
    return close[0] if close else None
