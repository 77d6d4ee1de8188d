"""Writing to a terminal, where control characters in a file or a reply could act as commands."""

from __future__ import annotations

import io
import re
import sys
from typing import TextIO

from ..errors import shown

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


def note_losses(name: str, lost: list[str]) -> None:
    if lost:
        note(f"note: of {shown(name)}, lost: {'; '.join(lost)}")
