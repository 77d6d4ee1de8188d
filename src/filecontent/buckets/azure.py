"""adlfs, for names with "#" or "?": it reads a path as a URL, and would take another blob."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, unquote

from adlfs import AzureBlobFileSystem


class BlobFileSystem(AzureBlobFileSystem):  # type: ignore[misc]
    """Takes paths in which the blob's name is percent-encoded."""

    def split_path(self, path: str, *args: Any, **options: Any) -> tuple[str, str, str | None]:
        container, name, version = super().split_path(path, *args, **options)
        return container, unquote(name), version

    @staticmethod
    def spelled(path: str) -> str:
        return quote(path)

    @staticmethod
    def listable(start: str) -> str:
        """adlfs compares the names that it lists with the path, so that must need no encoding."""
        return re.split(r"[#?%\x00-\x1f]", start)[0]
