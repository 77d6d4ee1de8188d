"""Files as the texts and metadata of a framework's documents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ..convert import read
from ..convert.cache import Folder, caching
from ..convert.loading import files_in
from ..document.losses import sentences
from ..errors import shown
from ..messages.files import FileContent
from ..telemetry.log import log


def loaded(sources: Iterable[str | os.PathLike[str] | FileContent]) -> Iterator[FileContent]:
    """One at a time. Folders and globs are read as by the commands."""
    given = list(sources)
    yield from (source for source in given if isinstance(source, FileContent))
    if places := [source for source in given if not isinstance(source, FileContent)]:
        yield from files_in(places)


def chunks_with_metadata(
    files: Iterable[FileContent], max_tokens: int, overlap: int, ocr: bool, cache: Folder | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The metadata is plain JSON. What a filter would ask for also stands alone in it."""
    for file in files:
        with caching(cache):
            document = read(file, ocr=ocr)
        name = file.filename or ""
        if document.lost:
            log.warning("Of %s, lost: %s", shown(name), "; ".join(sentences(document.lost)))
        for index, chunk in enumerate(document.chunks(max_tokens, overlap=overlap)):
            facts: dict[str, Any] = {"source": name, "chunk": index} | chunk.to_dict()
            if page := next((place.page for place in chunk.places if place.page), None):
                facts["page_number"] = page
            yield facts.pop("text"), facts
