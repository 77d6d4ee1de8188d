"""What a tool gives a model."""

from __future__ import annotations

from dataclasses import dataclass

from ..document.places import Place
from ..messages.files import FileContent

SIZE = 10_000
"""The most bytes of UTF-8 in a result's text. One MCP client cuts at 10 KiB."""


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    """Our words, and the file's between markers. It says what it left out, and how to go on."""
    places: tuple[Place, ...] = ()
    """Those whose content it shows or, for a query, the tables that were queried."""
    picture: FileContent | None = None
    query: str | None = None
    """The SQL that ran."""
    is_error: bool = False
    cut_pages: frozenset[int] = frozenset()
    """The pages or slides among `places` of which it shows only a part."""
    cells: tuple[str, ...] = ()
    """The values in a query's first rows."""
