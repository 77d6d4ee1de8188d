"""What goes between the caller and a worker. A payload is sent once, and then named by number."""

from __future__ import annotations

import pickle
import selectors
from typing import Any, NamedTuple

from .. import limits
from ..data.payload import Payload
from ..errors import FileError

# Unlike epoll, poll needs no descriptor of its own.
Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
TICK_SECONDS = 0.05
"""Between looks at a busy worker's time and memory."""
IDLE_SECONDS = 30
"""After which a worker is stopped."""
GREETING = b"filecontent worker "
"""On Windows, a worker prints this and its id, and is then given its channel."""


def assigned_limits() -> dict[str, int]:
    return {name: value for name, value in vars(limits).items() if name.isupper()}


class Order(NamedTuple):
    job: bytes
    payloads: dict[int, Payload | None]
    """Those that the job names. None stands for one that the last job named too."""
    limits: dict[str, int]


class Outcome(NamedTuple):
    value: Any = None
    error: Exception | None = None
    cause: BaseException | None = None

    def result(self) -> Any:
        """The value or the file's error. Any other error is raised."""
        if not self.error:
            return self.value
        self.error.__cause__ = self.cause
        if not isinstance(self.error, FileError):
            raise self.error
        return self.error


class JobPacker(pickle.Pickler):
    """Sets a job's `payloads` aside."""

    def __init__(self, file: Any) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.payloads: dict[int, Payload] = {}

    def persistent_id(self, value: object) -> int | None:
        if not isinstance(value, Payload):
            return None
        self.payloads[value.serial] = value
        return value.serial


class OutcomePacker(pickle.Pickler):
    """A payload that the caller sent goes back as its number."""

    def __init__(self, file: Any, payloads: dict[int, Payload]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._numbers = {id(payload): number for number, payload in payloads.items()}

    def persistent_id(self, value: object) -> int | None:
        return self._numbers.get(id(value))


class Unpacker(pickle.Unpickler):
    def __init__(self, file: Any, payloads: dict[int, Payload]) -> None:
        super().__init__(file)
        self._payloads = payloads

    def persistent_load(self, number: int) -> Payload:
        return self._payloads[number]
