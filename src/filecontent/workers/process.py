"""One worker, as the caller sees it."""

from __future__ import annotations

import pickle
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader, BytesIO

from .. import limits
from ..data.payload import Payload
from ..errors import ConversionError, LimitError, byte_size
from .channel import Channel
from .protocol import IDLE_SECONDS, JobPacker, Order, Outcome, Unpacker
from .starting import start


class Worker:
    def __init__(self) -> None:
        try:
            end, (self._process, self._pid, self._kill) = start()
        except OSError as error:
            if not error.errno:  # the application's own, from a signal handler
                raise
            raise ConversionError(f"no process could be started to convert it ({error})") from error
        self.channel = Channel(end)
        self._incoming = BufferedReader(self.channel, 64 * 1024)
        self._payloads: dict[int, Payload] = {}
        self._held: frozenset[int] = frozenset()
        self._memory = 0
        self._idle_since = time.monotonic()
        self.is_busy = False

    @property
    def is_usable(self) -> bool:
        """Not if it has long been idle, or still holds much of a large job's memory."""
        return (
            not self.is_busy
            and time.monotonic() - self._idle_since < IDLE_SECONDS
            and self._memory < limits.MAX_MEMORY_BYTES // 2
            and self._process.poll() is None
            and not self.channel.is_ready()  # it has hung up, and a launcher may not know yet
        )

    def give(self, job: Callable[[], object], assigned: dict[str, int]) -> None:
        packer = JobPacker(packed := BytesIO())
        packer.dump(job)
        self._payloads = packer.payloads
        new = {n: None if n in self._held else payload for n, payload in self._payloads.items()}
        self._held, self.is_busy = frozenset(new), True
        try:
            pickle.dump(Order(packed.getvalue(), new, assigned), self.channel, protocol=5)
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
            raise LimitError(
                f"converting it takes over {most} of memory (limits.MAX_MEMORY_BYTES)",
                limit="MAX_MEMORY_BYTES",
                needed=self._memory,
                allowed=most_bytes,
            )

    def _crash(self) -> ConversionError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return ConversionError(f"the process that was converting it crashed ({how})")

    def stop(self) -> None:
        self._kill()
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):  # a dead disk can hold even a killed process
            self._process.wait(2)
        self.channel.socket.close()

    def disown(self) -> None:
        """In a fork, which must neither use nor stop its parent's workers."""
        self._process.poll()
        self.channel.socket.close()
