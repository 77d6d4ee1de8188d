"""Reading an upload or another async source within the size limit."""

from __future__ import annotations

import asyncio
import inspect
import re
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing
from functools import partial
from io import BytesIO, IOBase
from typing import Any

from ..cancelling import in_thread
from ..errors import InvalidTypeError, LimitError, byte_size
from .paths import PIECE_BYTES, check_size


def name_of(upload: object) -> str | None:
    """Without the folders that some browsers, and any attacker, put before it."""
    name = getattr(upload, "filename", None)
    return re.split(r"[/\\]", name)[-1] or None if isinstance(name, str) else None


def declared_type(upload: object) -> str | None:
    declared = getattr(upload, "content_type", None)
    return declared if isinstance(declared, str) else None


async def read(source: object, name: str | None, max_bytes: int | None) -> bytes:
    whole = BytesIO()
    async with aclosing(_pieces(source)) as pieces:
        async for piece in pieces:
            if not isinstance(piece, bytes | bytearray | memoryview):
                raise InvalidTypeError(f"The source gives {type(piece).__name__}, not bytes.")
            size = whole.tell() + memoryview(piece).nbytes
            if max_bytes is not None and size > max_bytes:
                raise LimitError(
                    f"the file is larger than {byte_size(max_bytes)}",
                    name,
                    limit="max_bytes",
                    needed=size,
                    allowed=max_bytes,
                )
            if size:
                check_size(size, name)
            if len(piece) > PIECE_BYTES:
                await in_thread(partial(whole.write, piece))
            else:
                whole.write(piece)
                await asyncio.sleep(0)  # a source that is in memory never gives way by itself
    check_size(whole.tell(), name)
    return whole.getvalue()


async def _pieces(source: Any) -> AsyncGenerator[object]:
    """`read` goes before iteration, which often is by lines, of any length."""
    if isinstance(source, bytes | bytearray | memoryview):
        yield source
    elif hasattr(source, "read") and _takes_a_size(source.read):
        while piece := await _read(source, PIECE_BYTES):
            yield piece
    elif isinstance(source, AsyncIterable):
        async for piece in source:
            yield piece
    elif hasattr(source, "read"):
        yield await _read(source)
    else:
        kind = type(source).__name__
        raise InvalidTypeError(f"Expected an upload, a file or an async iterator, not {kind}.")


async def _read(source: Any, *size: int) -> object:
    if isinstance(source, IOBase) and not inspect.iscoroutinefunction(source.read):
        return await in_thread(partial(source.read, *size))
    piece = source.read(*size)
    return await piece if inspect.isawaitable(piece) else piece


def _takes_a_size(read: Any) -> bool:
    try:
        inspect.signature(read).bind(PIECE_BYTES)
    except TypeError:
        return False
    except ValueError:  # a built-in file's method may have no signature
        pass
    return True
