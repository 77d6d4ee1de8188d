"""A validated value, back in JSON's own types."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection, Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any


def plain(value: Any) -> Any:
    """Raises `ValueError` for a number that JSON cannot spell."""
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, float | Decimal):
        if not math.isfinite(number := float(value)):
            raise ValueError("a number is out of range")
        return number if Decimal(str(number)) == Decimal(str(value)) else str(value)
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if dataclasses.is_dataclass(value):
        return {it.name: plain(getattr(value, it.name, None)) for it in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, Collection):
        return list(map(plain, value))
    return value.isoformat() if isinstance(value, date | time) else str(value)
