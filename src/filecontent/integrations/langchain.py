"""Files as LangChain's standard content blocks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..fit import Media, Profile
from ..media_types import names
from ..parts import Attachment
from .fitting import Parts, parts_of


def to_langchain(
    content: Sequence[str | Attachment], model: str, *, profile: Profile | str | None = None
) -> Parts[dict[str, Any]]:
    """The content of a `HumanMessage`, in forms that `model` ("provider/name") accepts."""
    return parts_of(content, model, profile, lambda text: {"type": "text", "text": text}, _block)


def _block(media: Media) -> dict[str, Any]:
    # LangChain gives OpenAI the subtype as the format, where only "mp3" is valid.
    mime_type = "audio/mp3" if media.mime_type == names.MP3 else media.mime_type
    block = {"base64": media.payload.base64, "mime_type": mime_type}
    if media.kind == "document":
        return {"type": "file", **block, "extras": {"filename": media.filename}}
    return {"type": media.kind, **block} | (
        {"extras": dict(media.options)} if media.options else {}
    )
