"""A result as the rows that a person checks, the doubtful ones first."""

from __future__ import annotations

import json
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ...evidence.model import Evidence
from ..results import Result

_ORDER = ("missing", "unquoted", "unchecked", "derived", "found", "empty")


@dataclass(frozen=True, slots=True)
class Row:
    """Neighbours with the same evidence share a row, so that their crop is in the page once."""

    values: tuple[tuple[str, str], ...]
    """Each field and its value, or the mark of a source in prose and ""."""
    evidence: Evidence | None

    @property
    def status(self) -> str:
        if self.evidence:
            return self.evidence.status
        return "unquoted" if any(value for _, value in self.values) else "empty"

    @property
    def is_doubtful(self) -> bool:
        return self.status not in ("found", "empty")


def is_prose(result: Result) -> bool:
    has_fields = any("field" in one for one in result.get("evidence", ()))
    return isinstance(result.get("answer"), str) and not has_fields


def rows_of(result: Result) -> list[Row]:
    if "answer" not in result:
        return []
    recorded = result.get("evidence", ())
    if is_prose(result):
        rows = [Row(((f"[{one['number']}]", ""),), Evidence.from_dict(one)) for one in recorded]
    else:
        evidence = {one["field"]: Evidence.from_dict(one) for one in recorded}
        values = _values(result["answer"], (), evidence)
        neighbours = groupby(values, lambda value: evidence.get(value[0]) or bool(value[1]))
        rows = [
            Row(tuple(it), key if isinstance(key, Evidence) else None) for key, it in neighbours
        ]
    return sorted(rows, key=lambda row: _ORDER.index(row.status))


def _values(value: Any, path: tuple[str, ...], cited: Container[str]) -> Iterator[tuple[str, str]]:
    field = ".".join(path)
    if value and isinstance(value, dict | list) and field not in cited:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _values(inner, (*path, str(key)), cited)
    elif value in (None, [], {}):
        yield field, ""
    else:
        yield field, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
