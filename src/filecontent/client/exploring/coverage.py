"""What the model was shown of the files, and what it was not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ...document.json_form import place_dict
from ...document.losses import Loss, sentences
from ...document.model import Document
from ...document.page_lists import spelled
from ...document.places import Place
from ...errors import listed, shown
from ...tools.collection import Collection, File, Readout
from .transcript import Finding

_Seen = list[tuple[str, Place, bool]]
"""Each place with the tool that gave it, and whether that showed all of its page."""


class Coverage:
    """It reads no file that the tools have not read."""

    def __init__(self, files: Collection, findings: Sequence[Finding]) -> None:
        self._files, self._findings = files, findings
        self.readout: Readout = files.read([file for file in files.files if file.is_read])
        self._seen: defaultdict[File, _Seen] = defaultdict(list)
        by_name = {file.name: file for file in self.readout.documents}
        for finding in findings:
            for place in finding.result.places:
                name = place.file or ""
                while name and name not in by_name:  # an inner file
                    name = name.rpartition("/")[0]
                if name:
                    tool = finding.call.tool_name
                    is_whole = tool != "search" and place.page not in finding.result.cut_pages
                    self._seen[by_name[name]].append((tool, place, is_whole))

    def to_dict(self) -> dict[str, Any]:
        results = [finding.result for finding in self._findings]
        places = dict.fromkeys(place for result in results for place in result.places)
        return {
            "places": list(map(place_dict, places)),
            "queries": list(dict.fromkeys(result.query for result in results if result.query)),
            "not_read": list(self._not_read()),
        }

    def losses(self) -> dict[File, Sequence[Loss]]:
        """Of the files that the model read in."""
        return {file: self.readout.documents[file].lost for file in self._seen}

    def _not_read(self) -> Iterator[str]:
        for file, seen in self._seen.items():
            document = self.readout.documents[file]
            if gaps := _gaps(file.name, document, seen):
                yield f"{shown(file.name)}: {gaps}."
            looked_at = {(place.file, place.page) for tool, place, _ in seen if tool == "look"}
            lost = sentences(
                loss
                for loss in document.lost
                if not (loss.is_in_figure and (loss.place.file, loss.place.page) in looked_at)
            )
            if lost:
                yield f"The text of {shown(file.name)} lacks: {'; '.join(lost)}."
        files, unread = self._files.files, self.readout.unread
        if others := [shown(f.name) for f in files if f not in self._seen and f.name not in unread]:
            share = f"{len(others):,} of the {len(files):,} files: " * (len(files) > 1)
            yield f"No passage was read, and no table queried, in {share}{listed(others)}."
        if unread:
            reasons = [f"{shown(name)} ({why})" for name, why in unread.items()]
            yield f"Could not be read: {listed(reasons)}."
        if self._files.left_out:
            yield self._files.left_out


def _gaps(name: str, document: Document, seen: _Seen) -> str:
    """What was not read of one file. Empty if that is nothing."""
    read = [(place, is_whole) for tool, place, is_whole in seen if tool != "sql"]
    if not read:
        return "the queries ran over its tables, and its text was not read"
    locations = (section.location for section in document.sections)
    pages = [at for at in locations if at and at.kind in ("page", "slide")]
    if not pages:
        return "only the passages that the model asked for were read"
    own = [(place, is_whole) for place, is_whole in read if place.file == name]
    touched = {place.page for place, _ in own}
    whole = {place.page for place, is_whole in own if is_whole and place.box is None}
    numbers, unit = [int(page.name) for page in pages], pages[0].kind
    gaps = {
        "not read": [number for number in numbers if number not in touched],
        "read only in part": [n for n in numbers if n in touched and n not in whole],
    }
    said = [
        f"{unit}s {spelled(some)} were {how}" if some[1:] else f"{unit} {some[0]} was {how}"
        for how, some in gaps.items()
        if some
    ]
    inner = {block.place.file for block in document.blocks} - {name, None}
    said += ["the files inside it were read at most in part"] * bool(inner)
    return ", and ".join(said)
