"""A JSON body whose payloads are encoded only as they are written."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import orjson

from ..errors import InvalidInputError
from ..payload import SLICE_BYTES, Payload

# Stands in the JSON text for each payload. It is random so that no user's text can hold it.
_HOLE = os.urandom(16).hex()


class Base64:
    """A leaf of a JSON tree: the string `prefix` followed by a payload's base64."""

    __slots__ = ("payload", "prefix")

    def __init__(self, payload: Payload, prefix: str = "") -> None:
        self.payload = payload.checked()
        self.prefix = prefix

    @classmethod
    def data_url(cls, payload: Payload, mime_type: str) -> Base64:
        return cls(payload, f"data:{mime_type};base64,")

    def __str__(self) -> str:
        if not self.prefix:
            return self.payload.base64
        # A string grows in place, so the base64 is not held twice.
        text = self.prefix
        sixteenth = self.payload.base64_size // 64 * 4
        for piece in self.payload.base64_slices(max(sixteenth, SLICE_BYTES)):
            text += piece.decode()
        return text

    def __repr__(self) -> str:
        return repr(self.payload)


class JsonBody:
    """The bytes of a JSON tree, of known size, which can be produced any number of times."""

    def __init__(self, tree: Any) -> None:
        payloads: list[Payload] = []

        def hole(leaf: object) -> object:
            if isinstance(leaf, Mapping):
                return dict(leaf)
            if not isinstance(leaf, Base64):
                raise TypeError
            payloads.append(leaf.payload)
            return leaf.prefix + _HOLE

        text = dumps(tree, hole)
        self._payloads = payloads
        self._between = text.split(_HOLE.encode(), len(payloads))
        self.size = sum(map(len, self._between)) + sum(p.base64_size for p in payloads)

    def slices(self, size: int = SLICE_BYTES) -> Iterator[bytes]:
        """A small body is one piece, since each write costs a system call and perhaps a packet."""
        return iter([b"".join(self._slices(size))]) if self.size <= size else self._slices(size)

    def _slices(self, size: int) -> Iterator[bytes]:
        for at, text in enumerate(self._between):
            for start in range(0, len(text), size):
                yield text[start : start + size]
            if at < len(self._payloads):
                yield from self._payloads[at].base64_slices(size)


def dumps(tree: Any, default: Callable[[Any], Any] | None = None) -> bytes:
    try:
        return orjson.dumps(tree, default, orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise InvalidInputError(f"A text or a parameter cannot be sent as JSON: {error}") from None


def materialised(tree: Any, leaf: Callable[[Base64], Any] = str) -> Any:
    """A copy of the tree with `leaf` applied to each payload."""
    if isinstance(tree, dict):
        return {k: v if isinstance(v, str) else materialised(v, leaf) for k, v in tree.items()}
    if isinstance(tree, list | tuple):
        return [materialised(item, leaf) for item in tree]
    return leaf(tree) if isinstance(tree, Base64) else tree
