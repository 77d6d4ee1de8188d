"""Checking the model's quotes against the files that it read in, and the queries that it ran."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...convert.cache import caching
from ...errors import FileContentError
from ...evidence.checking import Checker
from ...evidence.model import Claim, Evidence
from ...evidence.values import holds
from ...messages.chat_message import ChatMessage
from ...tools import FileTools
from ...tools.collection import File
from ...tools.file_tools import answer, collection_of
from ...tools.results import Result
from .transcript import Finding

_QUERY = re.compile(r"(select|with)\b.*\bfrom\b", re.IGNORECASE)
_SELECTED = re.compile(r"\bselect\b(.*?)\bfrom\b", re.IGNORECASE)


class Witness:
    """It loads no file that the model was shown nothing of."""

    def __init__(
        self,
        tools: FileTools,
        outlined: Sequence[File],
        findings: Sequence[Finding],
        history: Sequence[ChatMessage],
    ) -> None:
        self._tools, self._outlined, self._findings = tools, outlined, findings
        self._files = collection_of(tools)
        self._earlier = [turn.meta["explored"] for turn in history if "explored" in turn.meta]

    def check(self, claims: Sequence[Claim]) -> list[Evidence]:
        results = {quote: self._result_of(quote) for quote in {claim.quote for claim in claims}}
        quoted = iter(self._of_quotes([c for c in claims if results[c.quote] is None]))
        return [
            _of_query(claim, result) if (result := results[claim.quote]) else next(quoted)
            for claim in claims
        ]

    def _result_of(self, quote: str) -> Result | None:
        """If it is a query that ran. One from an earlier turn runs again."""
        bare = _bare(quote)
        for result in (finding.result for finding in reversed(self._findings)):
            if result.query and _bare(result.query) == bare:
                return result
        for query in (query for turn in self._earlier for query in turn["queries"]):
            if _bare(query) == bare:
                return answer(self._tools, "sql", {"query": query})
        return None

    def _of_quotes(self, claims: Sequence[Claim]) -> list[Evidence]:
        if not claims:
            return []
        checker, is_complete = self._checker
        with caching(self._files.cache):
            checked = checker.check(claims)
        for at, one in enumerate(checked):
            if one.status == "unchecked" and _QUERY.match(_bare(one.quote)):
                checked[at] = replace(one, status="missing")  # it did not run, and is on no scan
            elif one.status == "missing" and one.quote and not is_complete:
                checked[at] = replace(one, status="unchecked")
        return checked

    @cached_property
    def _checker(self) -> tuple[Checker, bool]:
        """And whether it has every file that the model read in: one may be gone by now."""
        names = {place.file for finding in self._findings for place in finding.result.places}
        names |= {place.get("file") for turn in self._earlier for place in turn["places"]}
        names |= {
            str(finding.call.arguments.get("file") or "")
            for finding in self._findings
            if finding.call.tool_name == "outline" and not finding.result.is_error
        }
        contents = {}
        is_complete = True
        readable = self._files.read(self._outlined).documents
        for name in sorted(filter(None, names | {file.name for file in readable})):
            try:
                file = self._files.named(name)[0]
                contents[file] = file.content()
            except FileContentError:
                is_complete = False
        return Checker(list(contents.values()), self._files.ocr), is_complete


def _of_query(claim: Claim, result: Result) -> Evidence:
    if not result.places:
        return Evidence(claim.quote, (), "missing")
    value = claim.value
    is_held = value is None or (
        any(holds(cell, value) for cell in result.cells)
        and not any(_is_constant(part, value) for part in _SELECTED.findall(_bare(claim.quote)))
    )
    return Evidence(claim.quote, result.places, "found" if is_held else "derived")


def _is_constant(selected: str, value: object) -> bool:
    """`SELECT 999 FROM sales` gives the model's own number back."""
    return any(holds(text, value) for text in re.findall(r"'[^']*'|\b\d[\d.]*", selected))


def _bare(query: str) -> str:
    return " ".join(query.split()).strip('`"; ')
