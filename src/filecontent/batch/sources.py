"""From paths, folders, globs and URLs to single files."""

from __future__ import annotations

import glob
import hashlib
import os
from collections.abc import Iterable, Iterator

from ..sources import is_url, without_secrets


def identity(source: str) -> str:
    """The same for each spelling of a path."""
    return source if is_url(source) else os.path.abspath(source)


def recorded(source: str) -> str:
    """As it may be written down: a hash stands for a URL's login and query."""
    bare = without_secrets(source)
    return bare if bare == source else f"{bare}#{hashlib.sha256(source.encode()).hexdigest()[:12]}"


def expand(sources: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
    """Each file, in a stable order. What matches nothing stays, to be reported as missing."""
    for source in map(os.fsdecode, sources):
        source = source.strip() if is_url(source) else source
        is_literal = is_url(source) or os.path.lexists(source)
        matches = [] if is_literal else sorted(glob.glob(source, recursive=True))
        for path in matches or [source]:
            yield from _files_under(path) if os.path.isdir(path) else (path,)


def _files_under(folder: str) -> Iterator[str]:
    """All but hidden files, such as those of `.git`. Links to folders are not followed."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(entry.path)
        elif entry.is_file() or not os.path.exists(entry):  # a pipe could block for ever
            yield entry.path
