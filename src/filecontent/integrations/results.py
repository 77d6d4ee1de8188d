"""Files wherever they sit in what a tool returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from ..errors import InvalidInputError
from ..messages.mcp_results import from_mcp
from ..messages.parts import Attachment, TextContent

Test = Callable[[Any], bool]


def unpacked(result: Any) -> Any:
    """The parts of an MCP result that has files, which would otherwise be base64 in its JSON."""
    try:
        parts, is_error = from_mcp(result) or ([], False)
    except InvalidInputError:  # a tool's own data, with keys like MCP's
        return result
    if not any(isinstance(part, Attachment) for part in parts):
        return result
    texts = [part.text if isinstance(part, TextContent) else part for part in parts]
    return ["[The tool reported an error]", *texts] if is_error else texts


def swapped(
    value: Any, is_file: Test, swap: Callable[[Any], Any], parents: tuple[int, ...] = ()
) -> Any:
    """`value` with each file swapped, and each circle cut. The rest stays the same objects."""
    if is_file(value):
        return swap(value)
    if id(value) in parents:
        return "[Circular reference]"
    members, parents = _members(value), (*parents, id(value))
    new = {key: swapped(member, is_file, swap, parents) for key, member in members.items()}
    if all(new[key] is member for key, member in members.items()):
        return value
    return list(new.values()) if isinstance(value, list | tuple) else new


def _members(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if isinstance(value, BaseModel):
        hidden = {name for name, field in type(value).model_fields.items() if field.exclude}
        return {name: member for name, member in value if name not in hidden}
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return {}


def holds(value: Any, is_file: Test) -> bool:
    waiting, seen = [value], {}  # a record may lead back to its parent
    while waiting:
        if id(value := waiting.pop()) not in seen:
            if is_file(value):
                return True
            seen[id(value)] = value
            waiting += _members(value).values()
    return False


def flattened(value: Any, is_file: Test) -> list[Any]:
    """Texts and files. Other data becomes JSON, which refers by number to the files after it."""
    items = value if isinstance(value, list | tuple) else [value]
    items = [item.text if isinstance(item, TextContent) else item for item in items]
    if all(isinstance(item, str) or is_file(item) for item in items):
        return [item for item in items if not isinstance(item, str) or item.strip()]
    files: list[Any] = []

    def reference(file: Any) -> str:
        files.extend([label := f"[Attachment {len(files) // 2 + 1}]", file])
        return label

    data = swapped(value, is_file, reference)
    return [to_json(data, fallback=str, bytes_mode="base64").decode(), *files]
