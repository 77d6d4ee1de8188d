"""The JSON Lines file of a batch, which is also what a later run resumes from."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from ..errors import InvalidInputError, shown
from ..sources.finding import identity
from ..sources.paths import is_url, path_error, without_secrets
from .citations import renamed

Result = dict[str, Any]
"""A line. With `cite`, an answer's also has "evidence" (as in a reply's `meta`), "model" and
"time" (ISO 8601, in UTC)."""

_SHARED = ("lost", "accepted", "means", "parts", "answer", "model", "time")
_LINE_START = b'{"source": '
_PAST_ALL_LINES = 2**40
_KEYS_OF_A_FAILURE = {"source", "path", "version", "sha256", "error", "job", "member"}


def recorded(source: str) -> str:
    """As it may be written down: a hash stands for a URL's login and query."""
    bare = without_secrets(source)
    return bare if bare == source else f"{bare}#{hashlib.sha256(source.encode()).hexdigest()[:12]}"


def withheld(result: Result, error: str) -> Result:
    """An answer that a strict run does not pass, kept so that it is not paid for twice."""
    kept = dict(released(result))
    kept["withheld"] = kept.pop("answer")
    return kept | {"error": error}


def released(result: Result) -> Result:
    if "withheld" not in result:
        return result
    rest = {key: value for key, value in result.items() if key not in ("withheld", "error")}
    return rest | {"answer": result["withheld"]}


def content_key(result: Result) -> tuple[str, str]:
    """The same for identical files. The extension counts, as it can decide how bytes are read."""
    return result["sha256"], os.path.splitext(_name(result["source"]))[1].lower()


def home(result: Result) -> str:
    """The identity of its file or, for a member, of the mail or archive that holds it."""
    path: str = result.get("path") or identity(result["source"])
    return path[: -len(result["member"]) - 1] if "member" in result else path


def as_copy(twin: Result, name: str) -> Result:
    """What a file takes over from the line of an identical one. It used no tokens of its own."""
    shared = {key: it for key, it in twin.items() if key in _SHARED} | renamed(twin, name)
    usage = dict.fromkeys(twin.get("usage") or (), 0)
    return {"same_as": twin.get("same_as", twin["source"]), "usage": usage or None, **shared}


class Results:
    def __init__(
        self,
        path: str | None,
        hashes: tuple[str, str],
        sources: Iterable[str],
        max_tokens: object,
        *,
        dry: bool,
    ) -> None:
        """`sources` are this run's, as they are recorded. A `dry` one only reads."""
        self._sources = {identity(source): place for place, source in enumerate(sources)}
        self._max_tokens = max_tokens
        self._moved: dict[tuple[str, str], list[int]] = {}
        """By name and hash, the offsets of answers whose source is not one of this run's."""
        path = os.devnull if path is None or (dry and not os.path.exists(path)) else path
        self._path = os.path.realpath(path)
        self._job, self._former_job = hashes
        self._answers: dict[tuple[str, str], int] = {}
        """By content, the offset of the last answer that is no copy."""
        self._is_dry = dry
        self._lock = threading.Lock()
        self._paid: dict[str, str] = {}
        """The hash of each source whose last line is of a reply."""
        self._latest: dict[str, int] = {}
        """The offset of each source's last line."""
        self._members: dict[str, set[str]] = {}
        """By mail or archive, the sources inside it that have a line."""
        self._opened: dict[str, list[str]] = {}
        """By mail or archive, the sources that this run has found in it."""
        self._has_stale_lines = False
        try:
            # Unbuffered, so that what a full disk refused is not written later.
            self._file = open(path, "rb" if dry else "a+b", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise path_error(error, "read" if dry else "write", path) from None
        try:
            self._claim()
            self._read_earlier()
        except BaseException:
            self._file.close()
            raise

    def _claim(self) -> None:
        """Until the file is closed, or the process ends."""
        if self._is_dry or not os.path.isfile(self._path):
            return
        try:
            if sys.platform == "win32":
                import msvcrt

                self._file.seek(_PAST_ALL_LINES)  # no other program can read a locked byte
                msvcrt.locking(self._file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InvalidInputError(f"Another batch is writing {shown(self._path)}.") from None

    def _lines(self, offset: int = 0) -> Iterator[tuple[int, bytes]]:
        if not os.fstat(self._file.fileno()).st_size:  # a device may never end
            return
        with open(self._file.fileno(), "rb", closefd=False) as reader:
            reader.seek(offset)
            for line in reader:
                yield offset, line
                offset += len(line)

    def _at(self, offset: int) -> Result:
        with self._lock:
            result: Result = json.loads(next(self._lines(offset))[1])
        return result

    def _read_earlier(self) -> None:
        line = b"\n"
        for offset, line in self._lines():
            if not line.strip():
                continue
            is_ours = line.startswith(_LINE_START) or _LINE_START.startswith(line)
            try:
                result = json.loads(line)
                is_this_jobs = result["job"] in (self._job, self._former_job)
            except (ValueError, LookupError, TypeError, RecursionError) as error:
                if is_ours and isinstance(error, ValueError) and not line.endswith(b"\n"):
                    if not self._is_dry:
                        self._file.truncate(offset)  # cut off by the interruption
                    return
                raise self._taken("something other than the results of a batch") from None
            if is_this_jobs:
                self._note(result, offset)
            elif is_ours and "error" in result and result.keys() <= _KEYS_OF_A_FAILURE:
                self._has_stale_lines = True  # it cost nothing, so another job may replace it
            else:
                raise self._taken(
                    "the results of another prompt, model or schema, "
                    "or of a run that differs in --cite or --each-file"
                )
        if not (line.endswith(b"\n") or self._is_dry):
            self._append(b"\n")

    def _taken(self, by: str) -> InvalidInputError:
        return InvalidInputError(f"{shown(self._path)} holds {by}: choose another output.")

    def _note(self, result: Result, offset: int) -> None:
        source = _key(result)
        self._has_stale_lines |= source in self._latest or result["job"] != self._job
        self._latest[source] = offset
        self._paid.pop(source, None)
        if "member" in result:
            self._members.setdefault(home(result), set()).add(source)
        # An answer that was cut off is asked for again once the limit is another.
        if "usage" in result and result.get("max_tokens", self._max_tokens) == self._max_tokens:
            self._paid[source] = result["sha256"]
            if "answer" in result and "same_as" not in result:
                self._answers[content_key(result)] = offset
            if (home(result) if "member" in result else source) not in self._sources:
                name = _name(result["source"])
                self._moved.setdefault((name, result["sha256"]), []).append(offset)

    def paid_for(self, found: Result, name: str) -> Result | None:
        """The line of an earlier reply about these very bytes, whose file is now called `name`."""
        source, sha256 = found["source"], found["sha256"]
        if not self.has_answer(source) and (_name(source), sha256) in self._moved:
            return self._adopted(found, name, self._moved[_name(source), sha256])
        is_same = self._paid.get(identity(source)) == sha256
        return self._at(self._latest[identity(source)]) if is_same else None

    def paid_for_version(self, source: str, version: str) -> Result | None:
        """The line of an earlier reply about this version of an object in a bucket."""
        result = self._at(self._latest[identity(source)]) if self.has_answer(source) else {}
        return result if result.get("version") == version else None

    def twin_of(self, result: Result) -> Result | None:
        """The line of an answer about another file with the same content."""
        offset = self._answers.get(content_key(result))
        twin = None if offset is None else self._at(offset)
        is_own = twin and (twin.get("path") or identity(twin["source"])) == identity(
            result["source"]
        )
        return None if is_own else twin

    def _adopted(self, found: Result, name: str, offsets: list[int]) -> Result:
        """The same file was answered under another path, or another signature of its URL."""
        with self._lock:
            offset = offsets.pop() if offsets[1:] else offsets[0]
        result = self._at(offset)
        earlier = home(result)
        if earlier in self._sources or not (is_url(earlier) or os.path.exists(earlier)):
            self._latest.pop(_key(result), None)
            self._has_stale_lines = True
        elif "answer" in result and not is_url(earlier):
            result |= as_copy(result, name)
        result = {key: it for key, it in result.items() if key not in ("path", "version", "member")}
        result |= {key: found[key] for key in ("source", "member") if key in found}
        self.add(result := result | renamed(result, name))
        return result

    def opened(self, source: str, members: Iterable[str]) -> None:
        """Of a mail or an archive, only the lines of the files that it holds now stand."""
        outer = identity(source)
        inner = [identity(f"{source}/{member}") for member in members]
        with self._lock:
            for key in {outer, *self._members.get(outer, ())}.difference(inner):
                self._has_stale_lines |= self._latest.pop(key, None) is not None
                self._paid.pop(key, None)
            self._opened[outer] = inner

    def has_line(self, source: str) -> bool:
        return identity(source) in self._latest

    def has_answer(self, source: str) -> bool:
        return identity(source) in self._paid

    def __iter__(self) -> Iterator[Result]:
        """Each file's last line: in the order of this run's sources, and then the others."""
        ours = (key for source in self._sources for key in (source, *self._opened.get(source, ())))
        keys = dict.fromkeys(key for key in (*ours, *self._latest) if key in self._latest)
        return (self._at(self._latest[key]) for key in keys)

    def add(self, result: Result) -> None:
        if self._is_dry:
            return
        result = result | {"job": self._job}
        if not is_url(result["source"]):
            result["path"] = identity(result["source"])
        line = _line(result)
        with self._lock:
            self._note(result, self._append(line))

    def _append(self, data: bytes) -> int:
        """All of it or nothing. Gives its offset."""
        offset = os.fstat(self._file.fileno()).st_size
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            with suppress(OSError):  # then the next run drops the half line
                self._file.truncate(offset)
            raise path_error(error, "write", self._path) from None
        return offset

    def close(self) -> None:
        """Leave one line for each file: its last."""
        with self._lock, self._file:
            if self._has_stale_lines and not self._is_dry:
                current = set(self._latest.values())
                with replacing(self._path) as file:
                    kept = (json.loads(line) for offset, line in self._lines() if offset in current)
                    file.writelines(_line(result | {"job": self._job}) for result in kept)
                    if sys.platform == "win32":  # where an open file cannot be replaced
                        self._file.close()


def _line(result: Result) -> bytes:
    # A file name that is no Unicode can only be kept as JSON's escapes.
    return json.dumps(result, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _key(result: Result) -> str:
    """Of the lines with one key, the last stands."""
    source: str = result.get("path") or result["source"]
    if "usage" in result and not (is_url(source) or os.path.isabs(source)):
        # 0.1.0 wrote no `path`. Only the hash tells this file from its namesake in another folder.
        return f"{source}#{result['sha256']}"
    return identity(source)


def _name(source: str) -> str:
    return os.path.basename(re.sub(r"#[0-9a-f]{12}\Z", "", source) if is_url(source) else source)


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
