"""The keys of a file's `extra` that are meant for a provider. The rest is never sent."""

from __future__ import annotations

from typing import Any

from ..content import FileContent
from ..message import Attachment
from .profile import Profile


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
    if options.get("cache_control") is True:
        options["cache_control"] = {"type": "ephemeral"}
    return {key: value for key, value in options.items() if value and key in profile.options}
