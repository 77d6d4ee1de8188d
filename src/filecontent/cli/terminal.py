"""Writing to a terminal, where control characters in a file or a reply could act as commands."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from ..errors import shown
from ..telemetry import progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def set_up() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write pipes in its ANSI code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_terminal(stream: TextIO) -> bool:
    """Like `isatty`, which on Windows is also true of NUL."""
    if sys.platform == "win32" and stream.isatty():
        from ctypes import byref, windll, wintypes
        from msvcrt import get_osfhandle

        try:
            handle = wintypes.HANDLE(get_osfhandle(stream.fileno()))
        except io.UnsupportedOperation:  # a host program's own console, such as IDLE's
            return True
        return bool(windll.kernel32.GetConsoleMode(handle, byref(wintypes.DWORD())))
    return stream.isatty()


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return harmless(text).replace("\n", " ")


def write(text: str) -> None:
    sys.stdout.write(harmless(text))
    sys.stdout.flush()


def note(text: str) -> None:
    """Progress and errors go to stderr, so that stdout holds only the result."""
    print(one_line(text), file=sys.stderr, flush=True)


def can_ask() -> bool:
    return sys.stdin is not None and is_terminal(sys.stdin) and is_terminal(sys.stderr)


def confirms(question: str) -> bool:
    print(f"{one_line(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def note_losses(name: str, lost: Sequence[str]) -> None:
    if lost:
        note(f"note: of {shown(name)}, lost: {'; '.join(lost)}")


class _Bar:
    """One at a time. It leaves no trace, so that the result has the screen to itself."""

    def __init__(self) -> None:
        self._shown: Any = None

    def show(self, task: str, done: int, total: int) -> None:
        from tqdm import tqdm

        if not done or self._shown is None:
            self.close()
            layout = "{l_bar}{bar}| {elapsed}<{remaining}"
            self._shown = tqdm(desc=task, total=total, leave=False, bar_format=layout)
        self._shown.update(done - self._shown.n)
        if done >= total:
            self.close()

    def close(self) -> None:
        if self._shown is not None:
            self._shown.close()
            self._shown = None


@contextmanager
def progress_bars() -> Iterator[None]:
    bar = _Bar()
    token = progress.watcher.set(bar.show if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        progress.watcher.reset(token)
        bar.close()
