"""From paths, folders, globs, buckets and URLs to single files, each with a name for a model."""

from __future__ import annotations

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from . import buckets
from .errors import InvalidInputError
from .ignoring import Rules, matcher
from .sources import is_bucket, is_url, without_secrets

_IGNORED = "ignored by git"


class Source(NamedTuple):
    location: str
    """A path, on disk or in a bucket, or a URL."""
    name: str | None
    """A relative path with "/" and without "..". A URL has none: its server names the file."""
    is_named: bool = True
    """Whether it was given outright, and not found in a folder or by a glob."""


@dataclass
class Found:
    files: list[Source] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many files, by reason."""

    def check_any(self) -> None:
        if not self.files:
            problem = f"There are no files in these sources. {omissions(self.left_out)}"
            raise InvalidInputError(problem.strip())


def omissions(left_out: Counter[str]) -> str:
    """What was left out, in words; or nothing."""
    total = left_out.total()
    reasons = ", ".join(f"{count:,} {why}" for why, count in left_out.most_common())
    way_out = " --no-ignore (gitignore=False) takes the ignored." if _IGNORED in left_out else ""
    return f"Left out {total:,} file{'s' * (total > 1)}: {reasons}.{way_out}" if total else ""


def identity(source: str) -> str:
    """The same for each spelling of a path."""
    return source if is_url(source) else os.path.abspath(source)


def find(
    sources: Iterable[str | os.PathLike[str]],
    *,
    gitignore: bool = True,
    exclude: Iterable[str] = (),
) -> Found:
    """Each file once, in a stable order. What matches nothing stays, to be reported as missing."""
    taken: dict[str, Source] = {}
    reasons: dict[str, str] = {}
    is_excluded = matcher(exclude)
    for given in map(os.fsdecode, sources):
        judged: Iterable[tuple[str, str | None]] | None
        if is_bucket(given):
            root, judged = buckets.matches(given)
        elif is_url(given):
            taken.setdefault(given.strip(), Source(given.strip(), None))
            continue
        else:
            root, paths = _matches(given)
            judged = _judged(paths, Rules(root) if gitignore else None) if paths else None
        if judged is None:
            location = root if is_bucket(given) else given  # an object carries its version
            taken[identity(given)] = Source(location, _name(given, given))
            continue
        for path, reason in judged:
            if reason:
                reasons[identity(path)] = reason
            elif is_excluded(name := _name(path, root)):
                reasons[identity(path)] = "excluded"
            else:
                taken.setdefault(identity(path), Source(path, name, is_named=False))
    left_out = Counter(reason for path, reason in reasons.items() if path not in taken)
    return Found(_told_apart(list(taken.values())), left_out)


def _matches(given: str) -> tuple[str, list[str]]:
    """The folder that a source names outright, and what to search in it; nothing for one file."""
    if given == "-" or "\0" in given:
        return given, []
    if os.path.lexists(given):
        return given, [given] * os.path.isdir(given)
    fixed = takewhile(lambda part: not re.search(r"[*?\[]", part), PurePath(given).parts)
    matches = sorted(glob.glob(given, recursive=True))
    folders = {os.path.normpath(path) for path in matches if os.path.isdir(path)}
    # "**" matches a folder and all that is in it, which is to be searched only once.
    outermost = [path for path in matches if os.path.dirname(os.path.normpath(path)) not in folders]
    return str(PurePath(*fixed)), outermost


def _judged(paths: list[str], rules: Rules | None) -> Iterator[tuple[str, str | None]]:
    """Each file at or under the paths, and the reason to leave it out, if there is one."""
    for path in paths:
        is_folder = os.path.isdir(path)
        if rules and rules.ignores(path, is_folder):
            yield from ((file, _IGNORED) for file in _all_files(path))
        elif is_folder:
            yield from _judged_in(path, rules)
        else:
            yield path, _fault(path)


def _judged_in(folder: str, rules: Rules | None) -> Iterator[tuple[str, str | None]]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:  # reported where it is read
        yield folder, None
        return
    for name in names:
        path = os.path.join(folder, name)
        if name == ".git":  # a repository's own records are none of its files
            continue
        if name.startswith("."):
            yield from ((file, "hidden") for file in _all_files(path))
        elif os.path.islink(path) and os.path.isdir(path):
            yield path, "linking to a folder"
        else:
            yield from _judged([path], rules)


def _all_files(path: str) -> Iterator[str]:
    if os.path.islink(path) or not os.path.isdir(path):
        yield path
        return
    for folder, _, names in os.walk(path):
        yield from (os.path.join(folder, name) for name in names)


def _fault(path: str) -> str | None:
    if not os.path.exists(path):  # a broken link is reported where it is read
        return None
    if not os.path.isfile(path):  # a pipe could block for ever
        return "not regular"
    return None if os.path.getsize(path) else "empty"


def _name(path: str, root: str) -> str:
    """Its path as given, if that leads down from here. Otherwise from the last name in `root`."""
    if is_bucket(path):
        return "/".join(_names_in(path)[max(len(_names_in(root)) - 1, 0) :])
    spelled = PurePath(os.path.normpath(path))
    if not spelled.anchor and os.pardir not in spelled.parts:
        return spelled.as_posix()
    above = os.path.dirname(os.path.abspath(root))
    parts = PurePath(os.path.relpath(path, above)).parts
    return "/".join(part for part in parts if part != os.pardir)


def _names_in(location: str) -> tuple[str, ...]:
    """Those of its folders and its own, from the outermost."""
    if not is_bucket(location):
        return PurePath(identity(location)).parts[1:]
    names = without_secrets(location).split("/")[2:]
    return tuple(name for name in names if name not in ("", ".", ".."))


def _told_apart(files: list[Source]) -> list[Source]:
    """Namesakes get as many of their folders' names as it takes."""
    while True:
        counts = Counter(file.name for file in files)
        longer = [_longer(file) if counts[file.name] > 1 else file for file in files]
        if longer == files:
            return files
        files = longer


def _longer(file: Source) -> Source:
    if file.name is None:
        return file
    parts = _names_in(file.location)
    return file._replace(name="/".join(parts[-file.name.count("/") - 2 :]))
