"""One worker, as the caller sees it."""

from __future__ import annotations

import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from subprocess import DEVNULL, PIPE

from .. import limits
from ..errors import ConversionError, LimitError, byte_size
from ..payload import Payload
from .messages import GREETING, IDLE_SECONDS, JobPacker, Order, Outcome, Unpacker

# Nothing of the application is imported, so it needs no `if __name__ == "__main__"`.
_PROGRAM = """import sys
caller, descriptor, *sys.path[:] = sys.argv[1:]
from filecontent.workers.serving import serve
serve(int(caller), int(descriptor))"""
_HERE = os.path.dirname(os.path.abspath(__file__))


class Worker:
    def __init__(self) -> None:
        try:
            self.channel, self._process, self._pid = _started()
        except OSError as error:
            if not error.errno:  # the application's own, from a signal handler
                raise
            raise ConversionError(f"no process could be started to convert it ({error})") from error
        self._incoming = self.channel.makefile("rb")
        self._outgoing = self.channel.makefile("wb")
        self._payloads: dict[int, Payload] = {}
        self._held: frozenset[int] = frozenset()
        self._memory = 0
        self._idle_since = time.monotonic()
        self.is_busy = False

    @property
    def is_usable(self) -> bool:
        """Not if it is about to leave, or still holds much of a large job's memory."""
        return (
            not self.is_busy
            and time.monotonic() - self._idle_since < IDLE_SECONDS - 5
            and self._memory < limits.MAX_MEMORY_BYTES // 2
            and self._process.poll() is None
        )

    def give(self, job: Callable[[], object], assigned: dict[str, int]) -> None:
        packer = JobPacker(packed := BytesIO())
        packer.dump(job)
        self._payloads = packer.payloads
        new = {n: None if n in self._held else payload for n, payload in self._payloads.items()}
        self._held, self.is_busy = frozenset(new), True
        try:
            pickle.dump(Order(packed.getvalue(), new, assigned), self._outgoing, protocol=5)
            self._outgoing.flush()
        except ConnectionError:
            raise self._crash() from None

    def outcome(self) -> Outcome:
        """Call it once there is something to read from `channel`."""
        try:
            outcome: Outcome = Unpacker(self._incoming, self._payloads).load()
        except (EOFError, ConnectionError, pickle.UnpicklingError):
            raise self._crash() from None
        self._payloads, self._idle_since, self.is_busy = {}, time.monotonic(), False
        return outcome

    def check_memory(self, most_bytes: int) -> None:
        """It is watched and not capped, since a library that is refused memory simply aborts."""
        import psutil

        with suppress(psutil.Error):  # it has ended, which `outcome` will find
            self._memory = psutil.Process(self._pid).memory_info().rss
        if self._memory > most_bytes:
            most = byte_size(most_bytes)
            raise LimitError(f"converting it takes over {most} of memory (limits.MAX_MEMORY_BYTES)")

    def _crash(self) -> ConversionError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return ConversionError(f"the process that was converting it crashed ({how})")

    def stop(self) -> None:
        if self._pid != self._process.pid and self._process.poll() is None:
            with suppress(OSError):  # it has just ended
                os.kill(self._pid, signal.SIGTERM)
        self._process.kill()
        self._process.wait()
        with suppress(ConnectionError):  # half an order may still be waiting to go
            self._outgoing.close()
        self._incoming.close()
        self.channel.close()

    def disown(self) -> None:
        """In a fork, which must neither use nor stop its parent's workers."""
        self._process.poll()
        os.close(self.channel.detach())


def _started() -> tuple[socket.socket, subprocess.Popen[bytes], int]:
    """The channel, the process that was started, and the id of the one that does the work."""
    path = [*_import_path(), os.path.dirname(os.path.dirname(_HERE))]
    ours, theirs = map(_off_standard_streams, socket.socketpair())
    command = [_interpreter(), "-c", _PROGRAM, str(os.getpid()), str(theirs.fileno()), *path]
    with theirs:
        try:
            process, pid = _launched(command, theirs)
        except BaseException:
            ours.close()
            raise
    ours.settimeout(None)  # whatever default the application has set
    return ours, process, pid


def _launched(command: list[str], channel: socket.socket) -> tuple[subprocess.Popen[bytes], int]:
    """Apart from the caller's terminal, since Ctrl-C is for the caller to act on."""
    start = partial(
        subprocess.Popen,
        command,
        stderr=DEVNULL,
        cwd=_HERE,  # no relative path in a file leads to one of the user's
    )
    if sys.platform == "win32":
        apart = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        process = start(stdin=PIPE, stdout=PIPE, creationflags=apart)
        assert process.stdin and process.stdout
        with process.stdin, process.stdout:
            # A venv's python.exe is only a launcher, so the worker says who it is.
            for line in process.stdout:
                if line.startswith(GREETING):  # a `sitecustomize` may print too
                    process.stdin.write(channel.share(pid := int(line.removeprefix(GREETING))))
                    return process, pid
    else:
        process = start(
            stdin=DEVNULL, stdout=DEVNULL, pass_fds=[channel.fileno()], start_new_session=True
        )
    return process, process.pid


def _import_path() -> Iterator[str]:
    for entry in sys.path:
        if isinstance(entry, str):  # `import` ignores the others
            with suppress(FileNotFoundError):  # it is relative to a folder that has been deleted
                yield os.path.abspath(entry)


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
