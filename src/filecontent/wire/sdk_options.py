"""A call's timeout and headers, as each vendor's SDK takes them."""

from __future__ import annotations

from collections.abc import Mapping

from ..errors import InvalidInputError
from .base import Json, Wire, present
from .bedrock import Bedrock
from .gemini import Gemini
from .mistral import Mistral
from .ollama import Ollama


def sdk_options(wire: Wire, timeout: float | None, headers: Mapping[str, str]) -> Json:
    given = dict(headers) or None
    milliseconds = None if timeout is None else round(timeout * 1000)
    if isinstance(wire, Bedrock | Ollama):
        raise InvalidInputError(
            "This vendor's SDK takes no timeout or headers for one call: set them on its client."
        )
    if isinstance(wire, Gemini):
        return {"config": {"http_options": present(timeout=milliseconds, headers=given)}}
    if isinstance(wire, Mistral):
        return present(timeout_ms=milliseconds, http_headers=given)
    return present(timeout=timeout, extra_headers=given)
