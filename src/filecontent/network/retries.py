"""How long to wait before trying again."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import suppress


def backoff(failures: int) -> float:
    """Seconds, doubling from a half, with jitter so that many callers do not return together."""
    import random

    return min(0.25 * 2.0**failures, 8) * random.uniform(0.75, 1)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for, if it does."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        from email.utils import parsedate_to_datetime

        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
