"""Whether the files can simply be sent, found out with no more work than the context could hold."""

from __future__ import annotations

from functools import partial
from weakref import WeakKeyDictionary

from ...convert import blob_of, can_read, read_inside
from ...convert.reading import blocks_for, reading_for
from ...data.blob import Blob
from ...data.media_types import names
from ...data.tokens import of_text, total
from ...errors import FileContentError
from ...fit import Media, Profile
from ...fit.tokens import of_parts
from ...messages.files import FileContent
from ...tools.collection import File

_MOST_FILES = 100
_MOST_BYTES = 100_000_000
_MOST_BYTES_PER_TOKEN = 32
"""Of plain text, even in UTF-16."""

_held: WeakKeyDictionary[File, FileContent] = WeakKeyDictionary()
"""A conversion lasts as long as its content, and the tools or the next question will want it."""


def contents_within(files: list[File], profile: Profile, room: int) -> list[FileContent] | None:
    """The files, unless they are very many or large, surely pass the room, or cannot be read."""
    plain = [file for file in files if names.from_name(file.name) in ("text/plain", "text/csv")]
    if (
        len(files) > _MOST_FILES
        or sum(file.size or 0 for file in files) > _MOST_BYTES
        or sum(file.size or 0 for file in plain) > room * _MOST_BYTES_PER_TOKEN
    ):
        return None
    try:
        for file in files:
            _held[file] = content = file.content()
            room -= _least_tokens(blob_of(content), profile, room)
            if room < 0:
                return None
    except FileContentError:  # the tools say so, and spare the other files
        return None
    return [_held[file] for file in files]


def _least_tokens(blob: Blob, profile: Profile, room: int) -> int:
    kind = blob.mime_type or ""
    if kind.startswith(("image/", "audio/", "video/")) or not can_read(kind):
        return 0  # it has no text to count, and is left to the request
    if kind == names.PDF and kind in profile.types:
        native = of_parts([Media(blob.payload, kind, "", {}, 0)], profile)
        if native.likely <= room:
            return native.least
    blocks_for(blob)  # the tools need these, and after the text alone they take a second reading
    reading = reading_for(blob)
    texts = (part for part in reading.parts if isinstance(part, str))
    tokens = total(of_text(text, profile.tokenizer) for text in texts).least
    for inner in reading.files:
        if tokens <= room:
            count = read_inside(blob.name, partial(_least_tokens, inner, profile, room - tokens))
            tokens += count if isinstance(count, int) else 0
    return tokens
