"""Keeping what a batch writes apart from what it reads."""

from __future__ import annotations

import os
import tempfile

from ..errors import InvalidInputError, shown
from ..sources.finding import Found, identity
from ..sources.paths import path_error
from .table import is_table


def leave_out_outputs(found: Found, output: str | None, table: str | None) -> None:
    """This batch's own, and the tables of others that lie in its folders."""
    own = [path for path in (output, table and is_table(table) and table) if path]
    places = {_place(path) for path in own}
    files = []
    for file in found.files:
        if _place(file.location) in places:
            continue
        if not file.is_named and file.location.lower().endswith(".csv") and is_table(file.location):
            found.left_out["written by a batch"] += 1
        else:
            files.append(file)
    found.files = files


def check_table(table: str, output: str | None, found: Found) -> None:
    """Before anything is paid for."""
    place = _place(table)
    if output and place == _place(output):
        raise InvalidInputError(f"{shown(table)} is for the results: choose another for the table.")
    if any(place == _place(file.location) for file in found.files):
        raise InvalidInputError(f"{shown(table)} is a source: choose another file for the table.")
    for path in (table, output):
        if path is not None and os.path.exists(path or os.curdir) and not os.path.isfile(path):
            raise path_error(OSError(), "write", path)
    if os.path.isfile(table) and os.path.getsize(table) and not is_table(table):
        raise InvalidInputError(
            f"{shown(table)} is not a table that a batch wrote: remove it, or choose another file."
        )
    try:
        tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(table))).close()
    except OSError as error:
        raise path_error(error, "write", table) from None


def _place(path: str) -> object:
    """The same for all of a file's names and links."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    except ValueError:  # a NUL, which is reported where the file is read
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else identity(path)
