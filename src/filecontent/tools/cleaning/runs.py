"""A column as a few long texts. Work on those is many times as fast as work on each cell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from ..datasets import SEPARATOR

Runs = Sequence[str]
"""Each is the cells of some rows, joined by SEPARATOR."""

_NINES = str.maketrans("012345678", "9" * 9)
_MOST_QUOTED, _LONGEST_QUOTE = 3, 60


def cells_of(runs: Runs) -> Iterator[str]:
    return chain.from_iterable(run.split(SEPARATOR) for run in runs)


def shape_of(text: str) -> str:
    """With 9 for each digit. A column of figures has few shapes, however long it is."""
    return text.translate(_NINES)


def changed(runs: Runs, change: Callable[[str], str]) -> tuple[str, ...]:
    return tuple(SEPARATOR.join(map(change, run.split(SEPARATOR))) for run in runs)


def quoted(texts: Iterable[str], longest: int = _LONGEST_QUOTE) -> str:
    """The first few that differ, for a note."""
    some = list(islice(dict.fromkeys(texts), _MOST_QUOTED + 1))
    shown = (f'"{cut(text, longest)}"' for text in some[:_MOST_QUOTED])
    return ", ".join(shown) + ", …" * (len(some) > _MOST_QUOTED)


def cut(text: str, longest: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= longest else f"{words[:longest]}…"
