"""Our name and profile for a framework's model."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from ..providers import PROVIDERS, provider_of
from ..providers.hosts import HOSTS


class Target(NamedTuple):
    model: str
    profile: str | None = None


def target_of(provider: str, name: str, url: object = None) -> Target:
    """As for a `Client`, a server that is not the vendor's own is taken for an imitation."""
    name = name or "unknown"
    if provider not in PROVIDERS | HOSTS:
        return Target(f"openai-chat/{name}", "compatible")
    record, _ = provider_of(model := f"{provider}/{name}")
    is_own = not url or re.fullmatch(record.hosts, urlsplit(str(url)).hostname or "")
    return Target(model, None if is_own or not record.is_imitated else "compatible")


def classes_of(model: object) -> set[str]:
    """By name, since importing a class would need its vendor's package."""
    return {kind.__name__ for kind in type(model).__mro__}
