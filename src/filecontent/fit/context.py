"""How much of a model's context a prompt may take."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..data.tokens import Tokens
from ..models.profile import Profile

_USUAL_REPLY = 4096
_REPLY_LIMITS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "num_predict",
)


def reply_limit(params: Mapping[str, Any]) -> int | None:
    """The longest reply that the caller allows, under any API's name for it."""
    given = {**(params.get("options") or {}), **params}
    for name in _REPLY_LIMITS:
        if isinstance(limit := given.get(name), int) and limit > 0:
            return limit
    return None


def room_for_prompt(profile: Profile, params: Mapping[str, Any]) -> int | None:
    """The context without the reply's share. None if the context is not known."""
    if (context := profile.context_tokens) is None:
        return profile.max_input_tokens
    reply = reply_limit(params)
    if reply is None or reply >= context:  # which is a way of asking for no limit
        reply = min(_USUAL_REPLY, context // 8)
    return min(context - reply, profile.max_input_tokens or context)


def planned(tokens: Tokens, profile: Profile) -> int:
    """The count to plan with. A prompt whose count is within the room is sent as it is."""
    return tokens.likely if profile.refuses_overflow else tokens.most
