"""Running a query's job, always on this machine and within the limits for queries."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from .. import limits
from ..cancelling import stop_if_cancelled
from ..errors import LimitError, byte_size
from .jobs import value_of
from .local import LocalCall
from .pool import QUERY_POOL
from .protocol import assigned_limits

T = TypeVar("T")


def run_query(job: Callable[[], T]) -> T:
    seconds, memory = limits.MAX_QUERY_SECONDS, limits.MAX_QUERY_MEMORY_BYTES
    assigned = assigned_limits() | {"MAX_SECONDS": seconds, "MAX_MEMORY_BYTES": memory}
    try:
        (outcome,) = LocalCall(assigned, stop_if_cancelled, QUERY_POOL).outcomes([job])
    except LimitError as error:
        limit, amount = "MAX_QUERY_MEMORY_BYTES", f"{byte_size(memory)} of memory"
        if error.limit == "MAX_SECONDS":
            limit, amount = "MAX_QUERY_SECONDS", f"{seconds:g} seconds"
        raise LimitError(
            f"The query was stopped, as it takes over {amount} (limits.{limit}). "
            "Check that each join has a condition, or filter or aggregate first.",
            limit=limit,
            needed=error.needed,
            allowed=error.allowed,
        ) from None
    value: T = value_of(outcome)
    return value
