"""The JSON Lines file of a batch, which is also what a later run resumes from."""

from __future__ import annotations

import json
import os
import shutil
import threading
from collections.abc import Iterator
from typing import Any

from ..errors import InvalidInputError, shown
from ..sources import path_error
from .sources import identity

_LINE_START = b'{"source": '


class Results:
    def __init__(self, path: str, job: str) -> None:
        self._path = path
        self._job = job
        self._lock = threading.Lock()
        self._paid: dict[str, tuple[str, bool]] = {}
        self._latest: dict[str, int] = {}
        """The offset of each source's last line."""
        self._has_stale_lines = False
        try:
            self._file = open(path, "a+b")  # noqa: SIM115
        except OSError as error:
            raise path_error(error, "write", path) from None
        try:
            self._read_earlier()
        except BaseException:
            self._file.close()
            raise

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        offset = self._file.seek(0)
        for line in self._file:
            yield offset, line
            offset += len(line)

    def _read_earlier(self) -> None:
        for offset, line in self._lines():
            is_ours = line.startswith(_LINE_START) or _LINE_START.startswith(line)
            if is_ours and not line.endswith(b"\n"):  # cut off by the interruption
                self._file.truncate(offset)
            elif line.strip():
                self._note(self._parsed(line), offset)

    def _parsed(self, line: bytes) -> dict[str, Any]:
        try:
            result: dict[str, Any] = json.loads(line)
            if result["job"] == self._job:
                return result
            problem = "the results of another prompt, model or schema"
        except (ValueError, LookupError, TypeError):
            problem = "something other than the results of a batch"
        raise InvalidInputError(f"{shown(self._path)} holds {problem}: choose another output.")

    def _note(self, result: dict[str, Any], offset: int) -> None:
        source = identity(result["source"])
        self._has_stale_lines |= source in self._latest
        self._latest[source] = offset
        self._paid.pop(source, None)
        if "usage" in result:
            self._paid[source] = (result["sha256"], "error" in result)

    def failed_earlier(self, source: str, sha256: str) -> bool | None:
        """Whether the answer that was already paid for was unusable; None if there is none."""
        paid_for, failed = self._paid.get(identity(source), (None, None))
        return failed if paid_for == sha256 else None

    def has_answer(self, source: str) -> bool:
        return identity(source) in self._paid

    def add(self, result: dict[str, Any]) -> None:
        result = {**result, "job": self._job}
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
            with open(replacement := f"{self._path}.new", "wb") as file:
                shutil.copymode(self._path, replacement)
                file.writelines(line for offset, line in self._lines() if offset in current)
                file.flush()
                os.fsync(file.fileno())
        os.replace(replacement, self._path)
