"""Where each source's text goes in the output folder, and writing it there."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, count, filterfalse, takewhile
from pathlib import Path
from urllib.parse import unquote

from ..errors import InvalidInputError, UnreadablePathError, shown
from ..sources.paths import is_bucket, is_url, without_secrets
from . import terminal
from .text_conversion import ENDINGS, Converted

RECORD = ".filecontent-text"
"""Hashes, one to a line: of each text with its name, and of that hash with the text's source.

Only they tell our `a.pdf.md` from the user's, and from that of another folder's `a.pdf`.
"""
_HAS_SOURCE = "has a source"
"""Hashed like a source. The texts of format 1 lack it, and may be replaced from any."""
_NAME_BYTES = 240  # of the 255 that a disk allows; the rest is for "~2.jsonl"
_SIGNING = re.compile(r"(?i)(?:x-amz-.*|x-goog-.*|sig|signature|token|expires|policy|se|st)=")


def write_named(output: str, converted: Converted, source: str) -> None:
    """To a file that the user chose. It replaces the text of any source, but nothing of theirs."""
    path = _real(output)
    folder = OutputFolder(str(path.parent) if os.path.islink(output) else os.path.dirname(output))
    if _identity(path) and _identity(path) == _identity(source):
        raise InvalidInputError(f"{shown(output)} is the source: choose another file for its text.")
    folder.write(Path(path.name), converted, source, is_chosen=True)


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
        """Whether this is a text or a picture of an earlier run, which nobody has changed since."""
        may_be_ours = str(path).endswith((*ENDINGS.values(), ".png", ".jpg", ".jpeg"))
        return may_be_ours and self._mark_of(_real(path)) is not None

    def _mark_of(self, real: Path) -> bytes | None:
        with suppress(OSError):  # it is reported when it is read or written
            if self._written and real.is_relative_to(self._path) and real.is_file():
                mark = _mark(real.relative_to(self._path), real.read_bytes())
                return mark if mark in self._written else None
        return None

    def _may_replace(self, path: Path, source: str | None) -> bool:
        """Whether nothing is there but an unchanged text: of this source, if one is given."""
        if not os.path.lexists(path):
            return True
        if os.path.islink(path) or not (mark := self._mark_of(_real(path))):
            return False
        if source is None or _tied(mark, _HAS_SOURCE) not in self._written:
            return True
        return any(_tied(mark, origin) in self._written for origin in self._origins(source))

    def _origins(self, source: str) -> list[str]:
        """What a source is known by, also once it has moved together with this folder."""
        if is_bucket(source):
            return [source]
        if is_url(source):  # its query may tell which file it is, but a signature changes
            query = source.partition("?")[2].partition("#")[0].split("&")
            return ["&".join([without_secrets(source), *filterfalse(_SIGNING.match, query)])]
        real = _real(os.path.dirname(source)) / os.path.basename(source)
        paths = [str(real)]
        with suppress(ValueError):  # on another drive
            paths.append(os.path.relpath(real, self._path))
        return [Path(path).as_posix() for path in paths]

    def names_for(self, sources: Sequence[str], given: Sequence[str], ending: str) -> list[Path]:
        """A name of its own for each source. `given` is what the sources were expanded from."""
        wanted = list(_mirrored(sources, given))
        taken = {_folded(folder) for name in wanted for folder in name.parents}
        files = {_identity(source) for source in sources} - {None}

        def is_free(name: Path, source: str) -> bool:
            path = self._path / name
            is_taken = _folded(name) in taken or _identity(path) in files
            return not is_taken and self._may_replace(path, source)

        names = []
        for name, source in zip(wanted, sources, strict=True):
            names.append(next(each for each in _variants(name, ending) if is_free(each, source)))
            taken.add(_folded(names[-1]))
            if names[-1] != (usual := next(_variants(name, ending))):
                instead = shown(str(self._given / names[-1]))
                terminal.note(f"note: {shown(str(self._given / usual))} is taken: using {instead}")
        return names

    def write(
        self, name: Path, converted: Converted, source: str, *, is_chosen: bool = False
    ) -> None:
        """The pictures first, so that no link leads nowhere. Texts may share them."""
        for link, picture in converted.pictures.items():
            self._write(name.parent / link, picture, source, is_chosen=True)
        self._write(name, converted.text.encode("utf-8", "backslashreplace"), source, is_chosen)

    def _write(self, name: Path, data: bytes, source: str, is_chosen: bool) -> None:
        """All of it or nothing. Its place is looked at again, since a run may take hours."""
        path = self._path / name
        with _writing(self._given / name):
            if not _real(path.parent).is_relative_to(self._path):
                raise OSError(None, "a link leads out of the output folder")
            if not self._may_replace(path, None if is_chosen else source) and not (
                path.is_file() and path.read_bytes() in (b"", data)
            ):
                raise OSError(None, "it was edited or is not ours, so delete it or choose another")
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f".{os.urandom(8).hex()}.partial")
            try:
                with partial.open("xb") as file:
                    file.write(data)
                mark = _mark(_real(path.parent).relative_to(self._path) / path.name, data)
                ties = (_tied(mark, origin) for origin in (*self._origins(source), _HAS_SOURCE))
                self._record([*ties, mark])
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def _record(self, marks: list[bytes]) -> None:
        # A line that a full disk cut short spoils no other.
        if lines := b"".join(b"\n" + mark for mark in marks if mark not in self._written):
            flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
            with open(os.open(self._path / RECORD, flags, 0o666), "wb") as record:
                record.write(lines)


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
            *folders, name = without_secrets(source).split("/")
            yield Path(*map(_harmless, [*filter(None, folders[max(depth, 2) :]), name]))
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
    name = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]', "_", name)
    return _shortened(name.strip(". ")[-80:]) or "index"


def _shortened(name: str) -> str:
    """With its start, by which it is sorted, and its end, which has its number and its type."""
    while len(os.fsencode(name)) > _NAME_BYTES:
        name = name[:-21] + name[-20:]
    return name


def _bucket_roots(sources: Sequence[str], given: Sequence[str]) -> Iterator[list[str]]:
    """As `_root`, by the folders in which objects were found."""
    found = [without_secrets(source).split("/") for source in sources if is_bucket(source)]
    folders = {tuple(names[:end]) for names in found for end in range(len(names))}
    for source in filter(is_bucket, given):
        names = without_secrets(source).rstrip("/").split("/")
        while names and tuple(names) not in folders:
            names.pop()
        yield names


def _root(source: str) -> Path:
    """A folder itself, a file's folder, or the part of a glob before its first wildcard."""
    path = Path(os.path.abspath(source))
    return next((folder for folder in (path, *path.parents) if os.path.isdir(folder)), path)


def _variants(name: Path, usual: str) -> Iterator[Path]:
    for ending in chain([usual], (f"~{number}{usual}" for number in count(2))):
        fits = len(os.fsencode(name.name + ending)) <= 255
        yield name.with_name((name.name if fits else _shortened(name.name)) + ending)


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


def _tied(mark: bytes, origin: str) -> bytes:
    return hashlib.sha256(mark + os.fsencode(origin)).hexdigest().encode()


def _mark(name: Path, data: bytes) -> bytes:
    digest = hashlib.sha256(os.fsencode(name.as_posix()) + b"\0")
    digest.update(data)
    return digest.hexdigest().encode()
