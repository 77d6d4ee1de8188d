"""Whether standard input holds something for us. Nothing here takes a byte from it."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from io import BufferedReader
from threading import Timer
from typing import cast

from . import terminal

_PATIENCE = 3
"""Seconds. Under CI or `subprocess`, standard input is often a pipe that stays silent for ever."""
_WAITING = "Waiting for standard input …"
_SPELLINGS = {"-", "/dev/stdin", "/dev/fd/0"}


def with_piped(sources: list[str]) -> list[str]:
    """The sources or, if there are none, standard input if it has content."""
    if _SPELLINGS & {*sources} or sys.stdin is None or sys.stdin.isatty():
        return sources
    stream = sys.stdin.buffer
    if stream.seekable() and not _is_pipe():  # Windows calls a pipe seekable
        start = stream.tell()
        has_content = stream.seek(0, os.SEEK_END) > start
        stream.seek(start)
        is_ours = not (sources or start)  # a `while read` loop has begun on it
    else:
        has_content, is_ours = _pipe_has_content(may_wait=not sources), not sources
    if has_content and not is_ours:
        terminal.note("note: standard input was not read. To use it, give - as a source.")
    return ["-"] if has_content and is_ours else sources


def _is_pipe() -> bool:
    try:
        return stat.S_ISFIFO(os.fstat(sys.stdin.fileno()).st_mode)
    except OSError:  # a host program has put something else in its place
        return False


def _pipe_has_content(may_wait: bool) -> bool:
    try:
        descriptor = sys.stdin.fileno()
    except OSError:  # a host program has put something else in its place
        return False
    if sys.platform == "win32":
        return _has_content_in_the_end() if may_wait else _bytes_waiting(descriptor) > 0
    import fcntl
    import termios
    from select import select

    if may_wait and not select([descriptor], [], [], _PATIENCE)[0]:
        if not _is_fed_by_a_command(descriptor):
            terminal.note("note: going on without standard input. To wait for it, give - too.")
            return False
        terminal.note(_WAITING)
        select([descriptor], [], [])
    try:
        return any(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)))
    except OSError:  # a device that is no pipe
        return False


if sys.platform == "win32":

    def _has_content_in_the_end() -> bool:
        """Waits for any pipe, since Windows does not tell whether a command feeds it."""
        reminder = Timer(_PATIENCE, terminal.note, [_WAITING])
        reminder.start()
        try:
            return bool(cast(BufferedReader, sys.stdin.buffer).peek(1))
        finally:
            reminder.cancel()

    def _bytes_waiting(descriptor: int) -> int:
        from ctypes import byref, windll, wintypes
        from msvcrt import get_osfhandle

        pipe, count = wintypes.HANDLE(get_osfhandle(descriptor)), wintypes.DWORD()
        is_open = windll.kernel32.PeekNamedPipe(pipe, None, 0, None, byref(count), None)
        return count.value if is_open else 0


def _is_fed_by_a_command(descriptor: int) -> bool:
    """Whether the pipe is the output of a command in our own pipeline. Only Linux tells."""
    if sys.platform != "linux":
        return False
    pipe = os.fstat(descriptor)
    for process in os.listdir("/proc"):
        with suppress(OSError):  # it has ended, or is another user's
            is_with_us = process.isdigit() and os.getpgid(int(process)) == os.getpgrp()
            if is_with_us and os.path.samestat(os.stat(f"/proc/{process}/fd/1"), pipe):
                return True
    return False
