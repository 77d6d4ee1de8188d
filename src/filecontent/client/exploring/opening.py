"""What the model is given before its first step: an outline, and the tools that it can use."""

from __future__ import annotations

from typing import Any

from ...fit import Profile
from ...tools import FileTools
from ...tools.collection import File
from ...tools.file_tools import answer, collection_of
from ...tools.table_names import tables_of

LEAST_SIZE = 1500
"""The fewest bytes that a tool's result needs."""


def outlined(tools: FileTools, size: int) -> list[File]:
    """The files whose own outlines the model is given: all or none."""
    files = collection_of(tools).files
    return files if len(files) * LEAST_SIZE <= size else []


def outline_of(tools: FileTools, size: int) -> str:
    """Each file's, if there is room for that. Otherwise a list, for which no file is read."""
    files = collection_of(tools).files
    if not outlined(tools, size):
        return answer(tools, "outline", {}, size).text
    if not collection_of(tools).read().documents:
        files[0].document()  # raises the error that says why
    share = size // len(files)
    return "\n\n".join(answer(tools, "outline", {"file": one.name}, share).text for one in files)


def tools_for(tools: FileTools, profile: Profile) -> list[dict[str, Any]]:
    files = collection_of(tools)
    may_have_tables = not all(file.is_read for file in files.files) or any(
        tables_of(files, file) for file in files.read().documents
    )
    is_usable = {"look": profile.sees_images, "sql": may_have_tables}
    return [tool for tool in tools.definitions if is_usable.get(tool["name"], True)]
