"""Telling whoever watches, such as the command line, how far slow work has come."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

Watcher = Callable[[str, int, int], None]
"""It is given what is being done, the steps that are done, and how many there are."""

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(task: str, done: int, total: int) -> None:
    if task and (watch := watcher.get()):
        watch(task, done, total)
