"""The sources of an answer, for --cite."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..document.places import Place
from ..evidence.model import Evidence
from . import terminal

_VERDICTS = {
    "missing": "NOT FOUND in the files",
    "unchecked": "NOT CHECKED, for lack of text",
}


def print_sources(entries: Sequence[Mapping[str, Any]], *, is_json: bool) -> None:
    """Below the answer or, if that is JSON, on stderr."""
    if not entries:
        terminal.note("note: the model cited nothing, so nothing in its answer was checked.")
    elif is_json:
        for line in _lines(entries):
            terminal.note(line)
    else:
        terminal.write("".join(f"{terminal.one_line(line)}\n" for line in ["", *_lines(entries)]))


def _lines(entries: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield "Sources:"
    for entry in entries:
        evidence = Evidence.from_dict(entry)
        label = f"[{entry['number']}]" if "number" in entry else f"{entry['field'] or 'answer'}:"
        yield f"{label} {_verdict(evidence)}"
        if quote := " ".join(evidence.quote.split()):
            yield f'    "{quote}"'


def _verdict(evidence: Evidence) -> str:
    if not evidence.quote.strip():
        return "NO QUOTE was given"
    if evidence.status in _VERDICTS:
        return _VERDICTS[evidence.status]
    places = joined(evidence.places)
    return f"derived from {places}" if evidence.status == "derived" else places


def joined(places: Iterable[Place], most: int = 12) -> str:
    spelled = list(dict.fromkeys(map(str, places)))
    more = f"; and {len(spelled) - most} more" if len(spelled) > most else ""
    return "; ".join(spelled[:most]) + more
