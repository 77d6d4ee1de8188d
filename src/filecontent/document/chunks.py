"""A document in pieces for an index."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

from ..data.cost import Cost
from ..data.tokens import of_text
from ..errors import ContextLengthError, InvalidInputError, InvalidTypeError
from .cutting import cut
from .json_form import place_dict
from .model import Document
from .places import NOWHERE, Place


@dataclass(frozen=True, slots=True)
class Chunk:
    """A piece of a document's text."""

    text: str
    """The chunk's content, as Markdown."""
    headings: tuple[str, ...]
    """The headings that the chunk stands under, with the outermost first."""
    places: tuple[Place, ...]
    """The places of its blocks, in order. A sheet's cells leave out a repeated header."""
    tokens: int
    """The most that usual tokenizers make of its text."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON. A place has only the keys that apply to it."""
        places = [place_dict(place) for place in self.places]
        headings = list(self.headings)
        return {"text": self.text, "headings": headings, "places": places, "tokens": self.tokens}


def chunks_of(document: Document, max_tokens: int = 512, overlap: int = 0) -> list[Chunk]:
    """What `Document.chunks` gives."""
    for name, value in (("max_tokens", max_tokens), ("overlap", overlap)):
        if isinstance(value, bool) or not isinstance(value, int):
            raise InvalidTypeError(f"{name} must be an int, not {type(value).__name__}.")
    if max_tokens < 1:
        raise InvalidInputError(f"max_tokens must be above 0, not {max_tokens}.")
    if not 0 <= overlap < max_tokens:
        raise InvalidInputError(f"overlap must be from 0 to below max_tokens, not {overlap}.")
    chunks = []
    try:
        for piece in cut(document, _cost, Cost(max_tokens, sys.maxsize), overlap):
            if (text := _text(piece.document)).strip():
                found = dict.fromkeys(block.place for block in piece.document.blocks)
                places = tuple(place for place in found if place != NOWHERE)
                chunks.append(Chunk(text, piece.headings, places, piece.cost.tokens))
    except ContextLengthError:
        raise InvalidInputError(
            f"max_tokens={max_tokens} leaves no room beside the names of files, sheets or pictures."
        ) from None
    return chunks


def _text(document: Document) -> str:
    return document.markdown().strip("\n")


def _cost(document: Document) -> Cost:
    return Cost(of_text(_text(document)).most)
