"""The JSON Lines file of a batch, which is also what a later run resumes from."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Container, Iterator
from typing import Any

from ..errors import InvalidInputError, shown
from ..finding import identity
from ..sources import is_url, path_error, without_secrets

_LINE_START = b'{"source": '
_KEYS_OF_A_FAILURE = {"source", "path", "sha256", "error", "job"}


def recorded(source: str) -> str:
    """As it may be written down: a hash stands for a URL's login and query."""
    bare = without_secrets(source)
    return bare if bare == source else f"{bare}#{hashlib.sha256(source.encode()).hexdigest()[:12]}"


def withheld(result: dict[str, Any], error: str) -> dict[str, Any]:
    """An answer that a strict run does not pass, kept so that it is not paid for twice."""
    kept = dict(released(result))
    kept["withheld"] = kept.pop("answer")
    return kept | {"error": error}


def released(result: dict[str, Any]) -> dict[str, Any]:
    if "withheld" not in result:
        return result
    rest = {key: value for key, value in result.items() if key not in ("withheld", "error")}
    return rest | {"answer": result["withheld"]}


class Results:
    def __init__(self, path: str, job: str, sources: Container[str], max_tokens: object) -> None:
        """`sources` are the identities of this run's files, as they are recorded."""
        self._sources = sources
        self.max_tokens = max_tokens
        self._moved: dict[tuple[str, str], list[int]] = {}
        """By name and hash, the offsets of answers whose source is not one of this run's."""
        self._path = os.path.realpath(path)
        self._job = job
        self._lock = threading.Lock()
        self._paid: dict[str, str] = {}
        """The hash of each source whose last line is of a reply."""
        self._latest: dict[str, int] = {}
        """The offset of each source's last line."""
        self._has_stale_lines = False
        try:
            self._file = open(path, "a+b")  # noqa: SIM115
        except OSError as error:
            raise path_error(error, "write", path) from None
        try:
            self._claim()
            self._read_earlier()
        except BaseException:
            self._file.close()
            raise

    def _claim(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InvalidInputError(f"Another batch is writing {shown(self._path)}.") from None

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        offset = self._file.seek(0)
        for line in self._file:
            yield offset, line
            offset += len(line)

    def _read_earlier(self) -> None:
        line = b"\n"
        for offset, line in self._lines():
            if not line.strip():
                continue
            is_ours = line.startswith(_LINE_START) or _LINE_START.startswith(line)
            try:
                result = json.loads(line)
                is_this_jobs = result["job"] == self._job
            except (ValueError, LookupError, TypeError) as error:
                if is_ours and isinstance(error, ValueError) and not line.endswith(b"\n"):
                    self._file.truncate(offset)  # cut off by the interruption
                    return
                raise self._taken("something other than the results of a batch") from None
            if is_this_jobs:
                self._note(result, offset)
            elif is_ours and "error" in result and result.keys() <= _KEYS_OF_A_FAILURE:
                self._has_stale_lines = True  # it cost nothing, so another job may replace it
            else:
                raise self._taken("the results of another prompt, model or schema")
        if not line.endswith(b"\n"):
            self._file.write(b"\n")

    def _taken(self, by: str) -> InvalidInputError:
        return InvalidInputError(f"{shown(self._path)} holds {by}: choose another output.")

    def _note(self, result: dict[str, Any], offset: int) -> None:
        source = _key(result)
        self._has_stale_lines |= source in self._latest
        self._latest[source] = offset
        self._paid.pop(source, None)
        # An answer that was cut off is asked for again once the limit is another.
        if "usage" in result and result.get("max_tokens", self.max_tokens) == self.max_tokens:
            self._paid[source] = result["sha256"]
            if source not in self._sources:
                name = _name(result["source"])
                self._moved.setdefault((name, result["sha256"]), []).append(offset)

    def paid_for(self, source: str, sha256: str) -> dict[str, Any] | None:
        """The line of an earlier reply about these very bytes."""
        if identity(source) not in self._paid and (_name(source), sha256) in self._moved:
            self._adopt(source, self._moved[_name(source), sha256])
        if self._paid.get(identity(source)) != sha256:
            return None
        with self._lock:
            self._file.seek(self._latest[identity(source)])
            result: dict[str, Any] = json.loads(self._file.readline())
        return result

    def _adopt(self, source: str, offsets: list[int]) -> None:
        """The same file was answered under another path, or another signature of its URL."""
        with self._lock:
            self._file.seek(offsets.pop() if offsets[1:] else offsets[0])
            result = json.loads(self._file.readline())
            earlier = result.get("path") or identity(result["source"])
            if earlier in self._sources or not (is_url(earlier) or os.path.exists(earlier)):
                self._latest.pop(_key(result), None)
                self._has_stale_lines = True
        self.add(result | {"source": source})

    def has_line(self, source: str) -> bool:
        return identity(source) in self._latest

    def has_answer(self, source: str) -> bool:
        return identity(source) in self._paid

    def add(self, result: dict[str, Any]) -> None:
        result = {**result, "job": self._job}
        if not is_url(result["source"]):
            result["path"] = identity(result["source"])
        # A file name that is no Unicode can only be kept as JSON's escapes.
        line = json.dumps(result, ensure_ascii=False).encode(errors="backslashreplace")
        with self._lock:
            try:
                offset = self._file.seek(0, os.SEEK_END)
                self._file.write(line + b"\n")
                self._file.flush()
            except OSError as error:
                raise path_error(error, "write", self._path) from None
            self._note(result, offset)

    def close(self) -> None:
        """Leave one line for each file: its last."""
        with self._lock, self._file:
            if not self._has_stale_lines:
                return
            current = set(self._latest.values())
            descriptor, replacement = tempfile.mkstemp(dir=os.path.dirname(self._path))
            with open(descriptor, "wb") as file:
                shutil.copymode(self._path, replacement)
                file.writelines(line for offset, line in self._lines() if offset in current)
                file.flush()
                os.fsync(file.fileno())
        os.replace(replacement, self._path)


def _key(result: dict[str, Any]) -> str:
    """Of the lines with one key, the last stands."""
    source: str = result.get("path", result["source"])
    if "usage" in result and not (is_url(source) or os.path.isabs(source)):
        # 0.1.0 wrote no `path`. Only the hash tells this file from its namesake in another folder.
        return f"{source}#{result['sha256']}"
    return identity(source)


def _name(source: str) -> str:
    return os.path.basename(source.partition("#")[0] if is_url(source) else source)
