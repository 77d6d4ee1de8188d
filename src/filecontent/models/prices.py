"""What tokens cost in US dollars, by the list prices that come with genai-prices."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..errors import InvalidTypeError, MissingExtraError

if TYPE_CHECKING:
    from ..messages.chat_message import ChatMessage

_FREE = ("ollama", "local")
_PRICE_LISTS = {
    "openai": "openai",
    "openai-chat": "openai",
    "azure": "azure",
    "anthropic": "anthropic",
    "gemini": "google",
    "vertex": "google",
    "bedrock": "aws",
    "mistral": "mistral",
    "openrouter": "openrouter",
    "xai": "x-ai",
    "groq": "groq",
    "deepseek": "deepseek",
    "together": "together",
}
_REDIRECTS = {
    "xai": {r"grok-(3|4-0709|4(-1)?-fast(-non)?(-reasoning)?)": "grok-4.3"},
    "deepseek": {r"deepseek-v4-flash(-vision-exp)?": "deepseek-flash"},
}


def cost_of(reply: ChatMessage) -> float | None:
    """What a reply cost in US dollars, at today's list price. None if that is not known.

    It is not known for a server that is not the provider's own, whatever its model is called.
    Reasoning counts as output, cached tokens and long prompts have their own rates, and "ollama"
    and "local" cost 0.0. Surcharges for sound, server-side tools, priority and longer-lived caches
    are not counted. Retired names that xAI and DeepSeek pass on to a newer model get that model's
    price, as they get its limits.
    """
    if not isinstance(meta := getattr(reply, "meta", None), Mapping):
        raise InvalidTypeError(f"cost_of takes a ChatMessage, not {type(reply).__name__}.")
    if not _has_prices():
        raise MissingExtraError.of("cost", "Working out a cost")
    model = f"{meta.get('provider')}/{meta.get('model')}"
    costs = [spent(model, usage) for usage in _usage_by_request(meta)]
    return None if None in costs else sum(filter(None, costs), 0.0)


def _usage_by_request(meta: Mapping[str, Any]) -> list[Mapping[str, int]]:
    """An answer from parts or steps holds a total, which must not be priced as one long prompt."""
    parts = [note["usage"] for note in meta.get("notes", ()) if note.get("usage")]
    parts += meta.get("explored", {}).get("usage", [])[:-1]
    rest: Counter[str] = Counter(meta.get("usage"))
    for usage in parts:
        rest.subtract(usage)
    return [*parts, rest]


def input_cost(model: str, tokens: int) -> float | None:
    """Of one prompt to "provider/name", none of it cached."""
    return spent(model, {"prompt_tokens": tokens})


def spent(model: str, usage: Mapping[str, Any] | None) -> float | None:
    """Of one request, given its reply's `meta["usage"]`. None without a price, or the extra."""
    provider, _, name = model.partition("/")
    if provider in _FREE:
        return 0.0
    if not (usage and provider in _PRICE_LISTS and _has_prices()):
        return None
    import genai_prices

    try:
        counts = genai_prices.Usage(
            input_tokens=usage.get("prompt_tokens"),
            output_tokens=usage.get("completion_tokens"),
            cache_read_tokens=usage.get("cached_tokens"),
            cache_write_tokens=usage.get("cache_write_tokens"),
        )
        price = genai_prices.calc_price(
            counts, served_as(provider, name), provider_id=_PRICE_LISTS[provider]
        )
    except (LookupError, ValueError):  # an unlisted model, or counts that contradict each other
        return None
    return float(price.total_price)


def served_as(provider: str, model_name: str) -> str:
    """The model that answers to a name. Some hosts pass a retired name on, and bill the heir."""
    heirs = _REDIRECTS.get(provider, {})
    return next((heirs[old] for old in heirs if re.fullmatch(old, model_name)), model_name)


def _has_prices() -> bool:
    return find_spec("genai_prices") is not None
