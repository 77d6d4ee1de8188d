"""What means that a file is damaged. Any other failure of a reader is a `ConversionError`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import DamagedFileError, FileContentError


@contextmanager
def damage(*signs: type[Exception], of: str) -> Iterator[None]:
    """A block or a decorator in which `signs` mean a damaged file `of` a kind such as "RTF"."""
    try:
        yield
    except FileContentError:
        raise
    except signs as error:
        if isinstance(error, OSError) and error.errno:  # the system's trouble, not the file's
            raise
        # The library's own message is left out because it may quote the file.
        reason = f"it is damaged or not really {of} ({type(error).__name__})"
        raise DamagedFileError(reason) from None
