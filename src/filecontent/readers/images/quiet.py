"""Keeps the complaints of Pillow and libtiff off the terminal, on the converting thread only.

Both report through process-wide hooks, and `warnings.catch_warnings` is not safe among threads.
"""

from __future__ import annotations

import ctypes
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from PIL import Image, _imaging

from ...errors import LimitError


class _State(threading.local):
    is_converting = False
    tiff_errors = 0


_state = _State()


class _AnyWhileConverting(type):
    def __subclasscheck__(cls, subclass: type) -> bool:
        return _state.is_converting


class ImageConversionWarning(Warning, metaclass=_AnyWhileConverting):
    """As a filter's category: every warning raised on a thread that is inside `quietly`."""


@contextmanager
def quietly() -> Iterator[None]:
    if not warnings.filters or warnings.filters[0][2] is not ImageConversionWarning:
        warnings.simplefilter("ignore", ImageConversionWarning)
    before, _state.is_converting = _state.is_converting, True
    try:
        yield
    except Image.DecompressionBombError:
        raise LimitError("it has more pixels than Pillow's MAX_IMAGE_PIXELS allows") from None
    finally:
        _state.is_converting = before


def tiff_errors() -> int:
    """How many errors libtiff has met on this thread. After some it decodes on, into garbage."""
    return _state.tiff_errors


_TiffHandler = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_earlier_handler = None


def _on_tiff_error(module: int, template: int, arguments: int) -> None:
    if _state.is_converting:
        _state.tiff_errors += 1
    elif _earlier_handler:
        _earlier_handler(module, template, arguments)


_handler = _TiffHandler(_on_tiff_error)
# Where libtiff is linked statically, as on Windows, it cannot be reached.
with suppress(AttributeError, OSError):
    _set_handler = ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler
    _set_handler.restype = _TiffHandler
    _earlier_handler = _set_handler(_handler)
