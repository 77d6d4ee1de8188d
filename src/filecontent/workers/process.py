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
from io import BytesIO

from .. import limits
from ..errors import ConversionError, LimitError, byte_size
from ..payload import Payload
from .messages import IDLE_SECONDS, JobPacker, Order, Outcome, Unpacker

# Nothing of the application is imported, so it needs no `if __name__ == "__main__"`.
_PROGRAM = """import sys
caller, descriptor, *sys.path[:] = sys.argv[1:]
from filecontent.workers.serving import serve
serve(int(caller), int(descriptor))"""
_HERE = os.path.dirname(os.path.abspath(__file__))


class Worker:
    def __init__(self) -> None:
        try:
            self.channel, self._process = _started()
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
            self._memory = psutil.Process(self._process.pid).memory_info().rss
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


def _started() -> tuple[socket.socket, subprocess.Popen[bytes]]:
    path = [*_import_path(), os.path.dirname(os.path.dirname(_HERE))]
    ours, theirs = map(_off_standard_streams, socket.socketpair())
    with theirs:
        try:
            process = subprocess.Popen(
                [_interpreter(), "-c", _PROGRAM, str(os.getpid()), str(theirs.fileno()), *path],
                stdin=subprocess.PIPE if sys.platform == "win32" else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=_HERE,  # no relative path in a file leads to one of the user's
                pass_fds=() if sys.platform == "win32" else (theirs.fileno(),),
                start_new_session=True,  # Ctrl-C is for the caller to act on
            )
        except OSError:
            ours.close()
            raise
        if sys.platform == "win32":
            with process.stdin:
                process.stdin.write(theirs.share(process.pid))
    ours.settimeout(None)  # whatever default the application has set
    return ours, process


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
