"""A file's bytes, held once, in the form in which they arrived: raw or base64."""

from __future__ import annotations

import re
from _thread import RLock
from collections.abc import Callable, Hashable, Iterator
from itertools import count
from os import getpid
from typing import Any, TypeVar, cast

import pybase64

from ..errors import DamagedFileError

T = TypeVar("T")
Sliced = TypeVar("Sliced", str, bytes, memoryview)

SLICE_BYTES = 256 * 1024
"""Small enough to stay in the processor's cache from one step to the next. A multiple of 4."""
_MAX_REMEMBERED = 16
_UNKNOWN = object()
_serials = count()


class Payload:
    """Immutable bytes, with whatever has been worked out about them.

    Base64 is checked on first use, so text that is not base64 can be held but never read or sent.
    """

    __slots__ = (
        "__weakref__",
        "_checked",
        "_held",
        "_locks",
        "_remembered",
        "serial",
        "was_locked",
    )

    def __init__(
        self, held: bytes | str, was_locked: bool = False, *, checked: bool = False
    ) -> None:
        """`held` is the raw bytes, or their base64 as a `str`."""
        self._held = held
        self._checked = checked or isinstance(held, bytes)
        self._remembered: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, RLock] = {}
        self.serial = next(_serials)
        """Unlike `id`, never that of an earlier payload."""
        self.was_locked = was_locked
        """Whether a password guarded it, or the file that it is taken from. No cache keeps it."""

    def checked(self) -> Payload:
        """This payload with standard base64, or a `DamagedFileError`."""
        if self._checked:
            return self
        text = cast(str, self._held)
        if _is_standard_base64(text):
            self._checked = True
            return self
        return self.remember("standard", lambda: Payload(_standardised(text), checked=True))

    @property
    def data(self) -> bytes:
        held = self.checked()._held
        return held if isinstance(held, bytes) else pybase64.b64decode(held, validate=True)

    @property
    def base64(self) -> str:
        """As it was given, or encoded now. It is not kept: that would hold the file twice."""
        held = self._held
        return held if isinstance(held, str) else pybase64.b64encode_as_string(held)

    @property
    def size(self) -> int:
        held = self.checked()._held
        return len(held) if isinstance(held, bytes) else len(held) // 4 * 3 - held[-2:].count("=")

    @property
    def base64_size(self) -> int:
        held = self._held
        return len(held) if isinstance(held, str) else (len(held) + 2) // 3 * 4

    @property
    def sha256(self) -> str:
        return self.remember("sha256", self._hash)

    def _hash(self) -> str:
        import hashlib

        digest = hashlib.sha256()
        for piece in self.slices():
            digest.update(piece)
        return digest.hexdigest()

    def head(self, size: int) -> bytes:
        held = self.checked()._held
        if isinstance(held, bytes):
            return held[:size]
        return pybase64.b64decode(held[: (size + 2) // 3 * 4], validate=True)[:size]

    def slices(self, size: int = SLICE_BYTES) -> Iterator[bytes]:
        """The raw bytes, in pieces of at most `size`."""
        held = self.checked()._held
        if isinstance(held, bytes):
            return _cut(held, size)
        return (pybase64.b64decode(piece, validate=True) for piece in _cut(held, size))

    def base64_slices(self, size: int = SLICE_BYTES) -> Iterator[bytes]:
        """Standard base64, in pieces of at most `size`."""
        held = self.checked()._held
        if isinstance(held, str):
            return (piece.encode("ascii") for piece in _cut(held, size))
        return map(pybase64.b64encode, _cut(memoryview(held), size // 4 * 3))

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, run once per key even among threads. The least used results make room.

        A result must not refer back to this payload, or it outlives the file until the next
        garbage collection.
        """
        remembered = self._remembered
        # A fork has locks of its own, since the threads that held the others are gone.
        with self._locks.setdefault((getpid(), key), RLock()):
            result = remembered.pop(key, _UNKNOWN)
            remembered[key] = result = compute() if result is _UNKNOWN else result
        for old in list(remembered)[:-_MAX_REMEMBERED]:
            remembered.pop(old, None)
            self._locks.pop((getpid(), old), None)
        return cast(T, result)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Payload):
            return NotImplemented
        if type(self._held) is type(other._held) and self._held == other._held:
            return True
        try:
            return self.size == other.size and self.data == other.data
        except DamagedFileError:
            return False

    def __reduce__(self) -> tuple[type[Payload], tuple[bytes | str, bool]]:
        return Payload, (self._held, self.was_locked)

    def __deepcopy__(self, memo: object) -> Payload:
        return self

    def __repr__(self) -> str:
        return f"<Payload of {self.base64_size} base64 characters>"


def _cut(whole: Sliced, size: int) -> Iterator[Sliced]:
    return (whole[at : at + size] for at in range(0, len(whole), size))


def _is_standard_base64(text: str) -> bool:
    if len(text) % 4 or not text.isascii():
        return False
    try:
        pieces = _cut(text, SLICE_BYTES)
        size = sum(len(pybase64.b64decode(piece, validate=True)) for piece in pieces)
    except ValueError:
        return False
    # Padding at the end of an inner slice decodes, but gives too few bytes.
    return size == len(text) // 4 * 3 - text[-2:].count("=")


def data_url_type(text: str) -> str | None:
    """The media type that a base64 data URL declares; None for other text."""
    header = text[:256].lstrip().partition(",")[0].lower()
    is_data_url = header.startswith("data:") and header.endswith(";base64")
    return header[len("data:") : -len(";base64")] if is_data_url else None


def _standardised(text: str) -> str:
    """Base64 in the standard alphabet, padded, without a data URL's header or line breaks."""
    if data_url_type(text) is not None:
        text = text.partition(",")[2]
    # Spaces inside a line stay, so that a sentence is not taken for base64.
    digits = "".join(line.strip() for line in text.splitlines()).rstrip("=")
    if "+" not in digits and "/" not in digits:
        digits = digits.replace("-", "+").replace("_", "/")
    padded = digits + "=" * (-len(digits) % 4)
    if len(digits) % 4 != 1 and _is_standard_base64(padded):
        return padded
    if stray := re.search(r"[^A-Za-z0-9+/]", digits):
        problem = f"{stray[0]!r} at position {stray.start()} is not a base64 character"
    else:
        problem = f"its length, {len(digits)}, is one over a multiple of 4, so it was cut short"
    raise DamagedFileError(f"The base64 string is not valid: {problem}")
