"""How many cores this process may use, and how many workers it was told to have."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from .. import limits
from ..errors import InvalidInputError

VARIABLE = "FILECONTENT_MAX_WORKERS"


def usable_cores(root: Path = Path("/")) -> int:
    """A container sees all of its host's cores, and its quota tells how many it gets."""
    seen = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([seen or 1, *(math.ceil(quota) for quota in _quotas(root) if quota > 0)])


def _quotas(root: Path) -> Iterator[float]:
    """Those of our control groups and their ancestors, by cgroup version 2 or 1."""
    try:
        groups = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    except OSError:  # not Linux
        return
    for _, controllers, name in (line.split(":", 2) for line in groups):
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        group = PurePosixPath(name.lstrip("/"))
        for each in (group, *group.parents):
            folder = root / "sys/fs/cgroup" / ("cpu" if controllers else "") / each
            with suppress(OSError, ValueError):  # it is not mounted, or its quota is "max"
                quota, period = b" ".join((folder / file).read_bytes() for file in files).split()
                yield int(quota) / int(period)


def chosen_workers() -> int | None:
    if (chosen := limits.MAX_WORKERS) is not None:
        name, text = "limits.MAX_WORKERS", str(chosen)
    elif text := os.environ.get(VARIABLE, "").strip():
        name = VARIABLE
    else:
        return None
    if not text.isdecimal() or not int(text):
        raise InvalidInputError(f"{name} must be a whole number, 1 or more")
    return int(text)
