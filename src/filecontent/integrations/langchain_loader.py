"""The document loader, apart from the rest because it needs `langchain-core`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..convert.cache import Folder
from ..errors import MissingExtraError
from ..messages.files import FileContent
from .chunking import chunks_with_metadata, loaded

try:
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document
except ImportError:
    raise MissingExtraError.of("langchain", "This loader") from None


class FileLoader(BaseLoader):
    """Loads files of any type as chunks, with their places as metadata. A bad file is an error.

    The metadata holds `source`, `chunk`, `headings`, `places`, `tokens` and any `page_number`. If
    your store takes no lists, drop `headings` and `places`. Losses are logged as warnings.

    Args:
        sources: Paths, folders, globs, URLs and files.
        max_tokens: What no chunk passes, so that no splitter is needed after it.
        overlap: About how many tokens a chunk repeats of the one before it.
        ocr: Whether the text in scans and pictures is recognised.
        cache: A folder that keeps conversions for later processes.
    """

    def __init__(
        self,
        *sources: str | os.PathLike[str] | FileContent,
        max_tokens: int = 512,
        overlap: int = 0,
        ocr: bool = True,
        cache: Folder | None = None,
    ) -> None:
        self._sources = sources
        self._options = max_tokens, overlap, ocr, cache

    def lazy_load(self) -> Iterator[Document]:
        """The chunks, with one file in memory at a time."""
        for text, metadata in chunks_with_metadata(loaded(self._sources), *self._options):
            yield Document(text, metadata=metadata)
