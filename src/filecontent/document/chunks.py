"""A document in pieces for an index."""

from __future__ import annotations

from dataclasses import dataclass

from .places import Place


@dataclass(frozen=True, slots=True)
class Chunk:
    """A piece of a document's text."""

    text: str
    headings: tuple[str, ...]
    """Those above it, the outermost first."""
    places: tuple[Place, ...]
    tokens: int
