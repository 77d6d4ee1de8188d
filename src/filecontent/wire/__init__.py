"""Each API's spelling of requests and replies, one module to an API. Nothing here does I/O."""

from .anthropic import Anthropic
from .base import Call, Json, Wire, merge
from .bedrock import Bedrock
from .body import JsonBody, materialised
from .draft import Draft
from .failures import Failure
from .gemini import Gemini
from .mistral import Mistral
from .ollama import Ollama
from .openai import Responses
from .openai_chat import OpenAIChat

__all__ = [
    "Anthropic",
    "Bedrock",
    "Call",
    "Draft",
    "Failure",
    "Gemini",
    "Json",
    "JsonBody",
    "Mistral",
    "Ollama",
    "OpenAIChat",
    "Responses",
    "Wire",
    "materialised",
    "merge",
]
