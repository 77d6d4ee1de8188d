"""The keys of a file's `extra` that are meant for a provider. The rest is never sent."""

from __future__ import annotations

from typing import Any

from ..messages.files import FileContent
from ..messages.parts import Attachment
from ..models.profile import Profile


def options_of(attachment: Attachment, profile: Profile) -> dict[str, Any]:
    """Those that this provider knows, in one spelling."""
    given = (
        attachment.extra if isinstance(attachment, FileContent) else {"detail": attachment.detail}
    )
    if not given:
        return {}
    options = {
        **given,
        "media_resolution": given.get("media_resolution", given.get("mediaResolution")),
    }
    if isinstance(citations := options.get("citations"), dict):
        options["citations"] = citations.get("enabled")
    if isinstance(resolution := options["media_resolution"], dict):
        options["media_resolution"] = resolution.get("level")
    if options.get("cache_control") in (True, "ephemeral"):
        options["cache_control"] = {"type": "ephemeral"}
    known = ((key, value) for key, value in options.items() if key in profile.options)
    return {key: value for key, value in known if _is_option(key, value)}


def _is_option(key: str, value: Any) -> bool:
    """A value that no provider would take is the user's own data under the same key."""
    match key:
        case "citations":
            return value is True
        case "title" | "context":
            return isinstance(value, str) and bool(value)
        case "detail":
            return value in ("auto", "low", "high", "original")
        case "media_resolution":
            level = str(value).lower().removeprefix("media_resolution_")
            return level in ("low", "medium", "high", "ultra_high")
    return isinstance(value, dict) and bool(value)
