"""Telling a path from a URL, and reading a path or a stream within the size limit."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import AsyncIterable, Awaitable
from inspect import iscoroutinefunction
from typing import Protocol

from .. import limits
from ..errors import (
    DamagedFileError,
    InvalidTypeError,
    LimitError,
    MissingFileError,
    UnreadablePathError,
    byte_size,
    shown,
)

PIECE_BYTES = 1 << 20


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class AsyncReadable(Protocol):
    def read(self, size: int, /) -> Awaitable[bytes]: ...


def check_not_async(source: object) -> None:
    read = getattr(source, "read", None)
    if iscoroutinefunction(read) or (read is None and isinstance(source, AsyncIterable)):
        raise _must_be_awaited(source)


def _must_be_awaited(source: object) -> InvalidTypeError:
    return InvalidTypeError(
        f"This {type(source).__name__} is read asynchronously: "
        "use `await FileContent.from_bytes_async(...)`."
    )


def is_url(source: str) -> bool:
    return bool(re.match(r"\s*\w{2,}://", source))


def is_bucket(source: object) -> bool:
    """Only a `str` can be: a path object always means the disk."""
    return isinstance(source, str) and source.startswith(("s3://", "gs://", "az://"))


def may_hold_a_secret(source: str) -> bool:
    """Whether it is a URL, even a mangled one, such as one without its scheme."""
    host = r"^\s*(?://)?[\w-]+(?:\.[\w-]+)+(?::\d+)?/"
    signs = rf"://|\?[^?]*=|{host}[^?]*\?.|^[^/\\:]+:[^/\\]*@"
    return bool(re.search(signs, source)) and not os.path.lexists(source)


def without_secrets(source: str) -> str:
    """A source with no login, query or parameters. Unlike in running text, a space ends no URL."""
    if is_bucket(source):
        return _without_credentials(source)
    if not may_hold_a_secret(source):
        return source
    bare = re.split("[?;#]", re.sub(r"(^|//)[^/]*@", r"\1", source.strip()))[0]
    return re.sub(r"\s", "%20", bare)


def _without_credentials(location: str) -> str:
    """Any character may be part of a key, so only what looks like a login or a token goes."""
    scheme, _, path = location.partition("://")
    path = re.sub(r"(?s)^(?:[^/]*:.*|[^/]*)@", "", path)
    if re.search(r"(?i)[?&;#][\w-]*(?:sig|signature|token|key|secret|password)=", path):
        path = re.split(r"[?&;#](?=[\w-]+=)", path)[0]
    return f"{scheme}://{path}"


def check_size(size: int, name: str | None) -> None:
    if size == 0:
        raise DamagedFileError("the file is empty", name)
    if size > limits.MAX_FILE_BYTES:
        limit = byte_size(limits.MAX_FILE_BYTES)
        raise LimitError(
            f"the file is larger than {limit} (limits.MAX_FILE_BYTES)",
            name,
            limit="MAX_FILE_BYTES",
            needed=size,
            allowed=limits.MAX_FILE_BYTES,
        )


def check_name(filename: object) -> None:
    if not isinstance(filename, str | None):
        raise InvalidTypeError(f"A filename is a str, not {type(filename).__name__}.")


def read_path(path: str) -> bytes:
    if "\0" in path:
        raise UnreadablePathError(f"Cannot read {shown(without_secrets(path))}: it holds a NUL")
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if not size:  # a pipe or a device does not know its size
                return read_stream(file, path)
            check_size(size, path)
            return file.readall()
    except OSError as error:
        raise path_error(error, "read", path) from None


def read_stream(stream: Readable, name: str | None) -> bytes:
    from io import BytesIO

    whole = BytesIO()
    while piece := stream.read(PIECE_BYTES):
        if isinstance(piece, Awaitable):
            raise _must_be_awaited(stream)
        if isinstance(piece, str):
            raise InvalidTypeError('The file is open as text: open it with mode "rb".')
        whole.write(piece)
        check_size(whole.tell(), name)
    check_size(whole.tell(), name)
    return whole.getvalue()


def path_error(error: OSError, action: str, path: str) -> UnreadablePathError:
    if error.errno == errno.EINVAL and {"*", "?"} & set(path):  # on Windows, a glob without a match
        error = FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    kind = MissingFileError if isinstance(error, FileNotFoundError) else UnreadablePathError
    # Windows reports a folder as a matter of permission.
    cause = "it is a folder (directory), not a file" if os.path.isdir(path) else error.strerror
    cause = cause or "it is not a regular file"
    if re.match("(s3|gs|az):/", path):
        return kind(f"Cannot {action} a bucket as a path: it can only be read, and named by a str.")
    if is_url(path) or path.startswith("data:"):
        return kind(f"Cannot {action} a URL as a path: use FileContent.from_url.")
    if may_hold_a_secret(path):
        path, cause = without_secrets(path), f"{cause} (a URL begins with https://)"
    return kind(f"Cannot {action} {shown(path)}: {cause}")
