"""How files and messages look in a notebook. All of their text is escaped."""

from __future__ import annotations

import sys
from html import escape
from io import BytesIO

from ..convert import blob_of, is_recording, reading_for, thumbnail
from ..data.media_types import names
from ..document.model import Figure
from ..errors import FileContentError, byte_size
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent, ImageContent
from ..messages.parts import Attachment, Part, ReasoningContent, TextContent, ToolCall
from ..telemetry.redaction import redact, redact_text

_THUMBNAIL = (320, 320)
_EXCERPT_CHARACTERS = 600
_BORDER = "border:1px solid #8886;border-radius:6px"
_CARD = f"{_BORDER};padding:8px;margin:4px 4px 4px 0;display:inline-block;vertical-align:top"
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;margin:4px 0"


def file_html(file: Attachment) -> str:
    name = (file.filename or "file") if isinstance(file, FileContent) else "image"
    facts = file.mime_type or "unknown type"
    try:
        facts += f", {byte_size(file.size)}"
        preview = _preview(file)
    except FileContentError as error:
        preview = _quiet(f"No preview: {getattr(error, 'reason', error)}")
    return (
        f'<div style="{_CARD};max-width:480px"><b>{escape(name)}</b>{_quiet(facts)}{preview}</div>'
    )


def _preview(file: Attachment) -> str:
    blob = blob_of(file)
    kind = blob.mime_type or ""
    if kind == names.PDF or kind.startswith("image/"):
        small = thumbnail(file, _THUMBNAIL)
        url = f"data:{small.mime_type};base64,{small.base64_data}"
        return f'<img alt="preview" style="{_BORDER};margin-top:6px;background:#fff" src="{url}">'
    if is_recording(kind):  # a transcript is too much work for a glance
        return ""
    lines = [
        part[: _EXCERPT_CHARACTERS + 1]
        if isinstance(part, str)
        else f"[{part.label if isinstance(part, Figure) else part.name}]"
        for part in reading_for(blob).parts[:20]
    ]
    text = "\n".join(lines)
    excerpt = text[:_EXCERPT_CHARACTERS] + ("…" if len(text) > _EXCERPT_CHARACTERS else "")
    return (
        f'<pre style="{_TEXT};font-size:85%;max-height:18em;overflow:auto">{escape(excerpt)}</pre>'
    )


def message_html(message: ChatMessage) -> str:
    heading = " · ".join(filter(None, (message.role.value, message.name)))
    reason = message.meta.get("finish_reason")
    ending = _quiet(f"ended with: {reason}") if reason not in (None, "stop", "tool_calls") else ""
    parts = "".join(map(_part_html, message.parts))
    title = f"<div><b>{escape(heading)}</b></div>"
    return f'<div style="{_BORDER};padding:8px">{title}{parts}{ending}</div>'


def _part_html(part: Part) -> str:
    if isinstance(part, FileContent | ImageContent):
        return file_html(part)
    if isinstance(part, TextContent):
        return f'<div style="{_TEXT}">{escape(redact_text(part.text))}</div>'
    if isinstance(part, ReasoningContent):
        return _quiet(part.reasoning_text)
    if isinstance(part, ToolCall):
        return f"<pre>{escape(f'{part.tool_name}({redact(part.arguments)})')}</pre>"
    outcome = "error from" if part.error else "result of"
    return _quiet(f"{outcome} {part.origin.tool_name}") + "".join(map(_part_html, part.parts))


def _quiet(text: str) -> str:
    return f'<div style="{_TEXT};opacity:.7;font-size:85%">{escape(text)}</div>'


def show(image: ImageContent) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display(image)
        return
    from PIL import Image

    Image.open(BytesIO(thumbnail(image, (4096, 4096)).data)).show()
