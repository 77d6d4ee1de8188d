"""A JSON body whose payloads are encoded only as they are written."""

from __future__ import annotations

import os
from collections import UserList
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from typing import Any

import orjson

from ..data.payload import SLICE_BYTES, Payload
from ..errors import InvalidInputError

# Stands in the JSON text for each payload. It is random so that no user's text can hold it.
_HOLE = os.urandom(16).hex()
_AT_ONCE = 1024 * 1024
"""Characters for one call of the JSON writer, which holds the interpreter's lock."""
_TEXT_SLICE = _AT_ONCE // 4
_SMALL_WRITE = 16 * 1024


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


class JoinedText(UserList[str]):
    """A leaf of a JSON tree: a string in pieces, too long to be copied while others wait."""


def joined(pieces: str | list[str]) -> str | JoinedText:
    if isinstance(pieces, str):
        return pieces
    return "".join(pieces) if sum(map(len, pieces)) <= _AT_ONCE else JoinedText(pieces)


class JsonBody:
    """The bytes of a JSON tree, of known size, which can be produced any number of times."""

    def __init__(self, tree: Any, characters: int | None = None) -> None:
        """`characters`, about how much text the tree holds, spares a walk through all of it."""
        self._pieces: list[bytes | Payload] = []
        try:
            self._write(tree, characters)
        except RecursionError:
            raise InvalidInputError(
                "A parameter is nested too deeply to be sent as JSON."
            ) from None
        self.size = sum(len(p) if isinstance(p, bytes) else p.base64_size for p in self._pieces)

    def _write(self, tree: Any, characters: int | None = None) -> None:
        if (characters or _characters(tree)) <= _AT_ONCE:
            self._write_at_once(tree)
        elif isinstance(tree, str | JoinedText):
            self._add(b'"')
            for text in [tree] if isinstance(tree, str) else tree:
                for start in range(0, len(text), _TEXT_SLICE):
                    self._add(dumps(text[start : start + _TEXT_SLICE])[1:-1])
            self._add(b'"')
        elif isinstance(tree, dict):
            for at, (key, value) in enumerate(tree.items()):
                self._add((b"," if at else b"{") + dumps({key: 0})[1:-2])
                self._write(value)
            self._add(b"}")
        else:
            for at, item in enumerate(tree):
                self._add(b"," if at else b"[")
                self._write(item)
            self._add(b"]")

    def _write_at_once(self, tree: Any) -> None:
        payloads: list[Payload] = []

        def hole(leaf: object) -> object:
            if isinstance(leaf, Mapping):
                return dict(leaf)
            if isinstance(leaf, JoinedText):
                return "".join(leaf)
            if not isinstance(leaf, Base64):
                raise TypeError
            payloads.append(leaf.payload)
            return leaf.prefix + _HOLE

        first, *others = dumps(tree, hole).split(_HOLE.encode(), len(payloads))
        self._add(first)
        for payload, text in zip(payloads, others, strict=True):
            self._pieces += payload, text

    def _add(self, text: bytes) -> None:
        last = self._pieces[-1] if self._pieces else None
        if isinstance(last, bytes) and len(last) < _SMALL_WRITE:
            self._pieces[-1] = last + text
        else:
            self._pieces.append(text)

    def slices(self, size: int = SLICE_BYTES) -> Iterator[bytes]:
        """A small body is one piece, since each write costs a system call and perhaps a packet."""
        return iter([self._whole()]) if self.size <= size else self._slices(size)

    def _whole(self) -> bytes:
        """Joining would hold it twice, and fresh memory costs more than the encoding."""
        whole = BytesIO(bytes(self.size))
        whole.writelines(self._slices(_SMALL_WRITE))
        return whole.getvalue()

    def _slices(self, size: int) -> Iterator[bytes]:
        for piece in self._pieces:
            if isinstance(piece, bytes):
                yield from (piece[start : start + size] for start in range(0, len(piece), size))
            else:
                yield from piece.base64_slices(size)


def _characters(tree: Any) -> int:
    """How much text a tree holds, counted only until it is too much to write at once."""
    count, waiting = 0, [tree]
    for node in waiting:
        count += 1  # so that a tree which holds itself has an end
        if isinstance(node, str):
            count += len(node)
        elif isinstance(node, dict):
            waiting += node.values()
        elif isinstance(node, (list, JoinedText)):
            waiting.extend(node)
        if count > _AT_ONCE:
            break
    return count


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | list | JoinedText):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    else:
        yield tree


def dumps(tree: Any, default: Callable[[Any], Any] | None = None) -> bytes:
    try:
        return orjson.dumps(tree, default, orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise InvalidInputError(f"A text or a parameter cannot be sent as JSON: {error}") from None


def materialised(tree: Any, leaf: Callable[[Base64], Any] = str) -> Any:
    """A copy of the tree with `leaf` applied to each payload."""
    if isinstance(tree, dict):
        return {k: v if isinstance(v, str) else materialised(v, leaf) for k, v in tree.items()}
    if isinstance(tree, JoinedText):
        return "".join(tree)
    if isinstance(tree, list | tuple):
        return [materialised(item, leaf) for item in tree]
    return leaf(tree) if isinstance(tree, Base64) else tree
