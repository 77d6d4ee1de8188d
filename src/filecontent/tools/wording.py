"""Small pieces of what `outline`, `read` and `look` say."""

from __future__ import annotations

import json


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def clipped(text: str, size: int) -> str:
    """On one line of at most so many bytes. An ellipsis shows a cut."""
    text = " ".join(text.split())
    if size_of(text) <= size:
        return text
    return text.encode(errors="replace")[: max(size - 3, 0)].decode(errors="ignore") + "…"


def argument(name: str, value: str) -> str:
    """As a model must give it: at="pages 3-5"."""
    return f"{name}={json.dumps(value, ensure_ascii=False)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
