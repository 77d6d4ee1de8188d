"""Lists of pages, slides or sheets as people write them: "1-5,9"."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby

from ..errors import InvalidInputError, listed, shown

_RANGE = re.compile(r"([0-9]{1,9})?\s*(?:([-–])\s*([0-9]{1,9})?)?")


def indices(
    wanted: str,
    numbers: Sequence[int],
    kind: str = "page",
    names: Sequence[str] = (),
    file: str = "file",
) -> list[int]:
    """Where the wanted stand among the `numbers` that a file has: in the order given, each once.

    `names` are those of sheets.
    """
    index_of = {number: at for at, number in enumerate(numbers)}
    rising = sorted(index_of)
    found: dict[int, None] = {}
    is_one_name = "," in wanted and _named(wanted.strip(), names)
    for item in map(str.strip, [wanted] if is_one_name else wanted.split(",")):
        named, match = _named(item, names), _RANGE.fullmatch(item)
        counted: list[int] = []
        if match and (match[1] or match[3]):
            first = int(match[1] or min(rising, default=1))
            last = int(match[3] or max(rising, default=1)) if match[2] else first
            absent = [number for number in (first, last) if number not in index_of]
            if absent and not named:
                there = f"the {file} has {kind}{'s' * (len(rising) > 1)} {spelled(rising)}"
                raise InvalidInputError(f"There is no {kind} {absent[0]}: {there}")
            if first > last and not named:
                raise InvalidInputError(f"The {kind}s {shown(item)} run backwards")
            between = rising[bisect_left(rising, first) : bisect_right(rising, last)]
            counted = [] if absent else [index_of[number] for number in between]
        elif names and not named:
            there = listed([shown(name) for name in names])
            raise InvalidInputError(f"There is no {kind} {shown(item)}: the {file} has {there}")
        elif not named:
            raise InvalidInputError(f'{shown(wanted)} is no list of {kind}s like "1-5,9" or "10-"')
        if len(named) > 1 or (named and counted and named != counted):
            raise InvalidInputError(
                f"{shown(item)} is the name of {kind} {named[0] + 1}, and could mean another. "
                f'Give a range of numbers, such as "{named[0] + 1}-{named[0] + 1}"'
            )
        found.update(dict.fromkeys(named or counted))
    return list(found)


def spelled(numbers: Sequence[int]) -> str:
    """Runs of three and more as ranges: "1-5, 9, 10"."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    lists = ([str(number) for _, number in run] for _, run in runs)
    return ", ".join(f"{run[0]}-{run[-1]}" if run[2:] else ", ".join(run) for run in lists)


def _named(item: str, names: Sequence[str]) -> list[int]:
    exact = [at for at, name in enumerate(names) if name == item]
    alike = (at for at, name in enumerate(names) if name.strip().casefold() == item.casefold())
    return exact or list(alike)
