"""Conversions kept in a folder, by content, options and version.

An entry is one file: a checksum, a line of JSON, and a document's JSON form.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import TypeAlias, TypeVar

from .. import limits
from ..data.blob import Blob
from ..data.media_types import names
from ..document.model import Document, Figure, InnerFile, Verbatim
from ..document.reading import Reading
from ..errors import FileContentError, InvalidInputError, InvalidTypeError, shown
from ..sources.paths import path_error
from ..telemetry.log import log
from .registered import registered_reader

Value = TypeVar("Value", Reading, Document)
Folder: TypeAlias = str | os.PathLike[str]

VARIABLE = "FILECONTENT_CACHE"
_ENTRIES = ".filecontent-cache"
"""A folder of our own in the user's, so that none of theirs is deleted, and no walk reads ours."""
_LIMITS = "EXPANDED_BYTES MEMBERS NESTING PIXELS PAGES CELLS TAGS RECORDING_SECONDS CHARACTERS"
"""Those that can change what a file gives."""

_named: ContextVar[str | None] = ContextVar("cache", default=None)
_room: dict[tuple[str, int], int] = {}
"""By folder and limit: the bytes that this process may write before it measures the folder."""


@contextmanager
def caching(folder: Folder | None) -> Iterator[None]:
    """Keep conversions in `folder` meanwhile. None leaves the cache as it is."""
    if not (folder is None or isinstance(folder, str | os.PathLike)):
        raise InvalidTypeError(f"cache is the path of a folder, not {type(folder).__name__}.")
    token = _named.set(_named.get() if folder is None else os.fspath(folder))
    try:
        if folder is not None:
            _folder()  # if it cannot be used, that is no one file's fault
        yield
    finally:
        _named.reset(token)


def cached(blob: Blob, key: object, compute: Callable[[], Value]) -> Value:
    """`compute()`, or what it gave before. A kept figure comes back without its `source`.

    Args:
        key: Plain values that say what is computed, and all that it depends on beside the blob's
            bytes, type, charset and language. The blob's name counts only if it is among them.
    """
    # A document's JSON form may be a saved part of a locked file, and is quick to read.
    if blob.payload.was_locked or blob.mime_type == names.DOCUMENT:
        return _marked_as_locked(compute())
    # A reader of PNG or JPEG also reads the pictures in other files.
    is_registered = any(map(registered_reader, (blob.mime_type, names.PNG, names.JPEG)))
    if is_registered or not (folder := _folder()):
        return compute()
    path = os.path.join(folder, _name(blob, key))
    if (kept := _read(path)) is not None:
        log.info("Took %s from the cache", shown(blob.name))
        return kept  # type: ignore[return-value]
    value = compute()
    try:
        _write(path, value)
    except OSError as error:  # a full disk, or on Windows another process that has it open
        log.warning("Could not keep %s in the cache: %s", shown(blob.name), error.strerror)
    return value


def _marked_as_locked(value: Value) -> Value:
    from ..document.walking import every_block

    if isinstance(value, Reading):
        inner = [part for part in value.parts if isinstance(part, Blob)]
    else:
        inner = [one.blob for one in every_block(value.blocks) if isinstance(one, InnerFile)]
    for blob in inner:
        blob.payload.was_locked = True
    return value


def _folder() -> str | None:
    """Where the entries are, if there is a cache. It is made if need be."""
    named = _named.get()
    if not (named := os.environ.get(VARIABLE) if named is None else named):
        return None
    folder = os.path.join(os.path.expanduser(named), _ENTRIES)
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.lstat(folder)
    except OSError as error:
        raise path_error(error, "write", named) from None
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
        raise InvalidInputError(
            f"The cache {shown(folder)} is open to other users, who could read or change your "
            "files' text. Delete it, or name another folder."
        )
    return folder


def _name(blob: Blob, key: object) -> str:
    import hashlib

    from ..workers.hosting import installation

    version, extras = installation()
    file = (blob.payload.sha256, blob.mime_type, blob.charset, blob.language)
    bounds = [getattr(limits, f"MAX_{name}") for name in _LIMITS.split()]
    speech = os.environ.get("FILECONTENT_SPEECH_MODEL")
    spelled = ascii((version, sorted(extras), speech, bounds, file, key))
    return hashlib.sha256(spelled.encode()).hexdigest()


def _checksum(path: str, body: bytes) -> bytes:
    import xxhash

    digest = xxhash.xxh3_128(os.path.basename(path).encode())
    digest.update(body)
    return digest.hexdigest().encode()


def _read(path: str) -> Reading | Document | None:
    import orjson

    from ..document import json_form

    try:
        with open(path, "rb") as file:
            checksum, head, body = file.readline(), file.readline(), file.read()
        if checksum.strip() != _checksum(path, head + body):
            return None
        as_reading, document = orjson.loads(head), json_form.loads(body)
    except (OSError, FileContentError):
        return None
    with suppress(OSError):
        os.utime(path)  # those that were used longest ago make room
    if as_reading is None:
        return document
    parts = tuple(
        one.text if isinstance(one, Verbatim) else one.blob if isinstance(one, InnerFile) else one
        for one in document.sections[0].blocks
        if isinstance(one, Verbatim | InnerFile | Figure)
    )
    return Reading(parts, document.lost, why=document.why, **as_reading)


def _write(path: str, value: Reading | Document) -> None:
    import tempfile

    import orjson

    from ..document import json_form

    as_reading = None
    if isinstance(value, Reading):
        as_reading = {"imitates_markers": value.imitates_markers}
        blocks = (
            Verbatim(one)
            if isinstance(one, str)
            else InnerFile(one)
            if isinstance(one, Blob)
            else one
            for one in value.parts
        )
        value = replace(Document.of(blocks, value.losses), why=value.why)
    body = orjson.dumps(as_reading) + b"\n" + json_form.dumps(value)
    entry, folder = _checksum(path, body) + b"\n" + body, os.path.dirname(path)
    if len(entry) > limits.MAX_CACHE_BYTES:
        return
    _make_room(folder, len(entry))
    descriptor, draft = tempfile.mkstemp(dir=folder)
    try:
        with open(descriptor, "wb") as file:
            file.write(entry)
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.remove(draft)


def _make_room(folder: str, needed: int) -> None:
    """Measuring takes long, so it is done once for each sixteenth of the limit that is written."""
    most = limits.MAX_CACHE_BYTES
    if _room.get((folder, most), 0) < needed:
        found = []
        for entry in os.scandir(folder):
            with suppress(OSError):  # another process has removed it
                found.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        _room[folder, most] = max(needed, most // 16)
        excess = sum(size for _, size, _ in found) + _room[folder, most] - most
        for _, size, path in sorted(found):
            if excess <= 0:
                break
            with suppress(OSError):
                os.remove(path)
            excess -= size
    _room[folder, most] -= needed
