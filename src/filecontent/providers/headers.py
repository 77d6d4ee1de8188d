"""Headers that a caller gives. Any value may be a secret, so no error shows one."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..errors import InvalidInputError, InvalidTypeError

KEY_HEADERS = frozenset({"authorization", "api-key", "x-api-key", "x-goog-api-key"})
_FRAMING = ("content-length", "transfer-encoding")


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """With names in lower case, so that one replaces another of the same name."""
    if not isinstance(headers, Mapping):
        raise InvalidTypeError(f"Headers are a dict, not {type(headers).__name__}.")
    for name, value in headers.items():
        if not (isinstance(name, str) and re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII)):
            raise InvalidInputError("A header's name is one word, such as X-Team.")
        if not (isinstance(value, str) and value.isascii() and value.isprintable()):
            raise InvalidInputError(f"The header {name} must be one line of ASCII text.")
        if name.lower() in _FRAMING:
            raise InvalidInputError(f"The header {name} follows from the body, and cannot be set.")
    return {name.lower(): value.strip() for name, value in headers.items()}


def secrets_in(headers: Mapping[str, str]) -> list[str]:
    """Each value, without a scheme such as "Bearer"."""
    return [re.sub(r"(?i)^(bearer|basic) +", "", value) for value in headers.values() if value]
