"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from ..sources.paths import path_error


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path`, or of what it links to, once it is written."""
    target = os.path.realpath(path)
    # Hidden, so that no batch takes it for a source.
    draft = os.path.join(os.path.dirname(target), f".filecontent-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise path_error(error, "write", path) from None
    finally:
        with suppress(OSError):
            os.remove(draft)
