"""Folders and globs in a bucket, which has only keys. They match as they do on a disk."""

from __future__ import annotations

import re
from contextlib import suppress
from fnmatch import fnmatchcase

from ...errors import MissingFileError, UnreadablePathError
from ..withholding import LITTER, MAX_SECRET_BYTES, is_litter, secret_in
from .objects import (
    Listed,
    RefusedError,
    cannot_read,
    is_well_formed,
    look_up,
    read_object,
    starting_with,
)

_WILDCARD = re.compile(r"[*?\[]")

_Judged = list[tuple[Listed, str | None]]
"""Objects, each with the reason to leave it out, if there is one."""


def matches(given: str) -> tuple[str, _Judged | None]:
    """The folder that a source names outright, and its objects; or one object, and None.

    A name that exists is never a glob. One that matches nothing is reported where it is read.
    """
    try:
        named = look_up(given)
    except (MissingFileError, RefusedError):
        return _by_glob(given)
    if named and named.size:
        return named, None
    if not (named or _WILDCARD.search(given)):
        return _in_folder(given)
    with suppress(MissingFileError, RefusedError):
        return _in_folder(given)  # an empty object may stand for a folder
    return (named, None) if named else _by_glob(given)


def _in_folder(given: str) -> tuple[str, _Judged]:
    folder = given.removesuffix("/")
    objects = starting_with(f"{folder}/", given)
    if not objects and folder.count("/") > 2:  # a bucket exists even when it is empty
        raise MissingFileError(cannot_read(given, "there is no such folder, or it is empty"))
    depth = folder.count("/") + 1
    return folder, [(o, _fault(o, o.split("/")[depth:])) for o in _without_markers(objects)]


def _by_glob(given: str) -> tuple[str, _Judged | None]:
    start = _WILDCARD.split(given)[0]
    if start == given or not is_well_formed(given):
        return given, None
    depth = start.count("/")
    pattern = given.split("/")[depth:]
    judged = [
        (each, _fault(each, rest))
        for each in _without_markers(starting_with(start, given))
        if (rest := _after(pattern, each.split("/")[depth:])) is not None
    ]
    return (start.rpartition("/")[0], judged) if judged else (given, None)


def _without_markers(objects: list[Listed]) -> list[Listed]:
    """Tools show a folder by an empty object of its name, with or without the slash."""
    following = [*objects[1:], ""]
    return [
        each
        for each, after in zip(objects, following, strict=False)
        if each.size or not (each.endswith("/") or after.startswith(f"{each}/"))
    ]


def _after(pattern: list[str], names: list[str]) -> list[str] | None:
    """The names that are left once the pattern has matched the first; None if it does not."""
    if pattern in ([], ["**"]):
        return names
    if not names:
        return None
    if pattern == [""]:  # a slash at the end takes only folders
        return names
    if pattern[0] == "**":
        rest = _after(pattern[1:], names)
        return _after(pattern, names[1:]) if rest is None and names[0][:1] != "." else rest
    is_seen = pattern[0].startswith(".") or not names[0].startswith(".")
    is_match = is_seen and fnmatchcase(names[0], pattern[0])
    return _after(pattern[1:], names[1:]) if is_match else None


def _fault(found: Listed, unnamed: list[str]) -> str | None:
    if any(name.startswith(".") for name in unnamed):
        return "hidden"
    if is_litter(found.rpartition("/")[2]):
        return LITTER
    if not found.size:
        return "empty"
    # To fetch every small object here would double the requests, and undo a batch's resuming.
    if found.size <= MAX_SECRET_BYTES and found.lower().endswith((".key", ".pem")):
        with suppress(UnreadablePathError):  # it is reported where it is read
            return secret_in(found, read_object(found))
    found.may_be_secret = True
    return secret_in(found)
