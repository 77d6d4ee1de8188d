"""What a part is called: "report.pdf, pages 101-200"."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from ..document.spans import Label

_LONGEST_NAME = 60
_NAMED = ("file", "sheet", "section")


def between(first: Sequence[Label], last: Sequence[Label]) -> str:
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


def choices(first: Sequence[Label], last: Sequence[Label]) -> list[str]:
    """The fullest first."""
    first, last = _named(first), _named(last)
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


def _named(labels: Sequence[Label]) -> list[Label]:
    """Of the sections that it is in, only the innermost."""
    return [
        (kind, f"“{shorten(name[:200], 40, placeholder='…')}”" if kind == "section" else name)
        for at, (kind, name) in enumerate(labels)
        if name and (kind != "section" or at == len(labels) - 1)
    ]


def _spelled(place: Sequence[Label]) -> str:
    return ", ".join(
        _short(name) if kind in ("file", "time") else f"{kind} {_short(name)}"
        for kind, name in place
    )


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else "…" + name[-_LONGEST_NAME:]
