"""One budget for all that a file unpacks to, however deeply it is nested."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from .. import limits
from ..errors import FileError, LimitError, byte_size
from . import dispatch
from .reading import Reading, Source

SLICE = 256 * 1024
"""Bytes to work on in one call that may hold the GIL."""

_NESTING_FAMILIES = {"archives", "documents", "hwp", "mail", "sheets"}


class Budget:
    def __init__(self) -> None:
        self.bytes = 0
        self.members = 0
        self.depth = 0
        self.is_overdrawn = False

    def check(self, *, size: int = 0, members: int = 0, depth: int = 0) -> None:
        """Refuse the file unless there is room for this much more."""
        if self.bytes + size > limits.MAX_EXPANDED_BYTES:
            most = byte_size(limits.MAX_EXPANDED_BYTES)
            problem = f"it unpacks to more than {most} (limits.MAX_EXPANDED_BYTES)"
        elif self.members + members > limits.MAX_MEMBERS:
            problem = f"it holds more than {limits.MAX_MEMBERS:,} files (limits.MAX_MEMBERS)"
        elif self.depth + depth > limits.MAX_NESTING:
            problem = f"it nests files more than {limits.MAX_NESTING} deep (limits.MAX_NESTING)"
        else:
            return
        self.is_overdrawn = True
        raise LimitError(problem)

    def spend(self, *, size: int = 0, members: int = 0) -> None:
        self.check(size=size, members=members)
        self.bytes += size
        self.members += members

    def __enter__(self) -> None:
        """Go one file deeper."""
        self.check(depth=1)
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


# Inner files are read through `dispatch.read`, which has no place for an argument.
_outer_budget: ContextVar[Budget | None] = ContextVar("outer_budget", default=None)


def budgeted(convert: Callable[[Source, Budget], Reading]) -> Callable[[Source], Reading]:
    """A converter that draws on the budget of the outermost file.

    Inner files that unpack further are read at once, so whoever walks the result meets no limit
    and, since readings are remembered, repeats no work.
    """

    def read(source: Source) -> Reading:
        budget = _outer_budget.get() or Budget()
        token = _outer_budget.set(budget)
        try:
            with budget:
                reading = convert(source, budget)
                _read_inner_files(reading, budget)
                return reading
        finally:
            _outer_budget.reset(token)

    return read


def _read_inner_files(reading: Reading, budget: Budget) -> None:
    from .zips import stated_size

    files = (part for part in reading.parts if isinstance(part, Source))
    nesting = [file for file in files if dispatch.family_of(file.mime_type) in _NESTING_FAMILIES]
    budget.check(size=sum(stated_size(file.payload.data) for file in nesting))
    for file in nesting:
        try:
            dispatch.read(file)
        except FileError as error:
            # Any other fault is that one file's, and is reported when its turn comes.
            if budget.is_overdrawn:
                raise LimitError(error.reason) from None


def check_markup(tags: int) -> None:
    if tags > limits.MAX_TAGS:
        raise LimitError(f"it has more than {limits.MAX_TAGS:,} tags (limits.MAX_TAGS)")
