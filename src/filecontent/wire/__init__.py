"""Each API's spelling of requests and replies, one module to an API. Nothing here does I/O."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from ..errors import InvalidInputError, shown
from .base import Call, Json, Wire, merge
from .body import JsonBody, materialised
from .draft import Draft
from .failures import Failure

__all__ = [
    "PROVIDERS",
    "Call",
    "Draft",
    "Failure",
    "Json",
    "JsonBody",
    "Wire",
    "materialised",
    "merge",
    "split_model",
    "wire_of",
]

PROVIDERS = {
    "openai": "openai",
    "openai-chat": "openai_chat",
    "anthropic": "anthropic",
    "gemini": "gemini",
    "bedrock": "bedrock",
    "mistral": "mistral",
    "ollama": "ollama",
    "local": "openai_chat",
}
"""Each provider with the module that spells its requests."""


def split_model(model: str) -> tuple[str, str]:
    provider, _, name = str(model).partition("/")
    if provider not in PROVIDERS or not name:
        raise InvalidInputError(
            f'A model is "provider/name", such as "anthropic/claude-sonnet-5-6", not '
            f"{shown(str(model))}. The providers are: {', '.join(PROVIDERS)}. "
            'A compatible server is "openai-chat/name" with a base URL.'
        )
    return provider, name


@cache
def wire_of(provider: str) -> Wire:
    return import_module(f".{PROVIDERS[provider]}", __name__).WIRE  # type: ignore[no-any-return]
