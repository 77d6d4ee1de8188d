"""From paths, folders, globs, buckets and URLs to single files, each with a name for a model."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from ..errors import InvalidInputError, shown
from . import buckets
from .gitignore import Rules, matcher
from .paths import is_bucket, is_url, without_secrets
from .walking import State, all_files, globbed, is_link, state_of
from .withholding import KEY, LITTER, MAX_SECRET_BYTES, SETTINGS, is_litter, secret_in

_IGNORED = "ignored by git"
_OUTSIDE = "linking out of the folder"
_SECRETS_NAMED = 5

_Judged = Iterator[tuple[str, str | None]]
"""Files, each with the reason to leave it out, if there is one."""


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
    secrets: list[str] = field(default_factory=list)
    """The names of those that were left out as keys or secret settings."""
    states: dict[str, State | None] = field(default_factory=dict)
    """Of each path on disk that had a bearing on these, from just before it was judged."""

    def check_any(self) -> None:
        if not self.files:
            why = omissions(self.left_out, self.secrets)
            raise InvalidInputError(f"There are no files in these sources. {why}".strip())


def counted(left_out: Counter[str]) -> str:
    """How many files were left out and why, without their names; or nothing."""
    if not (total := left_out.total()):
        return ""
    reasons = ", ".join(f"{count:,} {why}" for why, count in left_out.most_common())
    return f"Left out {total:,} file{'s' * (total > 1)}: {reasons}."


def omissions(left_out: Counter[str], secrets: Sequence[str] = ()) -> str:
    """What was left out, and how the user can have it; or nothing."""
    words = counted(left_out)
    if secrets:
        more = ", …" * (len(secrets) > _SECRETS_NAMED)
        words += f" Secret: {', '.join(map(shown, secrets[:_SECRETS_NAMED]))}{more}."
    if left_out.keys() & {KEY, SETTINGS, _OUTSIDE}:
        words += " A file that you name is always taken."
    if _IGNORED in left_out:
        words += " --no-ignore (gitignore=False) takes the ignored."
    return words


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
    taken: dict[object, Source] = {}
    omitted: dict[object, tuple[str, str]] = {}
    states: dict[str, State | None] = {}
    is_excluded = matcher(exclude)
    for given in map(os.fsdecode, sources):
        judged: Iterable[tuple[str, str | None]] | None
        if is_bucket(given):
            root, judged = buckets.matches(given)
        elif is_url(given):
            taken.setdefault(given.strip(), Source(given.strip(), None))
            continue
        else:
            states.setdefault(given, state_of(given))
            root, paths = matches(given)
            judged = _Search(root, gitignore, is_excluded, states).through(paths) if paths else None
        if judged is None:
            location = root if is_bucket(given) else given  # an object carries its version
            taken[_entry(given)] = Source(location, _name(given, given))
            continue
        for path, reason in judged:
            if reason:
                omitted[_entry(path)] = reason, _name(path, root)
            elif is_excluded(name := _name(path, root)):
                omitted[_entry(path)] = "excluded", name
            else:
                taken.setdefault(_entry(path), Source(path, name, is_named=False))
    left_out = [omission for entry, omission in omitted.items() if entry not in taken]
    return Found(
        _told_apart(list(taken.values())),
        Counter(reason for reason, _ in left_out),
        [name for reason, name in left_out if reason in (KEY, SETTINGS)],
        states,
    )


def _entry(path: str) -> object:
    """As `identity`, and the same for `docs` and `DOCS` where the disk takes them for one."""
    if not is_url(path):
        with suppress(OSError, ValueError):  # it is reported where it is read
            status = os.lstat(path)
            folded = unicodedata.normalize("NFD", identity(path).casefold())
            return (folded, status.st_dev, status.st_ino) if status.st_ino else identity(path)
    return identity(path)


def matches(given: str) -> tuple[str, list[str]]:
    """The folder that a source names outright, and what to search in it; nothing for one file."""
    if given == "-" or "\0" in given:
        return given, []
    if os.path.lexists(given):
        return given, [given] * os.path.isdir(given)
    return globbed(given)


class _Search:
    """Of one folder, which was asked for by name and so may itself be hidden, ignored or a link."""

    def __init__(
        self,
        root: str,
        gitignore: bool,
        is_excluded: Callable[[str], bool],
        states: dict[str, State | None],
    ) -> None:
        self._states = states
        self._root = root
        self._real_root = os.path.realpath(root)
        self._rules = Rules(root, states) if gitignore else None
        self._is_excluded = is_excluded

    def through(self, paths: Iterable[str]) -> _Judged:
        for path in paths:
            self._states.setdefault(path, state_of(path))
            is_folder = os.path.isdir(path)
            if self._rules and self._rules.ignores(path, is_folder):
                yield from ((file, _IGNORED) for file in all_files(path))
            elif path != self._root and is_link(path):
                yield path, "linking to a folder" if is_folder else self._fault_of_link(path)
            elif is_folder:
                yield from self._inside(path)
            else:
                yield path, _fault(path)

    def _inside(self, folder: str) -> _Judged:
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
                yield from ((file, "hidden") for file in all_files(path))
            else:
                yield from self.through([path])

    def _fault_of_link(self, link: str) -> str | None:
        """A link gives nothing that would be left out under its own name."""
        real = PurePath(os.path.realpath(link))
        if not real.is_relative_to(self._real_root):
            return _OUTSIDE
        names = real.relative_to(self._real_root).parts
        target = os.path.join(self._root, *names)
        if any(name.startswith(".") for name in names):
            return "hidden"
        if self._rules and self._rules.ignores(target, False):
            return _IGNORED
        if self._is_excluded(_name(target, self._root)):
            return "excluded"
        return _fault(target) or _fault(link)


def _fault(path: str) -> str | None:
    if is_litter(os.path.basename(path)):
        return LITTER
    data = None
    with suppress(OSError):  # a broken link or a forbidden file is reported where it is read
        size = os.path.getsize(path)
        if not os.path.isfile(path):  # a pipe could block for ever
            return "not regular"
        if not size:
            return "empty"
        if size <= MAX_SECRET_BYTES:
            with open(path, "rb", buffering=0) as file:
                data = file.read(size)
    return secret_in(os.path.abspath(path), data)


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
