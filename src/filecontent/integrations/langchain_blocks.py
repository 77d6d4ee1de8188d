"""Files to and from LangChain's content blocks."""

from __future__ import annotations

from typing import Any

from ..data.media_types import names
from ..data.payload import data_url_type
from ..fit import Media
from ..messages.files import FileContent
from ..messages.parts import Attachment
from .history import Held

Block = dict[str, Any]

_BINARY = {"image", "audio", "video", "file", "text-plain", "document", "media"}
_OPENAI = {"image_url", "input_audio", "input_image", "input_file"}
_VENDOR_OPTIONS = ("cache_control", "citations", "context", "title", "media_resolution")
_KEYS = {
    *"type id index text url file_id base64 data file_data mime_type media_type filename".split(),
    *"source_type detail metadata extras source file image_url input_audio".split(),
    *_VENDOR_OPTIONS,
}


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def stored_block(file: Attachment) -> Block:
    """The file as it is, in plain data that any checkpointer saves."""
    if isinstance(file, FileContent):
        extras = {"filename": file.filename, "filecontent": file.extra}
    else:
        extras = {"detail": file.detail}
    return {
        "type": "image" if (file.mime_type or "").startswith("image/") else "file",
        "base64": file.payload.base64,
        "mime_type": file.mime_type or "application/octet-stream",
        "extras": {key: value for key, value in extras.items() if value},
    }


def media_block(media: Media, original: Block | None = None) -> Block:
    # LangChain gives OpenAI the subtype as the format, where only "mp3" is valid.
    mime_type = "audio/mp3" if media.mime_type == names.MP3 else media.mime_type
    block: Block = {"base64": media.payload.base64, "mime_type": mime_type}
    given = _fields(original or {})
    block |= {key: given[key] for key in _VENDOR_OPTIONS if key in given}
    if media.kind == "document":
        return {"type": "file", **block, "extras": {"filename": media.filename}}
    return {"type": media.kind, **block} | (
        {"extras": dict(media.options)} if media.options else {}
    )


def is_block(value: Any) -> bool:
    """A tool's own record may have a block's type, but then has other keys too."""
    return isinstance(value, dict) and {"type"} < value.keys() <= _KEYS


def file_in(block: Any) -> Held | None:
    """The bytes in a standard block, or one in a vendor's spelling. A URL or an id has none."""
    if not (isinstance(block, dict) and str(block.get("type")) in _BINARY | _OPENAI):
        return None
    given = _fields(block)
    if "text" in (given.get("source_type"), given["type"]):
        return None
    data = given.get("base64") or given.get("file_data") or given.get("data")
    url = given.get("url") or given.get("image_url")
    if not data and isinstance(url, str) and data_url_type(url) is not None:
        data = url
    if not isinstance(data, str | bytes):
        return None
    declared = data_url_type(data) if isinstance(data, str) else None
    mime_type = given.get("mime_type") or given.get("media_type") or declared
    if not (mime_type or given.keys() & {"base64", "file_data", "input_audio"}):
        return None  # a tool's own record, whose keys happen to be a block's
    extra = {"detail": given.get("detail"), **given.get("filecontent", {})}
    return Held(data, mime_type, given.get("filename"), extra, block)


def _fields(block: Block) -> Block:
    """Each spelling nests them under another key."""
    nests = ("metadata", "extras", "source", "file", "image_url", "input_audio")
    inner = [block[key] for key in nests if isinstance(block.get(key), dict)]
    return {key: value for fields in (block, *inner) for key, value in fields.items()}
