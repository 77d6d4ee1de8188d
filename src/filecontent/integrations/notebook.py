"""How files, messages and evidence look in a notebook. All of their text is escaped."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape
from io import BytesIO
from itertools import groupby
from typing import TYPE_CHECKING

from ..convert import blob_of, is_recording, reading_for, thumbnail
from ..data.media_types import names
from ..document.model import Figure
from ..document.places import Place
from ..errors import FileContentError, byte_size
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent, ImageContent
from ..messages.parts import Attachment, Part, ReasoningContent, TextContent, ToolCall
from ..telemetry.redaction import redact, redact_text

if TYPE_CHECKING:
    from ..evidence.model import Evidence

_THUMBNAIL = (320, 320)
_EXCERPT_CHARACTERS = 600
_BORDER = "border:1px solid #8886;border-radius:6px"
_CARD = f"{_BORDER};padding:8px;margin:4px 4px 4px 0;display:inline-block;vertical-align:top"
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;margin:4px 0"
_CELL = "text-align:left;vertical-align:top;padding:4px 8px;border-top:1px solid #8886"
_STATUS_COLOURS = {"found": "#2a54", "derived": "#d904", "missing": "#e336", "unchecked": "#8884"}
_MAX_CROPS = 50
"""A notebook keeps each picture in its own file."""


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
        return _picture(thumbnail(file, _THUMBNAIL), "preview", "margin-top:6px")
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


def evidence_html(
    reply: ChatMessage, evidence: Mapping[str, Evidence], files: Sequence[Attachment]
) -> str:
    """Each value of a typed answer beside its source. Neighbours with one quote share it."""
    from ..evidence.fields import values_by_field

    values = values_by_field(json.loads(reply.text or "null"))
    boxed = [one.places for one in evidence.values() if any(place.box for place in one.places)]
    wanted = list(dict.fromkeys(boxed))
    crops = _crops(files, wanted[:_MAX_CROPS])
    rows = ["".join(_cell(name, "th") for name in ("Field", "Value", "Status", "Source"))]
    for (quote, places), run in groupby(
        evidence, lambda field: (evidence[field].quote, evidence[field].places)
    ):
        fields = list(run)
        source = _source_html(quote, places, crops.get(places))
        shared = f'<td rowspan="{len(fields)}" style="{_CELL}">{source}</td>'
        for field in fields:
            row = _value_html(field, values.get(field), evidence[field].status)
            rows.append(row + shared * (field == fields[0]))
    counts = Counter(one.status for one in evidence.values())
    note = ", ".join(f"{count} {status}" for status, count in counts.items())
    note += ". A found quote shows where a value stands, and not that it is the right one."
    if files and len(wanted) > _MAX_CROPS:
        note += f" Only the first {_MAX_CROPS} quotes are drawn."
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table style="border-collapse:collapse">{table}</table>{_quiet(note)}'


def _crops(
    files: Sequence[Attachment], groups: Sequence[tuple[Place, ...]]
) -> dict[tuple[Place, ...], FileContent]:
    from ..evidence.highlighting import crops

    drawn: dict[tuple[Place, ...], list[FileContent]] = {places: [] for places in groups}
    for file in files if groups else ():
        with suppress(FileContentError):  # the quote and its place are shown all the same
            for places, crop in zip(groups, crops(file, groups), strict=True):
                drawn[places] += [crop] if crop else []
    # A place only names its file, so with namesakes a crop might show the wrong one.
    return {places: found[0] for places, found in drawn.items() if len(found) == 1}


def _value_html(field: str, value: object, status: str) -> str:
    spelled = value if isinstance(value, str) else json.dumps(value)
    style = f"background:{_STATUS_COLOURS[status]};border-radius:4px;padding:1px 6px"
    badge = f'<td style="{_CELL}"><span style="{style}">{status}</span></td>'
    return _cell(field) + _cell(spelled) + badge


def _source_html(quote: str, places: Sequence[Place], crop: FileContent | None) -> str:
    picture = _picture(crop, "crop", "max-width:min(100%,480px)") if crop else ""
    words = f'<div style="{_TEXT}">“{escape(quote)}”</div>' if quote else _quiet("no quote")
    return picture + words + _quiet("; ".join(dict.fromkeys(map(str, places))))


def _cell(text: str, tag: str = "td") -> str:
    return f'<{tag} style="{_CELL};white-space:pre-wrap">{escape(text)}</{tag}>'


def _picture(image: FileContent, alt: str, style: str) -> str:
    url = f"data:{image.mime_type};base64,{image.base64_data}"
    return f'<img alt="{alt}" style="{_BORDER};{style};background:#fff" src="{url}">'


def _quiet(text: str) -> str:
    return f'<div style="{_TEXT};opacity:.7;font-size:85%">{escape(text)}</div>'


def show(image: ImageContent) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display(image)
        return
    from PIL import Image

    Image.open(BytesIO(thumbnail(image, (4096, 4096)).data)).show()
