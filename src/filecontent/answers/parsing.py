"""JSON as models write it, read into values that can be written out again."""

from __future__ import annotations

import json
import math
import re
from contextlib import suppress
from typing import Any, NoReturn

from ..data.surrogates import mended

_DEEPEST = 100
"""Validating and writing a value take a few frames of the stack for each level."""
_TOO_DEEP = f"nested more than {_DEEPEST} levels deep"


def parsed(text: str) -> Any:
    """Raises `ValueError` with what the text is instead, such as "not JSON"."""
    try:
        value = json.loads(
            mended(text), parse_float=_finite, parse_int=_whole, parse_constant=_refuse
        )
    except json.JSONDecodeError:
        raise ValueError("not JSON") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    level = [value]
    for _ in range(_DEEPEST + 1):
        holders = (each for each in level if isinstance(each, dict | list))
        level = [v for each in holders for v in (each.values() if isinstance(each, dict) else each)]
        if not level:
            return value
    raise ValueError(_TOO_DEEP)


def unfenced(text: str) -> str:
    """The JSON in the text's only code block. Without one, the text as it is.

    A model that is only asked for JSON often sets it so.
    """
    pieces = re.split(r"(?im)^[ \t]*```(?:json)?|```[ \t\r]*$", text)
    if len(pieces) == 3:
        with suppress(ValueError):
            parsed(pieces[1])
            return pieces[1].strip()
    return text


def _finite(spelled: str) -> float:
    if math.isinf(number := float(spelled)):
        raise ValueError("JSON with a number that is out of range")
    return number


def _whole(spelled: str) -> int:
    _finite(spelled)
    return int(spelled)


def _refuse(_: str) -> NoReturn:
    raise ValueError("not JSON")
