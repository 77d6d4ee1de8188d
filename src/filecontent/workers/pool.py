from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

from ..errors import FileError

P = ParamSpec("P")
T = TypeVar("T")


def run(job: Callable[[], T]) -> T:
    return job()


def run_each(jobs: Sequence[Callable[[], T]]) -> list[T | FileError]:
    outcomes: list[T | FileError] = []
    for job in jobs:
        try:
            outcomes.append(job())
        except FileError as error:
            outcomes.append(error)
    return outcomes
