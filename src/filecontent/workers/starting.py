"""Starting a worker's process, with no more of the caller's than it needs."""

from __future__ import annotations

import os
import re
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, Popen
from typing import Any, NamedTuple

# Nothing of the application is imported, so it needs no `if __name__ == "__main__"`.
_PROGRAM = """import sys
caller, descriptor, *sys.path[:] = sys.argv[1:]
from filecontent.workers.serving import serve
serve(int(caller), int(descriptor))"""
_HERE = os.path.dirname(os.path.abspath(__file__))
_HOME = os.path.dirname(os.path.dirname(_HERE))

# A worker reads strangers' files and needs no network, so it gets no keys, passwords or proxies.
_INHERITED = re.compile(
    r"""
    PATH | HOME | USER | LOGNAME | TMPDIR | TE?MP | TZ | TZDIR | LANG | LANGUAGE | LC_[A-Z]+
    # Windows
    | SYSTEM(ROOT|DRIVE) | WINDIR | COMSPEC | PATHEXT | USER(NAME|PROFILE) | HOME(DRIVE|PATH)
    | (LOCAL)?APPDATA | PROGRAM(DATA|FILES) | PROCESSOR_\w+ | NUMBER_OF_PROCESSORS
    # The interpreter and its libraries
    | PYTHON[A-Z0-9]+ | PYTHON_GIL | CONDA_(PREFIX|DLL_\w+) | LD_(LIBRARY_PATH|PRELOAD) | DYLD_\w+
    | MALLOC_\w+ | GLIBC_TUNABLES | OPENSSL_(CONF|MODULES) | COVERAGE_PROCESS_\w+
    # Fonts, OCR and speech
    | XDG_[A-Z]+_(HOME|DIRS) | FONTCONFIG_\w+ | TESSDATA_PREFIX | \w+_NUM_THREADS
    | (OMP|KMP|MKL|OPENBLAS|CT2)_\w+ | CUDA_(VISIBLE_DEVICES|PATH)
    """,
    re.VERBOSE,
)


class Started(NamedTuple):
    process: Popen[bytes]
    pid: int
    """Of the process that does the work. On Windows, a venv's python.exe only launches it."""
    kill: Callable[[], object]
    """Ends it and what it has started, such as Tesseract. Call it once."""


def start() -> tuple[socket.socket, Started]:
    ours, theirs = map(_off_standard_streams, socket.socketpair())
    with theirs:
        try:
            return ours, _launched(theirs)
        except BaseException:
            ours.close()
            raise


def _launched(channel: socket.socket) -> Started:
    """Apart from the caller's terminal, since Ctrl-C is for the caller to act on."""
    launch: Callable[..., Popen[Any]] = partial(
        Popen,
        [_interpreter(), "-c", _PROGRAM, str(os.getpid()), str(channel.fileno()), *_import_path()],
        stderr=DEVNULL,
        cwd=_HERE,  # no relative path in a file leads to one of the user's
        env={name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)},
    )
    if sys.platform == "win32":
        from subprocess import CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, PIPE

        from .protocol import GREETING
        from .windows import tie

        apart = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW
        process = launch(stdin=PIPE, stdout=PIPE, creationflags=apart)
        assert process.stdin and process.stdout
        with process.stdin, process.stdout:
            for line in process.stdout:
                if line.startswith(GREETING):  # a `sitecustomize` may print too
                    process.stdin.write(channel.share(pid := int(line.removeprefix(GREETING))))
                    return Started(process, pid, tie(pid))
        return Started(process, process.pid, process.kill)  # it has crashed, which its job finds
    else:  # noqa: RET505 (mypy tells platforms apart by it)
        process = launch(
            stdin=DEVNULL, stdout=DEVNULL, pass_fds=[channel.fileno()], start_new_session=True
        )

        def kill() -> None:
            if process.poll() is None:  # or its id may be another's by now
                with suppress(ProcessLookupError, PermissionError):  # it has just ended
                    os.killpg(process.pid, signal.SIGKILL)

        return Started(process, process.pid, kill)


def _import_path() -> list[str]:
    """Ours, without the entry by which `python -c` and notebooks mean the current folder.

    By now that may be a folder of downloads, with a `pickle.py` in it.
    """
    path = []
    for entry in sys.path:
        if isinstance(entry, str) and os.path.normpath(entry) != os.curdir:
            with suppress(FileNotFoundError):  # it is relative to a folder that has been deleted
                path.append(os.path.abspath(entry))
    return path if _HOME in path else [_HOME, *path]


def _off_standard_streams(end: socket.socket) -> socket.socket:
    """A daemon may have closed descriptors 0 to 2, and a worker's own would replace the channel."""
    if end.fileno() > 2:
        return end
    with end:
        return _off_standard_streams(end.dup())


def _interpreter() -> str:
    """Under uWSGI, or frozen, `sys.executable` is the application, which would start again."""
    if os.path.basename(sys.executable or "").lower().startswith("python"):
        return sys.executable
    return os.path.join(sys.exec_prefix, "python.exe" if sys.platform == "win32" else "bin/python3")
