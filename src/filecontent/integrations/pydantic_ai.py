"""Files as parts of a pydantic-ai prompt."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import MissingExtraError
from ..fit import Media, Profile
from ..parts import Attachment
from .fitting import Parts, parts_of

try:
    from pydantic_ai import BinaryContent
except ImportError:
    raise MissingExtraError.of("pydantic-ai", "This integration") from None


def to_pydantic_ai(
    content: Sequence[str | Attachment], model: str, *, profile: Profile | str | None = None
) -> Parts[str | BinaryContent]:
    """A prompt for `Agent.run`, in forms that `model` ("provider/name") accepts."""
    return parts_of(content, model, profile, str, _binary)


def _binary(media: Media) -> str | BinaryContent:
    options = dict(media.options) or None
    return BinaryContent(media.payload.data, media_type=media.mime_type, vendor_metadata=options)
