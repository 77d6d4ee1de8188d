"""Bytes with their true type, which is what a reader is given."""

from __future__ import annotations

import re
from dataclasses import dataclass

from . import media_types
from .payload import Payload


@dataclass(frozen=True, eq=False)
class Blob:
    """A user's file, a member of an archive or a picture."""

    payload: Payload
    mime_type: str | None
    name: str = ""
    charset: str | None = None
    """The encoding that came with the declared type, if any."""
    language: str | None = None
    """Of its writing or speech, as the user stated it: "ko"."""

    @classmethod
    def of(cls, payload: Payload, name: str = "", declared: str | None = None) -> Blob:
        payload = payload.checked()
        charset = (declared or "").lower().partition("charset=")[2].partition(";")[0].strip("\"' ")
        return cls(payload, media_types.detect(payload, name, declared), name, charset or None)


def language_of(tag: object) -> str | None:
    """The "ko" of "ko" or "ko-KR". Any other value is the user's own data under the same key."""
    found = isinstance(tag, str) and re.fullmatch(r"([a-z]{2})([-_]\w+)*", tag.lower())
    return found[1] if found else None
