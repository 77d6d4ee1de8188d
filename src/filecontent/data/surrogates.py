"""JSON with half of a surrogate pair in it, as a model leaves of a broken emoji."""

from __future__ import annotations

import re
from typing import Any

import orjson

_ESCAPES = r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][\da-f]{2})"


def mended(text: str) -> str:
    """With U+FFFD for each such half."""
    return re.sub(_ESCAPES, lambda escape: "\ufffd" if escape[1] else escape[0], text)


def leniently_parsed(data: bytes) -> Any:
    """One broken character must not cost a reply that is paid for."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return orjson.loads(mended(data.decode(errors="replace")))
