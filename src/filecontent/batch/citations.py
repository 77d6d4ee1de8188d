"""What a result's evidence says: where its values stand, and which of them need a look."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..document.page_lists import spelled

Cited = dict[str, Any]
"""One item of a result's "evidence"."""


def evidence_of(result: dict[str, Any]) -> list[Cited]:
    """An answer that came without any quote counts as unchecked."""
    if "answer" not in result or "evidence" not in result:
        return []
    if result["evidence"] or not _has_values(result["answer"]):
        return list(result["evidence"])
    return [{"field": "", "places": [], "status": "unchecked"}]


def _has_values(answer: Any) -> bool:
    if isinstance(answer, dict | list):
        return any(map(_has_values, answer.values() if isinstance(answer, dict) else answer))
    return answer not in (None, "")


def needs_a_look(result: dict[str, Any]) -> bool:
    is_cited = "answer" in result and "evidence" in result
    return is_cited and bool(result.get("lost") or to_check(evidence_of(result)))


def to_check(evidence: Iterable[Cited]) -> str:
    """Such as "total (missing); tax (derived)". An invented value beside a true quote is
    "derived", so that needs a look too."""
    doubts = (f"{_label(one)} ({one['status']})" for one in evidence if one["status"] != "found")
    return "; ".join(dict.fromkeys(doubts))


def _label(cited: Cited) -> str:
    return f"[{cited['number']}]" if "number" in cited else cited.get("field") or "answer"


def pages(evidence: Iterable[Cited], name: str) -> str:
    """Such as "1, 3". Those of a file inside the one called `name` follow its path."""
    by_file: defaultdict[str, set[int]] = defaultdict(set)
    for place in (place for one in evidence for place in one["places"] if place.get("page")):
        file = place.get("file") or name
        by_file["" if file == name else f"{file.removeprefix(f'{name}/')}: "].add(place["page"])
    return "; ".join(file + spelled(sorted(numbers)) for file, numbers in by_file.items())


def renamed(result: dict[str, Any], name: str) -> dict[str, Any]:
    """The keys of a cited result that change for the same bytes under another name."""
    if "evidence" not in result:
        return {}
    former = result["name"]

    def moved(place: dict[str, Any]) -> dict[str, Any]:
        file = place.get("file") or ""
        is_in_it = f"{file}/".startswith(f"{former}/")
        return place | {"file": name + file[len(former) :]} if is_in_it else place

    evidence = [one | {"places": list(map(moved, one["places"]))} for one in result["evidence"]]
    return {"name": name, "evidence": evidence}
