"""The tokens of a fitted conversation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ..convert import can_read, pdf_facts, reading_for
from ..data.blob import Blob
from ..data.media_types import names
from ..data.tokens import Tokens, of_text, total
from ..errors import FileError
from ..messages.parts import ReasoningContent, ToolCall
from ..models.profile import Profile
from . import media_tokens
from .turns import Media, Turn, TurnText, content_of

_TURN = Tokens(2, 5, 16)
"""What a chat template puts around each turn."""
_TEMPLATE = Tokens(0, 3, 64)
"""Which may add a system message of its own."""
_DENSE_PAGE = 2000
_UNKNOWN_PIXELS = (4032, 3024)  # of a HEIC photo that we have no decoder for
_BYTES_PER_SECOND = {"audio": (200_000, 16_000, 1000), "video": (10**7, 250_000, 5000)}
"""At the highest, a usual and the lowest quality."""


def of_prompt(turns: list[Turn], params: Mapping[str, Any], profile: Profile) -> Tokens:
    told = (of_text(text, profile.tokenizer) for text in _told(params))
    return total([_TEMPLATE, _TURN.times(len(turns)), *told, of_parts(content_of(turns), profile)])


def of_parts(
    parts: Iterable[TurnText | Media | ToolCall | ReasoningContent], profile: Profile
) -> Tokens:
    return total(_of_part(part, profile) for part in parts)


def at_a_glance(turns: list[Turn], params: Mapping[str, Any], profile: Profile) -> int:
    """A generous count that looks into no file. Most requests are far within the context."""
    count = _TEMPLATE.most + _TURN.most * len(turns) + 4 * sum(map(len, _told(params)))
    for part in content_of(turns):
        if isinstance(part, TurnText) and isinstance(text := part.held, str):  # most of a history
            count += len(text) if text.isascii() else 4 * len(text)
        elif not isinstance(part, Media):
            count += sum(len(text) if text.isascii() else 4 * len(text) for text in _texts(part))
        elif part.mime_type == names.PDF:
            pages = part.pages or pdf_facts(_blob(part)).pages
            dense = Tokens.exactly(pages * _DENSE_PAGE)
            count += media_tokens.of_pdf(pages, dense, part.options, profile).likely
        elif part.kind == "image":
            count += _of_part(part, profile).most
        else:
            count += _by_size(part, profile).most
    return count


def _told(params: Mapping[str, Any]) -> list[str]:
    """The parameters that the model reads."""
    return [str(params[name]) for name in ("tools", "schema") if params.get(name)]


def _texts(part: TurnText | ToolCall | ReasoningContent) -> list[str]:
    if isinstance(part, ToolCall):
        return [part.tool_name, str(part.arguments)]
    return part.pieces if isinstance(part, TurnText) else [part.reasoning_text]


def _of_part(part: TurnText | Media | ToolCall | ReasoningContent, profile: Profile) -> Tokens:
    if not isinstance(part, Media):
        tokens = total(of_text(text, profile.tokenizer) for text in _texts(part))
        # Most APIs drop the thinking of earlier turns.
        return Tokens(most=tokens.most) if isinstance(part, ReasoningContent) else tokens
    if part.kind == "image":
        return media_tokens.of_image(*(part.pixels or _UNKNOWN_PIXELS), part.options, profile)
    with suppress(FileError):  # the provider may read what we cannot
        return _by_content(part, profile) or _by_size(part, profile)
    return _by_size(part, profile)


def _by_content(media: Media, profile: Profile) -> Tokens | None:
    from ..convert.extents import duration, sampled_pages

    blob = _blob(media)
    if media.mime_type == names.PDF:
        pages, sample = pdf_facts(blob).pages, sampled_pages(blob)
        seen = of_text("\n".join(sample), profile.tokenizer)
        text = seen.times(pages / len(sample))
        if len(sample) < pages:  # the other pages may be unlike these
            text = Tokens(max(seen.least, text.least * 2 // 3), text.likely, text.most * 3 // 2)
        return media_tokens.of_pdf(pages, text, media.options, profile)
    if media.kind != "document":
        seconds = duration(blob)
        return _of_recording(seconds, media, profile) if seconds else None
    if not can_read(media.mime_type):
        return None
    return total(
        of_text(p, profile.tokenizer) for p in reading_for(blob).parts if isinstance(p, str)
    )


def _by_size(media: Media, profile: Profile) -> Tokens:
    size = media.payload.size
    if media.kind == "document":
        return Tokens(0, size // 4, size)
    short, usual, long = (
        _of_recording(size / rate, media, profile) for rate in _BYTES_PER_SECOND[media.kind]
    )
    return Tokens(short.least, usual.likely, long.most)


def _of_recording(seconds: float, media: Media, profile: Profile) -> Tokens:
    return media_tokens.of_recording(seconds, media.kind == "video", media.options, profile)


def _blob(media: Media) -> Blob:
    return Blob(media.payload, media.mime_type, media.name)
