"""Where each source's text goes in the output folder, and writing it there."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from urllib.parse import unquote

from ..errors import UnreadablePathError, shown
from ..sources import is_bucket, is_url, without_secrets
from . import terminal

RECORD = ".filecontent-text"
"""A hash of each text written. Only that tells our `a.pdf.md` from a source of the same name."""


class OutputFolder:
    def __init__(self, path: str) -> None:
        self._given = Path(path)
        self._path = _real(path)
        with _writing(self._given):
            self._path.mkdir(parents=True, exist_ok=True)
        self._written: set[bytes] = set()
        with _writing(self._given / RECORD), suppress(FileNotFoundError):
            self._written.update((self._path / RECORD).read_bytes().split())

    def wrote(self, path: str | Path) -> bool:
        """Whether this is a text of an earlier run, which nobody has changed since."""
        if not (self._written and str(path).endswith(".md")):
            return False
        real = _real(path)
        with suppress(OSError):  # it is reported when it is read as a source
            if real.is_relative_to(self._path) and real.is_file():
                return _mark(real.relative_to(self._path), real.read_bytes()) in self._written
        return False

    def names_for(self, sources: Sequence[str], given: Sequence[str]) -> list[Path]:
        """A name of its own for each source. `given` is what the sources were expanded from."""
        wanted = list(_mirrored(sources, given))
        taken = {_folded(folder) for name in wanted for folder in name.parents}
        files = {_identity(source) for source in sources} - {None}
        folders = [_real(source) for source in given if os.path.isdir(source)]
        homes = {_real(os.path.dirname(source)) for source in sources if not is_url(source)}

        def is_free(name: Path) -> bool:
            path = self._path / name
            if _folded(name) in taken or _identity(path) in files or os.path.isdir(path):
                return False
            if not os.path.lexists(path) or self.wrote(path):
                return True
            # What lies among the sources is the user's too, even if it was left out.
            return path.parent not in homes and not any(map(path.is_relative_to, folders))

        names = []
        for name in wanted:
            names.append(next(filter(is_free, _variants(name))))
            taken.add(_folded(names[-1]))
            if names[-1] != (usual := next(_variants(name))):
                instead = shown(str(self._given / names[-1]))
                terminal.note(f"note: {shown(str(self._given / usual))} is taken: using {instead}")
        return names

    def write(self, name: Path, text: str) -> None:
        """All of it or nothing. A link in its place is replaced, and not followed."""
        data, path = text.encode("utf-8", "backslashreplace"), self._path / name
        with _writing(self._given / name):
            if not _real(path.parent).is_relative_to(self._path):
                raise OSError(None, "a link leads out of the output folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f".{os.urandom(8).hex()}.partial")
            try:
                with partial.open("xb") as file:
                    file.write(data)
                self._record(_mark(_real(path.parent).relative_to(self._path) / path.name, data))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def _record(self, mark: bytes) -> None:
        if mark not in self._written:
            flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
            with open(os.open(self._path / RECORD, flags, 0o666), "wb") as record:
                record.write(b"\n" + mark)  # a line that a full disk cut short spoils no other


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadablePathError(f"Cannot write {shown(str(path))}: {error.strerror}") from error


def _mirrored(sources: Sequence[str], given: Sequence[str]) -> Iterator[Path]:
    """Each path from the deepest folder that holds all that was named."""
    roots = [_root(source) for source in given if not is_url(source)]
    common = Path(*_shared(root.parts for root in roots if os.path.isdir(root)))
    depth = len(_shared(_bucket_roots(sources, given)))
    for source in sources:
        if is_bucket(source):
            yield Path(*map(_harmless, without_secrets(source).split("/")[max(depth, 2) :]))
        elif is_url(source):
            last = unquote(without_secrets(source).rstrip("/").rpartition("/")[2])
            yield Path(_harmless(last))
        else:
            path = Path(os.path.abspath(source))
            inner = path.relative_to(common if common in path.parents else path.anchor)
            yield inner if inner.name else Path("root")


def _shared(paths: Iterable[Sequence[str]]) -> list[str]:
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))
    return [level[0] for level in levels]


def _harmless(name: str) -> str:
    return re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]', "_", name).strip(". ")[-80:] or "index"


def _bucket_roots(sources: Sequence[str], given: Sequence[str]) -> Iterator[list[str]]:
    """As `_root`, by the folders in which objects were found."""
    found = [without_secrets(source).split("/") for source in sources if is_bucket(source)]
    folders = {tuple(names[:end]) for names in found for end in range(len(names))}
    for source in filter(is_bucket, given):
        names = without_secrets(source).split("/")
        while names and tuple(names) not in folders:
            names.pop()
        yield names


def _root(source: str) -> Path:
    """A folder itself, a file's folder, or the part of a glob before its first wildcard."""
    path = Path(os.path.abspath(source))
    return next((folder for folder in (path, *path.parents) if os.path.isdir(folder)), path)


def _variants(name: Path) -> Iterator[Path]:
    yield name.with_name(f"{name.name}.md")
    for number in count(2):
        yield name.with_name(f"{name.name}~{number}.md")


def _folded(name: Path) -> str:
    """The same for names that some file system does not tell apart."""
    return unicodedata.normalize("NFD", name.as_posix().casefold())


def _identity(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _mark(name: Path, data: bytes) -> bytes:
    digest = hashlib.sha256(os.fsencode(name.as_posix()) + b"\0")
    digest.update(data)
    return digest.hexdigest().encode()
