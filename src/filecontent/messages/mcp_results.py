"""An MCP tool's result as parts of a message, without the `mcp` package."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from ..errors import InvalidInputError, shown
from .files import FileContent
from .parts import Attachment, TextContent, json_text

_OWN_FIELDS = {"structuredContent", "structured_content", "isError", "is_error"}
_FIELDS = _OWN_FIELDS | {"content", "_meta", "meta", "resultType", "result_type"}
_NEEDS = {
    "text": "text",
    "image": "data",
    "audio": "data",
    "resource": "resource",
    "resource_link": "uri",
}


def from_mcp(result: Any) -> tuple[list[TextContent | Attachment], bool] | None:
    """The parts and whether they tell of an error. None if `result` is not MCP's."""
    if (
        hasattr(result, "model_dump")
        and hasattr(result, "content")
        and _OWN_FIELDS & {*dir(result)}
    ):
        result = result.model_dump(mode="json", by_alias=True)
    if not _is_result(result):
        return None
    parts = [_part(block) for block in result["content"]]
    structured = result.get("structuredContent", result.get("structured_content"))
    if structured is not None and not _is_repeated(structured, parts):
        text = json_text(structured)
        for part in parts:  # servers repeat whole blocks there
            if isinstance(part, FileContent) and part.size:
                text = text.replace(f'"{part.base64_data}"', '"[attached]"')
        parts.append(TextContent(text))
    return parts, bool(result.get("isError") or result.get("is_error"))


def _is_result(result: Any) -> bool:
    """Any other dict is a tool's own JSON."""
    if not (isinstance(result, Mapping) and isinstance(blocks := result.get("content"), list)):
        return False
    if result.keys() & _OWN_FIELDS:
        return all(isinstance(block, Mapping) for block in blocks)
    return bool(blocks) and result.keys() <= _FIELDS and all(map(_is_block, blocks))


def _is_block(block: Any) -> bool:
    return isinstance(block, Mapping) and _NEEDS.get(str(block.get("type"))) in block


def _part(block: Mapping[str, Any]) -> TextContent | Attachment:
    kind = str(block.get("type"))
    if not _is_block(block) or (kind == "text" and not isinstance(block["text"], str)):
        raise InvalidInputError(f"An MCP block of type {shown(kind)} is unknown or incomplete.")
    if kind == "text":
        return TextContent(block["text"])
    if kind == "resource":
        return _embedded(block["resource"])
    if kind == "resource_link":
        told = {key: block.get(key) for key in ("uri", "name", "title", "description", "size")}
        facts = {key: str(v) for key, v in (told | {"type": _type(block)}).items() if v}
        return TextContent(f"[A link to a resource, which was not fetched: {json_text(facts)}]")
    return FileContent(block["data"], _type(block))


def _embedded(resource: Any) -> TextContent | Attachment:
    if not (isinstance(resource, Mapping) and resource.keys() & {"text", "blob"}):
        raise InvalidInputError("An embedded MCP resource needs `text` or `blob`.")
    uri = str(resource.get("uri", ""))
    if not resource.get("blob"):
        return TextContent(f"[The resource {uri}]\n{resource.get('text') or '[empty]'}")
    return FileContent(resource["blob"], _type(resource), _name_in(uri))


def _name_in(uri: str) -> str | None:
    """A name shows in errors and logs, so it holds no login, query or data."""
    path = re.sub(r"(?is)^data:.*|(?<=://)[^/?#]*@|[?#].*", "", uri)
    return unquote(path.rstrip("/").rpartition("/")[2]) or None


def _type(block: Mapping[str, Any]) -> str | None:
    return block.get("mimeType") or block.get("mime_type")


def _is_repeated(structured: Any, parts: list[TextContent | Attachment]) -> bool:
    """Servers are asked to give it as text too. They wrap what is no object in "result"."""
    texts = [part.text for part in parts if isinstance(part, TextContent)]
    values = [*map(_parsed, texts)]
    return any(structured in (said, {"result": said}) for said in (*texts, *values, texts, values))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
