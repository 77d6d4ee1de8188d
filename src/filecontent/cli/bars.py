"""Progress bars for slow work, on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..telemetry import progress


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
