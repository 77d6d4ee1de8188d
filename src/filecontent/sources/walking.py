"""Going through folders on a disk, and never through a link to one."""

from __future__ import annotations

import glob
import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple

_STANDS_FOR_ANOTHER = 0x20000000  # in the tag of a Windows junction, and not of a OneDrive file


class State(NamedTuple):
    """It differs once a path's content or permissions have changed, or it leads elsewhere."""

    size: int
    modified: int
    changed: int
    device: int
    inode: int


def state_of(path: str) -> State | None:
    try:
        now = os.stat(path)
    except (OSError, ValueError):
        return None
    return State(now.st_size, now.st_mtime_ns, now.st_ctime_ns, now.st_dev, now.st_ino)


def is_link(path: str) -> bool:
    """A symbolic link or a junction."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    tag = getattr(status, "st_reparse_tag", 0)
    return stat.S_ISLNK(status.st_mode) or bool(tag & _STANDS_FOR_ANOTHER)


def all_files(path: str) -> Iterator[str]:
    if is_link(path) or not os.path.isdir(path):
        yield path
        return
    for folder, folders, names in os.walk(path):
        folders[:] = (name for name in folders if not is_link(os.path.join(folder, name)))
        yield from (os.path.join(folder, name) for name in names)


def globbed(pattern: str) -> tuple[str, list[str]]:
    """The folder before the first wildcard; and the matches, with the links that were in the way.

    `glob` itself would follow those, out of the folder or round in circles.
    """
    root = pattern
    parts: list[str] = []
    while re.search(r"[*?\[]", os.path.splitdrive(root)[1]):
        root, last = os.path.split(root)
        parts.insert(0, last)
    if not (parts and os.path.isdir(root or os.curdir)):
        return root, []
    return root or os.curdir, sorted(set(_matches(root, parts)))


def _matches(folder: str, parts: list[str]) -> Iterator[str]:
    if parts in ([], [""], ["**"], ["**", ""]) and folder:  # a folder stands for all that is in it
        yield folder
        return
    first, *rest = parts
    if first == "**" and any(rest):
        yield from _matches(folder, rest)
        rest = parts
    # A pattern that ends in a separator takes only folders.
    for name in glob.glob(first + os.sep * bool(rest), root_dir=folder or None):
        path = os.path.join(folder, name.removesuffix(os.sep))
        if rest and not is_link(path):
            yield from _matches(path, rest)
        else:
            yield path
