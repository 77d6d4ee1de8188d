"""What a part is called: "report.pdf, pages 101-200"."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from .script import Script

Place = Sequence[tuple[str, str]]
"""Kinds and names, from the outside in: a file, a sheet of it, a row of that."""

_LONGEST_NAME = 60
_NAMED = ("file", "sheet", "section")


def between(first: Place, last: Place) -> str:
    shared = 0
    while shared < min(len(first), len(last)) and first[shared] == last[shared]:
        shared += 1
    start, end = first[shared:], last[shared:]
    if len(start) == len(end) == 1 and (kind := start[0][0]) == end[0][0] not in _NAMED:
        rest = f"{'' if kind == 'time' else f'{kind}s '}{start[0][1]}-{end[0][1]}"
    elif start and end:
        rest = f"{_spelled(start)} to {_spelled(end)}"
    else:
        rest = f"from {_spelled(start)}" if start else f"up to {_spelled(end)}" if end else ""
    return ", ".join(filter(None, (_spelled(first[:shared]), rest)))


def of_stretch(script: Script, start: int, end: int) -> list[str]:
    """The fullest first."""
    first, last = (_place(script, position) for position in (start, end - 1))
    if not first and last and last[0][0] == "time":  # after a transcript's preface
        first = [("time", "0:00")]
    return [between(first, last), between(first[:1], last[:1]), between(first[-1:], ())]


def told_apart(name: str, places: Sequence[str]) -> list[str]:
    """The names of all parts of a file. Those from the same place are numbered."""
    names, counts, seen = [], Counter(places), Counter[str]()
    for number, place in enumerate(places, 1):
        seen[place] += 1
        which = f"part {seen[place]} of {counts[place]}" if counts[place] > 1 else ""
        if not place and len(places) > 1:
            which = f"part {number} of {len(places)}"
        names.append(", ".join(filter(None, (name, place, which))))
    return names


def _place(script: Script, position: int) -> Place:
    places = (frame.place_at(position) for frame in script.frames_at(position))
    return [(kind, name) for kind, name in places if name]


def _spelled(place: Place) -> str:
    return ", ".join(
        _short(name) if kind in ("file", "time") else f"{kind} {_short(name)}"
        for kind, name in place
    )


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else "…" + name[-_LONGEST_NAME:]
