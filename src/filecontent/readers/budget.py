"""One budget for all that a file unpacks to, however deeply it is nested."""

from __future__ import annotations

from dataclasses import dataclass

from .. import limits
from ..document.reading import too_much_text
from ..errors import LimitError, byte_size

SLICE = 256 * 1024
"""Bytes to unpack at a time."""


@dataclass
class Budget:
    """What has been spent, by this file and by those around and before it."""

    bytes: int = 0
    members: int = 0
    characters: int = 0
    """By which their texts are longer than the files."""
    depth: int = 0

    def check(self, *, size: int = 0, members: int = 0, depth: int = 0) -> None:
        """Refuse the file unless there is room for this much more."""
        if self.bytes + size > limits.MAX_EXPANDED_BYTES:
            most = byte_size(limits.MAX_EXPANDED_BYTES)
            raise LimitError(
                f"it unpacks to more than {most} (limits.MAX_EXPANDED_BYTES)",
                limit="MAX_EXPANDED_BYTES",
                needed=self.bytes + size,
                allowed=limits.MAX_EXPANDED_BYTES,
            )
        if self.members + members > limits.MAX_MEMBERS:
            raise LimitError(
                f"it holds more than {limits.MAX_MEMBERS:,} files (limits.MAX_MEMBERS)",
                limit="MAX_MEMBERS",
                needed=self.members + members,
                allowed=limits.MAX_MEMBERS,
            )
        if self.depth + depth > limits.MAX_NESTING:
            raise LimitError(
                f"it nests files more than {limits.MAX_NESTING} deep (limits.MAX_NESTING)",
                limit="MAX_NESTING",
                needed=self.depth + depth,
                allowed=limits.MAX_NESTING,
            )

    def spend(self, *, size: int = 0, members: int = 0, characters: int = 0) -> None:
        self.check(size=size, members=members)
        if self.characters + characters > limits.MAX_CHARACTERS:
            raise too_much_text()
        self.characters += characters
        self.bytes += size
        self.members += members

    def __enter__(self) -> None:
        """Go one file deeper."""
        self.check(depth=1)
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


def check_markup(tags: int) -> None:
    if tags > limits.MAX_TAGS:
        raise LimitError(
            f"it has more than {limits.MAX_TAGS:,} tags (limits.MAX_TAGS)",
            limit="MAX_TAGS",
            needed=tags,
            allowed=limits.MAX_TAGS,
        )
