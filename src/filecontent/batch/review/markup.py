"""The HTML of the review page. Whatever a file or a model wrote passes through `_text`."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from enum import Enum

from ...evidence.model import Evidence
from ..results import Result
from .crops import Crops
from .rows import Row, is_prose


class Group(Enum):
    """In the order of the page."""

    failed = "Failed"
    doubtful = "To check"
    found = "Nothing flagged"


_STATUSES = {
    "missing": ("Not in the file", "The file does not say what the model quoted."),
    "unquoted": ("No quote", "The model gave no quote for the value."),
    "unchecked": ("Unchecked", "There was no text to check the quote against."),
    "derived": ("Derived", "The quote is in the file, and the value is not in the quote."),
    "found": ("Found", "The quote is in the file, with the value if there is one."),
    "empty": ("Empty", "The model gave no value."),
}
_MOST_PLACES = 4
# Controls are invisible, and an override of the direction would show 19.00 as 00.91.
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202d\u202e]")


def _text(value: object) -> str:
    return html.escape(_UNSEEN.sub(lambda match: ascii(match[0])[1:-1], str(value)))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _badge(kind: str, words: str) -> str:
    return f'<span class="badge {kind}">{words}</span>'


def _time(recorded: str) -> str:
    return f"{datetime.fromisoformat(recorded).astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def summary(
    files: Counter[Group], statuses: Counter[str], models: Collection[str], times: Collection[str]
) -> str:
    span = " to ".join(dict.fromkeys(f(map(_time, times)) for f in (min, max) if times))
    facts = (_count(files.total(), "file"), _text(", ".join(sorted(models))), span)
    tiles = "".join(
        f'<a class="{group.name}" href="#{group.name}"><b>{files[group]:,}</b> {group.value}</a>'
        if files[group]
        else f"<a><b>0</b> {group.value}</a>"
        for group in Group
    )
    legend = "".join(
        f"<tr><td>{statuses[status]:,}<td>{_badge(status, words)}<td>{meaning}"
        for status, (words, meaning) in _STATUSES.items()
        if statuses[status]
    )
    return (
        f"<header><h1>Review</h1><p class=quiet>{' · '.join(filter(None, facts))}</p>"
        f'<div class=summary><nav aria-label="Files">{tiles}</nav>'
        f'<table aria-label="Values">{legend}</table></div>'
        "<p>A found quote shows where a value stands, and not that it is the right one.</p>"
        "</header>\n"
    )


def heading(group: Group, files: int) -> str:
    return f'<h2 id="{group.name}">{group.value} <small>{_count(files, "file")}</small></h2>\n'


def section(result: Result, rows: Sequence[Row], crops: Crops) -> str:
    doubts = sum(len(row.values) for row in rows if row.is_doubtful)
    notes = [f"Not sent to the model: {loss}" for loss in result.get("lost", ())]
    badges = [_badge("derived", f"{doubts:,} to check")] if doubts else []
    badges += [_badge("derived", "Read in part")] if notes else []
    body = ""
    if "error" in result:
        badges = [_badge("failed", "Failed")]
        body = f'<p class="note failed">{_text(result["error"])}</p>'
    elif is_prose(result):
        badges += [] if rows else [_badge("unquoted", "No sources")]
        body = f"<p class=prose dir=auto>{_text(result['answer'])}</p>"
    if "same_as" in result:
        notes.append(f"This file is identical to {result['same_as']}.")
    if crops.note:
        notes.append(f"Only quotes are shown. {crops.note}")
    body += "".join(f"<p class=note>{_text(note)}</p>" for note in notes)
    if rows:
        body += f"<table>{''.join(_row(row, crops, result.get('name')) for row in rows)}</table>"
    facts = (result.get("model"), result.get("time") and _time(result["time"]))
    return (
        f"<details open><summary><b>{_text(result['source'])}</b> {' '.join(badges)} "
        f"<small>{_text(' · '.join(filter(None, facts)))}</small></summary>{body}</details>\n"
    )


def _row(row: Row, crops: Crops, name: str | None) -> str:
    values = "".join(
        f"<small>{_text(field)}</small><div dir=auto>{_text(value)}</div>"
        for field, value in row.values
    )
    return (
        f"<tr class={row.status}><th scope=row>{values}"
        f"<td>{_badge(row.status, _STATUSES[row.status][0])}"
        f"<td>{_evidence(row.evidence, crops, name) if row.evidence else ''}"
    )


def _evidence(evidence: Evidence, crops: Crops, name: str | None) -> str:
    quote = evidence.quote and f"<q dir=auto>{_text(evidence.quote)}</q>"
    where = _text(_where(evidence, name))
    if picture := crops.pictures.get(evidence.places):
        url = f"data:{picture.mime_type};base64,{picture.base64_data}"
        image = f'<img loading=lazy alt="The quote in the file" src="{url}">'
        return f"{image}<small>{where} · {quote}</small>"
    if evidence.status == "missing":
        where = "The file does not say this." if quote else "No quote was given."
    return f"{quote}<small>{where}</small>"


def _where(evidence: Evidence, name: str | None) -> str:
    """Without the file's own name, which stands above."""
    spelled = (str(replace(it, file=None) if it.file == name else it) for it in evidence.places)
    places = [place for place in dict.fromkeys(spelled) if place]
    more = len(places) - _MOST_PLACES
    return "; ".join(places[:_MOST_PLACES]) + (f"; and {more:,} more" if more > 0 else "")
