"""What a request or one part of a file may hold, and what things take of that."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..convert import pdf_facts
from ..data.blob import Blob
from ..data.cost import Cost, summed
from ..data.media_types import names
from ..data.payload import Payload
from ..data.tokens import Tokens, of_text
from ..document import markers
from ..models.profile import Profile
from .tokens import of_parts
from .turns import Media, Options

UNLIMITED = sys.maxsize
_USUAL_REPLY = 4096
_REPLY_LIMITS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "num_predict",
)
_QUESTION_TOKENS = (96, 512)
"""With the turns around it: in the smallest window, and in a large one."""
_QUESTION_BYTES = 8000
_SURE_SHARE = 0.9
"""Of the room, where the plan goes by the likely count, which may be too low."""
_COUNTED_IN_FULL = 10_000
_SHARE_IF_SAMPLED = 0.98
"""A long text is counted from samples, and the request does not take the same ones."""
_PLACE_TOKENS = (16, 64)
"""For the end of a part's name: in the smallest window, and in a large one."""
_NUMBERING = ", part 1000 of 1000"
_HEADING = "## Sheet: Sales by region and by quarter (hidden)"
_HASH = "-1a2b3c4d5e6f7a8b"


def reply_limit(params: Mapping[str, Any]) -> int | None:
    """The longest reply that the caller allows, under any API's name for it."""
    given = {**(params.get("options") or {}), **params}
    for name in _REPLY_LIMITS:
        if isinstance(limit := given.get(name), int) and limit > 0:
            return limit
    return None


def room_for_prompt(profile: Profile, params: Mapping[str, Any]) -> int | None:
    """The context without the reply's share. None if the context is not known."""
    if (context := profile.context_tokens) is None:
        return profile.max_input_tokens
    reply = reply_limit(params)
    if reply is None or reply >= context:  # which is a way of asking for no limit
        reply = min(_USUAL_REPLY, context // 8)
    return min(context - reply, profile.max_input_tokens or context)


def planned(tokens: Tokens, profile: Profile) -> int:
    """The count to plan with. A prompt whose count is within the room is sent as it is."""
    return tokens.likely if profile.refuses_overflow else tokens.most


@dataclass(frozen=True)
class Room:
    profile: Profile
    most: Cost
    ocr: bool
    """Whether the text in pictures may be recognised."""

    @classmethod
    @lru_cache(maxsize=64)
    def whole(cls, profile: Profile, tokens: int | None, *, ocr: bool) -> Room:
        """That of a request with so many tokens."""
        return cls(profile, _most(profile, lowest(tokens), profile.max_request_bytes), ocr)

    @classmethod
    def of(cls, profile: Profile, max_tokens: int | None, *, has_margin: bool, ocr: bool) -> Room:
        """What is left beside a question and the reply."""
        tokens = room_for_prompt(profile, {})
        if tokens is not None:
            least, most = _QUESTION_TOKENS
            question = min(max(tokens // 16, least), most) if has_margin else least
            share = _SURE_SHARE if has_margin and profile.refuses_overflow else 1
            tokens = int(tokens * share) - question
        tokens = lowest(tokens, max_tokens)
        if has_margin and _COUNTED_IN_FULL < tokens < UNLIMITED:
            tokens = int(tokens * _SHARE_IF_SAMPLED)
        size = profile.max_request_bytes
        size = size and size - min(_QUESTION_BYTES, max(size // 8, 500))
        return cls(profile, _most(profile, tokens, size), ocr)

    def inside(self, blob: Blob) -> Room:
        """What is left between the markers of a part of this file."""
        return replace(self, most=self.most.minus(self.of_name(blob)))

    def counted(self, tokens: Tokens) -> int:
        return planned(tokens, self.profile)

    def of_text(self, text: str) -> Cost:
        size = 0
        if self.profile.max_request_bytes:
            size = len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))
        return Cost(self.counted(of_text(text, self.profile.tokenizer)), size)

    def of_native(self, payload: Payload, mime_type: str, options: Options) -> Cost:
        """Of a file that goes as it is."""
        profile, is_pdf = self.profile, mime_type == names.PDF
        if payload.size > lowest(profile.max_pdf_bytes if is_pdf else profile.max_file_bytes):
            return Cost(size=UNLIMITED + 1)
        media = Media(payload, mime_type, "", options, 0)
        pages = pdf_facts(Blob(payload, mime_type)).pages if is_pdf else 0
        tokens = self.counted(of_parts([media], profile))
        return Cost(tokens, payload.base64_size, 0, pages, media.kind == "document")

    def of_name(self, blob: Blob) -> Cost:
        """The markers around a part of this file, at their longest."""
        name = markers.quoted(blob.name + _NUMBERING)
        return self.of_lines(f"<file name={name}>", "", "</file>").plus(self.for_place)

    @property
    def for_place(self) -> Cost:
        least, most = _PLACE_TOKENS
        tokens = min(max(self.most.tokens // 32, least), most)
        return Cost(tokens, 4 * tokens)

    @property
    def for_insets(self) -> Room:
        """What cannot be cut must leave room for longer markers and a slide's heading."""
        return replace(self, most=self.most.minus(self.of_lines(_HASH, _HASH, _HEADING)))

    def around(self, text: str) -> Room:
        """A part with inner files has longer markers than they have."""
        hashes = self.of_lines(_HASH, _HASH) if markers.is_imitated(text) else Cost()
        return replace(self, most=self.most.minus(hashes))

    def of_lines(self, *lines: str) -> Cost:
        """Each is counted apart, as the request does with what stands around a picture."""
        return summed(self.of_text(text) for line in lines for text in (line, "\n"))


def _most(profile: Profile, tokens: int, size: int | None) -> Cost:
    images = lowest(profile.max_images, profile.max_images_per_message)
    pages, documents = lowest(profile.max_pages), lowest(profile.max_documents)
    return Cost(tokens, lowest(size), images, pages, documents)


def lowest(*limits: int | None) -> int:
    return min((limit for limit in limits if limit is not None), default=UNLIMITED)
