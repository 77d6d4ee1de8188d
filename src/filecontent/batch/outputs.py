"""Keeping what a batch writes apart from what it reads, and from what the user wrote."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ..errors import InvalidInputError, shown
from ..sources.finding import Found, identity
from ..sources.paths import path_error
from .review import is_review
from .table import is_table

_RECORD = ".filecontent-tables"
"""The SHA-256 of each table that batches wrote in a folder. Without it, a copy too many is kept."""


def leave_out_outputs(
    found: Found, output: str | None, table: str | None, page: str | None
) -> None:
    """This batch's own, and the tables and review pages of others that lie in its folders."""
    own = [
        path
        for path in (output, table and is_table(table) and table, page and is_review(page) and page)
        if path
    ]
    places = {_place(path) for path in own}
    files = []
    for file in found.files:
        if _place(file.location) in places:
            continue
        if not file.is_named and _is_written_by_a_batch(file.location):
            found.left_out["written by a batch"] += 1
        else:
            files.append(file)
    found.files = files


def _is_written_by_a_batch(path: str) -> bool:
    if path.lower().endswith(".csv"):
        return is_table(path)
    return path.lower().endswith((".html", ".htm")) and is_review(path)


def check_outputs(found: Found, output: str | None, table: str | None, page: str | None) -> None:
    """Before anything is paid for."""
    if table is not None:
        _check(table, "table", is_table, output, found)
    if page is not None:
        if table and _place(page) == _place(table):
            raise InvalidInputError(f"{shown(page)} is for the table: choose another for the page.")
        _check(page, "review page", is_review, output, found)


def _check(
    path: str, kind: str, is_ours: Callable[[str], bool], output: str | None, found: Found
) -> None:
    place = _place(path)
    if output and place == _place(output):
        raise InvalidInputError(f"{shown(path)} is for the results: choose another for the {kind}.")
    if any(place == _place(file.location) for file in found.files):
        raise InvalidInputError(f"{shown(path)} is a source: choose another file for the {kind}.")
    for one in (path, output):
        if one is not None and os.path.exists(one or os.curdir) and not os.path.isfile(one):
            raise path_error(OSError(), "write", one)
    if os.path.isfile(path) and os.path.getsize(path) and not is_ours(path):
        raise InvalidInputError(
            f"{shown(path)} is not a {kind} that a batch wrote: remove it, or choose another file."
        )
    try:
        tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()
    except OSError as error:
        raise path_error(error, "write", path) from None


@contextmanager
def keeping_edits(path: str) -> Iterator[str | None]:
    """Around writing a table. An earlier one that has been changed is copied, to the name given."""
    table, copy = Path(os.path.realpath(path)), None
    record = table.with_name(_RECORD)
    try:
        written = record.read_bytes().split() if record.is_file() else []
        if table.is_file() and table.stat().st_size and (earlier := _sha256(table)) not in written:
            for number in count(2):
                copy = table.with_stem(f"{table.stem[:60]}~{number}")
                if not os.path.lexists(copy):
                    shutil.copy2(table, copy)
                    break
                if copy.is_file() and _sha256(copy) == earlier:  # a run that failed has made it
                    break
    except OSError as error:
        raise path_error(error, "keep a copy of", path) from None
    yield str(copy) if copy else None
    with suppress(OSError):
        if (new := _sha256(table)) not in written and not record.is_symlink():
            with record.open("ab") as file:
                file.write(b"\n" + new)


def _sha256(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _place(path: str) -> object:
    """The same for all of a file's names and links."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    except ValueError:  # a NUL, which is reported where the file is read
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else identity(path)
